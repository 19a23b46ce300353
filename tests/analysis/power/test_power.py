import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from analysis.base import Context
from analysis.design import Scale
from analysis.errors import FlorpError
from analysis.mixed.defaults.default_formula import default_model
from analysis.mixed.defaults.simplify import Simplifier
from analysis.mixed.inference.hypotheses import type_three
from analysis.mixed.inference.wald import WHERE_VARIED
from analysis.power.assignment import make_assignment
from analysis.power.declaration import PowerSettings
from analysis.power.population import stated
from analysis.power.simulation import _p_value, sum_coded_model
from analysis.rows.rows_to_analyse import Selection
from analysis.runner import run_analysis
from tests.analysis.mixed.designs import crossed, latin_square, rated, study_of

PILOT = latin_square()
FACTORS = ["length", "voice"]
LISTS = study_of(PILOT).lists
ASSIGNMENT = make_assignment(LISTS["list"], LISTS, FACTORS)


def power(table=None, study=None, map=map, **settings):
    context = Context(study or study_of(PILOT), map=map)
    settings = {"participants": [12], "simulations": 2, **settings}
    return run_analysis("power", pd.DataFrame() if table is None else table, settings, context=context)


def test_power_is_what_the_noncentral_t_distribution_gives():
    result = power(factors=["voice"], effects={"voice": 0.8}, slope_sd=1, participants=[24], simulations=120)
    (row,) = result.tables["power"].itertuples()
    by_people, by_items, residual = 1 / 24, 1 / 16, 4 / (24 * 16)
    variance = by_people + by_items + residual
    df = variance**2 / ((by_people + residual) ** 2 / 23 + (by_items + residual) ** 2 / 15)
    assert row.ci_low < stats.nct.sf(stats.t.ppf(0.975, df), df, 0.8 / variance**0.5) < row.ci_high
    assert (row.ci_low, row.ci_high) == approx(stats.binomtest(round(row.power * 120), 120).proportion_ci())


