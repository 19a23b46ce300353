import threading
import time
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from analysis.errors import FlorpError
from experiments.models.job import Job, JobCall, saying
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs import running, shared_map
from experiments.operations.jobs.kinds import KINDS, LONG, Kind, TryAgain
from experiments.operations.jobs.queueing import cancel, enqueue
from experiments.operations.jobs.running import work_through
from experiments.operations.jobs.sweeping import sweep
from experiments.operations.monitoring.job_list import watched_jobs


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
    monkeypatch.setattr(running, "REPORT_SECONDS", 0.02)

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
    monkeypatch.setattr(shared_map, "LEAST_PATIENCE_SECONDS", 0)
    results, finished = [], threading.Event()

    def help_out():
        while not finished.wait(0.01):
            if JobCall.objects.exclude(worker="").exists():
                shared_map.help_with_a_call()
        connection.close()

    job = job_of(lambda job, context: results.extend(context.map(square_and_sign, range(6))))
    helper = threading.Thread(target=help_out, name="helper")
    helper.start()
    work_through(LONG)
    finished.set()
    helper.join()
    assert job.get().state == "done" and HELPED.is_set() and not JobCall.objects.exists()
    assert [square for square, _ in results] == [0, 1, 4, 9, 16, 25]


def test_a_failure_is_kept_as_data_and_each_reader_words_it(job_of):
    job = job_of(raising(FlorpError("Raise {key max_participants} past {n}.", code="too_few", n=3)))
    work_through(LONG)
    assert (job.get().said.code, job.get().said.values) == ("too_few", {"n": 3})
    assert job.get().message == "Raise `max_participants` past 3."
    assert watched_jobs(job.get().study)[0].message == "Raise “Most participants in all” past 3."
    job.update(**saying("As it {was} stored."))
    assert watched_jobs(job.get().study)[0].message == "As it {was} stored."


def test_studies_take_turns_and_a_spare_worker_serves_only_those_who_wait(job_of, load_study):
    order = []
    first = job_of(lambda job, context: order.append(f"{job.study.slug} {job.subject}"), subject="a").get()
    other = load_study(slug="other")
    for study, subject in ((first.study, "b"), (first.study, "c"), (other, "a")):
        enqueue(study, "trial", subject)
    work_through(LONG)
    assert order == ["small a", "other a", "small b", "small c"]
    Job.objects.update(state="queued")
    Job.objects.filter(pk=first.pk).update(state="running")
    work_through(LONG, spare=True)
    assert order[4:] == ["other a"]


def test_no_analysis_shares_a_queue_with_calls_to_recruiters():
    calling = {KINDS["prolific_poll"].queue, KINDS["sona_credit"].queue}
    assert {name for name, kind in KINDS.items() if kind.queue in calling} == {"prolific_poll", "sona_credit"}


def test_a_request_that_could_not_end_in_time_is_refused_at_once(
    load_study, researcher, settings, monkeypatch
):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    simulate(load_study(), 4)
    asked = {"analysis": "projection", "row": "item", "column": "voice", "where": {"kind": "target"}}

    def ask(**more):
        return researcher.post(
            "/api/v1/studies/small/analyses", asked | more, content_type="application/json"
        )

    reply = ask(features="1-40", chains=32, sweeps=1_000_000)
    assert reply.status_code == 400 and "a job may run for 12" in reply.json()["detail"]
    # With the default sweeps, the size is known only once the table has been read.
    settings.FLORP_JOB_HOURS = 1e-6
    job = Job.objects.filter(pk=ask(features=1).json()["id"])
    work_through(LONG)
    assert (job.get().state, job.get().said.code) == ("failed", "job_too_long")


def test_after_the_clock_is_set_back_jobs_run_and_their_results_are_kept(load_study):
    study, tomorrow = load_study(), timezone.now() + timedelta(days=1)
    simulate(study, 2)
    work_through("validation")
    work_through("quick")
    before = study.results.get(name="describe").content["input_hash"]
    simulate(study, 2)
    work_through("validation")
    study.results.update(as_of=tomorrow)
    study.jobs.update(created_at=tomorrow, not_before=tomorrow)
    assert sweep() == {"quick"}
    work_through("quick")
    assert study.results.get(name="describe").content["input_hash"] != before
