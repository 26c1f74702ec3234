"""The operations on jobs, functions and schedules."""

import codecs
import json
import os
import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import quote

from edgewise import _endpoint, _files, _payload
from edgewise._errors import EdgewiseError
from edgewise._event import Event, event_of
from edgewise._http import LONGEST_HOLD_SECONDS, Http, Query
from edgewise._job import UNFINISHED, Job, State, job_of
from edgewise._nodes import Nodes
from edgewise._schedule import Schedule, schedule_of
from edgewise._spec import Duration, JobSpec, duration_text
from edgewise._uploads import Uploads

Item = TypeVar("Item")


class Client:
    """Talks to one node, which is the home of the jobs that it submits. Threads may share it.

    What is not given comes from EDGEWISE_URL, EDGEWISE_TOKEN and EDGEWISE_CA_FILE, and otherwise
    is that of a node with no settings on this machine. While the node is full or restarting, a
    request is repeated for `patience` seconds. That never makes a second job.

    `url` may hold several addresses, with commas between them. The client then goes on at the next
    when a node fails or drains.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        ca_file: str | os.PathLike[str] | None = None,
        patience: float = 60,
    ) -> None:
        self._nodes = Nodes(_endpoint.find(url, token, ca_file), patience)

    def submit(self, spec: JobSpec) -> Job:
        """Uploads the job's files, and returns once the node has the job on its disk."""
        return self._submit(spec, hold=None)

    def run(self, spec: JobSpec) -> Job:
        """Submits a job and returns it when it is final. `Job.check` raises if it has failed."""
        return self.wait(self._submit(spec, hold=f"{LONGEST_HOLD_SECONDS}s"))

    def submit_pipeline(self, name: str, steps: Iterable[JobSpec]) -> list[Job]:
        """Submits jobs that are accepted all together or not at all. Each needs an id.

        They get the tag `pipeline`, and sending them again is safe.
        """
        uploads = Uploads(self._nodes.repeat)
        pipeline = {"name": name, "jobs": [step._to_json(uploads.add) for step in steps]}

        def send(node: Http, sent_to: str | None) -> Any:
            if sent_to:
                return _resubmit(node, {"sentTo": sent_to, "pipeline": pipeline})
            return node.json("POST", "/v1/pipelines", body=_encoded(pipeline))["items"]

        return [job_of(step) for step in self._nodes.submit(send, uploads)]

    def submit_to_every_node(self, spec: JobSpec) -> list[Job]:
        """Submits a copy of the job, under the id ID.NODE, for each node that could run it.

        If it raises because a member did not answer, the others have their jobs.
        """
        uploads = Uploads(self._nodes.repeat)
        fields = {"id": str(uuid.uuid4())} | spec._to_json(uploads.add)
        answer = self._nodes.at_one(
            lambda node: node.json("POST", "/v1/every-node", body=_encoded(fields)), uploads
        )
        _check_reached(answer, f"these nodes did not answer, and got no copy of {fields['id']}")
        return [job_of(copy) for copy in answer["items"]]

    def call(
        self,
        function: str,
        payload: object = None,
        *,
        content_type: str | None = None,
        weight: int | None = None,
        retries: int | None = None,
        timeout: Duration | None = None,
        deadline: Duration | None = None,
        journal: bool = True,
        stay: Literal["site", "edge"] | None = None,
    ) -> Any:
        """Calls a function and returns its answer: JSON's value, text or bytes, by its type.

        Bytes are sent as they are, and any other payload as JSON. If the call fails or is dropped,
        the `EdgewiseError` has the status 502 or 504. One that waives the journal may run twice.
        """
        body, usual_type = _payload.encode(payload)
        query = {
            # The node can tell that a rising id is new without reading its journal.
            "id": f"{time.time_ns():x}-{os.urandom(8).hex()}" if journal else None,
            "journal": None if journal else "false",
            "weight": None if weight is None else str(weight),
            "retries": None if retries is None else str(retries),
            "timeout": duration_text(timeout),
            "deadline": duration_text(deadline),
            "stay": stay,
        }
        path = f"/v1/functions/{quote(function, safe='')}/call"
        answer = self._nodes.submit(
            lambda node, sent_to: node.call(
                path,
                {**query, "sentTo": sent_to if journal else None},
                content_type or usual_type,
                body,
            )
        )
        return _payload.decode(answer.body, answer.content_type)

    def get(self, job: Job | str) -> Job:
        """Returns a job, or the one with that id, as it is now."""
        return job_of(self._nodes.json("GET", *_locate(job)))

    def wait(self, job: Job | str, timeout: float | None = None) -> Job:
        """Returns the job when it is final. After a `TimeoutError` it goes on running."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while isinstance(job, str) or not job.is_final:
            hold = max(0, min(LONGEST_HOLD_SECONDS, deadline - time.monotonic()))
            path, query = _locate(job)
            job = job_of(self._nodes.json("GET", path, {**query, "wait": f"{hold:.3f}s"}))
            if not job.is_final and time.monotonic() >= deadline:
                raise TimeoutError(f"job {job.id} is still {job.state}")
        return job

    def cancel(self, job: Job | str) -> Job:
        return job_of(self._nodes.json("DELETE", *_locate(job)))

    def cancel_all(self, tags: Mapping[str, str]) -> int:
        """Cancels the unfinished jobs that have all these tags, and returns how many they were."""
        return sum(_counts(self._nodes.json("DELETE", "/v1/jobs", _tagged(tags))).values())

    def wait_all(
        self,
        tags: Mapping[str, str],
        progress: Callable[[dict[State, int]], object] | None = None,
    ) -> dict[State, int]:
        """Waits for the jobs that have all these tags to end, and counts them by state.

        `progress` gets the counts about once a second.
        """
        query = {**_tagged(tags), "wait": f"{1 if progress else LONGEST_HOLD_SECONDS}s"}
        while True:
            counts = _counts(self._nodes.json("GET", "/v1/job-counts", query))
            if progress:
                progress(counts)
            if counts.keys().isdisjoint(UNFINISHED):
                return counts

    def rerun(self, jobs: Job | str | Mapping[str, str]) -> list[str]:
        """Runs a job again, or the failed ones with these tags, and what followed from them.

        It returns the ids of the new jobs.
        """
        if isinstance(jobs, Mapping):
            query = _tagged(jobs)
        else:
            job = self.get(jobs)
            query = {**_locate(job)[1], "ids": job.id}
        answer = self._nodes.at_one(lambda node: node.json("POST", "/v1/reruns", query))
        if answer["failures"]:
            raise EdgewiseError(f"nothing was run again at these homes: {answer['failures']}", 503)
        return [item["id"] for item in answer["items"]]

    def jobs(
        self, state: State | None = None, *, tags: Mapping[str, str] | None = None
    ) -> Iterator[Job]:
        """Yields the jobs of every home in reach, newest first."""
        query = {"state": state, **(_tagged(tags) if tags else {})}
        cursor = None
        while True:
            page = self._nodes.json("GET", "/v1/jobs", {**query, "cursor": cursor})
            yield from map(job_of, page["items"])
            if not (cursor := page.get("next")):
                return

    def watch(
        self,
        *jobs: Job | str,
        tags: Mapping[str, str] | None = None,
        states: Iterable[State] = (),
        home: str | None = None,
        since: str | None = None,
        cursor: str | None = None,
    ) -> Iterator[Event]:
        """Yields the changes of these jobs, or of all that match, from this call on and for ever.

        It begins earlier with `since`, such as "10m", or with the `cursor` of an earlier event.
        """
        wanted = {
            "ids": [job if isinstance(job, str) else job.id for job in jobs],
            "tags": dict(tags or {}),
            "states": [states] if isinstance(states, str) else list(states),
            "home": home,
        }
        # Not in the generator, which would begin only when it is first read.
        return self._events(wanted, self._event_page(wanted | {"since": since, "cursor": cursor}))

    def map(
        self, describe: Callable[[Item], JobSpec], items: Iterable[Item], *, ahead: int = 256
    ) -> Generator[Job, None, None]:
        """Runs a job for each item, and yields them in the items' order as they become final.

        At most `ahead` jobs are submitted and not yet yielded. Those are cancelled if the
        generator is closed early, as it is when a loop over it is left.
        """
        if ahead < 1:
            raise ValueError("ahead must be at least 1")
        pending: deque[Job] = deque()
        try:
            for item in items:
                pending.append(self.submit(describe(item)))
                if len(pending) == ahead:
                    yield self._finish_first(pending)
            while pending:
                yield self._finish_first(pending)
        finally:
            with suppress(EdgewiseError):
                for job in pending:
                    self.cancel(job)

    def logs(self, job: Job | str) -> str:
        """Returns what the job's latest attempt has written so far."""
        path, query = _locate(job)
        return "".join(_text(self._nodes.stream(path + "/logs", query)))

    def follow(self, job: Job | str) -> Iterator[str]:
        """Yields pieces of the job's log as they are written, until the job is final."""
        path, query = _locate(job)
        return _text(
            self._nodes.stream(path + "/logs", {**query, "follow": "true"}, may_be_silent=True)
        )

    def read(self, job: Job | str, output: str) -> bytes:
        """Returns an output of a final job."""
        return b"".join(self._output(job, output))

    def download(
        self, job: Job | str, output: str, to: str | os.PathLike[str] | None = None
    ) -> Path:
        """Saves an output, by default under its own name. The file appears whole or not at all."""
        target = Path(output if to is None else to)
        final = job if isinstance(job, Job) and job.is_final else self.get(job)
        for made in final.outputs:
            if made.name == output:
                return _files.save(self._nodes, final, made, target)
        raise EdgewiseError(f"job {final.id} has no output {output!r}", 404)

    def add_schedule(
        self,
        name: str,
        cron: str,
        spec: JobSpec,
        *,
        zone: str = "UTC",
        overlap: Literal["skip", "allow", "replace"] = "skip",
        missed: Literal["run", "skip"] = "run",
        every_node: bool = False,
    ) -> Schedule:
        """Has the node submit the job at each time of a cron expression. Repeating it is safe."""
        uploads = Uploads(self._nodes.repeat)
        fields = {
            "cron": cron,
            "zone": zone,
            "job": spec._to_json(uploads.add),
            "overlap": overlap,
            "missed": missed,
            "everyNode": every_node,
        }
        path, body = _schedule_path(name), _encoded(fields)
        return schedule_of(
            self._nodes.at_one(lambda node: node.json("PUT", path, body=body), uploads)
        )

    def schedules(self) -> list[Schedule]:
        """Returns the schedules of every home in reach."""
        return [schedule_of(each) for each in self._nodes.json("GET", "/v1/schedules")["items"]]

    def remove_schedule(self, name: str, *, home: str | None = None) -> Schedule:
        """Removes a schedule, and returns it as it stood. The jobs that it has submitted go on."""
        return schedule_of(self._nodes.json("DELETE", _schedule_path(name), {"home": home}))

    def download_all(self, job: Job | str, to: str | os.PathLike[str] = ".") -> list[Path]:
        """Saves all that a job has produced in a directory, each file with its path and mode."""
        return _files.save_all(self._nodes, self.get(job), Path(to))

    def close(self) -> None:
        self._nodes.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _submit(self, spec: JobSpec, hold: str | None) -> Job:
        uploads = Uploads(self._nodes.repeat)
        # The id lets the node recognise a job that is sent again.
        fields = {"id": str(uuid.uuid4())} | spec._to_json(uploads.add)

        def send(node: Http, sent_to: str | None) -> Any:
            if sent_to:
                return _resubmit(node, {"sentTo": sent_to, "job": fields})[0]
            return node.json("POST", "/v1/jobs", {"wait": hold}, _encoded(fields))

        return job_of(self._nodes.submit(send, uploads))

    def _events(self, wanted: dict[str, Any], page: Mapping[str, Any]) -> Iterator[Event]:
        while True:
            yield from map(event_of, page["events"])
            page = self._event_page(wanted | {"cursor": page["cursor"], "wait": "20s"})

    def _event_page(self, fields: Mapping[str, Any]) -> Any:
        given = {name: value for name, value in fields.items() if value}
        return self._nodes.json("POST", "/v1/events/next", body=_encoded(given))

    def _finish_first(self, pending: deque[Job]) -> Job:
        finished = self.wait(pending[0])
        pending.popleft()
        return finished

    def _output(self, job: Job | str, name: str) -> Iterator[bytes]:
        path, query = _locate(job)
        return self._nodes.stream(f"{path}/outputs/{quote(name, safe='')}", query)