@pytest.mark.parametrize("items", [8, 16, 40])
def test_the_latin_square_stays_balanced_with_fewer_or_more_items(items):
    trials = ASSIGNMENT.assign(12, items)
    assert (pd.crosstab(trials["participant"], trials["cell"]) == items // 4).all(axis=None)
    assert (pd.crosstab(trials["item"], trials["cell"]) == 3).all(axis=None)
    assert not trials.duplicated(["participant", "item"]).any()


def test_simulated_effects_and_slopes_have_the_stated_sizes():
    settings = PowerSettings(effects={"length": 0.3, "length:voice": 0.5}, participant_sd=0.8, item_sd=0)
    population = stated(ASSIGNMENT, {"participant": [("length", "voice")]}, "gaussian", 0, settings)
    trials = ASSIGNMENT.assign(2000, 80)
    y = pd.Series(population.draw(trials, np.random.default_rng(1)).y)
    cells = y.groupby([trials["participant"], trials["cell"]]).mean().unstack().to_numpy()
    interaction = cells @ [1, -1, -1, 1]
    assert (cells @ [-0.5, -0.5, 0.5, 0.5]).mean() == approx(0.3, abs=0.02)
    assert interaction.mean() == approx(0.5, abs=0.04)
    assert interaction.var() == approx(0.5**2 + 4 / 20, rel=0.1)
    assert cells.mean(axis=1).var() == approx(0.8**2 + 1 / 80, rel=0.1)


@pytest.mark.parametrize(
    ("scale", "family"),
    [(Scale("ordinal", categories=tuple("12345")), "ordinal"), (Scale("nominal", scored=True), "binomial")],
)
def test_the_family_follows_the_task_and_a_large_effect_is_found(scale, family):
    result = power(study=study_of(PILOT, scale), effects={"voice": 1.5}, participants=[24])
    assert result.summary["family"] == family
    assert result.tables["power"].set_index("term").loc["voice", "power"] == 1
    assert result.tables["needed"].to_dict("records") == [{"term": "voice", "items": 16, "participants": 24}]
    assert "power reached 80% with 24 participants and 16 items, at 100%" in result.paragraph


def test_a_pilot_gives_its_own_estimates_and_stated_effects_replace_them():
    fitted = run_analysis("mixed", PILOT, {"factors": FACTORS})
    piloted = power(PILOT, cautious=False)
    assert list(piloted.tables["conditions"]["mean"]) == approx(
        list(fitted.tables["means"]["estimate"]), abs=1e-5
    )
    assert piloted.tables["conditions"]["residual_sd"][0] == approx(fitted.summary["residual_sd"], rel=1e-4)
    mixed = power(PILOT, pilot=True, cautious=False, means={"short/passive": 0.4})
    assert list(mixed.tables["power"]["effect"]) == approx([0.2, 0.2, 0.4])
    assert list(mixed.tables["conditions"]["item_sd"]) == approx(
        list(piloted.tables["conditions"]["item_sd"])
    )


def test_by_default_a_pilots_effects_are_taken_at_their_lower_80_percent_limits():
    table = latin_square(interaction=0)
    tests, result = run_analysis("mixed", table, {"factors": FACTORS}).tables["anova"], power(table)
    planned = result.tables["power"].set_index("term")
    length = tests.set_index("term").loc["length"]
    t = length["statistic"] ** 0.5
    share = planned["effect"]["length"] / planned["pilot_effect"]["length"]
    assert 0 < share < 1 and stats.nct.cdf(t, length["den_df"], share * t) == approx(0.8, abs=0.002)
    assert f"and we planned for {planned['effect']['length']:.2g}" in result.paragraph
    assert tests["p"][2] > 0.2 and planned["effect"]["length:voice"] == 0
    assert "length:voice" not in set(result.tables["needed"]["term"])
    assert "pilot_effect_uncertain" in [each.code for each in result.warnings]


def test_a_slope_that_the_pilot_missed_is_not_taken_for_none():
    table = latin_square(12, 8, slope_sd=0)
    cautious, plain = (
        power(table, study_of(table), cautious=flag).tables["conditions"] for flag in (True, False)
    )
    assert (cautious["item_sd"] > plain["item_sd"]).all()


def test_a_pilot_with_three_levels_keeps_its_slopes():
    table = crossed([3], 9, 9, seed=2, slope_sd=0.6)
    fitted = (
        run_analysis("mixed", table, {"factors": ["a"]}).tables["random"].groupby("group")["variance"].sum()
    )
    settings = {"factors": ["a"], "participants": [12], "simulations": 1, "cautious": False}
    sds = run_analysis("power", table, settings).tables["conditions"]["participant_sd"]
    assert list(sds) == approx([(fitted["participant"] + fitted["participant:a"]) ** 0.5] * 3, rel=1e-3)


def test_a_table_of_pilot_judgments_stands_for_its_study():
    table, settings = rated(PILOT), {"participants": [12], "simulations": 1}
    alone = run_analysis("power", table, {"factors": FACTORS, **settings})
    study = power(table, study_of(PILOT, Scale("ordinal", categories=tuple("1234567"))), **settings)
    assert alone.summary["family"] == "ordinal"
    pd.testing.assert_frame_equal(alone.tables["conditions"], study.tables["conditions"])


def test_a_pilot_may_have_its_own_names_for_columns():
    settings = {"factors": ["voice"], "participants": [12], "simulations": 2}
    own = PILOT.rename(columns={"participant": "subj", "item": "sentence", "response": "z"}).assign(item=1)
    named = run_analysis("power", own, {"value": "z", "groups": ["subj", "sentence"], **settings})
    for name, table in run_analysis("power", PILOT, settings).tables.items():
        pd.testing.assert_frame_equal(named.tables[name], table)


def test_results_do_not_depend_on_the_workers_and_the_curve_has_a_line_for_each_item_count():
    def elsewhere(function, jobs):
        return [function(pickle.loads(pickle.dumps(job))) for job in reversed(list(jobs))][::-1]

    settings = {"factors": ["voice"], "effects": {"voice": 0.6}, "participants": [8, 12], "items": [8, 12]}
    result = power(**settings)
    assert result.tables["power"].equals(power(map=elsewhere, **settings).tables["power"])
    drawn = result.figures["curve"].render().decode()
    assert "8 items" in drawn and "12 items" in drawn


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "--effects length:voice=0.5"),
        ({"effects": {"vioce": 1}}, "Did you mean 'voice'"),
        ({"effects": {"voice:length": 1, "length:voice": 1}}, "twice"),
        ({"means": {"long": 1}}, "no condition 'long'"),
        ({"effects": {"voice": 1}, "means": {"long/active": 1}}, "not both"),
        ({"effects": {"voice": 1}, "factors": ["vioce"]}, "no column 'vioce'"),
        ({"effects": {"voice": 1}, "participants": [2], "items": [2]}, "too few"),
        ({"effects": {"voice": 1}, "participants": [10_000], "items": [10_000]}, "the limit is 500,000"),
        ({"effects": {"voice": 1}, "participants": [8, 12, 16], "simulations": 100_000}, "Ask for fewer"),
    ],
)
def test_what_cannot_be_simulated_is_refused(settings, words):
    with pytest.raises(FlorpError, match=words):
        power(**settings)


