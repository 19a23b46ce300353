"""A study with several questions in a trial, and with between factors, is read like its export."""

from itertools import product

import pandas as pd
import pytest

import florp
from experiments.operations.data.simulating import simulate
from tests.studies import MAIN

pytestmark = pytest.mark.any_database
ITEMS = "item,order,group,verb,sentence,word\n" + "".join(
    f"{item},{order},{group},{'xy'[item % 2]},Sentence {item} {order} {group},cat\n"
    for item, order, group in product(range(8), "ab", "AB")
)
QUESTIONS = [
    {"name": "why", "task": "text", "options": {"prompt": "Why?", "long": True}},
    {"name": "sure", "task": "slider", "options": {"prompt": "Sure?", "min": -3, "max": 3}},
    {"name": "rate", "task": "likert", "options": {"prompt": "Good?", "labels": ["bad", "fair", "good"]}},
    {"name": "who", "task": "multi_select", "options": {"prompt": "Who?", "labels": ["you", "me"]}},
    {"name": "next", "task": "text", "options": {"prompt": "Next word?", "answer": "word"}},
]
BLOCK = {
    "name": "main",
    "items": "items.csv",
    "lists": {
        "design": "latin_square",
        "factors": ["order"],
        "between_participants": ["group"],
        "between_items": ["verb"],
    },
    "trial": [
        {"name": "prime", "show": {"text": "{word}"}, "duration": 50},
        {"show": {"text": "{sentence}"}, "questions": QUESTIONS, "timeout": 60_000},
    ],
}


def test_every_question_is_analysed_alike(load_study, exported):
    simulate(study := load_study({"items.csv": ITEMS}, blocks=[BLOCK]), 12)
    export = pd.DataFrame(exported(study, sources=["simulated"]))
    assert set(export.groupby("participant")["group"].nunique()) == {1}
    for name in ("describe", "agreement", "cloze"):
        ours, theirs = (florp.analyze(name, each) for each in ("small", export))
        pd.testing.assert_frame_equal(ours.tables["overview"], theirs.tables["overview"])
    ours, theirs = (florp.analyze("mixed", each, question="sure").summary for each in ("small", export))
    assert ours["formula"] == theirs["formula"] and ours["formula"].startswith(
        "response ~ order * group * verb"
    )
    assert (ours["family"], ours["loglik"]) == ("gaussian", pytest.approx(theirs["loglik"]))
    for each in ("small", export):
        with pytest.raises(florp.FlorpError, match="Give --question"):
            florp.analyze("mixed", each)
        with pytest.raises(florp.FlorpError, match="must not pool them"):
            florp.analyze("mixed", each, question="who")


@pytest.mark.parametrize(
    ("block", "family"),
    [
        ({"task": "likert", "options": {"text": "{sentence}"}}, "ordinal"),
        ({"task": "forced_choice", "options": {"text": "{sentence}", "labels": ["Yes", "No"]}}, "binomial"),
    ],
)
def test_a_formula_gets_the_same_model_for_a_study_and_its_export(load_study, exported, block, family):
    simulate(study := load_study(blocks=[MAIN | block]), 8)
    export, formula = (
        pd.DataFrame(exported(study, sources=["simulated"])),
        "response ~ voice + (1 | participant)",
    )
    ours, theirs = (florp.analyze("mixed", each, formula=formula) for each in ("small", export))
    assert ours.summary["family"] == theirs.summary["family"] == family
    pd.testing.assert_frame_equal(ours.tables["fixed"], theirs.tables["fixed"], atol=1e-4)


def test_five_points_and_seven_are_never_pooled(load_study, exported):
    blocks = [
        {
            "name": name,
            "items": "items.csv",
            "task": "likert",
            "options": {"text": "{sentence}", "points": points},
        }
        for name, points in (("short", 5), ("long", 7))
    ]
    simulate(study := load_study(blocks=blocks), 4)
    for each in ("small", pd.DataFrame(exported(study, sources=["simulated"]))):
        with pytest.raises(florp.FlorpError, match="have different scales"):
            florp.analyze("mixed", each, formula="response ~ 1 + (1 | participant)")
