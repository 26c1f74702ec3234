import pytest

from edgewise import EdgewiseError, Input, JobSpec


def test_schedule_is_added_listed_and_removed(client):
    spec = JobSpec(["cat", "in"], inputs=[Input(b"hi", name="in")])
    added = client.add_schedule("new-year", "@yearly", spec, zone="Asia/Tokyo", overlap="allow")

    assert (added.next.month, added.next.day, added.next.hour) == (12, 31, 15)
    assert added.last is None
    assert client.schedules() == [added]
    with pytest.raises(EdgewiseError, match="other content"):
        client.add_schedule("new-year", "@daily", spec)
    assert client.remove_schedule("new-year") == added
    assert client.schedules() == []


def test_bad_cron_is_refused(client):
    with pytest.raises(EdgewiseError, match="five fields"):
        client.add_schedule("typo", "* * *", JobSpec(["true"]))


def test_every_node_gets_one_job_however_often_it_is_sent(client):
    spec = JobSpec(["true"], id="check")
    (job,) = client.submit_to_every_node(spec)

    assert job.id == "check." + client.wait(job).check().node
    assert [again.state for again in client.submit_to_every_node(spec)] == ["succeeded"]
