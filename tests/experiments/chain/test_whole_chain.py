"""The chain on a server: by command, by button, and as a participant meets it."""

import json
import re
import shlex

import pytest

from experiments.models.draft import Draft
from experiments.models.study import Study
from experiments.operations.coding.confirming import accept_suggestions
from experiments.operations.data.simulating import simulate
from experiments.operations.studies import drafts
from experiments.operations.studies.publishing import load
from experiments.spec.build.design import read_design
from tests.experiments.chain.tables import scored_items, write_spatial
from tests.paths import ROOT
from tests.studies import CONSENT, Person

pytestmark = pytest.mark.any_database
PAGE = "/admin/studies/small/next/"
NORMING = {
    "name": "main",
    "task": "hsp",
    "options": {"text": "{frame}", "placeholder": "{placeholder}", "answer": "true_word"},
    "items": "items.csv",
    "lists": {"design": "split", "count": 2, "never_repeat": [["verb", "sentence_id"]]},
}


def respond(step):
    return {"memory": step["memory"][0]} if "memory" in step else step.get("points", True)


@pytest.mark.slow
def test_the_manual_s_chain_runs_as_written(florp, stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"(?m)^florp (.*)", (ROOT / "docs/how-to/hsp.md").read_text(encoding="utf-8")):
        status, _, err = florp(*shlex.split(command))
        assert status == 0, err
    spatial = read_design(tmp_path / "spatial")
    assert not spatial.warnings and spatial.spec.title.endswith("(from simulated answers)")
    assert sorted(map(len, spatial.blocks[0].lists)) == [5] * 16 + [10] * 16
    result = json.loads((tmp_path / "results/result.json").read_text(encoding="utf-8"))
    assert result["simulated"] and result["summary"]["slope"] is not None
    assert result["summary"]["participants"] > 55
    assert "(1 + true_similarity || training_set)" in result["summary"]["model"]["formula"]
    florp("report", "spatial", "--out", "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert report.count("We modelled the ratings of the nonce verb") == 2, "in its methods and its findings"


def test_a_person_learns_each_verb_once_and_is_never_told_it(db, client, tmp_path, exported):
    study = load(read_design(write_spatial(tmp_path / "spatial")), open=True).study
    for number in "12":
        person = Person(client, "spatial", params={"id": "ann", "round": number})
        training = json.dumps([step for step in person.trials if step["task"] == "reading"])
        assert "florp" in training.lower() and not re.search("think|want|informativity", training)
        person.complete(respond)
    assert Person(client, "spatial", params={"id": "ann", "round": "3"}).refusal == "already_took_part"
    assert sorted({row["participation"]: row["verb"] for row in exported(study)}.values()) == [
        "think",
        "want",
    ]


@pytest.mark.slow
def test_two_buttons_make_the_two_studies(load_study, member):
    items = scored_items().drop(columns="informativity_score").rename(columns={"sentence": "frame"})
    study = load_study({"items.csv": items.to_csv(index=False)}, blocks=[CONSENT, NORMING])
    owner = member(study, "owner")
    assert "no judgments to use yet" in owner.post(PAGE).text
    simulate(study, 12)
    refused = owner.post(PAGE)
    assert refused.status_code == 400 and "no coding yet" in refused.text and not Draft.objects.exists()

    accept_suggestions(study)
    assert "Here is a draft of the similarity study" in owner.post(PAGE, follow=True).text
    draft = Draft.objects.get()
    similarity = drafts.publish(owner.user, draft, draft.revision, open=False, reset_quotas=False).study
    assert drafts.files_in(draft)["consent.md"] == b"Do you *agree*?"
    simulate(similarity, 5)
    assert '<option value="small-similarity" selected>' in owner.get(PAGE).text

    load_study(slug="theirs")
    assert "that you may read" in owner.post(PAGE, {"spatial": "", "similarity": "theirs"}).text
    assert owner.post(PAGE, {"spatial": "", "similarity": "small-similarity"}).status_code == 302
    draft = Draft.objects.get(study=None)
    drafts.publish(owner.user, draft, draft.revision, open=True, reset_quotas=False)
    spatial = Study.objects.get(slug="small-spatial")
    assert spatial.version.lists.count() == 16 and spatial.spec.recruitment.exclude_studies == ["small"]
