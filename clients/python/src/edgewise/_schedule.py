"""A schedule as its home reports it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Schedule:
    """A schedule at one moment. `json` is the node's whole answer, with the job.

    `outcome` counts its latest job, or that of each node, by state. `note` says what went wrong
    with its latest time, if anything did.
    """

    name: str
    tenant: str
    home: str
    cron: str
    zone: str
    next: datetime | None
    last: datetime | None
    outcome: Mapping[str, int] = field(compare=False)
    note: str | None
    json: Mapping[str, Any] = field(compare=False, repr=False)


def schedule_of(answer: Mapping[str, Any]) -> Schedule:
    return Schedule(
        name=answer["name"],
        tenant=answer["tenant"],
        home=answer["home"],
        cron=answer["spec"]["cron"],
        zone=answer["spec"]["zone"],
        next=_time(answer.get("next")),
        last=_time(answer.get("last")),
        outcome=answer["outcome"],
        note=answer.get("note"),
        json=answer,
    )


def _time(text: str | None) -> datetime | None:
    # Python 3.10 does not read the Z.
    return None if text is None else datetime.fromisoformat(text.replace("Z", "+00:00"))
