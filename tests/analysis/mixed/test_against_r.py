"""Fits beside R's, with the same tolerances for the shared cases and for the designs simulated here."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from analysis.runner import run_analysis
from tests.analysis.mixed.designs import MODELS, experiment
from tests.paths import SHARED, needs_shared

FITS = json.loads((Path(__file__).parent / "reference" / "fits.json").read_text())
CASES = SHARED / "data" / "mixed-models"
EXPECTED = json.loads((CASES / "expected.json").read_text()) if CASES.is_dir() else {}


def assert_same_fit(result, loglik, estimates, errors, *, se_within=0.01):
    assert result.summary["converged"]
    assert -0.001 < result.summary["loglik"] - loglik < 0.005
    ours = {row.term: row for name in ("thresholds", "fixed") for row in result.tables[name].itertuples()}
    assert list(ours) == list(estimates)
    for term, row in ours.items():
        assert row.estimate == approx(estimates[term], abs=0.02 * errors[term]), term
        assert row.se == approx(errors[term], rel=se_within), term


def assert_same_variances(result, terms):
    random = result.tables["random"].query("group != 'Residual'")
    ours = random.sort_values(["group", "term", "variance"])
    theirs = sorted(
        (each["group"], *pair) for each in terms for pair in zip(each["terms"], each["variance"], strict=True)
    )
    assert list(zip(ours["group"], ours["term"], strict=True)) == [row[:2] for row in theirs]
    assert list(ours["variance"]) == approx([row[2] for row in theirs], rel=0.02, abs=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_other_designs(name):
    result, r = run_analysis("mixed", experiment(), MODELS[name]), FITS[name]
    probit = MODELS[name].get("link") == "probit" and MODELS[name]["family"] == "binomial"
    assert_same_fit(result, r["loglik"], r["estimate"], r["se"], se_within=0.03 if probit else 0.01)
    assert_same_variances(result, r["random"])
    assert result.summary["n"] == r["n"]
    assert [result.summary["aic"], result.summary["bic"]] == approx([r["aic"], r["bic"]], abs=0.01)
    if "df" in r:
        assert result.summary["singular"] == r["singular"]
        assert list(result.tables["fixed"]["df"]) == approx(list(r["df"].values()), rel=0.01)
        anova = result.tables["anova"].set_index("term")
        # Florp allows for correlated slopes in a test of several levels, which test_small_samples.py checks.
        for row in [row for row in r["anova"] if (name, row["term"]) != ("factor_slopes", "three")]:
            ours = anova.loc[row["term"], ["statistic", "den_df"]].astype(float).fillna(0)
            assert list(ours) == approx([row["statistic"] or 0, row["den_df"] or 0], rel=0.01), row["term"]


@pytest.mark.parametrize("name", [name for name in MODELS if "means" in FITS[name]])
@pytest.mark.parametrize("adjust", ["holm", "tukey"])
def test_means_and_their_differences_are_those_of_emmeans(name, adjust):
    settings = {**MODELS[name], "means": ["three", "a"], "adjust": adjust}
    settings["test"] = "z" if "family" in settings else "t"
    result, r = run_analysis("mixed", experiment(), settings), FITS[name]
    for ours, theirs in zip(result.tables["means"].itertuples(), r["means"], strict=True):
        assert ours.estimate == approx(theirs["estimate"], abs=0.02 * theirs["se"])
        assert ours.se == approx(theirs["se"], rel=0.02)
        assert np.nan_to_num(ours.df) == approx(theirs["df"] or 0, rel=0.01)
    assert list(result.tables["contrasts"]["p_adjusted"]) == approx(r[adjust], abs=0.015)


@needs_shared
@pytest.mark.parametrize("name", EXPECTED)
def test_shared_cases(name):
    r = {key: {} if value == [] else value for key, value in EXPECTED[name].items()}
    settings = {key: r[key] for key in ("formula", "family", "link", "reml")}
    settings |= {"factors": list(r["factor_levels"]), "reference": r["reference_levels"]}
    if "lrt" in r:
        settings["compare"] = r["lrt"]["null_formula"]
    result = run_analysis("mixed", CASES / r["data"], settings)

    rough = r["family"] in ("binomial", "poisson") and "glmmTMB" not in r
    estimates = r.get("thresholds", {}) | r["fixed_effects"]
    errors = r.get("threshold_se", {}) | r.get("glmmTMB", r)["se"]
    assert_same_fit(result, r["loglik"], estimates, errors, se_within=0.03 if rough else 0.01)
    assert_same_variances(result, r["random_effects"])
    for term in r["random_effects"]:
        correlations = result.tables["correlations"]
        for row in correlations[correlations["group"] == term["group"]].itertuples():
            theirs = term["correlation"][term["terms"].index(row.term)][term["terms"].index(row.other)]
            assert row.correlation == approx(theirs, abs=0.01)
    anova = result.tables["anova"].set_index("term")
    for term, test in r.get("anova_type3", {}).items():
        assert list(anova.loc[term, ["statistic", "den_df"]]) == approx([test["F"], test["den_df"]], rel=0.01)
    assert result.summary["parameters"] == r["n_parameters"]
    assert result.summary["singular"] == r.get("singular", False)
    if "df_satterthwaite" in r:
        assert list(result.tables["fixed"]["df"]) == approx(list(r["df_satterthwaite"].values()), rel=0.01)
        assert result.summary["residual_sd"] == approx(r["residual_sd"], rel=0.001)
    if "lrt" in r:
        test = result.tables["comparison"].iloc[1]
        assert [test["statistic"], test["df"]] == approx([r["lrt"]["chisq"], r["lrt"]["df"]], abs=0.002)
        assert test["p"] == approx(r["lrt"]["p"], rel=0.01)
    modes = result.tables["modes"].set_index(["group", "term", "level"]).sort_index()
    for group, blups in r["blups"].items():
        for term, values in blups["modes"].items():
            ours = modes.loc[(group, term), "mode"][blups["levels"]]
            assert list(ours) == approx(values, abs=0.01 * np.abs(values).max() + 1e-8)
