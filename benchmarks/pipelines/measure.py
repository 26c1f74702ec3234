"""Times small and large arrays, cancellations and graphs, in rounds that take turns.

Usage: measure.py LAUNCHER DIRECTORY [--rounds N] [--only NAME]
"""

import argparse
import json
import os
import secrets
import statistics
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import edgewise

SLOTS = 2
GRAPH_WIDTH = 100
Line = dict[str, object]


@dataclass(frozen=True)
class Node:
    launcher: str
    directory: Path
    variables: dict[str, str]
    client: edgewise.Client

    def verb(self, *arguments: str) -> str:
        command = [self.launcher, *arguments]
        done = subprocess.run(command, env=self.variables, capture_output=True, text=True)
        if done.returncode != 0:
            raise AssertionError(f"{arguments} exited with {done.returncode}: {done.stderr}")
        return done.stdout

    def write(self, jobs: Iterator[Line]) -> str:
        file = self.directory / "jobs.jsonl"
        file.write_text("".join(json.dumps(job) + "\n" for job in jobs))
        return str(file)


@contextmanager
def started(launcher: str, directory: Path) -> Iterator[Node]:
    variables = os.environ | {
        "EDGEWISE_HOME": str(directory),
        "EDGEWISE_TOKEN": secrets.token_hex(),
    }
    flags = f"--json --slots {SLOTS} --http-port 0 --cluster-port 0 --stop-on-stdin-close"
    with subprocess.Popen(
        [launcher, "node", *flags.split()],
        env=variables | {"EDGEWISE_JAVA_OPTS": "-Xmx256m"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdin and process.stdout
        variables["EDGEWISE_URL"] = json.loads(process.stdout.readline())["url"]
        with edgewise.Client(variables["EDGEWISE_URL"], variables["EDGEWISE_TOKEN"]) as client:
            yield Node(launcher, directory, variables, client)
        process.stdin.close()
        process.wait()


def timed(step: Callable[[], object]) -> float:
    began = time.perf_counter()
    step()
    return time.perf_counter() - began


def check(found: object, expected: object) -> None:
    if found != expected:
        raise AssertionError(f"found {found!r}, not {expected!r}")


def accept_array(node: Node, by_command: bool, tasks: int) -> float:
    name, indices = uuid.uuid4().hex, f"0-{tasks - 1}"
    if by_command:
        flags = ("--id", name, "--array", indices, "sleep", "600")
        seconds = timed(partial(node.verb, "submit", *flags))
    else:
        spec = edgewise.JobSpec(["sleep", "600"], id=name, array=indices)
        seconds = timed(partial(node.client.submit, spec))
    check(node.client.cancel(name).tasks, {"cancelled": tasks})
    node.client.run(edgewise.JobSpec(["true"], cpus=SLOTS))  # Until the slots are free again.
    return seconds


def cancel_waiting(node: Node, by_command: bool, count: int) -> float:
    """The jobs wait in the node's queue, behind one that holds every slot."""
    holder = node.client.submit(
        edgewise.JobSpec(["sleep", "600"], cpus=SLOTS, preemptible=False, weight=10_000)
    )
    tags = {"run": uuid.uuid4().hex}
    line: Line = {"command": ["true"], "tags": tags}
    node.verb("submit", "--file", node.write(line for _ in range(count)))
    check(len(list(node.client.jobs("running", tags=tags))), 0)
    if by_command:
        seconds = timed(partial(node.verb, "cancel", "--tag", "run=" + tags["run"]))
    else:
        seconds = timed(partial(node.client.cancel_all, tags))
    check(node.client.wait_all(tags), {"cancelled": count})
    node.client.cancel(holder)
    return seconds


def graph(run: str, gate: Path, count: int) -> Iterator[Line]:
    """Layers of jobs, each of which needs two of the layer before. The first is held by a gate."""
    tags = {"run": run}
    script = 'until test -e "$0"; do sleep 0.01; done'
    yield {"id": f"{run}-gate", "command": ["sh", "-c", script, str(gate)], "tags": tags}
    for number in range(count):
        layer, place = divmod(number, GRAPH_WIDTH)
        needs = [f"{run}-{layer - 1}-{each % GRAPH_WIDTH}" for each in (place, place + 1)]
        after = needs if layer > 0 else [f"{run}-gate"]
        yield {
            "id": f"{run}-{layer}-{place}",
            "handler": "edgewise.echo",
            "after": after,
            "tags": tags,
        }


def run_graph(node: Node, count: int) -> float:
    """The gate opens once all are accepted, so the node holds the whole graph at once."""
    run = uuid.uuid4().hex[:8]
    gate = node.directory / run
    file = node.write(graph(run, gate, count))
    began = time.perf_counter()
    node.verb("submit", "--file", file)
    gate.touch()
    check(node.client.wait_all({"run": run}), {"succeeded": count + 1})
    return time.perf_counter() - began


def compare(
    name: str, measure: Callable[[int], float], small: int, large: int, rounds: int
) -> None:
    # The first round only warms the node.
    times = [(measure(small), measure(large)) for _ in range(rounds + 1)][1:]
    few, many = (statistics.median(column) for column in zip(*times, strict=True))
    ratios = [second / first for first, second in times]
    print(
        f"{name}: {small:,} in {few * 1000:,.1f} ms, {large:,} in {many * 1000:,.1f} ms,"
        f" ratio {many / few:.2f} (rounds from {min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("launcher")
    parser.add_argument("directory", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=("arrays", "cancelling", "graphs"))
    options = parser.parse_args()
    ways = {"request": False, "command": True}
    with started(options.launcher, options.directory) as node:
        if options.only in (None, "arrays"):
            for way, by_command in ways.items():
                measure = partial(accept_array, node, by_command)
                compare(f"accepting an array, by {way}", measure, 10, 1_000_000, options.rounds)
        if options.only in (None, "cancelling"):
            for way, by_command in ways.items():
                measure = partial(cancel_waiting, node, by_command)
                compare(f"cancelling, by {way}", measure, 1, 10_000, options.rounds)
        if options.only in (None, "graphs"):
            compare("a graph", partial(run_graph, node), 10_000, 100_000, options.rounds)


if __name__ == "__main__":
    main()
