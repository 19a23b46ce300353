"""Returns and time-outs, by asking Prolific."""

from datetime import timedelta

import pytest
from django.core.cache import cache

from experiments.models.job import Job
from experiments.operations.jobs.queueing import enqueue
from experiments.operations.recruiting import polling
from experiments.operations.studies.publishing import set_state
from tests.experiments.operations.recruiting.recruiters import (
    API_TOKEN,
    HANG_UP,
    ONE_PLACE,
    PROLIFIC,
    SILENCE,
    TRICKLE,
    from_prolific,
    prolific_params,
    run_now,
    wait_of,
)
from tests.studies import Person


@pytest.mark.parametrize("counts", [True, False])
def test_one_job_reads_every_page_and_frees_places(client, load_study, prolific, counts):
    load_study(recruitment=PROLIFIC, participants_per_list=9)
    prolific.counts = counts
    statuses = ["ACTIVE"] * 5 + ["TIMED-OUT", "RETURNED"]
    people = [from_prolific(client, f"p{number}") for number in range(7)]
    for number, status in enumerate(statuses):
        prolific.note(f"p{number}", status)
    job = run_now("prolific_poll")
    assert [each.row.holding for each in people] == [True] * 5 + [False] * 2
    assert [each.row.status for each in people] == ["started"] * 6 + ["returned"]
    assert (job.state, job.message) == ("queued", "Of 7 submissions, 7 had news.")
    assert Job.objects.filter(kind="prolific_poll").count() == 1
    assert run_now("prolific_poll").message == "Of 7 submissions, 0 had news."


def test_nothing_is_asked_without_a_token(client, load_study, prolific, settings):
    settings.FLORP_PROLIFIC_TOKEN = ""
    load_study(recruitment=PROLIFIC, **ONE_PLACE)
    from_prolific(client, "ann").complete()
    assert from_prolific(client, "bob").refusal == "full"
    assert not (Job.objects.filter(kind="prolific_poll").exists() or prolific.requests)


def test_polling_slows_down_and_ends(client, load_study, prolific):
    load_study(recruitment=PROLIFIC)
    person = from_prolific(client, "ann")
    prolific.note("ann", "AWAITING REVIEW")
    assert 20 < wait_of(run_now("prolific_poll")) <= 30
    person.fall_silent(timedelta(days=2).total_seconds())
    assert 3500 < wait_of(run_now("prolific_poll")) <= 3600
    person.fall_silent(timedelta(days=21).total_seconds())
    assert run_now("prolific_poll").state == "done"
    from_prolific(client, "bob")
    prolific.note("bob", "APPROVED")
    assert run_now("prolific_poll").state == "queued", (
        "The lists are short, so Prolific may run out of places."
    )
    set_state(person.row.study, "closed")
    assert run_now("prolific_poll").state == "done"


def test_a_job_that_was_queued_during_a_poll_takes_over(client, load_study, prolific):
    study = load_study(recruitment=PROLIFIC)
    from_prolific(client, "ann")
    Job.objects.update(state="running")
    enqueue(study, "prolific_poll")
    Job.objects.update(state="queued")
    run_now("prolific_poll")
    assert sorted(Job.objects.values_list("state", flat=True)) == ["done", "queued"]


@pytest.mark.parametrize(
    ("mishaps", "message"),
    [
        ([SILENCE], "did not reply in time"),
        ([TRICKLE], "did not reply in time"),
        ([HANG_UP], "could not be reached"),
        ([(429, "")], "error 429"),
        ([(502, "<html>")], "error 502"),
        ([(200, "<html>")], "no list of submissions"),
        ([(200, {"results": [{"id": 1}]})], "no list of submissions"),
        ([(200, {"results": [], "meta": {"count": 5}})], "only 0 of 5"),
    ],
)
def test_a_bad_reply_is_waited_out(client, load_study, prolific, impatient, mishaps, message):
    load_study(recruitment=PROLIFIC)
    person = from_prolific(client, "ann")
    prolific.note("ann", "RETURNED")
    prolific.mishaps = list(mishaps)
    job = run_now("prolific_poll")
    assert (job.state, person.row.status) == ("queued", "started")
    assert message in job.message
    run_now("prolific_poll")
    assert person.row.status == "returned"


def test_a_wrong_token_fails_with_the_fix_and_loading_tries_again(client, load_study, prolific, settings):
    load_study(recruitment=PROLIFIC)
    from_prolific(client, "ann")
    settings.FLORP_PROLIFIC_TOKEN = "mistyped"
    job = run_now("prolific_poll")
    assert job.state == "failed"
    assert "FLORP_PROLIFIC_TOKEN" in job.message
    assert "mistyped" not in job.message
    settings.FLORP_PROLIFIC_TOKEN = API_TOKEN
    load_study(recruitment=PROLIFIC)
    assert run_now("prolific_poll").state == "queued"


def test_a_made_up_study_id_hides_nobodys_return(client, load_study, prolific):
    load_study(recruitment=PROLIFIC)
    Person(client, params=prolific_params("eve") | {"STUDY_ID": "../hooks/?x="})
    person = from_prolific(client, "ann")
    prolific.note("ann", "RETURNED")
    run_now("prolific_poll")
    assert person.row.status == "returned"
    assert {path for path, _ in prolific.requests} == {"/api/v1/submissions/", "/api/v1/studies/study1/"}


def test_a_link_with_only_a_person_is_matched_within_the_named_study(client, load_study, prolific):
    load_study(recruitment=PROLIFIC | {"study_id": "study1"})
    ann, twice = (Person(client, params={"PROLIFIC_PID": name}) for name in ("ann", "twice"))
    prolific.note("ann", "RETURNED")
    prolific.note("twice", "ACTIVE", submission="second")
    prolific.note("twice", "RETURNED", submission="first")
    run_now("prolific_poll")
    assert (ann.row.status, twice.row.status) == ("returned", "started")


def test_a_replacement_who_beats_the_poll_is_not_turned_away(client, load_study, prolific):
    study = load_study(recruitment=PROLIFIC, **ONE_PLACE)
    from_prolific(client, "ann").complete()
    prolific.note("ann", "AWAITING REVIEW")
    assert from_prolific(client, "bob").refusal == "full"
    prolific.note("ann", "RETURNED")
    cache.set(f"prolific-at-the-door-{study.pk}", "asking")
    assert from_prolific(client, "bob").refusal == "busy"
    cache.clear()
    assert from_prolific(client, "bob").token


def test_a_full_study_waits_only_once_on_a_silent_prolific(client, load_study, prolific, monkeypatch):
    monkeypatch.setattr(polling, "START_POLL_SECONDS", 0.3)
    load_study(recruitment=PROLIFIC, **ONE_PLACE)
    from_prolific(client, "ann").complete()
    prolific.mishaps = [SILENCE]
    assert [from_prolific(client, name).refusal for name in ("bob", "cy")] == ["full", "full"]
    assert len(prolific.requests) == 1
