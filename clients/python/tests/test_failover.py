import select
import socket
import socketserver
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import TOKEN, Node

from edgewise import Client, EdgewiseError, Input, JobSpec


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("site")
    first = Node(home, EDGEWISE_NODE_NAME="first")
    second = Node(home, "--join", first.cluster_address, EDGEWISE_NODE_NAME="second")
    for node, other in ((first, "second"), (second, "first")):
        with Client(node.url, TOKEN) as client:
            client.run(JobSpec(["true"], requires={"node": other})).check()
    yield first, second
    second.stop()
    first.stop()


@contextmanager
def failing_way(node, fails_at):
    """Yields an address of the node, which is dead from the first bytes on that hold the text."""
    failed = threading.Event()

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", node.port)) as onward:
                other = {self.request: onward, onward: self.request}
                while not failed.is_set():
                    ready = select.select(list(other), [], [])[0][0]
                    block = ready.recv(1 << 16)
                    if fails_at in block:
                        failed.set()
                    elif not block:
                        return
                    else:
                        other[ready].sendall(block)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever).start()
        try:
            yield f"127.0.0.1:{relay.server_address[1]}"
        finally:
            relay.shutdown()
    assert failed.is_set()


@pytest.mark.parametrize("fails_at", [b"POST /v1/jobs", b"202 Accepted"])
def test_a_job_without_an_answer_runs_once_at_the_first_node(site, tmp_path, fails_at):
    first, second = site
    spec = JobSpec(["sh", "-c", f"cat in >>{tmp_path}/runs"], inputs=[Input(b"ran", "in")])

    with failing_way(first, fails_at) as way, Client(f"{way},{second.url}", TOKEN) as client:
        assert client.run(spec).check().home == "first"

    assert Path("runs").read_text() == "ran"


def test_a_pipeline_without_an_answer_stays_at_the_first_node(site):
    first, second = site

    with failing_way(first, b"202 Acc") as way, Client(f"{way},{second.url}", TOKEN) as client:
        steps = client.submit_pipeline("p", [JobSpec(["true"], id="step")])

    assert [(step.id, step.home) for step in steps] == [("step", "first")]


def test_a_log_goes_on_where_it_broke_off(site, tmp_path):
    first, second = site
    script = f"echo one; until [ -e {tmp_path}/go ]; do sleep 0.02; done; echo $((6 * 7))th"

    with failing_way(first, b"42th") as way, Client(f"{way},{second.url}", TOKEN) as client:
        pieces = client.follow(client.submit(JobSpec(["sh", "-c", script])))
        assert next(pieces) == "one\n"
        Path("go").touch()

        assert "".join(pieces) == "42th\n"


def test_addresses_that_have_never_answered_are_not_waited_for():
    with socket.socket() as one, socket.socket() as other:
        for unused in (one, other):
            unused.bind(("127.0.0.1", 0))
        urls = ",".join(f"127.0.0.1:{unused.getsockname()[1]}" for unused in (one, other))

        with pytest.raises(EdgewiseError, match=r"no answer from .*refused"):
            Client(urls, TOKEN, patience=3600).submit(JobSpec(["true"]))


def test_files_follow_a_job_to_a_node_with_another_authority(tmp_path):
    nodes = [Node(tmp_path, EDGEWISE_NODE_NAME=name, EDGEWISE_NODE_HTTPS="true") for name in "ab"]
    Path("both.pem").write_text("".join(Path(f"nodes/{name}/ca.pem").read_text() for name in "ab"))
    spec = JobSpec(["cat", "in"], inputs=[Input(b"words", "in")])
    try:
        with Client(",".join(node.url for node in nodes), TOKEN, ca_file="both.pem") as client:
            assert client.run(spec).home == "a"
            nodes[0].stop()
            job = client.run(spec)

            assert (job.home, client.logs(job)) == ("b", "words")
    finally:
        for node in nodes:
            node.stop()
