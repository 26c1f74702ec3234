"""A job as its home reports it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from edgewise._errors import JobFailed

State = Literal[
    "queued", "running", "paused", "succeeded", "failed", "cancelled", "timed-out", "lost"
]
UNFINISHED = ("queued", "running", "paused")


@dataclass(frozen=True)
class Output:
    """A file that a job has made."""

    name: str
    sha256: str
    size: int
    mode: str | None = None
    """Its permissions in octal, or None for the usual 644."""


@dataclass(frozen=True)
class Job:
    """A job at one moment. `json` is the node's whole answer, with the fields not named here."""

    id: str
    tenant: str
    home: str
    state: State
    node: str | None
    attempt: int
    exit_code: int | None
    reason: str | None
    result: Any = field(compare=False)
    outputs: tuple[Output, ...]
    json: Mapping[str, Any] = field(compare=False, repr=False)

    @property
    def tasks(self) -> dict[State, int]:
        """For an array, how many of its tasks are in each state."""
        return dict(self.json.get("tasks", {}))

    @property
    def copies(self) -> int:
        """How many nodes hold it."""
        return int(self.json.get("copies", 1))

    @property
    def is_final(self) -> bool:
        return self.state not in UNFINISHED

    def check(self) -> "Job":
        """Returns the job if it has succeeded, and otherwise raises `JobFailed`."""
        if self.state != "succeeded":
            raise JobFailed(self)
        return self


def job_of(answer: Mapping[str, Any]) -> Job:
    return Job(
        id=answer["id"],
        tenant=answer["tenant"],
        home=answer["home"],
        state=answer["state"],
        node=answer.get("node"),
        attempt=answer["attempt"],
        exit_code=answer.get("exitCode"),
        reason=answer.get("reason"),
        result=answer.get("result"),
        outputs=tuple(
            Output(made["name"], made["sha256"], made["size"], made.get("mode"))
            for made in answer.get("produced", ())
        ),
        json=answer,
    )
