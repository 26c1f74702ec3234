import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import TOKEN, Node

from edgewise import Client, EdgewiseError, JobSpec


def test_a_client_finds_the_token_of_a_node_on_its_machine(node, monkeypatch):
    Path("token").write_text(TOKEN + "\n")
    monkeypatch.setenv("EDGEWISE_URL", f"localhost:{node.port}/")

    with Client() as client:
        assert client.run(JobSpec(["true"])).state == "succeeded"


def test_the_local_token_stays_on_the_machine():
    Path("token").write_text(TOKEN)

    with pytest.raises(EdgewiseError, match="set EDGEWISE_TOKEN"):
        Client("node.invalid:7700")


def test_a_node_that_has_never_answered_is_not_waited_for():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        client = Client(f"127.0.0.1:{unused.getsockname()[1]}", TOKEN, patience=3600)

        with pytest.raises(EdgewiseError, match=r"no answer from .*refused"):
            client.get("any")


def test_a_job_whose_answer_was_lost_runs_once(node, tmp_path):
    lost = []

    class LosesOneAnswer(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", node.port)) as onward:
                threading.Thread(target=self.forward, args=[onward], daemon=True).start()
                while answer := onward.recv(1 << 16):
                    if not lost:
                        lost.append(answer)
                        self.request.shutdown(socket.SHUT_RDWR)
                        return
                    self.request.sendall(answer)

        def forward(self, onward):
            while request := self.request.recv(1 << 16):
                onward.sendall(request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), LosesOneAnswer) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever).start()
        try:
            with Client(f"127.0.0.1:{relay.server_address[1]}", TOKEN) as client:
                client.run(JobSpec(["sh", "-c", f"echo ran >>{tmp_path}/runs"])).check()
        finally:
            relay.shutdown()

    assert b"succeeded" in lost[0]
    assert Path("runs").read_text() == "ran\n"


def test_a_client_checks_the_certificate_and_outlasts_a_restart(tmp_path):
    node = Node(tmp_path, EDGEWISE_NODE_HTTPS="true")
    try:
        with pytest.raises(EdgewiseError, match="certificate"):
            Client(node.url, TOKEN).get("any")
        with (
            Client(node.url, TOKEN, ca_file="nodes/local/ca.pem", patience=300) as client,
            ThreadPoolExecutor() as threads,
        ):
            client.run(JobSpec(["true"])).check()
            node.stop()
            job = threads.submit(client.run, JobSpec(["true"]))
            node.start()

            assert job.result().state == "succeeded"
    finally:
        node.stop()
