import itertools
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from edgewise import EdgewiseError, Input, JobFailed, JobSpec


def shell(script, **fields):
    return JobSpec(["sh", "-c", script], **fields)


def test_a_command_gives_its_log_and_exit_code(client):
    job = client.run(shell("echo $WORD; exit 3", env={"WORD": "café"}))

    assert (job.state, job.exit_code, client.logs(job)) == ("failed", 3, "café\n")
    with pytest.raises(JobFailed, match="failed: exit code 3") as raised:
        job.check()
    assert pickle.loads(pickle.dumps(raised.value)).job == job


def test_a_handler_gives_its_result(client):
    job = client.run(JobSpec(handler="edgewise.echo", payload={"n": [0, None]}))

    assert job.check().result == {"n": [0, None]}


def test_times_and_sizes_may_be_numbers(client):
    job = client.run(JobSpec(["true"], estimate=0.25, timeout=timedelta(minutes=2), memory=1 << 26))

    assert [job.json[name] for name in ("estimate", "timeout", "memory")] == [
        "250ms",
        "2m",
        "64MiB",
    ]


def test_files_go_in_and_come_out(client):
    frame = os.urandom(3 << 20)
    Path("clips").mkdir()
    Path("clips/a b.bin").write_bytes(frame)
    script = Input(b"#!/bin/sh\nmkdir out; cat clips/* >'out/a#1'", "copy", executable=True)

    job = client.run(JobSpec(["./copy"], inputs=["clips/a b.bin", script], outputs=["out/a#1"]))

    assert job.check().outputs[0].size == len(frame)
    assert client.read(job, "out/a#1") == frame
    assert client.download(job.id, "out/a#1").read_bytes() == frame


def test_a_failed_download_leaves_the_old_file(client):
    Path("out").write_text("old")

    with pytest.raises(EdgewiseError) as raised:
        client.download(client.run(JobSpec(["true"])), "out")

    assert raised.value.status == 404
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


def test_a_log_is_followed_while_it_is_written(client, tmp_path):
    job = client.submit(shell(f"echo one; until [ -e {tmp_path}/go ]; do sleep 0.05; done; echo 2"))
    pieces = client.follow(job)

    assert next(pieces) == "one\n"
    Path("go").touch()
    assert "".join(pieces) == "2\n"


def test_a_wait_that_times_out_leaves_the_job_to_be_cancelled(client):
    job = client.submit(JobSpec(["sleep", "600"], id="a+b@c"))

    with pytest.raises(TimeoutError, match=r"a\+b@c is still"):
        client.wait("a+b@c", timeout=0.05)
    assert client.cancel(job).state == client.get(job).state == "cancelled"


def test_map_keeps_the_order_and_jobs_lists_past_a_page(client):
    def echo(number):
        return JobSpec(handler="edgewise.echo", payload=number, id=f"map-{number}")

    results = [job.result for job in client.map(echo, range(130), ahead=7)]

    assert results == list(range(130))
    assert sum(job.id.startswith("map-") for job in client.jobs("succeeded")) == 130


def test_leaving_a_map_cancels_the_jobs_that_it_was_ahead_by(client):
    def sleep(number):
        return JobSpec(["sleep", str(600 * number)], id=f"endless-{number}", estimate=number + 0.01)

    for job in client.map(sleep, itertools.count(), ahead=3):
        job.check()
        break

    states = {job.id: job.state for job in client.jobs() if job.id.startswith("endless-")}
    assert states == {"endless-0": "succeeded", "endless-1": "cancelled", "endless-2": "cancelled"}


def test_threads_share_a_client(client):
    with ThreadPoolExecutor(8) as threads:
        specs = (JobSpec(handler="edgewise.echo", payload=number) for number in range(64))
        results = [job.result for job in threads.map(client.run, specs)]

    assert results == list(range(64))


@pytest.mark.parametrize(
    ("spec", "status", "words"),
    [
        (JobSpec(["true"], weight=0), 400, "weight"),
        (JobSpec(["true"], inputs=["http://127.0.0.1:1/a"]), 403, "cache.origins"),
        (JobSpec(["true"], inputs=[Input(bytes(40 << 20), "large")]), 413, "limits.objects"),
    ],
)
def test_a_refusal_has_the_nodes_words(client, spec, status, words):
    with pytest.raises(EdgewiseError, match=words) as raised:
        client.submit(spec)

    assert raised.value.status == status


def test_one_string_is_not_taken_for_a_command():
    with pytest.raises(TypeError, match="command must be a list"):
        JobSpec("echo hi")


def test_a_job_waits_for_another_and_reads_its_output(client):
    first = client.submit(JobSpec(["sh", "-c", "echo made >out"], outputs=["out"]))
    broken = client.submit(JobSpec(["false"]))

    second = client.run(JobSpec(["cat", "in"], inputs=[Input("out", name="in", job=first)]))
    never = client.run(JobSpec(["true"], after=[first, broken.id]))

    assert client.logs(second.check()) == "made\n"
    assert never.state == "cancelled"
    assert broken.id in never.reason


def test_jobs_are_listed_cancelled_and_waited_for_by_tag(client):
    tags = {"run": "é 7=x"}
    done = client.run(JobSpec(["true"], tags=tags))
    for _ in range(3):
        client.submit(JobSpec(["sleep", "600"], tags=tags | {"step": "slow"}))

    assert client.cancel_all(tags | {"step": "slow"}) == 3
    assert client.wait_all(tags) == {"succeeded": 1, "cancelled": 3}
    assert [job.id for job in client.jobs("succeeded", tags=tags)] == [done.id]
