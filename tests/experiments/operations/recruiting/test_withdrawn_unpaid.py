"""Someone who withdraws before they are paid is still paid, and then forgotten."""

import pytest

from experiments.models.participation import Participation
from experiments.operations.data.withdrawing import withdraw
from tests.experiments.admin.test_people import everything_stored
from tests.experiments.operations.recruiting.recruiters import PROLIFIC, from_prolific, run_now
from tests.experiments.operations.recruiting.test_pay_lists import PAGE, payer, to_approve  # noqa: F401
from tests.studies import Person

PERSON = "/admin/studies/small/people/1/"


@pytest.fixture
def owner(client, load_study, prolific, payer):  # noqa: F811
    study = load_study(recruitment=PROLIFIC)
    from_prolific(client, "alice").complete()
    from_prolific(client, "bruno").answer((1, 3))
    prolific.note("alice", "AWAITING REVIEW", "DONE")
    withdraw(study, 1, confirm="P0001")
    withdraw(study, 2, confirm="P0002")
    return payer(study)


def test_the_id_is_on_the_list_to_approve_and_nowhere_else(owner, florp, stored):
    assert to_approve(owner) == ["alice"] and "bruno" not in everything_stored()
    assert "alice" not in owner.get(PERSON).text + florp("recruits", "small")[1]
    assert "P0001" not in owner.get("/admin/studies/small/people/", {"search": "alice"}).text
    assert not owner.post(f"{PAGE}reconcile/", {"ask": ""}).context["compared"]["rows"]
    assert to_approve(owner) == ["alice"]


@pytest.mark.parametrize("how", ["from here", "on Prolific", "by hand"])
def test_it_is_erased_once_they_are_paid(owner, prolific, how):
    assert to_approve(owner) == ["alice"]
    if how == "from here":
        owner.post(f"{owner.post(f'{PAGE}prepare/').url}send/")
        assert prolific.paid == [("s-alice", 250)]
    elif how == "on Prolific":
        prolific.note("alice", "APPROVED", "DONE")
        run_now("prolific_poll")
    else:
        assert "erase their id" in owner.get(PERSON).text
        owner.post(f"{PERSON}withdraw/", {"paid": ""})
    assert "alice" not in everything_stored()
    assert Participation.objects.get(number=1).status == "returned"


def test_sona_credit_that_is_owed_is_still_granted(client, load_study, sona):
    study = load_study(recruitment={"platform": "sona", "credit_url": sona.credit_url()})
    Person(client, params={"survey_code": "7654321"}).complete()
    withdraw(study, 1, confirm="P0001")
    run_now("sona_credit")
    assert sona.credited == ["7654321"] and "7654321" not in everything_stored()
