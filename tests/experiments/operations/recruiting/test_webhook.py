"""Returns and time-outs, as Prolific's webhook reports them."""

import base64
import hashlib
import hmac
import json
from itertools import permutations

import pytest

from experiments.models.study import Study
from experiments.operations.validation.verdicts import validate_if_due
from tests.experiments.operations.recruiting.recruiters import (
    ONE_PLACE,
    PROLIFIC,
    WEBHOOK_SECRET,
    from_prolific,
)
from tests.studies import Person


@pytest.fixture(autouse=True)
def study(settings, load_study):
    settings.FLORP_PROLIFIC_WEBHOOK_SECRET = WEBHOOK_SECRET
    return load_study(recruitment=PROLIFIC, **ONE_PLACE)


def event(name, status):
    fields = {"resource_id": f"s-{name}", "participant_id": name, "status": status}
    return json.dumps({"event_type": "submission.status.change"} | fields)


def deliver(client, body, secret=WEBHOOK_SECRET, **headers):
    mac = hmac.new(secret.encode(), f"1700000000{body}".encode(), hashlib.sha256)
    signed = {
        "X-Prolific-Request-Timestamp": "1700000000",
        "X-Prolific-Request-Signature": base64.b64encode(mac.digest()).decode(),
        "X-Event-ID": mac.hexdigest(),
    }
    return client.post("/api/v1/webhooks/prolific", body, "application/json", headers=signed | headers)


def test_a_return_gives_the_place_back_at_once(client):
    leaver = from_prolific(client, "ann")
    assert from_prolific(client, "bob").refusal == "busy"
    assert deliver(client, event("ann", "RETURNED")).json() == {"applied": True}
    assert leaver.answer().json()["status"] == "returned"
    assert from_prolific(client, "bob").token
    assert leaver.finish().json() == {"status": "returned", "code": None, "redirect": None}
    assert leaver.complete() == {"status": "returned", "code": "DONE", "redirect": None}


def test_a_return_after_finishing_reopens_a_full_study(client, study, exported):
    finisher = from_prolific(client, "ann")
    finisher.complete()
    assert from_prolific(client, "bob").refusal == "full"
    deliver(client, event("ann", "RETURNED"))
    assert Study.objects.get().awaits_validation
    validate_if_due(study)
    assert from_prolific(client, "bob").token
    assert [row["status"] for row in exported(study)] == ["returned"] * len(finisher.trials)
    assert study.changes.filter(description="Participation 1 was returned.").exists()


def test_someone_who_timed_out_is_replaced_and_can_still_finish(client):
    slow = from_prolific(client, "ann")
    deliver(client, event("ann", "TIMED-OUT"))
    replacement = from_prolific(client, "bob")
    assert [each.complete()["code"] for each in (replacement, slow)] == ["DONE", "DONE"]
    assert (slow.row.status, slow.row.excluded) == ("completed", False)


def test_a_late_report_of_a_time_out_takes_nothing_from_a_finisher(client):
    from_prolific(client, "ann").complete()
    assert deliver(client, event("ann", "TIMED-OUT")).json() == {"applied": True}
    assert from_prolific(client, "bob").refusal == "full"


def test_a_repeated_delivery_changes_nothing(client):
    slow = from_prolific(client, "ann")
    deliver(client, event("ann", "TIMED-OUT"))
    slow.answer()
    assert deliver(client, event("ann", "TIMED-OUT")).json() == {"applied": False}
    assert slow.row.holding


@pytest.mark.parametrize(
    ("history", "status"),
    [
        (["ACTIVE", "AWAITING REVIEW", "RETURNED"], "returned"),
        (["TIMED-OUT", "RETURNED", "APPROVED"], "completed"),
    ],
)
def test_the_order_of_deliveries_does_not_matter(client, load_study, history, status):
    load_study(recruitment=PROLIFIC, **ONE_PLACE | {"participants_per_list": 9})
    for number, order in enumerate(permutations(history)):
        person = from_prolific(client, f"p{number}")
        person.complete()
        for each in order:
            deliver(client, event(f"p{number}", each))
        assert (person.row.status, person.row.recruit.recruiter_status) == (status, history[-1])


def test_whoever_declines_and_returns_has_still_declined(client):
    person = from_prolific(client, "ann")
    person.finish(declined=True)
    deliver(client, event("ann", "RETURNED"))
    assert (person.row.status, person.row.recruit.recruiter_status) == ("declined", "RETURNED")


def test_only_a_signed_delivery_is_heard(client, settings):
    person, body = from_prolific(client, "ann"), event("ann", "RETURNED")
    replies = [
        deliver(client, body, "another secret"),
        deliver(client, body, **{"X-Prolific-Request-Timestamp": "1700000001"}),
        deliver(client, body, **{"X-Prolific-Request-Signature": "é"}),
        client.post("/api/v1/webhooks/prolific", body, "application/json"),
    ]
    settings.FLORP_PROLIFIC_WEBHOOK_SECRET = ""
    replies.append(deliver(client, body, ""))
    assert [each.status_code for each in replies] == [403] * 5
    assert person.row.status == "started"


def test_news_of_something_else_is_acknowledged_and_ignored(client):
    person = from_prolific(client, "ann")
    others = [
        event("bob", "RETURNED"),
        event("ann", "RETURNED").replace("s-ann", "s-in-another-study"),
        event("bob", "RETURNED").replace("s-bob", "s-ann"),
        event("ann", "UNKNOWN"),
        event("ann", "RETURNED").replace("submission.status", "study.status"),
    ]
    assert [deliver(client, each).json() for each in others] == [{"applied": False}] * 5
    assert [deliver(client, each).status_code for each in ("{", "[]", "{}")] == [400] * 3
    assert person.row.status == "started"


def test_a_person_alone_is_no_match_since_they_may_have_returned_another_study(client):
    person = Person(client, params={"PROLIFIC_PID": "ann"})
    for body in (event("ann", "RETURNED"), event("ann", "RETURNED").replace("s-ann", "")):
        assert deliver(client, body).json() == {"applied": False}
    assert person.row.status == "started"
