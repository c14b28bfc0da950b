"""What survives a crash or a restart: on one machine, and on Celery, PostgreSQL, Redis and S3."""

import os
import signal
import time
from contextlib import ExitStack

import psutil
import pytest
from sqlalchemy import func, select

from storage import checks, jobs
from storage.results import Cue, Result
from tests.api.harness import Service, wait_for
from tests.api.servers import Redis

LEASE = 5


class OneMachine:
    def __init__(self, service):
        self.service = service.serve()

    @property
    def workers(self):
        """The program that runs the jobs."""
        return self.service.api

    def database_outage(self):
        """SQLite has no server to restart; a writer that holds it for long is its outage."""
        with self.service.archive.database.write() as session:
            session.execute(select(1))
            yield


class Cluster:
    def __init__(self, service, postgres, redis):
        self.workers = service.start("worker")
        self.service, self.postgres, self.redis = service.serve(), postgres, redis

    def database_outage(self):
        self.postgres.crash()
        yield
        self.postgres.start()


@pytest.fixture(scope="module")
def one_machine(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("one"), lease_seconds=LEASE) as service:
        yield OneMachine(service)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, bucket):
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:
        redis = Redis(stack, folder)
        service = Service(
            folder,
            database_url=postgres.new_database(),
            broker_url=redis.url,
            files_url=f"{bucket}/cluster",
            lease_seconds=LEASE,
            visibility_timeout=1,
        )
        yield Cluster(stack.enter_context(service), postgres, redis)


@pytest.fixture(params=["one_machine", "cluster"])
def setup(request):
    return request.getfixturevalue(request.param)


class Midway:
    """A job that has finished its first stage and stays in its second."""

    def __init__(self, service, new_clip):
        self.service, self.user, self.clip = service, service.user(), new_clip("hold")
        self.path = self.user.upload(self.clip.data)
        self.wait_for_start(1)

    def wait_for_start(self, number):
        wait_for(lambda: self.clip.events.count("second") == number)

    def finish(self):
        """Let it end, check that it has exactly one result, and return its attempts."""
        self.clip.clear("hold")
        state = self.user.wait(self.path)
        assert (state["status"], state["error"]) == ("complete", None)
        assert self.clip.events.count("first") == 1
        with self.service.archive.database.read() as session:
            cues = select(func.count()).select_from(Cue).join(Result)
            assert session.scalar(cues.filter_by(recording_id=state["id"])) == 1
        assert len(self.user.get("/search?q=stomata").json()["items"]) == 1
        assert len(self.service.archive.files.names(f"{self.path[1:]}/results")) == 1
        assert list(checks.find_faults(self.service.archive)) == []
        return state["attempts"]


def test_a_killed_worker_is_replaced_and_the_job_goes_on(setup, new_clip):
    job = Midway(setup.service, new_clip)
    os.kill(job.clip.pid, signal.SIGKILL)
    job.wait_for_start(2)
    assert job.finish() == 2


def test_a_job_goes_on_after_its_whole_machine_died(setup, new_clip):
    job = Midway(setup.service, new_clip)
    setup.workers.kill()
    setup.workers.start()
    setup.service.ready()
    job.wait_for_start(2)
    assert job.finish() == 2


@pytest.mark.parametrize("whom", ["program", "group"])
def test_an_orderly_restart_costs_no_attempt(setup, new_clip, whom):
    job = Midway(setup.service, new_clip)
    (os.killpg if whom == "group" else os.kill)(setup.workers.popen.pid, signal.SIGTERM)
    assert setup.workers.popen.wait(60) == 0
    assert not psutil.pid_exists(job.clip.pid)
    setup.workers.start()
    setup.service.ready()
    job.wait_for_start(2)
    assert job.finish() == 1


def test_what_was_accepted_survives_a_killed_api(setup, new_clip):
    job = Midway(setup.service, new_clip)
    last = job.user.upload(new_clip("refuse").data)
    setup.service.api.stop(signal.SIGKILL)
    setup.service.api.start()
    setup.service.ready()
    assert job.finish() == 1
    assert job.user.wait(last)["error"] == "The sound cannot be decoded."


def test_a_job_that_ends_while_the_database_is_away_is_stored_later(setup, new_clip):
    job = Midway(setup.service, new_clip)
    for _ in setup.database_outage():
        job.clip.clear("hold")
        wait_for(lambda: "left" in job.clip.events)
        time.sleep(LEASE + 1)
        if isinstance(setup, Cluster):
            assert job.user.get(job.path).status_code == 503
            assert job.user.get(f"{setup.service.url}/healthz").status_code == 503
    job.user.wait(job.path)
    job.clip.set("hold")
    job.finish()


