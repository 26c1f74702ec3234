"""Requests to one node, over connections that are kept open."""

import json
import selectors
import socket
import ssl
import threading
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, responses
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, urlsplit

from edgewise import _framing
from edgewise._endpoint import Endpoint
from edgewise._errors import EdgewiseError
from edgewise._liveness import Liveness

Query = Mapping[str, str | None]
Body = bytes | Path | None

LONGEST_HOLD_SECONDS = 30
_SILENCE_SECONDS = 2 * LONGEST_HOLD_SECONDS
_MAX_IDLE_CONNECTIONS = 64
_BLOCK_BYTES = 1 << 16
_GREETING_SECONDS = 5
# A node that loses power closes no connection. With these the kernel notices in about 20 s.
_KEEPALIVE = {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 5}


class NotConnected(EdgewiseError):
    """No connection was made, so the request has not arrived."""


class Http:
    """Sends each request once. A node that is one of several is given up when it falls silent."""

    def __init__(self, node: Endpoint, one_of_several: bool) -> None:
        self.has_connected = False
        self._node = node
        self._one_of_several = one_of_several
        self._tls = ssl.create_default_context(cafile=node.ca_file) if node.tls else None
        self._idle: list[HTTPConnection] = []
        self._lock = threading.Lock()
        self._liveness = Liveness(self._is_alive)
        self._name: str | None = None
        self._call_headers = (
            f"Host: {urlsplit(str(node)).netloc}\r\nAuthorization: Bearer {node.token}"
        )

    def name(self) -> str:
        """Returns the node's name, which is asked for again only after a failure."""
        return self._name or str(self.greet()["name"])

    def greet(self) -> Any:
        """Returns what the node says of itself now."""
        with self._exchange("GET", "/v1/node", {}, None, _GREETING_SECONDS) as answer:
            node = json.loads(answer.read())
        self._name = node["name"]
        return node

    def json(self, method: str, path: str, query: Query | None = None, body: Body = None) -> Any:
        """Returns the answer's JSON, or None if it has no body."""
        with self._exchange(method, path, query or {}, body) as answer:
            return json.loads(answer.read() or b"null")

    def stream(
        self, path: str, query: Query, may_be_silent: bool
    ) -> Generator[tuple[str | None, bytes], None, None]:
        """Yields an answer as it arrives, each block with the attempt at which a log begins.

        The first block is empty, and comes as soon as the node has begun to answer.
        """
        silence = None if may_be_silent else _SILENCE_SECONDS
        with self._exchange("GET", path, query, None, silence) as answer:
            attempt = answer.getheader("Edgewise-Attempt")
            yield attempt, b""
            while block := answer.read1(_BLOCK_BYTES):
                yield attempt, block
            if answer.length:
                raise HTTPException("the answer was broken off")

    def call(self, path: str, query: Query, content_type: str, body: bytes) -> _framing.Message:
        """Posts bytes and returns the answer, which may take any length of time."""
        if not (content_type.isascii() and content_type.isprintable()):
            raise ValueError(f"{content_type!r} is not a media type")
        head = f"POST {_target(path, query)} HTTP/1.1\r\n{self._call_headers}"
        return self._call(_framing.write(head, content_type, body))

    def close(self) -> None:
        self._liveness.forget_all()
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _exchange(
        self,
        method: str,
        path: str,
        query: Query,
        body: Body,
        silence_seconds: float | None = _SILENCE_SECONDS,
    ) -> Iterator[HTTPResponse]:
        headers = {"Authorization": "Bearer " + self._node.token}
        with ExitStack() as files:
            content: IO[bytes] | bytes | None
            if isinstance(body, Path):
                content = files.enter_context(body.open("rb"))
                headers["Content-Length"] = str(body.stat().st_size)
            else:
                content = body
            with self._connection(silence_seconds) as connection:
                answer = _send(connection, method, _target(path, query), content, headers)
                if answer.status >= 300:
                    raise _refusal(answer.status, answer.read())
                yield answer
                answer.close()

    def _call(self, request: bytes) -> _framing.Message:
        with self._connection(None) as connection:
            with suppress(BrokenPipeError, ConnectionResetError):  # As in _send.
                connection.sock.sendall(request)
            try:
                with connection.sock.makefile("rb") as stream:
                    answer = _framing.read(stream)
                status = int(answer.start_line[9:12])
            except ValueError as error:
                raise HTTPException(error) from error
            if status >= 300:
                raise _refusal(status, answer.body)
            return answer

    @contextmanager
    def _connection(self, silence_seconds: float | None) -> Iterator[HTTPConnection]:
        """Lends an open connection, which is kept for the next request unless this one fails."""
        connection = self._take()
        try:
            self._connect(connection, silence_seconds)
            opened = connection.sock
            if silence_seconds is None and self._one_of_several:
                self._liveness.watch(opened)
            try:
                yield connection
            finally:
                self._liveness.forget(opened)
        except BaseException as error:
            connection.close()
            if isinstance(error, OSError | HTTPException):
                raise self._unanswered(EdgewiseError, error) from error
            raise
        self._give_back(connection)

    def _is_alive(self) -> bool:
        try:
            self.greet()
        except EdgewiseError as error:
            return error.status is not None  # A refusal is an answer too.
        return True

    def _connect(self, connection: HTTPConnection, silence_seconds: float | None) -> None:
        if connection.sock is None:
            try:
                connection.connect()
            except OSError as error:
                raise self._unanswered(NotConnected, error) from error
            self.has_connected = True
            if self._one_of_several:
                _keep_alive(connection)
        if connection.sock.gettimeout() != silence_seconds:
            connection.sock.settimeout(silence_seconds)

    def _unanswered(self, kind: type[EdgewiseError], cause: BaseException) -> EdgewiseError:
        self._name = None
        return kind(f"no answer from {self._node}: {cause}")

    def _take(self) -> HTTPConnection:
        with self._lock:
            while self._idle:
                idle = self._idle.pop()
                # A request on a connection that has ended would seem to have perhaps arrived.
                if not (self._one_of_several and _has_ended(idle)):
                    return idle
                idle.close()
        host, port = self._node.host, self._node.port
        timeout = _GREETING_SECONDS if self._one_of_several else _SILENCE_SECONDS
        if self._tls is None:
            return HTTPConnection(host, port, timeout, blocksize=_BLOCK_BYTES)
        return HTTPSConnection(
            host, port, timeout=timeout, context=self._tls, blocksize=_BLOCK_BYTES
        )

    def _give_back(self, connection: HTTPConnection) -> None:
        with self._lock:
            if len(self._idle) < _MAX_IDLE_CONNECTIONS:
                self._idle.append(connection)
                return
        connection.close()


def _has_ended(idle: HTTPConnection) -> bool:
    if idle.sock is None:
        return True
    with selectors.DefaultSelector() as readable:
        readable.register(idle.sock, selectors.EVENT_READ)
        return bool(readable.select(0))


def _keep_alive(connection: HTTPConnection) -> None:
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in _KEEPALIVE.items():
        if hasattr(socket, option):
            connection.sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)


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
