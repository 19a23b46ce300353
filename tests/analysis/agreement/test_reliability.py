"""Split-half reliability, and the ceiling that it sets, where the truth is known."""

import numpy as np
import pandas as pd
import pytest

import florp


def ratings(raters, each, noise, units=400):
    chance = np.random.default_rng(3)
    truth, unit = chance.normal(size=units), np.repeat(np.arange(units), each)
    rater = np.concatenate([chance.choice(raters, each, replace=False) for _ in range(units)])
    response = truth[unit] + chance.normal(0, noise, len(unit))
    return pd.DataFrame({"participant": rater, "item": unit, "response": response}), truth


@pytest.mark.parametrize(("raters", "each", "noise"), [(10, 10, 2), (200, 4, 1), (30, 5, 1.5), (2, 2, 0.7)])
def test_reliability_is_the_true_share_of_the_means_variance(raters, each, noise):
    table, _ = ratings(raters, each, noise, 1500)
    result = florp.analyze("agreement", table, level="interval", resamples=0)
    half, whole = result.summary["split_half"], result.summary["reliability"]
    assert whole == pytest.approx(1 / (1 + noise**2 / each), abs=0.03)
    assert whole == pytest.approx(2 * half / (1 + half)) and "Spearman–Brown" in result.paragraph


def test_raters_who_contradict_each_other_have_no_reliability():
    table = pd.DataFrame({"rater": [*"a" * 5, *"b" * 5], "unit": [*range(5)] * 2})
    result = florp.analyze(
        "agreement", table.assign(response=[1, 2, 3, 4, 5, 5, 4, 3, 2, 1]), level="ordinal"
    )
    assert result.to_dict()["summary"]["reliability"] is None
    assert "no_reliability" in [each.code for each in result.warnings]


def beside_an_oracle(each):
    table, truth = ratings(40, each, 2)
    oracle = pd.DataFrame(
        {"participant": "m", "model": "oracle", "item": range(len(truth)), "response": truth}
    )
    return florp.analyze("human_vs_model", pd.concat([table, oracle]))


def test_a_model_that_knows_the_true_means_reaches_the_ceiling():
    result = beside_an_oracle(6)
    (row,) = result.tables["correlation"].itertuples()
    assert row.ceiling == pytest.approx(row.spearman, abs=0.04) and row.ceiling < 0.85
    assert "against a ceiling of" in result.paragraph and b"oracle" in result.figures["correlation"].render()


def test_single_judgments_give_no_ceiling():
    result = beside_an_oracle(1)
    assert result.tables["correlation"]["ceiling"].isna().all() and "ρ" in result.paragraph
    assert "no_ceiling" in [each.code for each in result.warnings]
