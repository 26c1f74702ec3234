"""Runs the jobs named on standard input on a local Dask cluster, and prints the number of each that ends.

Usage: dask_jobs.py WORKERS SLOTS DIRECTORY. A line is: NUMBER WORK MICROSECONDS PRIORITY.
"""

import subprocess
import sys
import time

import dask
from distributed import Client, LocalCluster


def run(work, micros):
    if work == "PROCESS":
        subprocess.run(["/bin/true"], check=True)
    elif work == "TIMED":
        time.sleep(micros / 1e6)


def main():
    workers, slots, directory = sys.argv[1:]
    # Tasks wait at the scheduler, where priorities apply across workers, until a slot is free.
    dask.config.set(
        {
            "distributed.scheduler.worker-saturation": 1.0,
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
        unfinished = {}

        def report(number, future):
            sys.stdout.write(f"{number} {future.status}\n")
            sys.stdout.flush()
            del unfinished[number]

        print("ready", flush=True)
        for line in sys.stdin:
            number, work, micros, priority = line.split()
            # Without fifo_timeout=0, tasks of equal priority need not run in order.
            future = client.submit(
                run, work, int(micros), pure=False, priority=float(priority), fifo_timeout="0ms"
            )
            unfinished[number] = future
            future.add_done_callback(lambda ended, number=number: report(number, ended))


if __name__ == "__main__":
    main()
