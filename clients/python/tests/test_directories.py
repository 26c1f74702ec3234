"""Directories and patterns as inputs and outputs."""

import os
from pathlib import Path

import pytest

from edgewise import Input, JobSpec


def make(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)


def test_a_directory_goes_there_and_back_with_its_modes(client):
    make("src/a", "src/sub/.b", "src/run")
    Path("src/a").chmod(0o400)
    Path("src/run").chmod(0o4750)

    job = client.run(JobSpec(["cp", "-rp", "src", "out"], inputs=["src"], outputs=["out/"]))
    saved = client.download_all(job.check(), "back")

    assert [(str(file), file.read_text()) for file in saved] == [
        ("back/out/a", "src/a"),
        ("back/out/run", "src/run"),
        ("back/out/sub/.b", "src/sub/.b"),
    ]
    assert [file.stat().st_mode & 0o7777 for file in saved[:2]] == [0o400, 0o750]


def test_patterns_choose_files_and_a_name_replaces_their_directory(client):
    make("clips/a.mp4", "clips/.b.mp4", "clips/c.txt", "clips/more/d.mp4")
    inputs = ["clips/*.mp4", Input("clips/**/*.mp4", "all")]

    job = client.run(JobSpec(["true"], inputs=inputs, outputs=["**/*.mp4"])).check()

    assert [made.name for made in job.outputs] == ["all/a.mp4", "all/more/d.mp4", "clips/a.mp4"]


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda: Path("src/x").symlink_to("../secret"), "leads out"),
        (lambda: Path("src/x").symlink_to("."), "that holds it"),
        (lambda: os.mkfifo("src/x"), "not a plain file"),
    ],
)
def test_what_cannot_be_sent_is_named(client, spoil, complaint):
    make("src/a", "secret")
    spoil()

    with pytest.raises(ValueError, match=f"src/x.*{complaint}"):
        client.submit(JobSpec(["true"], inputs=["src"]))


def test_a_pattern_must_match(client):
    with pytest.raises(FileNotFoundError, match="no file in or matching"):
        client.submit(JobSpec(["true"], inputs=["*.none"]))
