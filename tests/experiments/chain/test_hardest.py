"""The study of the items that most models miss."""

import json

import pandas as pd
import pytest

from experiments.chain.hardest import rank_by_difficulty
from experiments.models.draft import Draft
from experiments.models.study import Study
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.studies.draft_review import check_draft
from experiments.operations.studies.next_study import draft_hardest
from experiments.spec.build.design import read_design
from tests.media import picture

ITEMS = "item,size,text,right,wrong\n" + "".join(
    f"{n},{size},The {size} café {n} is ___ us.,near,at\n" for n in range(1, 5) for size in ("big", "small")
)
BLOCK = {
    "name": "main",
    "task": "forced_choice",
    "options": {"text": "{text}", "choices": ["right", "wrong"], "answer": "right"},
    "items": "choices.csv",
    "lists": {"design": "latin_square", "factors": ["size"]},
}
MISSES = {"one": "1:big 1:small 2:big 3:big", "two": "1:big 1:small 2:big", "three": "1:big 4:big"}


@pytest.fixture
def asked(load_study, tmp_path):
    study = load_study({"choices.csv": ITEMS}, blocks=[BLOCK])
    rows = [
        (model, model, "model", f"main:{n}:{size}", "at" if f"{n}:{size}" in missed else "near")
        for model, missed in MISSES.items()
        for n in range(1, 5)
        for size in ("big", "small")
    ]
    table = pd.DataFrame(rows, columns=["participant", "model", "source", "stimulus", "response"])
    table.to_csv(tmp_path / "models.csv", index=False)
    import_file(study, tmp_path / "models.csv", ImportOptions())
    return study


def test_items_in_more_models_pools_come_first():
    of_models = {"a": [0.1, 0.1, 0.9], "b": [0.4, 0.4, 0.4], "c": [0.2, 0.2, 0.6], "d": [0.9, 0.9, 0.01]}
    answers = pd.DataFrame(of_models).melt(var_name="stimulus", value_name="probability", ignore_index=False)
    answers = answers.reset_index(names="respondent").assign(value=lambda rows: rows["probability"] > 0.5)
    assert list(rank_by_difficulty(answers, pool=1).index) == ["a", "b", "c"]
    assert list(rank_by_difficulty(answers, pool=3).index) == ["b", "c", "a"]


def test_the_new_study_has_what_most_miss_and_keeps_an_items_versions_apart(asked, florp, stored, tmp_path):
    status, _, err = florp("next", "hardest", "small", tmp_path / "hard")
    assert status == 0 and "below chance" in err
    design = read_design(tmp_path / "hard")
    kept = [(each.key, each.cells["missed_by"]) for each in design.stimuli]
    assert kept == [("main:1:big", "3"), ("main:1:small", "2"), ("main:2:big", "2")]
    assert design.spec.slug == "hard" and design.stimuli[0].cells["text"] == "The big café 1 is ___ us."
    lists = [[design.stimuli[n].item for n in numbers] for ((_, numbers),) in design.lists]
    assert sorted(map(sorted, lists)) == [["1"], ["1", "2"]]


def test_the_new_study_takes_its_pictures_along(asked, load_study, florp, stored, admin_user, tmp_path):
    pictured = {"name": "scenes", "task": "likert", "items": "scenes.csv", "show": {"picture": "{scene}"}}
    files = {"choices.csv": ITEMS, "scenes.csv": "text,scene\nA dog.,dog.png\n", "dog.png": picture()}
    load_study(files, blocks=[BLOCK, pictured | {"options": {"text": "{text}"}}], reset_quotas=True)
    assert florp("next", "hardest", "small", tmp_path / "hard")[0] == 0
    assert (tmp_path / "hard/dog.png").read_bytes() == picture()
    draft, _ = draft_hardest(admin_user, Study.objects.get(), {})
    assert list(check_draft(draft).design.media) == ["dog.png"]


def test_an_answer_to_an_item_since_edited_does_not_count(asked, load_study, florp, stored, tmp_path):
    load_study({"choices.csv": ITEMS.replace("big café 1", "big shop 1")}, blocks=[BLOCK], reset_quotas=True)
    _, _, err = florp("next", "hardest", "small", tmp_path / "hard", "--count", 1)
    assert "Left out 3 answers" in err
    assert [each.key for each in read_design(tmp_path / "hard").stimuli] == ["main:1:small"]


@pytest.mark.slow
def test_the_admin_makes_a_draft_from_the_chosen_models(asked, admin_client):
    page = admin_client.get("/admin/studies/small/hardest/")
    assert "Hardest items" in [tab["label"] for tab in page.context["study_tabs"]]
    typed = {"models": ["one", "three"], "count": 10, "pool": 10, "per_list": 5}
    reply = admin_client.post("/admin/studies/small/hardest/", typed, follow=True)
    assert Draft.objects.count() == 1 and "missed by more than half of 2 models" in reply.content.decode()


@pytest.mark.slow
def test_a_study_is_compared_with_its_models_without_naming_sources(asked, florp, stored):
    florp("simulate", "small", "--participants", 4)
    status, out, _ = florp("analyze", "human_vs_model", "small", "--json")
    summary = json.loads(out)["summary"]
    assert status == 0 and summary["participants"] == 4
    assert summary["model_accuracy"] == {"one": 4 / 8, "two": 5 / 8, "three": 6 / 8}
