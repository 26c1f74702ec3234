"""One item of a stream of events."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from edgewise._job import State


@dataclass(frozen=True)
class Event:
    """A job has changed if `type` is "job". `json` is the whole event, with its time and tags.

    The types "missed", "unreachable" and "reachable" are about a home, have no `job_id`, and give
    their cause as `reason`.
    """

    type: str
    cursor: str
    home: str
    job_id: str | None
    state: State | None
    node: str | None
    exit_code: int | None
    reason: str | None
    json: Mapping[str, Any] = field(compare=False, repr=False)


def event_of(answer: Mapping[str, Any]) -> Event:
    job = answer.get("job", {})
    return Event(
        type=answer["type"],
        cursor=answer["cursor"],
        home=answer["home"],
        job_id=job.get("id"),
        state=job.get("state"),
        node=job.get("node"),
        exit_code=job.get("exitCode"),
        reason=job.get("reason", answer.get("detail")),
        json=answer,
    )
