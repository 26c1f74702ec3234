"""Calls the same Python functions through Edgewise, Ray and Dask, in rounds that take turns.

Usage: compare.py LAUNCHER DIRECTORY [--rounds N] [--seconds S] [--system NAME]...
"""

import argparse
import itertools
import json
import os
import secrets
import statistics
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import work
from sklearn.datasets import load_digits

import edgewise

FUNCTIONS = ("sum", "digits")
WORKERS = os.cpu_count() or 1
WARM_UP_ROUNDS = 3
Pixels = list[int]
Case = tuple[Pixels, Any]


@dataclass(frozen=True)
class System:
    """`ways` keep many calls in flight until a time, and return how many ended. The best counts."""

    call: Callable[[str, Pixels], Any]
    ways: list[Callable[[str, list[Case], float], int]]


def check(answer: Any, expected: Any) -> None:
    if answer != expected:
        raise AssertionError(f"the answer was {answer!r}, not {expected!r}")


def from_threads(
    call: Callable[[str, Pixels], Any], threads: int, name: str, cases: list[Case], until: float
) -> int:
    def repeat(_: int) -> int:
        count = 0
        while time.perf_counter() < until:
            pixels, expected = cases[count % len(cases)]
            check(call(name, pixels), expected)
            count += 1
        return count

    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(repeat, range(threads)))


def in_a_window(
    send: Callable[[str, Pixels], Any],
    result: Callable[[Any], Any],
    width: int,
    name: str,
    cases: list[Case],
    until: float,
) -> int:
    pending: deque[tuple[Any, Any]] = deque()
    count = 0
    while (more := time.perf_counter() < until) or pending:
        if more and len(pending) < width:
            pixels, expected = cases[count % len(cases)]
            pending.append((send(name, pixels), expected))
            count += 1
        else:
            future, expected = pending.popleft()
            check(result(future), expected)
    return count


def in_batches(
    run: Callable[[str, list[Pixels]], list[Any]], name: str, cases: list[Case], until: float
) -> int:
    count = 0
    while time.perf_counter() < until:
        check(run(name, [pixels for pixels, _ in cases]), [expected for _, expected in cases])
        count += len(cases)
    return count


