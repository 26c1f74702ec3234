"""What the client raises."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edgewise._job import Job


class EdgewiseError(Exception):
    """A request failed. `status` is the node's HTTP status, or None if it gave none."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class JobFailed(EdgewiseError):
    """A job did not succeed."""

    def __init__(self, job: "Job") -> None:
        super().__init__(f"job {job.id} {job.state}" + (f": {job.reason}" if job.reason else ""))
        self.job = job

    def __reduce__(self) -> tuple[type["JobFailed"], tuple["Job"]]:
        return JobFailed, (self.job,)
