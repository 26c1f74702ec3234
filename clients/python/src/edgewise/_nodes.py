"""Which node each request goes to, and when it is sent again."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, TypeVar

from edgewise._endpoint import Endpoint
from edgewise._errors import EdgewiseError
from edgewise._http import Body, Http, NotConnected, Query
from edgewise._uploads import Uploads

Result = TypeVar("Result")

_TRY_AGAIN = (429, 503)
_SUBMIT_ANEW = 410
_CLOSED = " takes no new jobs: "
_OLDER_RELEASE = ("no such route", "unknown parameter 'sentTo'")


class Nodes:
    """Stays with one node until that fails. Every request must be safe to repeat at one node."""

    def __init__(self, endpoints: Sequence[Endpoint], patience_seconds: float) -> None:
        self._has_several = len(endpoints) > 1
        self._nodes = [Http(each, self._has_several) for each in endpoints]
        self._in_use = 0
        self._patience_seconds = patience_seconds

    def json(self, method: str, path: str, query: Query | None = None, body: Body = None) -> Any:
        """Sends a request that may reach several nodes, and returns its answer's JSON."""
        return self.repeat(lambda node: node.json(method, path, query, body))

    def repeat(self, step: Callable[[Http], Result]) -> Result:
        for node in self._tries():
            try:
                self._name_of(node)
                return step(node)
            except EdgewiseError as error:
                failure = self._unless_final(node, error)
        raise failure

    def at_one(self, step: Callable[[Http], Result], uploads: Uploads | None = None) -> Result:
        """Takes a step that must not reach two nodes, if possible at one that is not draining."""
        chosen = self._choose()
        for node in self._tries([chosen]):
            try:
                if uploads:
                    uploads.bring_to(node)
                return step(node)
            except EdgewiseError as error:
                failure = self._unless_final(node, error)
        raise failure

    def submit(
        self, step: Callable[[Http, str | None], Result], uploads: Uploads | None = None
    ) -> Result:
        """Makes a submission. The step is told the node that may have it from an earlier try."""
        sent_to, full = None, None
        for node in self._tries():
            # Stay with a node that is full, since jobs that depend on each other need one home.
            if full not in (None, node):
                continue
            name = None
            try:
                if uploads:
                    uploads.bring_to(node)
                name = self._name_of(node)
                return step(node, sent_to)
            except EdgewiseError as error:
                failure, full = error, node if error.status == 429 else None
                if sent_to and error.status == _SUBMIT_ANEW:
                    sent_to = None
                elif not (sent_to and str(error).startswith(_OLDER_RELEASE)):
                    self._unless_final(node, error)
                    if not sent_to and _may_be_accepted(error):
                        sent_to = name
        if sent_to:
            advice = f"look for the job before you submit it again, since {sent_to} may have it"
            raise EdgewiseError(f"{failure}; {advice}", 503) from failure
        raise failure

    def stream(self, path: str, query: Query, *, may_be_silent: bool = False) -> Iterator[bytes]:
        """Yields an answer as it arrives. With several nodes, it goes on after a break."""
        delivered, known_attempt = 0, None
        tries = self._tries()
        while node := next(tries, None):
            position, opened_at = 0, None
            try:
                self._name_of(node)
                with closing(node.stream(path, query, may_be_silent)) as blocks:
                    for attempt, block in blocks:
                        opened_at = opened_at or time.monotonic()
                        # A log begins with the latest attempt, which may be a new one by now.
                        if attempt != known_attempt:
                            delivered, known_attempt = 0, attempt
                        fresh = block[delivered - position :]
                        position += len(block)
                        if fresh:
                            delivered = position
                            tries = self._tries()
                            yield fresh
                return
            except EdgewiseError as error:
                if delivered and not self._has_several:
                    raise
                failure = self._unless_final(node, error)
                # A quiet job's log may have been open for long, so the outage counts from now.
                open_seconds = time.monotonic() - opened_at if opened_at else 0
                if may_be_silent and open_seconds > self._patience_seconds:
                    tries = self._tries()
        raise failure

    def close(self) -> None:
        for node in self._nodes:
            node.close()

    def _name_of(self, node: Http) -> str | None:
        """Asks with a short time limit, which soon shows a frozen node. An only node is spared."""
        return node.name() if self._has_several else None

    def _choose(self) -> Http:
        if not self._has_several:
            return self._nodes[0]
        for node in self._in_turn():
            try:
                if node.greet()["state"] != "draining":
                    return node
            except EdgewiseError as error:
                self._unless_final(node, error)
        return self.repeat(lambda node: node)

    def _in_turn(self) -> list[Http]:
        first = self._in_use
        return self._nodes[first:] + self._nodes[:first]

    def _tries(self, only: list[Http] | None = None) -> Iterator[Http]:
        """Yields the node for each try, with growing pauses, until the patience is used up."""
        yield from only or self._in_turn()
        # Nodes that have never been reached are more likely mistyped than restarting.
        if not any(node.has_connected for node in self._nodes):
            return
        # The second round needs no pause: the node may only have closed an idle connection.
        yield from only or self._in_turn()
        deadline = time.monotonic() + self._patience_seconds
        pause = 0.05
        while time.monotonic() + pause < deadline:
            time.sleep(pause)
            yield from only or self._in_turn()
            pause = min(2 * pause, 2)

    def _unless_final(self, node: Http, error: EdgewiseError) -> EdgewiseError:
        """Raises an error that another try would repeat, and returns any other."""
        if error.status is not None and error.status not in _TRY_AGAIN:
            raise error
        # Leave a node only if it is silent or takes no jobs. Dependent jobs need the same home.
        if (error.status is None or _CLOSED in str(error)) and self._nodes[self._in_use] is node:
            self._in_use = (self._nodes.index(node) + 1) % len(self._nodes)
        return error


def _may_be_accepted(error: EdgewiseError) -> bool:
    return not (isinstance(error, NotConnected) or error.status == 429 or _CLOSED in str(error))
