"""The editor's job that chooses a maze's distractors."""

import pytest

from analysis.base import Context
from analysis.errors import FlorpError
from experiments.models.job import Job
from experiments.operations.studies.draft_distractors import distractors_job
from tests.experiments.admin.test_design import Editor, author  # noqa: F401
from tests.tiny_reader import save_tiny_reader

SENTENCES = ["The [noun: baker] left early.", "The nurse left early."]
ITEMS = f"item,sentence\n1,{SENTENCES[0]}\n1,{SENTENCES[1]}\n"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    save_tiny_reader(folder := tmp_path_factory.mktemp("models"), SENTENCES)
    return folder


@pytest.fixture
def editor(author, models, monkeypatch):  # noqa: F811
    monkeypatch.setenv("FLORP_MODELS", str(models))
    editor = Editor(author, author.post("/admin/new/", {"task": "maze"}).url)
    editor.upload("items.csv", ITEMS)
    editor.save(blocks=[{"name": "main", "task": "maze", "items": "items.csv"}])
    assert editor.post("distractors").json()["job"]["state"] == "queued"
    Job.objects.update(state="running")
    return editor


def state_of(editor):
    return Editor(editor.client, editor.url).state


def test_the_job_mends_the_fault_and_a_row_can_be_corrected(editor):
    assert [each["code"] for each in editor.state["faults"]] == ["no_distractors"]
    assert "the region 'noun'" in editor.state["tables"][0]["regions"][0]["warnings"][0]
    assert editor.post("distractors").status_code == 409
    assert distractors_job(Job.objects.get(), Context()).startswith("Chose 6 distractors")
    change = {"source": {"file": "items.csv"}, "column": "distractors", "row": 3, "text": "x-x-x a b c."}
    assert editor.post("distractors/correct", **change).status_code == 409
    editor.state = state_of(editor)
    assert editor.post("distractors/correct", **change | {"row": 9}).status_code == 400
    assert editor.post("distractors/correct", **change).status_code == 200
    state = state_of(editor)
    rows = {row["number"]: row for row in state["tables"][0]["distractors"]["rows"]}
    assert state["faults"] == [] and (rows[3]["distractors"], rows[3]["weak"]) == ("x-x-x a b c.", "")


def test_a_cancelled_job_writes_nothing(editor):
    assert editor.post("distractors/cancel").json()["job"]["state"] == "cancelled"
    distractors_job(Job.objects.get(), Context())
    assert state_of(editor)["revision"] == editor.state["revision"]


def test_a_table_that_was_replaced_meanwhile_is_kept(editor):
    def replace(*_):
        editor.upload("items.csv", "sentence\nAnother one.\n", replaces="items.csv")

    with pytest.raises(FlorpError, match="was changed while"):
        distractors_job(Job.objects.get(), Context(None, replace))
    assert state_of(editor)["tables"][0]["columns"] == ["sentence"]