def _locate(job: Job | str) -> tuple[str, Query]:
    if isinstance(job, str):
        return "/v1/jobs/" + quote(job, safe=""), {}
    return "/v1/jobs/" + quote(job.id, safe=""), {"home": job.home, "tenant": job.tenant}


def _resubmit(node: Http, fields: Mapping[str, Any]) -> Any:
    """Has the node pass a submission on to the one that may have accepted it."""
    return node.json("POST", "/v1/resubmissions", body=_encoded(fields))["items"]


def _schedule_path(name: str) -> str:
    return "/v1/schedules/" + quote(name, safe="")


def _encoded(fields: Mapping[str, Any]) -> bytes:
    return json.dumps(fields, allow_nan=False, separators=(",", ":")).encode()


def _tagged(tags: Mapping[str, str]) -> Query:
    if not tags or any("," in key + value or "=" in key for key, value in tags.items()):
        raise ValueError("give at least one tag, with no comma in it and no '=' in its key")
    return {"tags": ",".join(f"{key}={value}" for key, value in tags.items())}


def _counts(answer: Mapping[str, Any]) -> dict[State, int]:
    _check_reached(answer, "jobs may go on at these homes, which did not answer")
    return dict(answer["counts"])


def _check_reached(answer: Mapping[str, Any], complaint: str) -> None:
    if answer["unreachable"]:
        raise EdgewiseError(f"{complaint}: {', '.join(answer['unreachable'])}", 503)


def _text(blocks: Iterator[bytes]) -> Iterator[str]:
    return codecs.iterdecode(blocks, "utf-8", errors="replace")
