"""Runs the jobs on standard input on a local Dask cluster, and prints each one's number at its end.

Usage: dask_jobs.py WORKERS SLOTS DIRECTORY VARIABLE COMMAND...

A line is: NUMBER WORK SIZE PRIORITY. The size of TIMED work is in microseconds. COMPUTE runs the
command, with the size in that environment variable.
"""

import math
import sys
from functools import partial

import dask
import dask_work
from distributed import Client, Future, LocalCluster


def main() -> None:
    workers, slots, directory, variable, *command = sys.argv[1:]
    # Tasks wait at the scheduler, where priorities apply across workers, until a slot is free.
    # A lone worker orders them by itself, which saves a round trip between one task and the next.
    dask.config.set(
        {
            "distributed.scheduler.worker-saturation": math.inf if int(workers) == 1 else 1.0,
            "distributed.worker.profile.enabled": False,
            "temporary-directory": directory,
        }
    )
    cluster = LocalCluster(
        host="127.0.0.1",
        n_workers=int(workers),
        threads_per_worker=int(slots),
        dashboard_address=None,
    )
    with cluster, Client(cluster) as client:
        unfinished: dict[str, Future] = {}

        def report(number: str, future: Future) -> None:
            sys.stdout.write(f"{number} {future.status}\n")
            sys.stdout.flush()
            del unfinished[number]

        print("ready", flush=True)
        for line in sys.stdin:
            number, work, size, priority = line.split()
            # Bound here, since Dask would search a task's arguments for other tasks.
            task = partial(dask_work.run, work, int(size), variable, command)
            # Without fifo_timeout=0, tasks of equal priority need not run in order.
            future = client.submit(task, pure=False, priority=float(priority), fifo_timeout="0ms")
            unfinished[number] = future
            future.add_done_callback(partial(report, number))


if __name__ == "__main__":
    main()
