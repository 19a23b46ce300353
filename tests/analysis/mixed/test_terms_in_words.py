"""What a term's test is of, and what the paragraph says of it."""

import numpy as np
import pytest
from pytest import approx

from analysis.runner import run_analysis
from tests.analysis.mixed.designs import CROSSED, crossed, experiment, rated
from tests.paths import SHARED, needs_shared

TABLE = experiment()


def fit(formula, table=TABLE, **settings):
    return run_analysis("mixed", table, {"formula": f"{formula} + {CROSSED}", **settings})


def p_of(result):
    return list(result.tables["anova"]["p"])


@pytest.mark.parametrize("formula", ["y ~ a * x", "y ~ three * x * z", "y ~ a * x + three:x", "y ~ a / x"])
def test_a_numbers_zero_and_units_change_no_test(formula):
    moved = TABLE.assign(x=1e4 * TABLE["x"] + (0 if "three:x" in formula else 2e5), z=TABLE["z"] + 2000)
    assert p_of(fit(formula, moved)) == approx(p_of(fit(formula)), rel=1e-3)


def test_an_effect_under_an_interaction_is_reported_at_the_numbers_mean():
    result = fit("y ~ a * word_length", TABLE.assign(word_length=TABLE["x"] + 10))
    centred = fit("y ~ a * x", TABLE.assign(x=TABLE["x"] - TABLE["x"].mean())).tables["fixed"].iloc[1]
    effect = result.tables["effects"].iloc[0]
    assert [effect["estimate"], effect["se"]] == approx([centred["estimate"], centred["se"]], rel=1e-4)
    assert result.tables["fixed"]["estimate"][1] != approx(centred["estimate"], rel=0.1)
    assert f"{effect['estimate']:.2f}, SE = {effect['se']:.2f}" in result.paragraph
    assert "Terms that interact with word length were tested at its mean." in result.paragraph


def test_numbers_with_two_values_are_tested_and_described_as_factors():
    coded = TABLE.assign(a=np.where(TABLE["a"] == "long", 1, 2), age=np.where(TABLE["age"] == "adult", 0, 5))
    numbers, words = fit("y ~ a * age", coded), fit("y ~ a * age")
    assert p_of(numbers) == approx(p_of(words), rel=1e-4)
    assert list(numbers.tables["effects"]["estimate"]) == approx(list(words.tables["effects"]["estimate"]))
    assert "with higher y for a = 2 than for a = 1" in numbers.paragraph


def test_an_intercept_is_never_tested_as_an_effect():
    shifted = TABLE.assign(y=TABLE["y"] + 100)
    assert p_of(fit("y ~ 0 + age + x", shifted)) == approx(p_of(fit("y ~ age + x")), rel=1e-4)
    assert fit("y ~ 0 + a:age", shifted).tables["anova"]["df"][0] == 3


def test_a_nested_term_is_called_nested_and_gives_its_simple_effects():
    result = fit("y ~ age / a")
    assert "The effect of a, nested within age, was significant (F(2, " in result.paragraph
    assert "interaction" not in result.paragraph and "×" not in result.paragraph
    adult, child = result.tables["fixed"]["estimate"][2:]
    assert f"short − long was {adult:.2f} for adult and {child:.2f} for child" in result.paragraph


def test_log_means_are_transformed_back():
    result = fit("log(rt) ~ a")
    means = np.exp(result.tables["means"]["estimate"])
    assert list(result.tables["means"]["expected"]) == approx(list(means))
    assert f"{means[0]:.2f} for long and {means[1]:.2f} for short" in result.paragraph
    assert f"a ratio of {means[1] / means[0]:.3f}" in result.paragraph


def test_a_paragraph_names_levels_and_holds_no_notation():
    table = crossed([20], 20, 40, seed=1).rename(columns={"a": "main verb", "response": "rt_ms"})
    result = run_analysis("mixed", table, {"factors": ["main verb"], "value": "rt_ms"})
    assert not {"`", "_", "~", "|"} & set(result.paragraph) and "verb1" not in result.paragraph
    means = result.tables["means"].sort_values("estimate")["condition"]
    assert f"for {means.iloc[0]} to " in result.paragraph and f"for {means.iloc[-1]}." in result.paragraph


