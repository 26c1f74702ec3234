"""Real nodes, started from the launcher that EDGEWISE_LAUNCHER names."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from edgewise import Client

TOKEN = "the-admin-token-of-these-tests"
LAUNCHER = os.environ.get("EDGEWISE_LAUNCHER", Path(__file__).parents[3] / "edgewise")


class Node:
    def __init__(self, home, *flags, **variables):
        self.home = home
        self.flags = flags
        self.variables = variables
        self.port = 0
        self.start()

    def start(self):
        flags = f"node --json --slots 2 --cluster-port 0 --http-port {self.port}"
        self.process = subprocess.Popen(
            [LAUNCHER, *flags.split(), *self.flags, "--stop-on-stdin-close"],
            env=os.environ
            | self.variables
            | {
                "EDGEWISE_HOME": str(self.home),
                "EDGEWISE_TOKEN": TOKEN,
                "EDGEWISE_JAVA_OPTS": "-XX:TieredStopAtLevel=1",
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        ready = json.loads(self.process.stdout.readline())
        self.url, self.cluster_address = ready["url"], ready["clusterAddress"]
        self.port = int(self.url.rsplit(":", 1)[1])

    def stop(self):
        if self.process.poll() is None:
            self.process.communicate()


@pytest.fixture(scope="session")
def node(tmp_path_factory):
    started = Node(tmp_path_factory.mktemp("node"), EDGEWISE_NODE_LIMITS_OBJECTS="16MiB")
    yield started
    started.stop()


@pytest.fixture
def client(node):
    with Client(node.url, TOKEN) as opened:
        yield opened


@pytest.fixture(autouse=True)
def clean_surroundings(monkeypatch, tmp_path):
    for name in ("URL", "TOKEN", "CA_FILE"):
        monkeypatch.delenv("EDGEWISE_" + name, raising=False)
    monkeypatch.setenv("EDGEWISE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
