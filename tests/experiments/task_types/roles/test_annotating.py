"""People take both tasks, and their answers are adjudicated, exported and imported."""

import json

import pytest

from experiments.spec.build.design import read_design
from experiments.task_types.registry import task_names
from tests.deployment import read_csv
from tests.experiments.operations.annotation.studies import Annotator
from tests.experiments.operations.annotation.test_adjudicating import Adjudicator
from tests.experiments.task_types.roles.studies import TWO, protoroles, srl
from tests.experiments.task_types.roles.test_reading import SPR
from tests.studies import Person, write_study

RIGHT = {"sense": "break.01", "1..2": "ARG0", "4..5": "ARG1", "6": "ARGM-TMP"}
NOT_AT_ALL = {"rating": 1, "applicable": False}


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize("task", task_names())
def test_new_load_simulate_and_export_work_in_a_row(task, florp, stored, tmp_path):
    for command in (
        ["new", task, tmp_path / "s"],
        ["load", tmp_path / "s"],
        ["simulate", "s", "--participants", 2],
    ):
        status, _, err = florp(*command)
        assert status == 0, err
    rows = read_csv(florp("export", "s", "--source", "simulated")[1])
    assert len({row["participant"] for row in rows if row["response"] and row["kind"] == "target"}) == 2


def test_each_property_is_a_row_and_a_case(load_study, exported, researcher):
    study, judge = load_study(**protoroles(only=TWO)), Adjudicator(researcher)
    one, other = Annotator(study, "A1"), Annotator(study, "A2")
    for wrong in (
        {"volition": 5},
        {"volition": 6, TWO[1]: 1},
        dict.fromkeys(TWO, NOT_AT_ALL | {"rating": 4}),
        3,
    ):
        assert one.says(1, wrong).status_code == 400
    one.says(1, {"volition": NOT_AT_ALL, "change_of_state": 2})
    other.says(1, {"volition": 1, "change_of_state": {"rating": 2, "applicable": True}})
    assert cells(exported(study), "question", "response", "applicable")[:2] == [
        ("volition", "1", "0"),
        ("change_of_state", "2", "1"),
    ]
    assert judge.counts() == {"disputed": 1, "unanimous": 1}
    (case,) = judge.cases()
    assert judge.decides(case, response={"volition": 9}).status_code == 400
    judge.decides(case, response={"volition": NOT_AT_ALL | {"rating": 2}})
    assert cells(judge.table("adjudicated"), "question", "response", "applicable") == [("volition", "2", "0")]


def test_a_study_brings_its_own_properties_and_checks_crowd_workers(load_study, client, exported):
    files = {
        "own.csv": "Property,Statement\nWas harmed,{argument} suffered.\nvolition,\n",
        "checks.csv": "tokens,predicate,argument,accept\nAnn chose,chose,Ann,volition=5\n",
    }
    block = {"annotation": False, "checks": "checks.csv"}
    study = load_study(**protoroles(files=files, block=block, own_properties="own.csv"))
    person = Person(client)
    assert person.trials[0]["properties"][0] == {"name": "was_harmed", "statement": "{argument} suffered."}
    person.complete(lambda step: {"was_harmed": 1, "volition": 4})
    Person(client).complete(lambda step: {"was_harmed": 1, "volition": 3})
    assert [row["correct"] for row in exported(study) if row["kind"] == "check" and row["correct"]] == [
        "1",
        "0",
    ]


def test_a_predicate_is_checked_against_its_sense_and_decided_whole(load_study, exported, researcher):
    study, judge = load_study(**srl()), Adjudicator(researcher)
    one, other = Annotator(study, "A1"), Annotator(study, "A2")
    assert one.trials[0]["spans"] == [[1, 2], [4, 5], [6, 6]] and "volition" not in json.dumps(one.state)
    for wrong in (
        {"sense": "melt.01"},
        {"sense": "break.02", "6": "ARG2"},
        {"3": "ARG2"},
        {"x": "ARG2"},
        {"6": 2},
    ):
        assert one.says(1, RIGHT | wrong).status_code == 400
    one.says(1, RIGHT | {"6": "ARG2"})
    other.says(1, RIGHT | {"sense": "break.02"})
    assert cells(exported(study), "question", "span_text", "response", "correct")[:4] == [
        ("sense", "", "break.01", "1"),
        ("role", "The cook", "ARG0", "1"),
        ("role", "two eggs", "ARG1", "1"),
        ("role", "today", "ARG2", "0"),
    ]
    (case,) = judge.cases()
    labels = {part["label"] for each in case["options"] for part in each["parts"]}
    assert {
        "break.01 (come or take apart)",
        "ARG1 (what ends up broken)",
        "ARG1 (the rule or promise)",
    } < labels
    judge.decides(case, pick=next(each["id"] for each in case["options"] if each["in_corpus"]))
    assert [row["response"] for row in judge.table("adjudicated")] == list(RIGHT.values())


def test_spans_that_are_to_be_marked_stay_secret(load_study):
    person = Annotator(load_study(**srl(spans="marked")), "A1")
    assert person.trials[0]["spans"] is None
    for wrong in ({"1..2": "ARG0", "2": "ARG1"}, {"2..4": "ARG0"}, {"7": "ARG1"}):
        assert person.says(1, {"sense": "break.01"} | wrong).status_code == 400
    assert person.says(1, {"sense": "break.01", "2": "ARG0"}).status_code == 200


@pytest.mark.parametrize("keys", [srl(), protoroles()], ids=["srl", "protoroles"])
def test_an_export_is_imported_as_it_was(keys, load_study, florp, stored, exported, tmp_path):
    first, second = load_study(**keys), load_study(slug="copy", **keys)
    florp("simulate", "small", "--participants", 2)
    florp("export", "small", "--source", "simulated", "--out", tmp_path / "out.csv")
    status, _, err = florp("import", "copy", tmp_path / "out.csv")
    assert status == 0 and "more than once" not in err, err
    before, after = (exported(each, sources=["simulated"]) for each in (first, second))
    names = [name for name in ("position", "question", "response", "span", "applicable") if name in before[0]]
    assert cells(before, *names) == cells(after, *names)


def test_an_spr_table_is_a_study_s_items_and_its_judgments(load_study, florp, stored, exported, tmp_path):
    files = {"sentences.jsonl": '{"sentence_id": "s 1", "tokens": ["The", "cook", "broke", "it"]}'}
    study = load_study(**protoroles(SPR, files, sentences="sentences.jsonl"))
    columns = ["participant=Annotator.ID", "question=Property", "item=Sentence.ID"]
    status, _, err = florp(
        "import",
        "small",
        tmp_path / "small/items.csv",
        "--keep-names",
        *(f"--column={each}" for each in columns),
    )
    assert status == 0, err
    assert cells(exported(study), "participant", "argument", "response", "applicable") == [
        ("7", "1..2", "5", "1"),
        ("7", "4", "1", "1"),
        ("9", "1..2", "2", "0"),
    ]


def test_labels_that_nobody_could_give_are_warned_of(tmp_path):
    items = "tokens,predicate,roleset,arguments\nIt sank,sank,,It\nIt melted,melted,melt.01,It=ARG3\n"
    first, second = read_design(write_study(tmp_path, **srl(items))).warnings
    assert "no roleset for 'sink'" in first and "row 3: melt.01 has no role ARG3" in second
