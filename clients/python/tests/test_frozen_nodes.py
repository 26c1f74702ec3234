"""Requests that have no time limit, against mock nodes that freeze."""

import json
import socket
import threading
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from conftest import TOKEN

from edgewise import Client, EdgewiseError, _http, _liveness

DEADLINE_SECONDS = 30


class MockNode(ThreadingHTTPServer):
    """Once it is frozen, it accepts connections but neither reads nor answers."""

    def __init__(self, name):
        super().__init__(("127.0.0.1", 0), Handler)
        self.name = name
        self.url = f"127.0.0.1:{self.server_port}"
        self.on_request = lambda request: None
        self.greetings = threading.Semaphore(0)
        self.frozen = False
        self.test_ended = threading.Event()

    def freeze(self):
        self.frozen = True
        self.test_ended.wait()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.server.frozen:
            self.server.freeze()
        elif self.path == "/v1/node":
            self.answer({"name": self.server.name, "state": "up"})
            self.server.greetings.release()
        else:
            self.server.on_request(self)

    do_POST = do_GET

    def answer(self, value):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def send_log(self, *chunks):
        """An empty chunk ends the log."""
        self.send_response(200)
        self.send_header("Edgewise-Attempt", "1")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in chunks:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def log_message(self, *unused):
        pass


@pytest.fixture
def nodes(monkeypatch):
    monkeypatch.setattr(_liveness, "_CHECK_SECONDS", 0.02)
    monkeypatch.setattr(_http, "_GREETING_SECONDS", 1)
    both = MockNode("first"), MockNode("second")
    for node in both:
        threading.Thread(target=node.serve_forever, args=[0.01]).start()
    yield both
    for node in both:
        node.test_ended.set()
        node.shutdown()
        node.server_close()


def client_of(nodes):
    return Client(",".join(node.url for node in nodes), TOKEN)


def unless_it_hangs(step):
    outcome = Future()

    def run():
        try:
            outcome.set_result(step())
        except EdgewiseError as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(DEADLINE_SECONDS)


@pytest.mark.parametrize("sent_first", [None, b"one\n"])
def test_a_followed_log_goes_on_at_the_next_node(nodes, sent_first):
    first, second = nodes

    def begin_and_freeze(request):
        if sent_first:
            request.send_log(sent_first)
        first.freeze()

    first.on_request = begin_and_freeze
    second.on_request = lambda request: request.send_log(b"one\ntwo\n", b"")

    with client_of(nodes) as client:
        assert unless_it_hangs(lambda: "".join(client.follow("job"))) == "one\ntwo\n"


# The larger payload fills the sockets' buffers, so the client is stuck in sending it.
@pytest.mark.parametrize("payload_bytes", [1, 16 << 20])
def test_a_call_is_passed_on_with_the_name_of_the_frozen_node(nodes, payload_bytes):
    first, second = nodes
    first.on_request = lambda request: first.freeze()
    second.on_request = lambda request: request.answer(parse_qs(urlsplit(request.path).query))

    with client_of(nodes) as client:
        query = unless_it_hangs(lambda: client.call("double", bytes(payload_bytes)))

    assert query["sentTo"] == ["first"]


def test_a_slow_call_stays_at_a_node_that_is_alive(nodes):
    first, second = nodes

    def answer_after_some_checks(request):
        for _ in range(4):
            first.greetings.acquire(timeout=DEADLINE_SECONDS)
        request.answer("first")

    first.on_request = answer_after_some_checks
    second.on_request = lambda request: request.answer("second")

    with client_of(nodes) as client:
        assert unless_it_hangs(lambda: client.call("slow")) == "first"


def test_following_gives_up_when_failing_takes_longer_than_the_patience():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        client = Client(f"127.0.0.1:{unused.getsockname()[1]}", TOKEN, patience=0)

        with pytest.raises(EdgewiseError, match=r"no answer from .*refused"):
            unless_it_hangs(lambda: list(client.follow("job")))
