from pathlib import Path

import pytest

from edgewise import EdgewiseError, Input, JobSpec


def test_an_array_over_a_range_is_gathered_in_order(client):
    script = "echo $EDGEWISE_INDEX >out"
    array = client.submit(JobSpec(["sh", "-c", script], array=range(12, 0, -5), outputs=["out"]))

    merge = JobSpec(["sh", "-c", "cat all/*/out"], inputs=[Input("out", name="all", job=array)])

    assert client.logs(client.run(merge).check()) == "2\n7\n12\n"
    assert client.get(array).tasks == {"succeeded": 3}


def test_only_what_failed_of_a_pipeline_is_run_again(client, tmp_path):
    Path("a.txt").write_text("a")
    Path("b.txt").write_text("b")
    script = f"test $EDGEWISE_FILE = a.txt -o -e {tmp_path}/mended && cat $EDGEWISE_FILE >out"
    steps = [
        JobSpec(["sh", "-c", script], id="copy", each=["*.txt"], parallel=1, outputs=["out"]),
        JobSpec(["sh", "-c", "cat all/*/out"], id="join", inputs=[Input("out", "all", job="copy")]),
    ]
    tags = {"pipeline": "letters"}
    seen = []

    assert [job.id for job in client.submit_pipeline("letters", steps)] == ["copy", "join"]
    assert client.wait_all(tags) == {"failed": 1, "cancelled": 1}
    assert client.rerun("copy") == ["copy.rerun1", "join.rerun1"]
    client.wait_all(tags)
    Path("mended").touch()
    assert client.rerun(tags) == ["copy.rerun2", "join.rerun2"]

    assert client.wait_all(tags, seen.append) == {"succeeded": 2} == seen[-1]
    assert client.logs("join.rerun2") == "ab"
    assert [job.id for job in client.jobs(tags={"array": "copy.rerun2"})] == ["copy.rerun2.1"]


def test_a_pipeline_with_a_cycle_is_refused_whole(client):
    steps = [JobSpec(["true"], id="x", after=["y"]), JobSpec(["true"], id="y", after=["x"])]

    with pytest.raises(EdgewiseError, match="cycle: x -> y -> x"):
        client.submit_pipeline("cycle", [JobSpec(["true"], id="apart"), *steps])
    assert list(client.jobs(tags={"pipeline": "cycle"})) == []
