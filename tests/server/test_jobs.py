import threading
import time
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from analysis.errors import FlorpError
from experiments.models.job import Job, JobPart
from experiments.operations.jobs import parts, running
from experiments.operations.jobs.kinds import KINDS, LONG, Kind, TryAgain
from experiments.operations.jobs.queueing import cancel, enqueue
from experiments.operations.jobs.running import work_through
from experiments.operations.jobs.sweeping import sweep


@pytest.fixture
def job_of(load_study, monkeypatch):
    """Queues a job that calls the given function."""
    study = load_study()
    monkeypatch.setitem(KINDS, "trial", Kind("", LONG))

    def job_of(function, **options):
        monkeypatch.setattr(running, "resolve_name", lambda name: function)
        return Job.objects.filter(pk=enqueue(study, "trial", **options))

    return job_of


def raising(error):
    def job(job, context):
        raise error

    return job


def test_like_jobs_merge_and_a_second_message_does_nothing(job_of):
    calls = []
    for delay in (60, 0, 60):
        job = job_of(lambda job, context: calls.append(job.pk) or "Fine.", delay=delay)
    work_through(LONG)
    work_through(LONG)
    assert calls == [job.get().pk] and (job.get().state, job.get().message) == ("done", "Fine.")


@pytest.mark.parametrize(
    ("error", "state", "message"),
    [
        (FlorpError("No column 'x'."), "failed", "No column 'x'."),
        (KeyError("x"), "failed", "Florp met an unexpected error: KeyError('x')"),
        (TryAgain("Not yet.", 60), "queued", "Not yet."),
    ],
)
def test_a_job_says_how_it_ended(job_of, error, state, message):
    job = job_of(raising(error))
    work_through(LONG)
    assert (job.get().state, job.get().message, job.get().attempts) == (state, message, 1)


def test_a_silent_workers_job_is_queued_again_but_not_for_ever(job_of):
    job = job_of(None)
    job.update(state="running", heartbeat_at=timezone.now())
    assert sweep() == set()
    for expected in ("queued", "queued", "failed"):
        job.update(state="running", heartbeat_at=timezone.now() - timedelta(minutes=1))
        assert (sweep(), job.get().state) == ({LONG} if expected == "queued" else set(), expected)


@pytest.mark.django_db(transaction=True)
def test_a_running_job_reports_progress_and_stops_when_cancelled(job_of, monkeypatch):
    monkeypatch.setattr(running, "HEARTBEAT_SECONDS", 0.02)

    def until_cancelled(job, context):
        for _ in range(3000):
            context.progress(0.25, "A quarter")
            if Job.objects.filter(progress=0.25, message="A quarter").exists():
                cancel(job)
            time.sleep(0.01)
        raise AssertionError("It was never stopped.")

    job = job_of(until_cancelled)
    work_through(LONG)
    assert (job.get().state, job.get().progress) == ("cancelled", 0.25)


HELPED = threading.Event()


def square_and_sign(number):
    if threading.current_thread().name == "helper":
        HELPED.set()
        if number == 1:
            raise MemoryError
    assert HELPED.wait(30)
    return number**2, threading.current_thread().name


@pytest.mark.django_db(transaction=True)
def test_a_map_is_shared_with_other_workers_and_outlasts_their_failure(job_of, settings, monkeypatch):
    settings.REDIS_URL = "redis://set"
    monkeypatch.setattr(parts, "LEAST_PATIENCE_SECONDS", 0)
    results, finished = [], threading.Event()

    def help_out():
        while not finished.wait(0.01):
            if JobPart.objects.exclude(worker="").exists():
                parts.help_with_a_part()
        connection.close()

    job = job_of(lambda job, context: results.extend(context.map(square_and_sign, range(6))))
    helper = threading.Thread(target=help_out, name="helper")
    helper.start()
    work_through(LONG)
    finished.set()
    helper.join()
    assert job.get().state == "done" and HELPED.is_set() and not JobPart.objects.exists()
    assert [square for square, _ in results] == [0, 1, 4, 9, 16, 25]
