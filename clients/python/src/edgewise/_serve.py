"""Makes a Python function an instance of an Edgewise function."""

import os
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from edgewise import _framing, _payload


def serve(function: Callable[[Any], object]) -> NoReturn:
    """Answers calls with the function, one at a time, until the node stops the process.

    Load models first, since calls come as soon as this listens. The argument is JSON's value, text
    or bytes, by the call's content type. Return bytes, or anything that JSON can hold. An exception
    fails its own call only, and its traceback goes into that call's log.
    """
    path = os.environ.get("EDGEWISE_SOCKET")
    if not path:
        sys.exit("this is an Edgewise function; start it with 'edgewise function deploy'")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        while True:
            connection, _ = listener.accept()
            with connection, connection.makefile("rb") as calls, suppress(ConnectionError):
                while True:
                    connection.sendall(_answer(function, _framing.read(calls)))


def _answer(function: Callable[[Any], object], call: _framing.Message) -> bytes:
    try:
        body, content_type = _payload.encode(
            function(_payload.decode(call.body, call.content_type))
        )
        return _framing.write("HTTP/1.1 200 OK", content_type, body)
    except Exception as error:
        traceback.print_exc()
        words = f"{type(error).__name__}: {error}".encode(errors="replace")
        return _framing.write("HTTP/1.1 500 Internal Server Error", "text/plain", words)
    finally:
        # Output to a pipe would otherwise reach the log only by the block.
        sys.stdout.flush()
