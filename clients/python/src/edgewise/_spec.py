"""A job as its owner describes it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from edgewise import _files
from edgewise._job import Job

Duration = timedelta | float | str
"""A time, a number of seconds, or text such as "200ms"."""

Upload = Callable[[Path | bytes], str]


@dataclass(frozen=True)
class Input:
    """A file in a job's directory, or several.

    The source is a local file, directory or pattern, the content itself, or text that starts with
    http:// or https://. With a `job`, which must then succeed first, it names that job's output.
    """

    source: str | os.PathLike[str] | bytes
    name: str | None = None
    executable: bool = False
    job: Job | str | None = None

    def _to_json(self, upload: Upload) -> list[dict[str, Any]]:
        source = self.source
        common = {"name": self.name, "executable": self.executable}
        if self.job is not None:
            made = {"job": _id_of(self.job), "output": os.fsdecode(source)}
            return [_without_absent(common | made)]
        if isinstance(source, str) and source.lower().startswith(("http://", "https://")):
            return [_without_absent(common | {"url": source})]
        if isinstance(source, bytes):
            if self.name is None:
                raise ValueError("an input of bytes needs a name")
            return [common | {"sha256": upload(source)}]
        files = _files.find(Path(source), self.name or None)
        checksums = _files.several_at_a_time(upload, [file for _, file in files])
        return [
            {"name": name, "sha256": sha256, **_files.mode_fields(file, self.executable)}
            for (name, file), sha256 in zip(files, checksums, strict=True)
        ]


@dataclass(frozen=True)
class JobSpec:
    """A command, or a handler or function with its payload. The fields are the HTTP API's."""

    command: Sequence[str | os.PathLike[str]] = ()
    _: KW_ONLY
    id: str | None = None
    handler: str | None = None
    function: str | None = None
    payload: object = None
    env: Mapping[str, str] | None = field(default=None, repr=False)
    secrets: Mapping[str, str] | None = None
    image: str | None = None
    inputs: Sequence[Input | str | os.PathLike[str]] = ()
    outputs: Sequence[str] = ()
    after: Sequence[Job | str] = ()
    array: range | str | None = None
    each: Sequence[Input | str | os.PathLike[str]] = ()
    parallel: int | None = None
    weight: int | None = None
    estimate: Duration | None = None
    timeout: Duration | None = None
    retries: int | None = None
    kind: str | None = None
    tags: Mapping[str, str] | None = None
    requires: Mapping[str, str] | None = None
    memory: int | str | None = None
    cpus: int | None = None
    gpus: int | None = None
    workers: int | None = None
    priority: int | None = None
    preemptible: bool | None = None
    stay: Literal["site", "edge"] | None = None
    deadline: Duration | None = None
    journal: bool | None = None
    copies: int | None = None

    def __post_init__(self) -> None:
        # Text is a sequence too, and would be taken letter by letter.
        for name in ("command", "inputs", "each", "outputs", "after"):
            if isinstance(getattr(self, name), str):
                raise TypeError(f"{name} must be a list, not one string")

    def _to_json(self, upload: Upload) -> dict[str, Any]:
        shared = _files_of(self.inputs, upload)
        of_one_task = [file | {"each": True} for file in _files_of(self.each, upload)]
        converted = {
            "command": [os.fspath(word) for word in self.command] or None,
            "inputs": shared + of_one_task or None,
            "each": None,
            "array": _indices(self.array),
            "outputs": list(self.outputs) or None,
            "after": [_id_of(job) for job in self.after] or None,
            "tags": dict(self.tags or {}) or None,
            "env": dict(self.env or {}) or None,
            "secrets": dict(self.secrets or {}) or None,
            "requires": dict(self.requires or {}) or None,
            "estimate": duration_text(self.estimate),
            "timeout": duration_text(self.timeout),
            "deadline": duration_text(self.deadline),
            "memory": f"{self.memory}B" if isinstance(self.memory, int) else self.memory,
        }
        return _without_absent(vars(self) | converted)


def _files_of(
    given: Sequence[Input | str | os.PathLike[str]], upload: Upload
) -> list[dict[str, Any]]:
    inputs = [each if isinstance(each, Input) else Input(each) for each in given]
    return [file for each in inputs for file in each._to_json(upload)]


def _indices(array: range | str | None) -> str | None:
    if not isinstance(array, range):
        return array
    if not array:
        raise ValueError("array needs at least one index")
    first, last = sorted((array[0], array[-1]))
    return f"{first}-{last}" + ("" if abs(array.step) == 1 else f":{abs(array.step)}")


def _id_of(job: Job | str) -> str:
    return job if isinstance(job, str) else job.id


def duration_text(value: Duration | None) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return f"{value.total_seconds() if isinstance(value, timedelta) else value:.6f}s"


def _without_absent(fields: Mapping[str, Any]) -> dict[str, Any]:
    """An older node refuses a field that it does not know, even one that is null."""
    return {name: value for name, value in fields.items() if value is not None}
