"""Requests to one node, over connections that are kept open."""

import json
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlencode

from edgewise._endpoint import Endpoint
from edgewise._errors import EdgewiseError

Query = Mapping[str, str | None]
Body = bytes | Path | None

LONGEST_HOLD_SECONDS = 30
_SILENCE_SECONDS = 2 * LONGEST_HOLD_SECONDS
_MAX_IDLE_CONNECTIONS = 16
_BLOCK_BYTES = 1 << 16
_TRY_AGAIN = (429, 503)


class Http:
    """Every request must be safe to repeat, since one whose answer was lost is sent again."""

    def __init__(self, node: Endpoint, patience_seconds: float) -> None:
        self._node = node
        self._patience_seconds = patience_seconds
        self._tls = ssl.create_default_context(cafile=node.ca_file) if node.tls else None
        self._idle: list[HTTPConnection] = []
        self._lock = threading.Lock()
        self._has_connected = False

    def json(self, method: str, path: str, query: Query | None = None, body: Body = None) -> Any:
        """Returns the answer's JSON, or None if it has no body."""
        for _ in self._tries():
            try:
                with self._exchange(method, path, query or {}, body) as answer:
                    return json.loads(answer.read() or b"null")
            except EdgewiseError as error:
                failure = self._unless_final(error)
        raise failure

    def stream(self, path: str, query: Query, *, may_be_silent: bool = False) -> Iterator[bytes]:
        """Yields an answer as it arrives. It is asked for again only if nothing has come."""
        began = False
        for _ in self._tries():
            try:
                with self._exchange("GET", path, query, None, may_be_silent) as answer:
                    while block := answer.read1(_BLOCK_BYTES):
                        began = True
                        yield block
                    if answer.length:
                        raise HTTPException("the answer was broken off")
                return
            except EdgewiseError as error:
                if began:
                    raise
                failure = self._unless_final(error)
        raise failure

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _tries(self) -> Iterator[None]:
        yield
        # At once, since the node may only have closed a connection that was idle.
        yield
        deadline = time.monotonic() + self._patience_seconds
        pause = 0.05
        while time.monotonic() + pause < deadline:
            time.sleep(pause)
            yield
            pause = min(2 * pause, 2)

    def _unless_final(self, error: EdgewiseError) -> EdgewiseError:
        # A node that has never been reached is more likely mistyped than restarting.
        if error.status in _TRY_AGAIN or (error.status is None and self._has_connected):
            return error
        raise error

    @contextmanager
    def _exchange(
        self, method: str, path: str, query: Query, body: Body, may_be_silent: bool = False
    ) -> Iterator[HTTPResponse]:
        given = urlencode({name: value for name, value in query.items() if value is not None})
        headers = {"Authorization": "Bearer " + self._node.token}
        with ExitStack() as files:
            content: IO[bytes] | bytes | None
            if isinstance(body, Path):
                content = files.enter_context(body.open("rb"))
                headers["Content-Length"] = str(body.stat().st_size)
            else:
                content = body
            connection = self._take()
            try:
                if connection.sock is None:
                    connection.connect()
                    self._has_connected = True
                connection.sock.settimeout(None if may_be_silent else _SILENCE_SECONDS)
                answer = _send(connection, method, path + (given and "?" + given), content, headers)
                if answer.status >= 300:
                    raise EdgewiseError(_detail(answer), answer.status)
                yield answer
                answer.close()
            except BaseException as error:
                connection.close()
                if isinstance(error, OSError | HTTPException):
                    raise EdgewiseError(f"no answer from {self._node}: {error}") from error
                raise
            self._give_back(connection)

    def _take(self) -> HTTPConnection:
        with self._lock:
            if self._idle:
                return self._idle.pop()
        host, port = self._node.host, self._node.port
        if self._tls is None:
            return HTTPConnection(host, port, _SILENCE_SECONDS, blocksize=_BLOCK_BYTES)
        return HTTPSConnection(
            host, port, timeout=_SILENCE_SECONDS, context=self._tls, blocksize=_BLOCK_BYTES
        )

    def _give_back(self, connection: HTTPConnection) -> None:
        with self._lock:
            if len(self._idle) < _MAX_IDLE_CONNECTIONS:
                self._idle.append(connection)
                return
        connection.close()


def _send(
    connection: HTTPConnection,
    method: str,
    target: str,
    content: IO[bytes] | bytes | None,
    headers: Mapping[str, str],
) -> HTTPResponse:
    # A node refuses a large body before it has all of it, and its reason can still be read.
    with suppress(BrokenPipeError, ConnectionResetError):
        connection.request(method, target, content, headers)
    return connection.getresponse()


def _detail(answer: HTTPResponse) -> str:
    try:
        return str(json.loads(answer.read())["detail"])
    except (ValueError, KeyError, TypeError):
        return f"{answer.status} {answer.reason}"
