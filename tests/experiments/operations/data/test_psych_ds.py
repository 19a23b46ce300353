import csv
import json
import re

import pytest

from experiments.operations.validation.verdicts import decide
from experiments.spec.build.design import read_design
from tests.deployment import read_csv
from tests.experiments.operations.annotation.studies import BLOCK, SENTENCES, Annotator, target
from tests.studies import MAIN, Person, files_in

PROLIFIC_ID, WORKER = "5f3a9c0d1e2b4a6c8d0e1f23", "A2EXAMPLEWORKER"
TYPED = f"It is {PROLIFIC_ID.upper()}, ID{PROLIFIC_ID}, {PROLIFIC_ID}@email.prolific.com or mturk-{WORKER}."
ABOUT = {"name": "about", "questions": [{"name": "id", "text": "Your id?", "type": "text"}]}


@pytest.fixture
def data_set(client, load_study, florp, stored, tmp_path):
    recruitment = {"platform": "prolific", "completion_code": "SECRETCODE"}
    files = {"fillers.csv": "row_id,sentence\n1,A plain filler.\n"}
    load_study(files, slug="two-words", blocks=[ABOUT, MAIN], recruitment=recruitment)
    person = Person(client, "two-words", params={"PROLIFIC_PID": PROLIFIC_ID})
    person.complete(lambda step: step.get("points") or {"id": TYPED})
    (tmp_path / "old.csv").write_text(f"participant,sentence,response\n{WORKER},A plain filler.,1\n")
    assert florp("import", "two-words", tmp_path / "old.csv")[0] == 0
    assert (
        florp("export", "two-words", "--format", "psych-ds", "--typed-text", "--out", tmp_path / "set")[0]
        == 0
    )
    return tmp_path / "set"


def test_a_data_set_has_its_codebook_and_working_materials_and_no_ids_or_codes(data_set):
    everything = b"".join(files_in(data_set).values()).decode().lower()
    assert not [each for each in (PROLIFIC_ID, WORKER, "SECRETCODE") if each.lower() in everything]
    rows = read_csv((data_set / "data/study-twowords_data.csv").read_text())
    assert {row["participant"] for row in rows} == {"P0001", "I0002"}
    assert {row["response"] for row in rows} == {"It is [id], [id], [id] or [id].", "7", "1"}
    assert [row["column"] for row in read_csv((data_set / "documentation/codebook.csv").read_text())] == [
        *rows[0]
    ]
    assert len(read_design(data_set / "materials").lists) == 2


def test_it_keeps_the_rules_of_psych_ds(data_set):
    description = json.loads((data_set / "dataset_description.json").read_text())
    assert (description["@context"], description["@type"]) == ("https://schema.org/", "Dataset")
    assert description["name"] and description["description"]
    (file,) = (data_set / "data").iterdir()
    assert re.fullmatch(r"[a-z]+-[a-zA-Z0-9]+(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv", file.name)
    header, *rows = csv.reader(file.read_text().splitlines())
    assert header == [each["name"] for each in description["variableMeasured"]]
    assert len(set(header)) == len(header) and "row_id" not in header
    assert {len(row) for row in rows} == {len(header)}


def test_typed_text_is_left_out_unless_it_is_asked_for(load_study, florp, stored, tmp_path):
    guess = {"name": "guess", "task": "hsp", "options": {"text": "{sentence}"}, "items": "gaps.csv"}
    files = {"gaps.csv": "sentence\nI ___ so.\n", "sentences.csv": SENTENCES}
    study = load_study(files, blocks=[ABOUT, guess, BLOCK])
    person = Annotator(study, "A1")
    labels = {"targets": [target([3], "Goal", note="Elm Road")]}
    assert person.answer((1, {"id": "Ann Elm"}), (2, "elmsley"), (3, labels)).status_code == 200
    decide(study, 1, excluded=True, reason="My neighbour in Elm Road.")
    assert florp("export", "small", "--format", "psych-ds", "--out", tmp_path / "set")[0] == 0
    data = (tmp_path / "set/data/study-small_data.csv").read_text()
    assert "elm" not in data.lower()
    assert [row["response"] for row in read_csv(data)] == ["", "", "3", "p.Goal", "p.Goal"]
