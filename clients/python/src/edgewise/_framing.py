"""HTTP/1.1 messages of a known length, which is all that a node and a function exchange.

The standard library reads headers with its e-mail parser, which takes longer than a whole call.
"""

from io import BufferedIOBase
from typing import NamedTuple

_LONGEST_LINE = 1 << 16


class Message(NamedTuple):
    start_line: bytes
    content_type: str
    body: bytes


def read(stream: BufferedIOBase) -> Message:
    """Raises `ConnectionError` if the stream ends first."""
    start_line = stream.readline(_LONGEST_LINE)
    content_type, length = b"", 0
    while (line := stream.readline(_LONGEST_LINE)) != b"\r\n":
        if not line:
            raise ConnectionError("the connection was closed")
        name, _, value = line.partition(b":")
        name = name.lower()
        if name == b"content-length":
            length = int(value)
        elif name == b"content-type":
            content_type = value.strip()
    body = stream.read(length)
    if len(body) < length:
        raise ConnectionError("the connection was closed")
    return Message(start_line, content_type.decode("latin-1"), body)


def write(head: str, content_type: str, body: bytes) -> bytes:
    """Returns a whole message. The head is its start line and any other headers."""
    rest = f"\r\nContent-Type: {content_type}\r\nContent-Length: {len(body)}\r\n\r\n"
    return (head + rest).encode("latin-1") + body
