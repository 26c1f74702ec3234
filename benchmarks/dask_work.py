"""What a Dask task runs. It is a module of its own because Dask sends an importable function by
name, but sends the whole code of one in __main__ with every task.
"""

import os
import subprocess
import time


def run(work: str, size: int, variable: str, command: list[str]) -> None:
    if work == "PROCESS":
        subprocess.run(["/bin/true"], check=True)
    elif work == "TIMED":
        time.sleep(size / 1e6)
    elif work == "COMPUTE":
        subprocess.run(command, env={**os.environ, variable: str(size)}, check=True)
