"""Real kinds of experiment with simulated people: their default analyses, their methods and their exports."""

import pytest

from analysis.base import Context
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs.scheduling import planned_analyses
from experiments.operations.judgments.filtered_export import export_judgments
from experiments.operations.reporting.design import DesignInWords
from experiments.operations.reporting.intentions import analyses_in_words
from experiments.operations.results.analysing import analyze_as_planned
from experiments.operations.studies.publishing import load
from experiments.operations.study_design import design_of
from experiments.spec.build.design import read_design
from experiments.spec.files.examples import EXAMPLES
from tests.paths import PARADIGMS
from tests.studies import MAIN

FOLDERS = {
    each.name: each
    for each in [
        *sorted(PARADIGMS.iterdir()),
        *(EXAMPLES / name for name in ("multi_select", "self_paced", "maze")),
    ]
}
MODELS = {
    "01-read-and-rate": ["reading_times read", "mixed rating"],
    "08-maze": ["reading_times"],
    "02-listening": ["mixed rated", "mixed chosen"],
    "04-primed-lexical-decision": ["mixed", "mixed times"],
    "15-two-questions": ["mixed acceptable"],
    "17-coreference": ["mixed definites", "mixed pronouns"],
}
METHODS = {
    "08-maze": "in a maze, choosing at each step between its next word and a distractor (a wrong choice had",
    "09-read-and-answer": "They then read a text at their own pace, one word or phrase at a time, each in",
    "02-listening": "They could play it at most twice. They could answer only once it was over.",
    "04-primed-lexical-decision": (
        "On each trial, participants saw a fixation cross for 100 ms. They then saw a text for 50 ms. "
        "They then chose between “word” and “nonword”, under the prompt “Is this a word?” "
        "They responded by key (F and J) or on the screen. The deadline was 30,000 ms."
    ),
    "05-picture-choice": "chose one of 3 pictures",
    "11-slider": "The factor verb_class varied between items.",
    "14-projection": "“holder” and “content” were drawn at random for each trial, with no repeats",
    "16-labelled-points": "5 points, labelled “very unlikely”, “unlikely”, “neither”",
    "17-coreference": "“Are the marked phrases about the same one?”",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FOLDERS)
def test_a_study_is_analysed_by_default_and_its_export_is_imported_unchanged(db, exported, tmp_path, name):
    design = read_design(FOLDERS[name])
    study = load(design, open=True).study
    simulate(study, 8)
    planned = planned_analyses(study.spec)
    assert set(MODELS.get(name, ())) <= planned.keys()
    results = {label: analyze_as_planned(study, each, Context()) for label, each in planned.items()}
    assert all(each.tables for each in results.values())
    plans = analyses_in_words(study.spec, design_of(study))
    assert not [line for each in plans for line in each.details if "could not work" in line]
    if times := results.get("mixed times"):
        rows = [row for row in exported(study, sources=["simulated"]) if row["kind"] == "target"]
        assert (times.summary["family"], times.summary["n"]) == (
            "lognormal",
            sum(row["correct"] == "1" for row in rows),
        )
    assert METHODS.get(name, "") in " ".join(DesignInWords(study).sentences(past=True))

    (file := tmp_path / "export.csv").write_bytes(
        b"".join(export_judgments(study, "csv", sources=["simulated"]))
    )
    before = exported(study, sources=["simulated"])
    assert import_file(study, file, ImportOptions()).warnings == []
    after = exported(study, sources=["simulated"])[len(before) :]
    # The copies count as repeats of the same list.
    apart = ("participation", "excluded", "exclusion_reason")
    assert [row | dict.fromkeys(apart) for row in after] == [row | dict.fromkeys(apart) for row in before]


def test_each_option_has_a_model_that_names_it(load_study):
    options = {"text": "{sentence}", "labels": ["the speaker", "the hearer"]}
    simulate(study := load_study(blocks=[MAIN | {"task": "multi_select", "options": options}]), 8)
    planned = planned_analyses(study.spec)
    assert [name for name in planned if "mixed" in name] == ["mixed option 1", "mixed option 2"]
    result = analyze_as_planned(study, planned["mixed option 2"], Context())
    assert result.summary["n"] == 32 and "means that “the hearer” was ticked" in result.paragraph


def test_a_named_guess_is_normed_and_the_methods_claim_no_more_than_happened(load_study):
    guess = {"name": "guess", "task": "hsp", "options": {"text": "{sentence}"}}
    trial = [
        guess | {"timeout": "{limit}", "feedback": True},
        {"name": "why", "task": "text", "options": {"prompt": "Why?"}, "required": False},
    ]
    files = {
        "items.csv": "sentence,limit\nI ___ it.,90000\nWe ___ so.,\n",
        "practice.csv": "sentence,limit,accept\nI ___ tea.,,drink\n",
    }
    block = {"name": "main", "items": "items.csv", "practice": "practice.csv", "trial": trial}
    simulate(study := load_study(files, blocks=[block]), 4)
    assert (
        "8 answers" in analyze_as_planned(study, planned_analyses(study.spec)["norming"], Context()).paragraph
    )
    assert (
        "On some trials, the deadline was 90,000 ms. In practice trials, they were told at once whether the "
        "answer was right. They then optionally typed a short answer"
    ) in " ".join(DesignInWords(study).sentences(past=True))
