"""How Python values travel as the bodies of calls, in either direction."""

import json
from typing import Any

JSON = "application/json"
BYTES = "application/octet-stream"

_to_json = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


def encode(value: object) -> tuple[bytes, str]:
    """Returns a body and its type. Bytes go as they are, and anything else as JSON."""
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value), BYTES
    return _to_json(value).encode(), JSON


def decode(body: bytes, content_type: str) -> Any:
    """Returns JSON as its value, text as a string, and anything else as bytes."""
    kind = content_type.partition(";")[0].strip().lower()
    if kind == JSON or kind.endswith("+json"):
        return json.loads(body) if body else None
    return body.decode(errors="replace") if kind.startswith("text/") else body
