from itertools import islice

import pytest

from edgewise import EdgewiseError, JobSpec


def test_changes_come_from_the_call_on_and_can_be_resumed(client):
    events = client.watch(tags={"watched": "yes"})
    client.run(JobSpec(["true"]))
    job = client.run(JobSpec(["false"], kind="watched", estimate="1h", tags={"watched": "yes"}))
    seen = list(islice(events, 3))

    assert [(event.job_id, event.state) for event in seen] == [
        (job.id, state) for state in ("queued", "running", "failed")
    ]
    assert next(client.watch(job, cursor=seen[0].cursor)).state == "running"
    assert next(client.watch(job, states=["failed"], cursor=seen[0].cursor)).exit_code == 1


def test_bad_cursor_is_refused_at_once(client):
    with pytest.raises(EdgewiseError, match="earlier event"):
        client.watch(cursor="no such!")
