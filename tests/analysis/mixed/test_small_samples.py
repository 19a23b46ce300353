"""Tests with few items or people, beside the exact tests of the same designs."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from analysis.errors import FlorpError
from analysis.mixed.defaults.default_formula import default_model
from analysis.mixed.fit.fitting import fit_model
from analysis.mixed.fit.restricted import RestrictedObjective
from analysis.runner import run_analysis
from tests.analysis.mixed.designs import CROSSED, crossed, experiment, rated


def analyse(table, **settings):
    return run_analysis("mixed", table, settings)


def test_correlated_slopes_of_four_levels_give_hotellings_test():
    random = np.random.RandomState(1)
    person, level = np.divmod(np.repeat(np.arange(9 * 4), 6), 4)
    y = (random.randn(9, 4) * [1, 2, 3, 1])[person, level] + 0.5 * random.randn(len(person))
    table = pd.DataFrame({"person": person, "a": np.array(list("wxyz"))[level], "y": y})
    (test,) = analyse(table, formula="y ~ a + (1 + a | person)").tables["anova"].itertuples()
    differences = np.diff(table.pivot_table("y", "person", "a").to_numpy())
    mean = differences.mean(axis=0)
    f = 9 * mean @ np.linalg.solve(np.cov(differences.T), mean) * (9 - 3) / (3 * 8)
    assert [test.statistic, test.den_df, test.p] == approx([f, 6, stats.f.sf(f, 3, 6)], rel=1e-3)


def test_too_many_slopes_leave_the_interaction_its_error_term():
    table = crossed([4, 4], 8, 48, seed=1, slope_sd=1, between="item")
    table["response"] -= table.groupby("item")["response"].transform("mean") - table.groupby(["a", "b"])[
        "response"
    ].transform("mean")
    result = analyse(table, factors=["a", "b"])
    assert "(1 | participant:a:b)" in result.summary["formula"] and "maximal" not in result.paragraph
    assert 9 * 7 * 0.99 < result.tables["anova"]["den_df"][2] <= 15 * 7 * 1.01


def test_people_who_see_few_of_many_conditions_several_times_keep_an_error_term():
    person, trial = np.divmod(np.arange(40 * 12), 12)
    a, b = np.divmod((person + trial // 3 * 5 + trial // 6) % 16, 4)
    table = pd.DataFrame({"participant": person, "item": person % 8 * 12 + trial, "a": a, "b": b})
    assert {("a",), ("b",)} <= set(default_model(table, "y", ["a", "b"]).slopes["participant"])


@pytest.mark.parametrize("points", [7, 2])
@pytest.mark.parametrize(("between", "sizes", "df"), [("item", (80, 8), 4), ("participant", (10, 80), 6)])
def test_a_factor_between_few_levels_is_tested_as_their_means_would_be(points, between, sizes, df):
    table = crossed([2, 2], *sizes, seed=4, slope_sd=0, between=between)
    table = rated(table, points)
    formula = "response ~ a * b + (1 | participant) + (1 | item)"
    family = "ordinal" if points > 2 else "binomial"
    ours, plain = (analyse(table, formula=formula, family=family, test=test).tables for test in "tz")
    assert list(ours["anova"]["den_df"]) == approx([df] * 3, rel=0.1)
    means = table.astype({"response": float}).groupby([between, "a", "b"])["response"].mean()
    cells = means.groupby(["a", "b"])
    t = cells.mean().to_numpy() @ [1, -1, -1, 1] / np.sqrt((cells.var() * (cells.size() - 1)).sum() / df)
    t /= np.sqrt((1 / cells.size()).sum())
    assert ours["anova"]["p"][2] == approx(2 * stats.t.sf(abs(t), df), abs=0.06)
    pd.testing.assert_frame_equal(ours["fixed"][["estimate", "se"]], plain["fixed"][["estimate", "se"]])
    assert (ours["fixed"]["test_se"] > 1.1 * ours["fixed"]["se"]).iloc[-1]


@pytest.mark.parametrize(
    ("response", "family"), [("yes", "binomial"), ("rating", "ordinal"), ("count", "poisson")]
)
def test_without_its_reml_term_the_linear_model_has_its_maximum_at_the_fit(response, family):
    fit = fit_model(experiment(), f"{response} ~ a + x + (1 + a | participant) + (1 | item)", family)
    assert (
        np.abs(
            RestrictedObjective(fit.optimum.point, fit.model.structure, restricted=False)
            .at(fit.theta)
            .gradient
        ).max()
        < 1e-3
    )
    objective, x = RestrictedObjective(fit.optimum.point, fit.model.structure), fit.theta * 1.3
    steps = 1e-5 * np.eye(len(x))
    numerical = [(objective.at(x + step).value - objective.at(x - step).value) / 2e-5 for step in steps]
    assert list(objective.at(x).gradient) == approx(numerical, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_default_models_formula_gets_the_default_models_tests(seed):
    table = rated(crossed([2, 2], 16, 8, seed=seed, slope_sd=0.2, between="item"))
    default = analyse(table, factors=["a", "b"])
    again = analyse(table, formula=default.summary["formula"], family="ordinal", contrasts="sum")
    assert list(again.tables["anova"]["p"]) == approx(list(default.tables["anova"]["p"]), abs=1e-3)


def test_two_items_are_fixed_and_a_clear_effect_is_found():
    table = crossed([2], 60, 2, seed=1, slope_sd=0)
    table = rated(table.assign(response=table["response"] + (table["a"] == "a1")))
    result = analyse(table, factors=["a"])
    assert result.summary["formula"] == "response ~ a + item + (1 | participant)"
    assert list(result.tables["anova"]["term"]) == ["a"] and result.tables["anova"]["p"][0] < 0.001
    assert list(result.tables["means"]["condition"]) == ["a0", "a1"]
    assert "With only 2 items, too few to estimate a variance, we treated item as fixed" in result.paragraph


def test_one_item_for_each_condition_is_fixed_too():
    result = analyse(crossed([2, 3], 12, 6, seed=1, between="item"), factors=["a", "b"])
    assert "item" not in result.summary["formula"] and "treated item as fixed" in result.paragraph
    assert result.tables["anova"]["p"].notna().all()


def test_an_effect_is_found_where_nearly_every_answer_is_right():
    table = crossed([2, 2], 32, 16, seed=3, slope_sd=0.3)
    result = analyse(
        table.assign(response=table["response"] + (table["a"] == "a1") > -1.9), factors=["a", "b"]
    )
    assert result.summary["formula"] == "response ~ a * b + (1 | participant) + (1 | item)"
    assert result.tables["random"]["sd"].max() < 3 and result.tables["anova"]["p"][0] < 0.05
    assert "the tests still allow for them" in result.paragraph


def test_slopes_that_really_fix_the_answers_stay_in_the_test():
    """Seven people say yes only to a0 and five only to a1, which is no evidence of an effect."""
    table = crossed([2], 12, 40, seed=1)
    result = analyse(table.assign(response=(table["participant"] < 7) == (table["a"] == "a0")), factors=["a"])
    (test,) = result.tables["anova"].itertuples()
    assert test.p > 0.4 and test.den_df < 15


@pytest.mark.parametrize("random_part", ["", " + (1 | person)"])
def test_overdispersed_counts_are_tested_against_their_real_spread(random_part):
    random, a = np.random.RandomState(2), np.arange(400) % 2
    count = random.poisson(20 * random.gamma(4, 1 / 4, 400))
    table = pd.DataFrame({"person": np.arange(400) // 20, "a": a, "count": count})
    (_, row) = (
        analyse(table, formula=f"count ~ a{random_part}", family="poisson").tables["fixed"].itertuples()
    )
    cells = table.groupby("a")["count"]
    spread = np.sqrt((cells.var() / cells.mean() ** 2 / 200).sum())
    assert row.test_se == approx(spread, rel=0.1) and row.se < spread / 2


def test_many_conditions_between_items_give_about_the_f_of_the_ratings_themselves():
    """Maximum likelihood halves the items' variance here, and shrinks the ordinal model's whole scale."""
    table, formula = (
        rated(crossed([24], 12, 48, seed=1, slope_sd=0, between="item")),
        "response ~ a + " + CROSSED,
    )
    ordinal, linear = (
        analyse(table, formula=formula, family=each).tables["anova"] for each in ("ordinal", "gaussian")
    )
    assert ordinal["statistic"][0] == approx(linear["statistic"][0], rel=0.06)


@pytest.mark.parametrize("contrasts", ["sum", "treatment"])
def test_fixed_items_within_conditions_count_equally(contrasts):
    table = crossed([2], 30, 4, seed=1, slope_sd=0, between="item")
    table["response"] += np.array([-6, -5, 6, 7])[table["item"]]
    table = table.drop(table.index[(table["item"] == 0) & (table["participant"] < 15)])
    result = analyse(table, factors=["a"], contrasts=contrasts)
    items = analyse(table, formula="response ~ 0 + item + (1 | participant)", factors=["item"]).tables[
        "fixed"
    ]
    (effect,) = result.tables["effects"].itertuples()
    assert effect.estimate == approx(items["estimate"].to_numpy() @ [-0.5, 0.5, -0.5, 0.5], abs=0.05)
    assert effect.se < 0.3 and "The model had fixed effects of a and item." in result.paragraph.replace(
        "final ", ""
    )
    assert analyse(table, **result.settings).summary["loglik"] == approx(result.summary["loglik"])


def test_a_formula_whose_items_are_its_conditions_is_refused():
    with pytest.raises(FlorpError, match=r"tell every level of 'item' from the others.*Remove \(1 \| item\)"):
        analyse(crossed([2], 12, 2, seed=1, between="item"), formula="response ~ a + " + CROSSED)
