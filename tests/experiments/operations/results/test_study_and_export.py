"""A study and its export are analysed alike."""

from random import Random

import pandas as pd
import pytest

import florp
from experiments.operations.data.simulating import simulate
from experiments.task_types.likert import Likert
from tests.studies import ITEMS, MAIN

pytestmark = pytest.mark.any_database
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


@pytest.mark.parametrize("given", [(1, 2, 3, 5, 7), (15, 17, 18, 21), (3, 4)])
def test_a_long_scale_is_interval_however_little_of_it_was_used(load_study, exported, monkeypatch, given):
    random = Random(1)
    monkeypatch.setattr(Likert, "simulate", lambda *arguments: random.choice(given))
    study = load_study(blocks=[MAIN | {"options": {"text": "{sentence}", "points": 21}}])
    simulate(study, 30)
    export = pd.DataFrame(exported(study, sources=["simulated"]))
    ours, theirs = (florp.analyze("mixed", each).summary for each in ("small", export))
    assert ours["family"] == theirs["family"] == "gaussian"
    assert ours["loglik"] == pytest.approx(theirs["loglik"])
    for name in ("describe", "agreement"):
        ours, theirs = (florp.analyze(name, each) for each in ("small", export))
        assert ours.settings["level"] == theirs.settings["level"] == "interval"
    if min(given) > 11:
        assert florp.analyze("mixed", export.drop(columns="scale_points")).summary["family"] == "gaussian"
        with pytest.raises(florp.FlorpError, match=r"run from 15 to 21.*--family gaussian.*--family ordinal"):
            florp.analyze("mixed", export[["participant", "item", "condition", "response"]])


def test_a_short_scale_adds_no_column(load_study, exported):
    simulate(study := load_study(), 1)
    assert "scale_points" not in exported(study, sources=["simulated"])[0]
