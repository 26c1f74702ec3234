"""Tells a node that takes long from one that has frozen, which closes no connection."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

_CHECK_SECONDS: float = 10


class Liveness:
    """Breaks off the requests that have no time limit, once their node no longer answers.

    While one has been open for long, a thread of its own calls `is_alive` now and then. So the
    requests share one question, and a short one costs none. Threads may share this.
    """

    def __init__(self, is_alive: Callable[[], bool]) -> None:
        self._is_alive = is_alive
        self._lock = threading.Lock()
        self._watched_since: dict[socket.socket, float] = {}
        self._thread: threading.Thread | None = None

    def watch(self, connection: socket.socket) -> None:
        """Call `forget` before the connection is closed or used again."""
        with self._lock:
            self._watched_since[connection] = time.monotonic()
            # A thread does not survive a fork.
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(
                    target=self._check_while_needed, name="edgewise-liveness", daemon=True
                )
                self._thread.start()

    def forget(self, connection: socket.socket) -> None:
        with self._lock:
            self._watched_since.pop(connection, None)

    def forget_all(self) -> None:
        with self._lock:
            self._watched_since.clear()

    def _check_while_needed(self) -> None:
        while True:
            time.sleep(_CHECK_SECONDS)
            cutoff = time.monotonic() - _CHECK_SECONDS
            with self._lock:
                if not self._watched_since:
                    self._thread = None
                    return
                overdue = any(since <= cutoff for since in self._watched_since.values())
            if overdue and not self._is_alive():
                self._break_off_older_than(cutoff)

    def _break_off_older_than(self, cutoff: float) -> None:
        with self._lock:
            for connection, since in list(self._watched_since.items()):
                if since <= cutoff:
                    del self._watched_since[connection]
                    # This wakes the thread that reads or writes. The method of a TLS socket would
                    # also discard the session while that thread is using it.
                    with suppress(OSError):
                        socket.socket.shutdown(connection, socket.SHUT_RDWR)