@contextmanager
def edgewise_systems(launcher: str, directory: Path) -> Iterator[dict[str, System]]:
    variables = os.environ | {
        "EDGEWISE_HOME": str(directory),
        "EDGEWISE_TOKEN": secrets.token_hex(),
    }
    flags = f"--json --slots {WORKERS} --http-port 0 --cluster-port 0 --stop-on-stdin-close"
    with subprocess.Popen(
        [launcher, "node", *flags.split()],
        env=variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as node:
        assert node.stdin and node.stdout
        variables["EDGEWISE_URL"] = json.loads(node.stdout.readline())["url"]
        for name in FUNCTIONS:
            deploy = f"function deploy {name} --cpus 1 --min-instances {WORKERS}".split()
            path = ["--env", "PYTHONPATH=" + os.environ["PYTHONPATH"]]
            command = ["--", sys.executable, work.__file__, name]
            subprocess.run([launcher, *deploy, *path, *command], env=variables, check=True)
        with edgewise.Client(variables["EDGEWISE_URL"], variables["EDGEWISE_TOKEN"]) as client:
            calls: dict[str, Callable[[str, Pixels], Any]] = {
                "edgewise-waived": partial(client.call, journal=False),
                "edgewise": client.call,
            }
            yield {
                name: System(call, [partial(from_threads, call, threads) for threads in (8, 32)])
                for name, call in calls.items()
            }
        node.stdin.close()
        node.wait()


@contextmanager
def ray_systems(directory: Path) -> Iterator[dict[str, System]]:
    import ray

    ray.init(
        num_cpus=WORKERS,
        include_dashboard=False,
        log_to_driver=False,
        _node_ip_address="127.0.0.1",
        _temp_dir=str(directory / "ray"),
    )
    try:
        actors = [ray.remote(num_cpus=1)(work.Actor).remote() for _ in range(WORKERS)]
        turns = itertools.cycle(actors)

        def send(name: str, pixels: Pixels) -> Any:
            return next(turns).apply.remote(name, pixels)

        def batch(name: str, images: list[Pixels]) -> Any:
            return ray.get([send(name, pixels) for pixels in images])

        yield {
            "ray-actor": System(
                lambda name, pixels: ray.get(actors[0].apply.remote(name, pixels)),
                [partial(in_a_window, send, ray.get, 64), partial(in_batches, batch)],
            )
        }
    finally:
        ray.shutdown()


@contextmanager
def dask_systems(directory: Path) -> Iterator[dict[str, System]]:
    import dask
    from distributed import Client, LocalCluster

    dask.config.set(
        {"distributed.worker.profile.enabled": False, "temporary-directory": str(directory)}
    )
    cluster = LocalCluster(
        host="127.0.0.1", n_workers=WORKERS, threads_per_worker=1, dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        actors = [
            client.submit(work.Actor, actor=True, workers=[worker], pure=False).result()
            for worker in client.nthreads()
        ]
        turns = itertools.cycle(actors)

        def task(name: str, pixels: Pixels) -> Any:
            return client.submit(partial(work.apply, name, pixels), pure=False)

        def batch(name: str, images: list[Pixels]) -> Any:
            # As bytes, since Dask would search a list for tasks.
            sent = [bytes(pixels) for pixels in images]
            return client.gather(client.map(partial(work.apply_to_bytes, name), sent, pure=False))

        def method(name: str, pixels: Pixels) -> Any:
            return next(turns).apply(name, pixels)

        def result(future: Any) -> Any:
            return future.result()

        yield {
            "dask": System(
                lambda name, pixels: task(name, pixels).result(),
                [partial(in_a_window, task, result, 64), partial(in_batches, batch)],
            ),
            "dask-actor": System(
                lambda name, pixels: actors[0].apply(name, pixels).result(),
                [partial(in_a_window, method, result, width) for width in (8, 64)],
            ),
        }


def measure(system: System, name: str, cases: list[Case], seconds: float) -> list[float]:
    """Returns the median and the 99th percentile in milliseconds, and the rate of each way."""
    times: list[float] = []
    until = time.perf_counter() + seconds
    for pixels, expected in itertools.cycle(cases):
        if (began := time.perf_counter()) > until and len(times) > 1:
            break
        answer = system.call(name, pixels)
        times.append(1e3 * (time.perf_counter() - began))
        check(answer, expected)
    figures = [statistics.median(times), statistics.quantiles(times, n=100)[-1]]
    for way in system.ways:
        began = time.perf_counter()
        figures.append(way(name, cases, began + seconds) / (time.perf_counter() - began))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("launcher")
    parser.add_argument("directory", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--system", action="append", choices=["edgewise", "ray", "dask"])
    options = parser.parse_args()
    images = load_digits().data.astype(int).tolist()[:256]
    cases = {name: [(each, work.apply(name, each)) for each in images] for name in FUNCTIONS}
    starters: dict[str, Callable[[Path], AbstractContextManager[dict[str, System]]]] = {
        "edgewise": partial(edgewise_systems, options.launcher),
        "ray": ray_systems,
        "dask": dask_systems,
    }
    rounds: dict[tuple[str, str], list[list[float]]] = {}
    with ExitStack() as running:
        systems: dict[str, System] = {}
        for each in options.system or starters:
            systems |= running.enter_context(starters[each](options.directory))
        for _ in range(WARM_UP_ROUNDS + options.rounds):
            for name, (label, system) in itertools.product(FUNCTIONS, systems.items()):
                figures = measure(system, name, cases[name], options.seconds)
                rounds.setdefault((name, label), []).append(figures)
    print("function  system           median ms (rounds)     p99 ms  calls/s (rounds)")
    for (name, label), all_rounds in rounds.items():
        medians, tails, *ways = zip(*all_rounds[WARM_UP_ROUNDS:], strict=True)
        rates = max(ways, key=statistics.median)
        print(
            f"{name:9} {label:16} {statistics.median(medians):6.3f}"
            f" ({min(medians):.3f}-{max(medians):.3f}) {statistics.median(tails):8.2f}"
            f" {statistics.median(rates):8.0f} ({min(rates):.0f}-{max(rates):.0f})"
        )


if __name__ == "__main__":
    main()
