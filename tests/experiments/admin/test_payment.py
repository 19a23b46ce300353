"""The payment screen, against a local stand-in for Prolific."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test import Client

from experiments.operations.data.withdrawing import withdraw
from experiments.operations.recruiting import paying
from experiments.operations.validation.verdicts import decide
from tests.experiments.operations.recruiting.conftest import impatient, prolific, sona  # noqa: F401
from tests.experiments.operations.recruiting.recruiters import (
    HANG_UP,
    PROLIFIC,
    SILENCE,
    TRICKLE,
    from_prolific,
    run_now,
)
from tests.studies import Person

# ruff: noqa: F811
PAGE = "/admin/studies/small/payment/"
BONUSES = "alice,1.50\nbruno\t£0,25\n"


@pytest.fixture
def study(load_study, client, prolific):
    """Alice and Bruno finished, and Bruno is excluded. Carla claims payment without having finished."""
    study = load_study(recruitment=PROLIFIC, participants_per_list=5)
    for name in ("alice", "bruno"):
        from_prolific(client, name).complete()
    from_prolific(client, "carla")
    for name in ("alice", "bruno", "carla"):
        prolific.note(name, "AWAITING REVIEW", "DONE")
    decide(study, 2, excluded=True, reason="Careless")
    return study


@pytest.fixture
def payer(study, member):
    owner = member(study, "owner")
    owner.user.user_permissions.add(Permission.objects.get(codename="send_payment"))
    return owner


def prepared(payer, **form):
    """The address of the review."""
    reply = payer.post(f"{PAGE}prepare/", form)
    assert reply.status_code == 302, reply.context["fault"]
    return reply.url


def payment_calls(prolific):
    return [path for path, _ in prolific.requests if path.endswith(("/pay/", "/bulk-approve/"))]


def test_whoever_finished_is_listed_whatever_their_verdict(payer, study):
    page = payer.get(PAGE)
    assert [row.recruiter_id for row in page.context["finished"]] == ["alice", "bruno"]
    assert "Careless" not in page.text
    assert payer.get(f"{PAGE}approve.csv").text == "alice\nbruno\n"
    assert payer.get(PAGE, {"amount": "1,5"}).context["bonuses"] == "alice,1.50\nbruno,1.50\n"
    assert payer.post(f"{PAGE}bonuses.csv", {"bonuses": BONUSES}).text == "alice,1.50\nbruno,0.25\n"
    assert "carla" in payer.get(f"{PAGE}recruits.csv").text
    assert study.changes.filter(by="owner", description__startswith="Saw recruiter ids").count() == 1


def test_an_id_cannot_add_a_line_to_a_list_or_a_script_to_the_page(payer, client):
    for name in ("dora,99\nalice", "=1+1", "x<script>1</script>x"):
        from_prolific(client, name, "submitted").complete()
    assert payer.get(f"{PAGE}approve.csv").text == "alice\nbruno\n"
    page = payer.get(PAGE).text
    assert "P0004, P0005, P0006" in page
    assert "x&lt;script&gt;1" in page and "<script>1" not in page


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("alice,1\nnobody,1", "Line 2: nobody in this study"),
        ("alice,1\ns-alice,2", "Line 2: this person is on an earlier line"),
        ("alice", "there is no amount"),
        ("alice,1,500", "is not an amount"),
        ("alice,-1", "is not an amount"),
        ("alice,0", "is not an amount"),
    ],
)
def test_a_faulty_list_of_bonuses_is_kept_and_reaches_nobody(payer, prolific, text, fault):
    reply = payer.post(f"{PAGE}prepare/", {"bonuses": text})
    assert reply.status_code == 400 and fault in reply.text and text in reply.text
    assert not prolific.requests


def test_comparing_finds_a_false_claim_and_gives_a_returned_place_back(payer, study, prolific):
    rows = payer.post(f"{PAGE}reconcile/", {"ask": ""}).context["compared"]["rows"]
    assert [(row.finding, row.recruiter_id) for row, _ in rows] == [("claimed_no_data", "carla")]

    table = b"Submission id,Participant id,Status,Completion code\ns-alice,alice,RETURNED,\n"
    payer.post(f"{PAGE}reconcile/", {"file": SimpleUploadedFile("export.csv", table)})
    assert study.participations.get(number=1).status == "returned"
    assert payer.get(f"{PAGE}approve.csv").text == "bruno\n"

    reply = payer.post(f"{PAGE}reconcile/", {"file": SimpleUploadedFile("items.csv", b"a,b\n1,2\n")})
    assert reply.status_code == 400 and "Submission id" in reply.text


def test_approving_pays_finishers_once_and_only_when_sent(payer, prolific):
    review = prepared(payer)
    page = payer.get(review).text
    assert "Approve and pay 5.00 GBP" in page and "&lt;b&gt;sentences" in page
    assert not prolific.paid
    for _ in range(2):
        payer.post(f"{review}send/")
    assert prolific.paid == [("s-alice", 250), ("s-bruno", 250)]
    assert "Accepted by Prolific" in payer.get(review).text

    # Prolific approves in the background, so its list can lag.
    prolific.note("alice", "AWAITING REVIEW", "DONE")
    assert "Nobody who finished here is awaiting review" in payer.post(f"{PAGE}prepare/").text


def test_of_two_tabs_only_the_later_can_pay_and_a_second_bonus_is_confirmed(payer, prolific):
    tabs = [prepared(payer, bonuses=BONUSES) for _ in range(2)]
    assert "2.45 GBP" in payer.get(tabs[1]).text
    for review in (*tabs, *tabs):
        payer.post(f"{review}send/")
    assert prolific.paid == [("s-alice", 150), ("s-bruno", 25)]

    review = prepared(payer, bonuses="alice,1")
    assert "P0001 should get another bonus" in payer.post(f"{review}send/", follow=True).text
    assert len(prolific.paid) == 2
    payer.post(f"{review}send/", {"again": "on"})
    assert prolific.paid[2:] == [("s-alice", 100)]


@pytest.mark.django_db(transaction=True)
def test_presses_at_the_same_moment_pay_once(payer, prolific):
    review, together = prepared(payer, bonuses=BONUSES), Barrier(4)

    def press(_):
        tab = Client()
        tab.cookies = payer.cookies
        together.wait()
        status = tab.post(f"{review}send/").status_code
        connection.close()
        return status

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(press, range(4))) == [302] * 4
    assert len(payment_calls(prolific)) == 1


@pytest.mark.parametrize("mishap", [SILENCE, TRICKLE, HANG_UP, (502, "Bad gateway"), (307, "")], ids=str)
def test_a_call_without_a_clear_reply_is_never_repeated(payer, study, prolific, impatient, mishap):
    review = prepared(payer, bonuses=BONUSES)
    prolific.mishaps = [mishap]
    for _ in range(2):
        assert "Outcome unknown" in payer.post(f"{review}send/", follow=True).text
    assert "outcome is unknown" in payer.post(f"{PAGE}prepare/", {"bonuses": BONUSES}).text
    assert len(payment_calls(prolific)) == 1

    assert "Not paid" in payer.post(f"{review}settle/", {"went_through": "no"}, follow=True).text
    payer.post(f"{review}send/")
    assert len(payment_calls(prolific)) == 1
    assert prepared(payer, bonuses=BONUSES) != review


def test_a_crash_during_the_call_leaves_it_unknown(payer, study, prolific, monkeypatch):
    review = prepared(payer)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(paying, "post_to_prolific", lambda *_: 1 / 0)
        payer.post(f"{review}send/")
    assert payer.post(f"{review}settle/", {"went_through": "yes"}).status_code == 409
    study.payments.update(sent_at=F("sent_at") - timedelta(minutes=2))
    assert "Outcome unknown" in payer.post(f"{review}send/", follow=True).text
    assert not payment_calls(prolific)


def test_a_refusal_gives_prolifics_reason_without_ids(payer, study, prolific):
    review = prepared(payer)
    prolific.mishaps = [(400, {"error": {"detail": "Too little money for s-alice."}})]
    page = payer.post(f"{review}send/", follow=True).text
    assert "Not paid" in page and "Too little money for P0001." in page
    assert payer.get(f"{PAGE}approve.csv").text == "alice\nbruno\n"


def test_a_review_goes_stale_with_time_or_a_withdrawal(payer, study, prolific):
    review = prepared(payer)
    study.payments.update(prepared_at=F("prepared_at") - timedelta(hours=1))
    assert "out of date" in payer.post(f"{review}send/", follow=True).text
    review = prepared(payer)
    withdraw(study, 1, confirm="P0001")
    assert "s-alice" not in payer.post(f"{review}send/", follow=True).text
    assert not payment_calls(prolific)


def test_an_owner_pays_only_once_a_superuser_allows_it(study, member, admin_client):
    owner = member(study, "owner")
    for box, status in (({}, 403), ({"may_pay": "on"}, 302), ({}, 403)):
        admin_client.post(f"/admin/users/{owner.user.pk}/", {"is_active": "on"} | box)
        assert owner.post(f"{PAGE}prepare/").status_code == status


def test_sona_credit_that_failed_is_explained_and_asked_for_again(load_study, client, member, sona):
    study = load_study(recruitment={"platform": "sona", "credit_url": sona.credit_url()})
    editor = member(study, "editor")
    Person(client, params={"survey_code": "54321"}).complete()
    sona.mishaps = [sona.error("The timeslot is closed.")]
    run_now("sona_credit")
    assert "The timeslot is closed." in editor.get(PAGE).text
    editor.post(f"{PAGE}credit/")
    run_now("sona_credit")
    assert sona.credited == ["54321"]
    assert "Nobody is waiting for credit" in editor.get(PAGE).text
