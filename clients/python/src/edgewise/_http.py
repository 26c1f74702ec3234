"""Requests to one node, over connections that are kept open."""

import json
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, responses
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, urlsplit

from edgewise import _framing
from edgewise._endpoint import Endpoint
from edgewise._errors import EdgewiseError

Query = Mapping[str, str | None]
Body = bytes | Path | None

LONGEST_HOLD_SECONDS = 30
_SILENCE_SECONDS = 2 * LONGEST_HOLD_SECONDS
_MAX_IDLE_CONNECTIONS = 64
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
        self._call_headers = (
            f"Host: {urlsplit(str(node)).netloc}\r\nAuthorization: Bearer {node.token}"
        )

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

    def call(self, path: str, query: Query, content_type: str, body: bytes) -> _framing.Message:
        """Posts bytes and returns the answer, which may take any length of time."""
        if not (content_type.isascii() and content_type.isprintable()):
            raise ValueError(f"{content_type!r} is not a media type")
        head = f"POST {_target(path, query)} HTTP/1.1\r\n{self._call_headers}"
        request = _framing.write(head, content_type, body)
        for _ in self._tries():
            try:
                return self._call(request)
            except EdgewiseError as error:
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
                self._connect(connection, None if may_be_silent else _SILENCE_SECONDS)
                answer = _send(connection, method, _target(path, query), content, headers)
                if answer.status >= 300:
                    raise _refusal(answer.status, answer.read())
                yield answer
                answer.close()
            except BaseException as error:
                connection.close()
                if isinstance(error, OSError | HTTPException):
                    raise EdgewiseError(f"no answer from {self._node}: {error}") from error
                raise
            self._give_back(connection)

    def _call(self, request: bytes) -> _framing.Message:
        connection = self._take()
        try:
            self._connect(connection, None)
            with suppress(BrokenPipeError, ConnectionResetError):  # As in _send.
                connection.sock.sendall(request)
            with connection.sock.makefile("rb") as stream:
                answer = _framing.read(stream)
            status = int(answer.start_line[9:12])
            if status >= 300:
                raise _refusal(status, answer.body)
        except BaseException as error:
            connection.close()
            if isinstance(error, OSError | ValueError):
                raise EdgewiseError(f"no answer from {self._node}: {error}") from error
            raise
        self._give_back(connection)
        return answer

    def _connect(self, connection: HTTPConnection, silence_seconds: float | None) -> None:
        if connection.sock is None:
            connection.connect()
            self._has_connected = True
        if connection.sock.gettimeout() != silence_seconds:
            connection.sock.settimeout(silence_seconds)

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


def _target(path: str, query: Query) -> str:
    given = [f"{name}={quote(value, safe='')}" for name, value in query.items() if value]
    return path + "?" + "&".join(given) if given else path


def _refusal(status: int, body: bytes) -> EdgewiseError:
    try:
        return EdgewiseError(str(json.loads(body)["detail"]), status)
    except (ValueError, KeyError, TypeError):
        return EdgewiseError(f"{status} {responses.get(status, '')}", status)
