"""Screeners, practice, follow-ups, breaks and choices, through the protocol."""

from collections import Counter

import pytest

from tests.studies import MAIN, Person

SCREENER = {
    "name": "about",
    "questions": [
        {"name": "native", "text": "Native?", "choices": ["Yes", "No"], "accept": ["Yes"]},
        {"name": "age", "text": "Age?", "type": "number", "max": 120, "accept_min": 18},
        {"name": "notes", "text": "Notes?", "type": "text", "required": False},
    ],
}
CODES = {"completion_code": "DONE", "screened_out_code": "OUT"}


def test_steps_behind_a_screener_come_once_it_is_passed(client, load_study, exported):
    study = load_study(blocks=[SCREENER, MAIN])
    person = Person(client)
    assert (len(person.state["steps"]), person.state["total"]) == (1, 7)
    assert "accept" not in str(person.state)
    assert person.answer((2, 4)).json()["code"] == "unknown_position"
    for _ in range(2):
        reply = person.answer((1, {"native": "Yes", "age": 30, "notes": "=1+1"})).json()
        assert [step["position"] for step in reply["steps"]] == [2, 3, 4, 5, 6, 7]
    rows = [(row["kind"], row["question"], row["response"]) for row in exported(study)]
    assert rows == [("questionnaire", *row) for row in [("native", "Yes"), ("age", "30"), ("notes", "'=1+1")]]
    assert exported(study, exact=True)[2]["response"] == "=1+1"


@pytest.mark.parametrize("response", [{"native": "No", "age": 30}, {"native": "Yes", "age": 17}])
def test_failing_a_screener_ends_with_its_own_code(client, load_study, response):
    load_study(blocks=[SCREENER, MAIN], recruitment=CODES)
    person = Person(client, key="k")
    assert person.answer((1, response)).json() == {"status": "screened_out", "saved": [1], "conflicts": []}
    assert person.finish().json()["code"] == "OUT"
    assert person.answer((1, {"native": "Yes", "age": 30})).json() == {
        "status": "screened_out",
        "saved": [],
        "conflicts": [1],
    }
    assert len(Person(client, key="k").state["steps"]) == 1
    assert Person(client).row.stimulus_list.number == 1


@pytest.mark.parametrize(
    "response",
    [
        "Yes",
        {"native": "Yes"},
        {"native": "Maybe", "age": 30},
        {"native": "Yes", "age": 121},
        {"native": "Yes", "age": True},
        {"native": "Yes", "age": 30, "shoe": 1},
        {"native": "Yes", "age": 30, "notes": "x" * 10_001},
    ],
)
def test_a_bad_questionnaire_is_refused(client, load_study, response):
    load_study(blocks=[SCREENER, MAIN])
    person = Person(client)
    assert person.answer((1, response)).json()["code"] == "invalid_response"
    assert person.row.status == "started"


def test_practice_comes_first_and_gives_feedback_only_afterwards(client, load_study, exported):
    practice = "sentence,accept,feedback\nWarm up.,1|2,Most say low.\n"
    study = load_study({"practice.csv": practice}, blocks=[MAIN | {"practice": "practice.csv"}])
    person = Person(client)
    assert person.trials[0]["text"] == "Warm up." and "Most say" not in str(person.state)
    assert person.answer((1, 7), (2, 7)).json()["feedback"] == {
        "1": {"correct": False, "text": "Most say low."}
    }
    assert [exported(study)[0][name] for name in ("kind", "item", "correct")] == [
        "practice",
        "practice-1",
        "0",
    ]


def test_a_follow_up_comes_after_the_rows_that_have_one(client, load_study, exported):
    items = "sentence,ask,right\nKim slept.,Did Kim sleep?,Yes\nIt rained.,,\n"
    follow_up = {
        "task": "forced_choice",
        "options": {"text": "{ask}", "labels": ["Yes", "No"], "answer": "right"},
    }
    block = MAIN | {"follow_up": follow_up, "fillers": None, "lists": {}, "order": {"fixed": True}}
    study = load_study({"items.csv": items}, blocks=[block])
    person = Person(client)
    assert [step["text"] for step in person.trials] == ["Kim slept.", "Did Kim sleep?", "It rained."]
    person.complete()
    rows = [(row["item"], row["question"], row["response"], row["correct"]) for row in exported(study)]
    assert rows == [("1", "", "7", ""), ("1", "follow_up", "Yes", "1"), ("2", "", "7", "")]


def test_breaks_are_pages_between_trials(client, load_study):
    load_study(blocks=[MAIN | {"order": {"break_every": 3}}])
    person = Person(client)
    assert [step["task"] for step in person.state["steps"]] == [*["likert"] * 3, "page", *["likert"] * 3]
    assert person.complete()["status"] == "completed"


def test_block_order_is_counterbalanced(client, load_study):
    first, second = (MAIN | {"name": name, "lists": {}, "fillers": None} for name in ("a", "b"))
    load_study(blocks=[first, second | {"items": "fillers.csv"}], counterbalance=["a", "b"])
    assert ["filler" in Person(client).trials[0]["text"] for _ in range(2)] == [False, True]


def test_choice_positions_stay_balanced_when_someone_is_replaced(client, load_study, exported):
    items = "text,right,wrong\n" + "".join(f"Trial {n} ___.,r{n},w{n}\n" for n in range(5))
    options = {"text": "{text}", "choices": ["right", "wrong"], "answer": "right"}
    block = {"name": "main", "task": "forced_choice", "options": options, "items": "items.csv"}
    study = load_study({"items.csv": items}, blocks=[block], participants_per_list=4)
    leaver, *people = (Person(client) for _ in range(4))
    leaver.finish(declined=True)
    for person in [*people, Person(client)]:
        person.complete(lambda step: min(step["choices"]))
    rows = exported(study)
    assert {(row["option"], row["correct"]) for row in rows} == {("1", "1")}
    assert set(Counter((row["item"], row["response_position"]) for row in rows).values()) == {2}
