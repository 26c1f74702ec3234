"""A client for Edgewise. Start with `Client` and `JobSpec`, or with `serve`."""

from edgewise._client import Client
from edgewise._errors import EdgewiseError, JobFailed
from edgewise._event import Event
from edgewise._job import Job, Output
from edgewise._schedule import Schedule
from edgewise._serve import serve
from edgewise._spec import Input, JobSpec

__all__ = [
    "Client",
    "EdgewiseError",
    "Event",
    "Input",
    "Job",
    "JobFailed",
    "JobSpec",
    "Output",
    "Schedule",
    "serve",
]
