import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import LAUNCHER, TOKEN

import edgewise
from edgewise import EdgewiseError, JobSpec

APP = """
import edgewise

def answer(payload):
    if payload == "raise":
        print("about to")
        raise ValueError("no such frame")
    return payload[::-1] if isinstance(payload, bytes) else {"got": payload}

edgewise.serve(answer)
"""


@pytest.fixture(scope="module", autouse=True)
def deployed(node):
    library = Path(edgewise.__file__).parents[1]
    flags = ["--url", node.url, "--env", f"PYTHONPATH={library}"]
    subprocess.run(
        [LAUNCHER, "function", "deploy", "f", *flags, "--", sys.executable, "-c", APP],
        env=os.environ | {"EDGEWISE_TOKEN": TOKEN},
        check=True,
    )


@pytest.mark.parametrize("journal", [True, False])
@pytest.mark.parametrize("payload", [None, "é", 1.5, {"a": [1, None]}])
def test_json_goes_there_and_back(client, payload, journal):
    assert client.call("f", payload, journal=journal) == {"got": payload}


@pytest.mark.parametrize("size", [0, 1_000, 100_000, 3_000_000])
def test_bytes_go_there_and_back(client, size):
    frame = os.urandom(size)

    assert client.call("f", frame) == frame[::-1]


def test_a_content_type_decides_what_the_function_gets(client):
    assert client.call("f", "é".encode(), content_type="text/plain") == {"got": "é"}
    with pytest.raises(ValueError, match="not a media type"):
        client.call("f", b"", content_type="a\r\nAuthorization: b")


def test_threads_get_their_own_answers(client):
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda n: client.call("f", n, journal=False), range(200)))

    assert answers == [{"got": n} for n in range(200)]


def test_an_exception_fails_its_call_and_is_in_its_log(client):
    with pytest.raises(EdgewiseError, match="500: ValueError: no such frame") as failure:
        client.call("f", "raise")
    job = client.run(JobSpec(function="f", payload="raise"))

    assert failure.value.status == 502
    log = "".join(client.follow(job))
    assert "about to" in log and "Traceback" in log
    assert client.run(JobSpec(function="f", payload=1, deadline=60)).result == {"got": 1}


def test_refusals_say_why(client):
    with pytest.raises(EdgewiseError, match="has no function 'g'"):
        client.call("g")
    with pytest.raises(EdgewiseError, match="limit of 16MiB"):
        client.call("f", bytes(17 << 20))
    with pytest.raises(EdgewiseError, match="deadline") as dropped:
        client.call("f", deadline=1e-6)

    assert dropped.value.status == 504