def test_the_method_is_data_and_begins_the_paragraph():
    result = run_analysis("mixed", crossed([3], 12, 12, seed=1, slope_sd=0), {"factors": ["a"]}).to_dict()
    facts = {each["code"]: each["values"] for each in result["method"]}
    assert facts["model"]["sample"] == "144 observations from 12 participants and 12 items"
    assert facts["simplified"]["trouble"] == "was singular" and "maximal" not in facts
    assert result["references"][0].startswith("Barr") and "We modelled" in result["paragraph"]


INTERCEPTS = "(1|participant) + (1|item)"


@needs_shared
@pytest.mark.parametrize(
    ("case", "settings", "right", "within"),
    [
        ("level-name-changes-p", {"factors": ["cond"]}, {"cond": 0.031}, 0.001),
        ("level-name-changes-p-renamed", {"factors": ["cond"]}, {"cond": 0.031}, 0.001),
        ("six-by-six", {"factors": ["a", "b"]}, {"a:b": 0.110}, 0.005),
        ("between-item-df", {"factors": ["a", "b"]}, {"a:b": 0.085}, 0.005),
        ("df-from-smallest-group", {"factors": ["cond"]}, {"cond": 0}, 1e-6),
        ("nested-called-interaction", {"formula": f"y ~ a/b + {INTERCEPTS}"}, {"a": 0.945}, 0.001),
        (
            "nested-called-interaction",
            {"formula": f"y ~ 0 + a*b + {INTERCEPTS}"},
            {"a:b": 0.325, "a": 0.945},
            0.001,
        ),
        ("numeric-codes-main-effect", {"formula": f"y ~ a*b + {INTERCEPTS}"}, {"a": 0.295}, 0.001),
    ],
)
def test_shared_cases(case, settings, right, within):
    p = (
        run_analysis("mixed", SHARED / f"cases/statistics/{case}.csv", settings)
        .tables["anova"]
        .set_index("term")["p"]
    )
    assert dict(p[list(right)]) == approx(right, abs=within)


@pytest.mark.parametrize("formula", ["y ~ a * x + I(x^2)", "y ~ a * (x + I(x^2)) + I(x^3)"])
def test_a_curve_is_tested_and_described_at_its_numbers_mean(formula):
    table = TABLE.assign(y=TABLE["y"] + TABLE["x"] ** 2)
    moved, centred = (fit(formula, table.assign(x=table["x"] - table["x"].mean() + zero)) for zero in (7, 0))
    assert p_of(moved) == approx(p_of(centred), rel=1e-3)
    assert list(moved.tables["effects"]["estimate"]) == approx(
        list(centred.tables["effects"]["estimate"]), rel=1e-4
    )
    assert "with higher y at higher values of x" in moved.paragraph


def test_beside_a_level_at_ceiling_the_other_factor_is_tested_where_answers_vary():
    table = crossed([2, 2], 16, 12, seed=1, slope_sd=0)
    right = (table["a"] == "a1") | (table["response"] + 3 * (table["b"] == "b1") > 1.5)
    result = run_analysis("mixed", table.assign(response=right.astype(int)), {"factors": ["a", "b"]})
    a, b, both = result.tables["anova"]["p"]
    assert a < 0.001 and b == approx(result.tables["contrasts"]["p"][0]) and b < 0.01 and np.isnan(both)
    assert "The effect of b was significant in the conditions that were not at ceiling" in result.paragraph
    assert "interaction could not be tested, since conditions at ceiling" in result.paragraph
    assert result.paragraph.count("1.00 for a1/b1") == 1


def test_with_a_missing_cell_the_paragraph_gives_the_difference_that_was_tested():
    table = crossed([2, 2], 16, 12, seed=1, slope_sd=0).query("a == 'a0' or b == 'b0'")
    table = table.assign(y=table["response"] + 3 * (table["a"] == "a1") + (table["b"] == "b1"))
    result = fit("y ~ a * b", table)
    assert f"b1 − b0 was {result.tables['fixed']['estimate'][2]:.2f} for a0." in result.paragraph


@pytest.mark.parametrize(("order", "labels"), [("vwxyz", "wxyz"), ("54321", "4321")])
def test_expected_ratings_are_places_in_the_whole_order(order, labels):
    table = rated(crossed([2], 12, 12, seed=1), 4)
    numbers = run_analysis("mixed", table, {"factors": ["a"]}).tables["means"]["expected"]
    table["response"] = table["response"].map(dict(zip("1234", labels, strict=True)))
    ordered = run_analysis("mixed", table, {"factors": ["a"], "order": list(order)}).tables["means"][
        "expected"
    ]
    assert list(ordered) == approx(list(numbers + 1), abs=1e-4)
