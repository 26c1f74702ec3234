"""Joins two new TAP devices by a link with delay and jitter, until standard input closes.

It stands in for netem, which not every kernel has. Frames keep their order.

Usage: slow_link.py DEVICE DEVICE DELAY_MS JITTER_MS
"""

import contextlib
import fcntl
import os
import queue
import random
import struct
import sys
import threading
import time

TUNSETIFF = 0x400454CA
IFF_TAP_NO_PI = 0x1002
MAX_FRAMES = 4096


def open_tap(name: str) -> int:
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH", name.encode(), IFF_TAP_NO_PI))
    return device


def carry(source: int, target: int, delay: float, jitter: float) -> None:
    frames: queue.Queue[tuple[float, bytes]] = queue.Queue(MAX_FRAMES)

    def receive() -> None:
        while True:
            frame = os.read(source, 65536)
            frames.put((time.monotonic() + delay + random.uniform(-jitter, jitter), frame))

    def deliver() -> None:
        while True:
            due, frame = frames.get()
            time.sleep(max(0.0, due - time.monotonic()))
            # The device may not be up yet.
            with contextlib.suppress(OSError):
                os.write(target, frame)

    for step in (receive, deliver):
        threading.Thread(target=step, daemon=True).start()


def main() -> None:
    near, far = (open_tap(name) for name in sys.argv[1:3])
    delay, jitter = (int(millis) / 1000 for millis in sys.argv[3:5])
    carry(near, far, delay, jitter)
    carry(far, near, delay, jitter)
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
