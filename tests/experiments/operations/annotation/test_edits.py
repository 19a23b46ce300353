"""Edits that name what they build on, and half-finished work, through the participant protocol."""

import pytest

from experiments.models.participation import Answer
from experiments.operations.data.withdrawing import withdraw
from tests.experiments.admin.test_people import everything_stored
from tests.experiments.operations.annotation.studies import Annotator, snacs, target

HALF = {"targets": [target([3], "Goal"), target([6])]}


def labelled(role):
    return {"targets": [target([3], role)]}


def edits(person, name, *builds_on, position=1, **work):
    answer = {"position": position, "edit": name, "builds_on": list(builds_on), **work}
    return person.post(f"participations/{person.token}/answers", {"answers": [answer]}).json()


def history():
    return [each.response["targets"][0]["role"] for each in Answer.every.order_by("revision")]


@pytest.fixture
def person(load_study):
    return Annotator(load_study(**snacs()), "A1")


def test_an_edit_that_builds_on_an_overtaken_one_is_refused_however_often_it_comes(person):
    edits(person, "first", response=labelled("Locus"))
    edits(person, "phone", "first", response=labelled("Goal"))
    for name, *builds_on in (("laptop", "first"), ("again", "first", "laptop"), ("blind",)):
        reply = edits(person, name, *builds_on, response=labelled("Path"))
        assert (reply["conflicts"], reply["responses"]["1"]["edit"]) == ([1], "phone")
    assert edits(person, "seen", "phone", response=labelled("Time"))["saved"] == [1]
    assert history() == ["Locus", "Goal", "Time"]


def test_a_lost_reply_neither_doubles_an_edit_nor_makes_the_next_a_conflict(person):
    for name, *builds_on in (("one",), ("one",), ("two", "unsent", "one")):
        reply = edits(person, name, *builds_on, response=labelled({"one": "Goal", "two": "Path"}[name]))
        assert reply["saved"] == [1]
    assert history() == ["Goal", "Path"]


def test_an_answer_sent_with_a_revision_is_built_on_like_any_other(person):
    edits(person, "page", draft=HALF)
    person.labels(1, target([3], "Locus"))
    assert edits(person, "stale", "page", response=labelled("Path"))["conflicts"] == [1]
    standing = person.reads()["responses"]["1"]
    assert "draft" not in standing
    assert edits(person, "fresh", standing["edit"], response=labelled("Path"))["saved"] == [1]


def test_a_draft_is_no_answer_and_keeps_the_work_from_being_handed_in(person, exported):
    edits(person, "half", draft=HALF)
    assert person.reads()["responses"]["1"]["draft"] == HALF and exported(person.row.study) == []
    person.answer((1, labelled("Goal")), (2, {"targets": []}), (3, {"targets": []}))
    edits(person, "revising", "revision 0", response=labelled("Goal"), draft=HALF)
    assert person.finish().json()["missing"] == [1]
    edits(person, "discarded", "revising", response=labelled("Goal"))
    assert person.finish().json()["status"] == "completed"
    assert edits(person, "late", "discarded", draft=HALF)["conflicts"] == [1]


def test_a_page_is_told_what_has_changed_since_it_last_heard(person):
    def since(serial):
        return person.post(f"participations/{person.token}/answers", {"answers": [], "since": serial}).json()

    edits(person, "one", draft=HALF)
    heard = since(person.state["serial"])
    edits(person, "two", position=3, response={"targets": []})
    later = since(heard["serial"])
    assert (list(heard["responses"]), list(later["responses"])) == (["1"], ["3"])
    assert "responses" not in since(later["serial"])


def test_a_withdrawal_erases_drafts_too(person):
    edits(person, "half", draft={"note": "Ambridge"})
    withdraw(person.row.study, 1, confirm="A1")
    assert "Ambridge" not in everything_stored()


@pytest.mark.parametrize(
    ("work", "code"),
    [
        ({"draft": "x" * 300_000}, "invalid_response"),
        ({"response": HALF}, "invalid_response"),
        ({"draft": HALF, "position": 9}, "unknown_position"),
    ],
    ids=["a huge draft", "a draft as the response", "no such step"],
)
def test_a_faulty_edit_stores_nothing(person, work, code):
    assert edits(person, "one", **work)["code"] == code
    assert person.reads()["responses"] == {}
