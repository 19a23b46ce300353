"""Who is on the lists for payment, given what Prolific says."""

import pytest
from django.contrib.auth.models import Permission

from experiments.models.participation import Participation
from experiments.models.recruit import Recruit
from experiments.operations.data.withdrawing import withdraw
from experiments.operations.places.progress import progress_of
from experiments.operations.recruiting import preparing_payments
from experiments.operations.refusals import Invalid
from experiments.operations.validation.verdicts import validate_if_due
from tests.experiments.operations.recruiting.marketplace import Marketplace
from tests.experiments.operations.recruiting.recruiters import (
    ONE_PLACE,
    PROLIFIC,
    SCREENED,
    fail_the_screener,
    from_prolific,
    run_now,
)

PAGE = "/admin/studies/small/payment/"


@pytest.fixture
def payer(member):
    def payer(study):
        owner = member(study, "owner")
        owner.user.user_permissions.add(Permission.objects.get(codename="send_payment"))
        return owner

    return payer


def to_approve(owner):
    return owner.get(f"{PAGE}approve.csv").text.split()


def test_a_rejection_reopens_the_place_and_leaves_the_analysis_until_it_is_overturned(
    client, load_study, prolific, exported
):
    study = load_study(recruitment=PROLIFIC, **ONE_PLACE, max_participants=1)
    ann = from_prolific(client, "ann")
    ann.complete()
    prolific.note("ann", "REJECTED", "DONE")
    run_now("prolific_poll")
    validate_if_due(study)
    assert {row["status"] for row in exported(study)} == {"rejected"} and progress_of(study).lists[
        0
    ].open == 1
    assert from_prolific(client, "bob").token
    assert (ann.finish().json()["status"], ann.finish().json()["code"]) == ("completed", "DONE")
    prolific.note("ann", "APPROVED", "DONE")
    run_now("prolific_poll")
    assert ann.row.status == "completed"


def test_someone_asked_to_return_is_on_no_list_to_approve(client, load_study, prolific, payer):
    owner = payer(load_study(recruitment=PROLIFIC))
    for name in ("ann", "bob"):
        from_prolific(client, name).complete()
        prolific.note(name, "AWAITING REVIEW", "DONE")
    earlier = owner.post(f"{PAGE}prepare/").url
    prolific.submissions["s-bob"]["return_requested"] = "2026-05-01T10:00:00Z"
    run_now("prolific_poll")
    assert to_approve(owner) == ["ann"] and "Asked to return the study: P0002" in owner.get(PAGE).text
    assert "has been asked to return" in owner.post(f"{earlier}send/", follow=True).text
    owner.post(f"{owner.post(f'{PAGE}prepare/').url}send/")
    assert prolific.paid == [("s-ann", 250)]


def test_someone_screened_out_is_listed_while_they_are_owed_pay(client, load_study, prolific, payer):
    owner = payer(load_study(recruitment=PROLIFIC, blocks=SCREENED))
    for name, status in {"ann": "AWAITING REVIEW", "bob": "SCREENED OUT", "cy": "RETURNED"}.items():
        fail_the_screener(from_prolific(client, name))
        prolific.note(name, status, "SCREENED")
    assert to_approve(owner) == ["ann", "bob", "cy"]
    owner.post(f"{owner.post(f'{PAGE}prepare/').url}send/")
    assert prolific.paid == [("s-ann", 250)] and to_approve(owner) == []


def test_the_lists_follow_a_comparison_and_a_withdrawal_is_no_false_claim(
    client, load_study, prolific, payer
):
    study = load_study(recruitment=PROLIFIC, participants_per_list=5)
    owner = payer(study)
    for name in ("ann", "forged", "slow", "active", "gone"):
        from_prolific(client, name).complete()
    for name, status in {"ann": "AWAITING REVIEW", "slow": "TIMED-OUT", "active": "ACTIVE"}.items():
        prolific.note(name, status, "DONE")
    for name in ("gone", "cheat"):
        prolific.note(name, "AWAITING REVIEW", "DONE")
    withdraw(study, 5, confirm="P0005", paid=True)
    rows = owner.post(f"{PAGE}reconcile/", {"ask": ""}).context["compared"]["rows"]
    assert [row.recruiter_id for row, _ in rows if row.finding == "claimed_no_data"] == ["cheat"]
    assert to_approve(owner) == ["ann"] and "one by one: P0003" in owner.get(PAGE).text
    assert "forged" not in owner.get(PAGE, {"amount": "1"}).context["bonuses"]
    prolific.note("active", "AWAITING REVIEW", "DONE")
    run_now("prolific_poll")
    assert to_approve(owner) == ["ann", "active"]


def test_bonuses_go_200_to_a_call_in_the_currency_that_the_researcher_pays_in(
    load_study, prolific, settings, payer
):
    study, names, market = load_study(recruitment=PROLIFIC), [f"p{n}" for n in range(401)], Marketplace()
    settings.FLORP_PROLIFIC_URL, owner = market.url, payer(study)
    people = Participation.objects.bulk_create(
        Participation(study=study, version=study.version, number=n, status="completed") for n in range(401)
    )
    for name, person in zip(names, people, strict=True):
        Recruit.objects.create(participation=person, platform="prolific", person_id=name, project_id="study1")
        market.note(name, "APPROVED")
    review = owner.post(f"{PAGE}prepare/", {"bonuses": "\n".join(f"{name},0.50" for name in names)}).url
    assert "Pay 100.00 USD" in owner.get(review).text and [len(each) for each in market.batches] == [
        200,
        200,
        1,
    ]
    while review:
        following = owner.post(f"{review}send/", follow=True).context["next_part"]
        review = following and f"{PAGE}{following.pk}/"
    market.stop()
    assert market.paid == [(f"s-{name}", 50) for name in names]


def test_too_long_a_list_of_bonuses_is_refused_as_invalid(load_study, prolific, monkeypatch):
    monkeypatch.setattr(preparing_payments, "authorise", lambda user, study: None)
    monkeypatch.setattr(preparing_payments, "read_bonuses", lambda study, text: [None] * 1001)
    with pytest.raises(Invalid, match="at most 1,000 bonuses") as error:
        preparing_payments.prepare_bonuses(load_study(recruitment=PROLIFIC), "", None)
    assert error.value.message.code == "invalid"
