"""The models of a norming study find the effects that were simulated, and no others."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import florp

PEOPLE, ITEMS = 40, 96


@pytest.fixture(scope="module")
def analyse():
    random = np.random.default_rng(1)
    items = pd.DataFrame({"item": range(ITEMS), "noise": random.normal(size=ITEMS)})
    number = items["item"]
    items["lexical"] = np.where(number % 2, "real", "nonce")
    items["context"] = np.where(number // 2 % 2, "play", "dinner")
    items["clause"] = np.where(number // 4 % 2, "yes", "no")
    items["verb"] = "verb" + (number // 16).astype(str)
    ease = 1.0 * (items["lexical"] == "real") + 2.0 * (items["clause"] == "yes") - 1.5
    ease += random.normal(0, 0.3, ITEMS) + random.normal(0, 0.5, 6)[number // 16]
    rows = items.merge(pd.DataFrame({"participant": range(PEOPLE)}), "cross")
    odds = ease.to_numpy()[rows["item"]] + random.normal(0, 0.5, PEOPLE)[rows["participant"]]
    rows = rows.assign(correct=random.binomial(1, expit(odds)), response="word")
    features = items[["item", "clause", "noise"]]
    rows = rows.drop(columns=["clause", "noise"])
    return partial(florp.analyze, "norming_models", rows, items=features, trees=20)


@pytest.fixture(scope="module")
def result(analyse):
    return analyse()


def test_every_effect_has_a_slope_by_verb_and_no_term_is_selected(result):
    assert (
        "(1 | verb:lexical) + (1 | verb:context) + (1 | verb:lexical:context)"
        in (result.summary["accuracy_model"]["formula"])
    )
    tests = result.tables["accuracy_lrt"].set_index("term")
    assert list(tests["p"] < 0.05) == [True, False, False]
    assert len(result.tables["accuracy_fixed"]) == 4
    assert "with higher accuracy for real than for nonce" in result.paragraph


def test_whites_model_keeps_the_one_factor_with_an_effect(analyse):
    result = analyse(method="white")
    fixed = result.tables["accuracy_fixed"].set_index("term")
    assert list(fixed.index) == ["(Intercept)", "lexicalreal"]
    assert 0 < fixed["ci_low"]["lexicalreal"] < 1 < fixed["ci_high"]["lexicalreal"]
    assert result.summary["nonverb_model"] is None


def test_the_forest_ranks_features_by_their_effects_and_gives_noise_nothing(result):
    importance = result.tables["importance"].set_index("feature")["importance"]
    assert importance.index[0] == "clause" and set(importance.index[1:3]) == {"lexical", "verb"}
    assert abs(importance["noise"]) < 0.05 and result.summary["forest_r_squared"] > 0.5
