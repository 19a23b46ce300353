"""A study and its export are analysed alike."""

import pandas as pd
import pytest

import florp
from experiments.operations.simulating import simulate
from tests.studies import ITEMS, MAIN

CHOICES = {"text": "{sentence}", "labels": ["Yes", "No"]}


@pytest.mark.parametrize(
    ("task", "options", "family"),
    [
        ("likert", {"text": "{sentence}", "points": 2}, "binomial"),
        ("likert", {"text": "{sentence}", "points": 7}, "ordinal"),
        ("likert", {"text": "{sentence}", "points": 21}, "gaussian"),
        ("forced_choice", CHOICES, "binomial"),
    ],
)
def test_both_get_the_same_model_and_keep_a_level_called_na(load_study, exported, task, options, family):
    block = MAIN | {"task": task, "options": options}
    study = load_study({"items.csv": ITEMS.replace(",passive,", ",NA,")}, blocks=[block])
    simulate(study, 30)
    export = pd.DataFrame(exported(study, sources=["simulated"]))
    ours, theirs = (florp.analyze("mixed", each).summary for each in ("small", export))
    assert (ours["family"], ours["n"]) == (theirs["family"], theirs["n"]) == (family, 120)
    assert (ours["formula"], ours["loglik"]) == (theirs["formula"], pytest.approx(theirs["loglik"]))