def test_a_pilot_sorted_by_its_groups_gives_balanced_groups_at_any_size():
    own = latin_square(40).sample(frac=0.9, random_state=1)
    own["age"] = np.where(own["participant"].astype(int) < 20, "adult", "child")
    assignment = make_assignment(own["participant"], own, ["age"]).without_repeated_lists()
    assert list(assignment.assign(12, 16).groupby("cell")["participant"].nunique()) == [6, 6]
    result = run_analysis("power", own, {"factors": ["age"], "effects": {"age": 1}, "simulations": 1})
    assert result.settings["participants"] == [16, 32, 48, 64, 80]


def test_a_filter_narrows_the_lists_as_well_as_the_pilot():
    settings, only = {"participants": [12], "simulations": 1}, Selection({"length": ["long"]})
    result = run_analysis("power", PILOT, settings, selection=only, context=Context(study_of(PILOT)))
    assert list(result.tables["power"]["term"]) == ["voice"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"slope_sd": 2}, "take the place of --slope-sd"),
        ({"effects": {"voice": 1}}, "give --pilot true"),
        ({"effects": {"voice": 1}, "baseline": 0.9}, "--baseline is for a binomial model"),
    ],
)
def test_what_plays_no_part_is_named(settings, words):
    assert words in " ".join(power(PILOT, factors=["voice"], **settings).warnings)


def test_a_pilots_ratings_may_be_words():
    words, settings = ["bad", "odd", "fine"], {"factors": ["voice"], "participants": [12], "simulations": 1}
    numbers = rated(PILOT, 3)
    worded = numbers.assign(response=numbers["response"].map(dict(zip("123", words, strict=True))))
    pd.testing.assert_frame_equal(
        run_analysis("power", worded, settings | {"order": words}).tables["conditions"],
        run_analysis("power", numbers, settings).tables["conditions"],
    )


def test_beside_a_level_at_ceiling_power_uses_the_test_that_mixed_does():
    random = np.random.default_rng(1)
    rate = np.where(PILOT["length"] == "short", 1, np.where(PILOT["voice"] == "passive", 0.3, 0.7))
    table = PILOT[["participant", "item", *FACTORS]].assign(response=(random.random(len(PILOT)) < rate) * 1)
    reported = (
        run_analysis("mixed", table, {"factors": FACTORS}).tables["anova"].set_index("term").loc["voice"]
    )
    model = sum_coded_model(table, default_model(table, "response", FACTORS), "binomial")
    fit = Simplifier(model).steps(model.response, prune=False)[-1].fit
    assert reported["test"] == WHERE_VARIED
    assert np.log(_p_value(fit, "voice", type_three(model)["voice"])) == approx(
        np.log(reported["p"]), rel=0.02
    )
