"""Studies that are edited midway, lose an annotator, or are set up in an unusual way."""

import pytest

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.snacs.corpus_files.parsing import read_corpus
from analysis.snacs.inventory import built_in
from analysis.snacs.sentences import sentence_from_cells
from analysis.snacs.tagging.tagger import train_tagger
from experiments.models.study import Study
from experiments.operations.annotation.adjudicating import accept_agreed
from experiments.operations.annotation.exports import export_corpus
from experiments.operations.annotation.proposing import proposals_job
from experiments.operations.annotators import annotator_rows
from experiments.operations.validation.verdicts import decide
from experiments.spec.build.design import read_design
from experiments.task_types.supersenses import rows
from tests.experiments.operations.annotation.studies import BLOCK, SENTENCES, Annotator, snacs, target
from tests.studies import CONSENT, MAIN, write_study

BUSES = "tokens,targets\nwent by bus,2\nsat near it,2\n"


def proposed(study, person):
    proposals_job(study.jobs.filter(kind="proposals").get(), Context())
    return [
        step["proposal"]["targets"][0]["labels"][0] for step in person.reads()["steps"] if "proposal" in step
    ]


@pytest.mark.parametrize(("language", "candidates"), [("en-GB", "3"), ("de", "")])
def test_english_words_are_candidates_only_in_english(tmp_path, language, candidates):
    files = {"sentences.csv": "text\nEr ging as ob.\n"}
    design = read_design(write_study(tmp_path, **snacs(files, {"language": language})))
    assert design.stimuli[0].cells["candidates"] == candidates
    assert any("no word is a candidate" in each for each in design.warnings) == (not candidates)


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (snacs(block={"annotation": False}), "always annotation"),
        ({"blocks": [MAIN | {"follow_up": {"task": "snacs"}}]}, "always annotation"),
        (snacs({"sentences.csv": "text,targets,Candidates\nOn it,1,Ann and Bo\n"}), "Rename your"),
        (snacs(tagger="sentences.csv"), "tagger is damaged"),
    ],
)
def test_what_would_fail_before_an_annotator_is_refused_on_loading(tmp_path, study, words):
    with pytest.raises(FlorpError, match=words):
        read_design(write_study(tmp_path, **study))


def test_a_saved_tagger_proposes_if_it_knows_the_studys_labels(load_study):
    lesson = sentence_from_cells({"tokens": "came by train", "targets": "2=Means"})
    saved = train_tagger("most_frequent", [lesson], built_in("2.6")).to_bytes()
    files = {"sentences.csv": BUSES, "t.parquet": saved, "own.csv": "label,parent\nPlace,\n"}
    with pytest.raises(FlorpError, match="knows no labels"):
        load_study(**snacs(files, tagger="t.parquet", hierarchy="own.csv"))
    study = load_study(**snacs(files, tagger="t.parquet"))
    assert proposed(study, Annotator(study, "A1")) == [["p.Means", "p.Means"]] * 2


def test_a_corpus_is_read_once_for_proposals_and_they_stop_when_turned_off(load_study, monkeypatch):
    study = load_study(**snacs({"sentences.csv": BUSES}, proposals="most_frequent"))
    person = Annotator(study, "A1")
    person.labels(1, target([2], "Means"))
    assert proposed(study, person)
    with monkeypatch.context() as patch:
        patch.setattr(rows, "corpus_in", None)
        assert proposed(study, person)
    load_study(**snacs({"sentences.csv": BUSES}))
    assert not any("proposal" in step for step in person.reads()["steps"])


def test_an_edit_that_removes_an_annotated_row_says_so(load_study):
    Annotator(load_study(**snacs({"sentences.csv": BUSES})), "A1").labels(1, target([2], "Means"))
    shorter = snacs({"sentences.csv": "tokens,targets\nsat near it,2\n"})
    with pytest.raises(FlorpError, match="removes 1 annotated item"):
        load_study(**shorter)
    written = export_corpus(load_study(**shorter, reset_quotas=True), "conllu", annotator="A1")
    assert "lacks the work on 1 item" in written.warnings[0]


def test_rows_without_ids_keep_their_work_when_others_are_inserted_or_moved(load_study, exported):
    def table(*rows):
        return snacs({"sentences.csv": "tokens,targets\n" + "".join(f"{row},2\n" for row in rows)})

    def roles_in_the_corpus():
        written = export_corpus(study, "conllulex")
        assert not written.warnings
        return [
            each.targets[0].role
            for each in read_corpus(written.content, "a.conllulex").sentences
            if each.targets
        ]

    study = load_study(**table("went by bus", "sat near it", "went by bus"))
    first = Annotator(study, "A1")
    for position, role in enumerate(["Means", "Locus", "Path"], 1):
        first.labels(position, target([2], role))
    first.finish()
    accept_agreed(study, single=True)
    longer = table("ran to it", "went by bus", "sat near it", "went by bus")
    study = load_study(**longer, reset_quotas=True)
    assert roles_in_the_corpus() == ["p.Means", "p.Locus", "p.Path"]
    assert load_study(**longer).version.number == study.version.number

    again = Annotator(study, "A1")
    assert [step["tokens"] for step in again.trials] == [["ran", "to", "it"]]
    again.labels(1, target([2], "Goal"))
    accept_agreed(study, single=True)
    study = load_study(**table("sat near it", "went by bus", "ran to it", "went by bus"), reset_quotas=True)
    assert roles_in_the_corpus() == ["p.Locus", "p.Path", "p.Goal", "p.Means"]
    numbers = [(row["item"], row["sent_id"]) for row in exported(study) if row["question"] == "role"]
    assert numbers == [(number, number) for number in "1234"]
    written = read_corpus(export_corpus(study, "conllu").content, "a.conllu")
    assert [each.id for each in written.sentences] == ["2", "3", "4", "1"]


def test_added_items_bring_no_breaks_from_the_finished_part(load_study):
    breaks = {"order": {"break_every": 1}}
    Annotator(load_study(**snacs(block=breaks)), "A1").complete(lambda step: {"targets": []})
    longer = {"sentences.csv": SENTENCES + "s4,two,At dusk,1\ns5,two,At dawn,1\n"}
    again = Annotator(load_study(**snacs(longer, breaks), reset_quotas=True), "A1")
    assert [step.get("sent_id") for step in again.state["steps"]] == ["s4", None, "s5"]


def test_what_was_accepted_from_someone_goes_when_they_are_excluded(load_study):
    study = load_study(**snacs())
    person = Annotator(study, "A1")
    person.labels(2, target([3, 4], "Topic"))
    accept_agreed(study, single=True)
    for excluded in (True, False):
        decide(study, person.row.number, excluded=excluded, reason="a second look")
        assert (b"p.Topic" in export_corpus(Study.objects.get(), "conllu").content) != excluded


def test_declining_consent_is_not_handing_in(load_study):
    study = load_study(**snacs() | {"blocks": [CONSENT, BLOCK]})
    Annotator(study, "A1").finish(declined=True)
    assert [row.status for row in annotator_rows(study, with_links=False)] == ["declined"]