def test_a_file_that_kills_its_worker_fails_and_the_queue_moves_on(setup, new_clip):
    user, poison = setup.service.user(), new_clip("crash")
    first, second = user.upload(poison.data), user.upload(new_clip().data)
    state = user.wait(first)
    assert (state["status"], state["attempts"], state["error"]) == ("failed", 3, jobs.WORKER_DIED)
    assert user.wait(second)["status"] == "complete"
    assert poison.events == ["first", "second", "second", "second"]


def test_a_job_longer_than_its_lease_runs_once_though_the_machine_sleeps(one_machine, new_clip):
    job = Midway(one_machine.service, new_clip)
    for state in (signal.SIGSTOP, signal.SIGCONT):
        os.killpg(one_machine.workers.popen.pid, state)
        time.sleep(LEASE + 1)
    assert job.finish() == 1
    assert job.clip.events == ["first", "second", "left"]


def test_a_job_longer_than_the_visibility_timeout_runs_once(cluster, new_clip):
    job = Midway(cluster.service, new_clip)
    time.sleep(1.5)
    with cluster.redis.client() as client:
        assert client.hlen("unacked") == 1
        # A worker that starts sends overdue messages again, unless another lately looked.
        client.delete("unacked_mutex")
    second = cluster.service.start("worker")
    other = cluster.service.user()
    assert other.wait(other.upload(new_clip().data))["status"] == "complete"
    with cluster.redis.client() as client:
        wait_for(lambda: client.hlen("unacked") == 0)
    assert job.finish() == 1
    assert job.clip.events == ["first", "second", "left"]
    assert second.stop() == 0


def test_nothing_is_lost_with_the_data_of_redis(cluster, new_clip):
    job = Midway(cluster.service, new_clip)
    other = cluster.service.user()
    before = other.upload(new_clip().data)
    with cluster.redis.client() as client:
        wait_for(lambda: client.llen("sightsay.batch"))
    cluster.redis.process.kill()
    during = other.upload(new_clip().data)
    cluster.redis.process.start()
    assert job.finish() == 1
    assert [other.wait(path)["status"] for path in (before, during)] == ["complete", "complete"]


def test_a_frozen_worker_that_wakes_writes_nothing(cluster, new_clip):
    job = Midway(cluster.service, new_clip)
    frozen = job.clip.pid
    os.kill(frozen, signal.SIGSTOP)
    second = cluster.service.start("worker")
    job.wait_for_start(2)
    assert job.finish() == 2
    result = job.user.get(job.path).json()["result"]
    os.kill(frozen, signal.SIGCONT)
    wait_for(lambda: '"stopped"' in cluster.workers.log.read_text().splitlines()[-1])
    assert job.user.get(job.path).json()["result"] == result
    assert list(checks.find_faults(cluster.service.archive)) == []
    assert second.stop() == 0


def test_files_are_served_from_s3_by_range_and_deleted(cluster, new_clip):
    user = cluster.service.user()
    recording = user.upload(new_clip().data)
    user.wait(recording)
    part = user.get(f"{recording}/files/described.m4a", headers={"Range": "bytes=257-259"})
    assert (part.status_code, part.content) == (206, b"\1\2\3")
    assert user.get(f"{recording}/files/analysis/nothing").status_code == 404
    assert user.delete(recording).status_code == 204
    assert cluster.service.archive.files.sizes(recording[1:]) == {}


def test_hangs_and_errors_are_tried_again_and_then_explained(tmp_path, new_clip):
    with Service(tmp_path, lease_seconds=2, stall_seconds=2) as service:
        user = service.serve().user()
        faulty, hanging = new_clip("raise"), new_clip("hang")
        first, second = user.upload(faulty.data), user.upload(hanging.data)
        wait_for(lambda: hanging.events.count("second") == 2)
        user.delete(second)
        state = user.wait(first)
    assert (state["status"], state["attempts"]) == ("failed", 3)
    assert "RuntimeError" in state["error"]
    assert str(tmp_path) not in state["error"]
    assert f"a fault in {faulty.folder}" in service.api.log.read_text()


def test_a_stuck_decoder_ends_its_process_and_a_full_disk_keeps_what_was_done(tmp_path, new_clip):
    with Service(tmp_path, lease_seconds=2) as service:
        user, stuck, full = service.serve().user(), new_clip("stuck"), new_clip("full", "scan")
        first, second = user.upload(stuck.data), user.upload(full.data)
        state = user.wait(first)
        assert (state["attempts"], "hangs the decoder" in state["error"]) == (1, True)
        assert user.wait(second)["error"] == "The server's disk is full."
        assert not psutil.pid_exists(stuck.pid)
        full.clear("full")
        user.post(f"{second}/retry")
        assert user.wait(second, "complete")["progress"]["stages"] == {"second": 1, "scan": 1}
        assert full.events.count("first") == 1
