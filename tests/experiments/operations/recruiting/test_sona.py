"""Credit on Sona."""

import logging

import pytest

from experiments.models.job import Job
from experiments.models.recruit import Recruit
from experiments.operations.jobs.queueing import enqueue
from experiments.operations.recruiting.sona import MOST_ATTEMPTS
from experiments.operations.validation.verdicts import validate_if_due
from tests.experiments.operations.recruiting.recruiters import (
    CREDIT_TOKEN,
    HANG_UP,
    SCREENED,
    SILENCE,
    TRICKLE,
    fail_the_screener,
    run_now,
    wait_of,
)
from tests.studies import CHECKED, Person


@pytest.fixture
def load_sona(load_study, sona):
    def load_sona(token=CREDIT_TOKEN, more=None, **keys):
        recruitment = {"platform": "sona", "credit_url": sona.credit_url(token)} | (more or {})
        return load_study(recruitment=recruitment, **keys)

    return load_sona


def student(client, code="4711", **body):
    return Person(client, params={"survey_code": code}, **body)


def test_a_finisher_gets_credit_whether_usable_or_not(client, load_sona, sona):
    study = load_sona(**CHECKED)
    careless = student(client)
    assert careless.complete(lambda step: 1) == {"status": "completed", "code": None, "redirect": None}
    student(client, "12")
    student(client, "%SURVEY_CODE%").complete()
    validate_if_due(study)
    assert careless.row.excluded
    assert not sona.requests
    assert run_now("sona_credit").state == "done"
    assert sona.credited == ["4711"]
    assert careless.row.recruit.credited_at


def test_one_code_is_credited_once(client, load_sona, sona):
    study = load_sona()
    phone, laptop = student(client, key="phone"), student(client, key="laptop")
    laptop.complete()
    job = run_now("sona_credit")
    phone.complete()
    laptop.finish()
    load_sona()
    assert not Job.objects.filter(kind="sona_credit", state="queued").exists()
    enqueue(study, job.kind, job.subject, job.arguments)
    assert run_now("sona_credit").state == "done"
    assert len(sona.requests) == 1


@pytest.mark.parametrize(("more", "credited"), [({}, []), ({"credit_for": ["screened_out"]}, ["11"])])
def test_the_researcher_says_which_outcomes_earn_credit(client, load_sona, sona, more, credited):
    load_sona(more=more, blocks=SCREENED)
    fail_the_screener(student(client, "11"))
    student(client, "22").finish(declined=True)
    if Job.objects.filter(kind="sona_credit").exists():
        run_now("sona_credit")
    assert sona.credited == credited


def test_failures_are_retried_ever_more_slowly(client, load_sona, sona, impatient):
    load_sona()
    student(client).complete()
    bomb = '<!DOCTYPE a [<!ENTITY b "G">]><a><Result><credit_status>&b;</credit_status></Result></a>'
    sona.mishaps = [
        (503, ""),
        SILENCE,
        TRICKLE,
        (200, "<p>Back soon</p>"),
        (200, "<a"),
        (302, ""),
        (200, bomb),
    ]
    waits = [wait_of(run_now("sona_credit")) for _ in range(7)]
    assert waits == pytest.approx([15, 30, 60, 120, 240, 480, 960], abs=5)
    assert not Recruit.objects.get().credited_at
    assert run_now("sona_credit").state == "done"
    assert sona.credited == ["4711"]


def test_a_lost_reply_ends_as_credit_granted(client, load_sona, sona):
    load_sona()
    student(client).complete()
    sona.mishaps = [HANG_UP]
    assert run_now("sona_credit").state == "queued"
    assert run_now("sona_credit").message == "Sona had granted the credit already."
    assert Recruit.objects.get().credited_at


def test_retrying_has_an_end(client, load_sona, sona):
    load_sona()
    student(client).complete()
    Job.objects.update(attempts=MOST_ATTEMPTS - 1)
    sona.mishaps = [(500, "")]
    job = run_now("sona_credit")
    assert job.state == "failed"
    assert "by hand" in job.message


def test_a_refusal_is_reported_and_a_corrected_study_pays_what_it_owes(
    client, load_sona, sona, florp, caplog
):
    caplog.set_level(logging.DEBUG)
    load_sona("mistyped0token")
    person = student(client)
    shown = [client.get("/s/small/").text, person.reply.text, str(person.complete())]
    job = run_now("sona_credit")
    assert job.state == "failed"
    assert "Invalid credit_token … for …." in job.message
    assert "Sona granted no credit" in florp("status", "small")[2]

    study = load_sona()
    run_now("sona_credit")
    assert sona.credited == ["4711"]
    assert "Sona granted no credit" not in florp("status", "small")[2]
    log = str(list(study.changes.values_list("description", flat=True)))
    assert "Changed recruitment" in log
    written = [*shown, log, caplog.text, str(list(Job.objects.values()))]
    assert not any(token in text for token in (CREDIT_TOKEN, "mistyped0token") for text in written)
