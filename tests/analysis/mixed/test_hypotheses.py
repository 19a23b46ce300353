"""Stated hypotheses: beside emmeans's frozen values, in the paragraph, and in the script for R."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analysis.errors import FlorpError
from analysis.runner import run_analysis
from tests.analysis.mixed.designs import crossed, experiment, latin_square, rated
from tests.paths import SHARED, needs_shared

EMMEANS = json.loads((Path(__file__).parent / "reference" / "hypotheses.json").read_text())
CASES = {
    "cake": {
        "data": "cake.csv",
        "formula": "angle ~ recipe * temp + (1 | replicate/recipe)",
        "factors": ["temp"],
        "planned": {"a": {"A": 1, "B": "-1/2", "C": -0.5}, "b": {"B": 1, "C": -1}},
        "control": "175",
        "simple": "recipe",
        "equivalence": {"b": 3},
    },
    "maximal": {
        "data": "sim_maximal.csv",
        "formula": "y ~ a * b + (1 + a * b | participant) + (1 + a * b | item)",
        "planned": {"corners": {"-0.5/-0.5": 1, "0.5/0.5": -1}},
        "simple": "a",
        "equivalence": {"a:b": 0.6},
    },
    "verbagg": {
        "data": "VerbAgg.csv.gz",
        "formula": "r2 ~ Anger + btype * situ + (1 | id) + (1 | item)",
        "family": "binomial",
        "test": "z",
        "planned": {"across": {"curse/self": 1, "other/scold": -1}},
        "simple": "situ",
        "chance": 0.4,
        "equivalence": {"across": 0.2},
        "equivalence_scale": "response",
    },
    "wine": {
        "data": "wine.csv",
        "formula": "rating ~ temp * contact + (1 | judge)",
        "family": "ordinal",
        "test": "z",
        "planned": {"across": {"warm/no": 1, "cold/yes": -1}},
        "simple": "contact",
        "chance": 3,
        "equivalence": {"temp:contact": 2},
        "equivalence_scale": "model",
    },
}
TWO_BY_TWO = {"formula": "response ~ length * voice + (1 | participant) + (1 | item)"}
PASSIVE = {"passive": {"long/passive": 1, "long/active": -1}}


def analyse(table=None, **settings):
    return run_analysis("mixed", latin_square(16, 8) if table is None else table, TWO_BY_TWO | settings)


@needs_shared
@pytest.mark.parametrize("name", CASES)
def test_stated_hypotheses_equal_those_of_emmeans(name):
    settings = dict(CASES[name])
    tables = run_analysis("mixed", SHARED / "data" / "mixed-models" / settings.pop("data"), settings).tables
    ours = dict(list(tables["planned"].query("name != 'overall'").groupby("kind")))
    ours["equivalence"] = tables["equivalence"]
    assert set(ours) == set(EMMEANS[name]) - {"joint", "size"}
    for kind, rows in ours.items():
        theirs = pd.DataFrame(EMMEANS[name][kind], dtype=float)
        assert list((rows["estimate"].to_numpy() - theirs["estimate"]) / theirs["se"]) == approx(
            [0] * len(theirs), abs=0.002
        )
        for column, within in (("se", 0.001), ("df", 0.002), ("p", 0.02), ("p_adjusted", 0.02)):
            assert list(rows[column]) == approx(list(theirs[column]), rel=within, nan_ok=True), (kind, column)
    if name == "cake":
        theirs = pd.DataFrame(EMMEANS[name]["joint"])
        assert tables["simple"][theirs.columns].to_numpy() == approx(theirs.to_numpy(), rel=0.002, abs=0.001)
    if name == "wine":
        (theirs,), row = EMMEANS[name]["size"], ours["planned"].iloc[0]
        reach = 1.959964 * theirs["se"]
        assert [row["size"], row["size_high"] - row["size"]] == approx([theirs["estimate"], reach], rel=0.002)


def test_planned_contrasts_replace_all_pairs_and_are_in_the_paragraph():
    pairs, result = analyse().tables["contrasts"].set_index("contrast"), analyse(planned=PASSIVE)
    (row,), same = result.tables["planned"].itertuples(), pairs.loc["long/active − long/passive"]
    assert list(result.tables["planned"])[:5] == ["name", "estimate", "se", "df", "p"]
    assert [-row.estimate, row.se, row.df, row.p] == approx(list(same[["estimate", "se", "df", "p"]]))
    assert "contrasts" not in result.tables and "pairs(" not in result.attachments["model.R"]
    assert "The planned contrast “passive” (long/passive − long/active) was" in result.paragraph
    assert analyse(**result.settings).paragraph == result.paragraph


def test_no_test_depends_on_the_coding_or_on_the_levels_names():
    table = rated(crossed((3, 2), 12, 12, seed=3))

    def p_values(table, first, **settings):
        settings |= {"factors": ["a", "b"], "control": first, "simple": "b", "chance": 4}
        tables = run_analysis("mixed", table, settings).tables
        return sorted([*tables["planned"]["p_adjusted"], *tables["anova"]["p"]])

    expected = p_values(table, "a0")
    assert p_values(table.replace({"a0": "z/1", "b0": "y"}), "z/1", contrasts="helmert") == approx(
        expected, rel=0.002
    )


@pytest.mark.parametrize("contrasts", ["deviation", "helmert", "successive"])
def test_a_small_group_nested_in_conditions_is_the_same_model_in_any_coding(contrasts):
    table = crossed((2,), 10, 4, seed=1, between="item")
    usual, other = (
        run_analysis("mixed", table, {"factors": "a", "contrasts": c}) for c in ("sum", contrasts)
    )
    assert list(other.tables["anova"]["p"]) == approx(list(usual.tables["anova"]["p"]), rel=1e-4)


def test_each_coding_s_coefficients_are_the_differences_that_it_names():
    settings = {"formula": "y ~ three + (1 | item)", "levels": {"three": ["low", "mid", "high"]}}
    results = {
        contrasts: run_analysis("mixed", experiment(), settings | {"contrasts": contrasts})
        for contrasts in ("deviation", "helmert", "successive")
    }
    low, mid, high = results["helmert"].tables["means"]["estimate"]
    mean = (low + mid + high) / 3
    found = {
        name: dict(each.tables["fixed"][["term", "estimate"]][1:].values) for name, each in results.items()
    }
    assert found["deviation"] == approx({"three1": 2 * (low - mean), "three2": 2 * (mid - mean)})
    assert found["helmert"] == approx({"three1": (mid - low) / 2, "three2": (high - (low + mid) / 2) / 3})
    assert found["successive"] == approx({"three2-1": mid - low, "three3-2": high - mid})
    assert (
        "a (long: 0.5, short: −0.5) had deviation"
        in analyse(experiment(), formula="y ~ a", contrasts="deviation").paragraph
    )
    assert "three (low, mid, high) had successive-difference contrasts" in results["successive"].paragraph


def test_equivalence_is_claimed_just_where_the_interval_lies_within_the_bounds():
    row = analyse(equivalence={"voice": 1}).tables["equivalence"].iloc[0]
    edge = max(-row["ci_low"], row["ci_high"])
    wide, narrow = (analyse(equivalence={"voice": edge * each}) for each in (1.01, 0.99))
    assert wide.tables["equivalence"]["p"][0] < 0.05 < narrow.tables["equivalence"]["p"][0]
    assert "lay significantly within" in wide.paragraph and "was not shown to lie" in narrow.paragraph


def test_chance_is_tested_without_factors_and_on_the_scale_of_times():
    settings = {"formula": "rt ~ 1 + (1 | participant)", "family": "lognormal", "chance": 450}
    stated = run_analysis("mixed", experiment(), settings).tables["planned"].iloc[0]
    direct = run_analysis("mixed", experiment(), {"formula": "log(rt / 450) ~ 1 + (1 | participant)"})
    assert stated["p"] == approx(direct.tables["fixed"]["p"][0], rel=1e-4)
    assert stated["size"] == approx(450 * np.expm1(stated["estimate"]))


def test_a_condition_at_ceiling_is_tested_by_a_likelihood_ratio():
    table = rated(latin_square(16, 8), 2)
    table.loc[(table["length"] == "long") & (table["voice"] == "passive"), "response"] = "2"
    result = analyse(table, family="binomial", planned=PASSIVE)
    (row,) = result.tables["planned"].itertuples()
    assert np.isnan(row.estimate) and row.statistic > 0 and row.p < 0.01
    assert "by a likelihood ratio" in result.paragraph


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"planned": {"x": {"long/pasive": 1, "long/active": -1}}}, "Did you mean 'long/passive'"),
        ({"planned": {"x": {"long": 1, "short": 1}}}, "add up to 2"),
        ({"planned": {"x": {}}}, "two or more conditions"),
        ({"control": "long/short"}, "no condition 'long/short'"),
        ({"simple": "item"}, "'item' is not one"),
        ({"simple": "voice", "formula": "response ~ voice + length"}, "interacts with no other"),
        ({"equivalence": {"x": 1}}, "none of these"),
        ({"equivalence": {"voice": 0}}, "greater than 0"),
        ({"equivalence": {"voice": 1}, "family": "ordinal"}, "Say what the bounds"),
        ({"chance": 50, "formula": "I(response > 0) ~ voice"}, "above 0 and below 1"),
        ({"equivalence": {"voice": 1}, "confidence": 0.4}, "above 0.5"),
        ({"levels": {"voice": ["active"]}}, "leaves out the level 'passive'"),
    ],
)
def test_a_faulty_hypothesis_says_what_to_write(settings, message):
    with pytest.raises(FlorpError, match=message):
        analyse(**settings)


def test_a_level_that_two_factors_share_needs_its_factor_s_name():
    table = latin_square(16, 8).replace({"long": "no", "short": "yes", "active": "no", "passive": "yes"})
    with pytest.raises(FlorpError, match="length=yes or voice=yes"):
        analyse(table, control="yes")
    named = analyse(table, planned={"x": {"voice=yes/length=no": 1, "no/no": -1}})
    assert named.tables["planned"]["p"][0] == approx(analyse(planned=PASSIVE).tables["planned"]["p"][0])
    both = analyse(table, simple=["length", "voice"])
    assert both.tables["planned"]["name"].is_unique
    assert "simple effect voice=yes − voice=no for length=no was" in both.paragraph


def test_a_condition_is_found_whatever_its_spaces_and_case_unless_those_tell_levels_apart():
    table, usual = (
        latin_square(16, 8).replace({"long": " very long"}),
        analyse(planned=PASSIVE).tables["planned"],
    )
    typed = {"x": {"Very long / passive": 1, "very long/active": -1}}
    found = analyse(table, planned=typed, control="active", equivalence={"passive - active": 1}).tables
    assert found["planned"]["estimate"][0] == approx(usual["estimate"][0], rel=1e-4)
    assert list(found["equivalence"]["name"]) == ["passive − active"]
    cased = latin_square(16, 8).replace({"long": "the", "short": "The"})
    assert list(analyse(cased, control="The").tables["planned"]["name"]) == ["the − The"]
    with pytest.raises(FlorpError, match="several ways"):
        analyse(cased, control="THE")


@pytest.mark.parametrize(
    ("weights", "ratio"),
    [
        ({"long/passive": 1, "short": -1}, "(odds ratio ="),
        (
            {"long/passive": 1, "long/active": -1, "short/passive": -1, "short/active": 1},
            "(ratio of odds ratios",
        ),
        ({"long/passive": 2, "short/passive": -1, "short/active": -1}, None),
    ],
)
def test_a_contrast_s_ratio_is_named_for_what_it_is(weights, ratio):
    said = analyse(rated(latin_square(16, 8), 2), family="binomial", planned={"x": weights}).paragraph
    said = said.partition("The planned contrast")[2]
    assert ratio in said if ratio else "in probability" in said and "ratio" not in said


def test_the_methods_cite_the_correction_that_was_made_and_say_what_was_missing():
    def cited(**settings):
        return {each.partition(",")[0] for each in analyse(**settings).references} & {
            "Holm",
            "Tukey",
            "Šidák",
        }

    assert (cited(planned=PASSIVE), cited(simple="voice")) == (set(), {"Holm"})
    assert (cited(adjust="tukey"), cited(simple="voice", adjust="tukey")) == ({"Tukey"}, {"Šidák"})
    table = latin_square(16, 8)
    table["age"] = table["participant"].mask(table["participant"] == "3")
    method = " ".join(analyse(table, formula="response ~ age + (1 | participant)").method)
    assert (
        "from 15 participants" in method and "8 of 128 observations for missing values (age in 8)" in method
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_script_gives_the_same_coefficients_and_tests(tmp_path):
    experiment().replace({"short": 's"h'}).to_csv(path := tmp_path / "table.csv", index=False)
    stated = {"planned": {'"x"': {"low/long": 1, "mid": -1}}, "simple": "three", "adjust": "tukey"}
    on_response = {"equivalence": {'"x"': 0.9}, "equivalence_scale": "response", "test": "z"}
    jobs = [
        stated | {"formula": "y ~ three * a", "contrasts": "successive", "equivalence": {'"x"': 1, "a": 0.9}},
        stated | on_response | {"formula": "rating ~ three * a", "family": "ordinal", "chance": 4},
        {"formula": "rt ~ relevel(three, 'mid') + I(x > 0) + as.numeric(age)", "family": "lognormal"}
        | {"contrasts": "deviation", "control": "low", "chance": 500},
    ]
    lines, results = ["requireNamespace <- function(...) FALSE"], []
    for number, settings in enumerate(jobs):
        results.append(
            run_analysis("mixed", path, settings | {"formula": settings["formula"] + " + (1 | item)"})
        )
        found = "list(p = unlist(lapply(tests, `[[`, 'p.value')), b = coef(summary(model))[, 1])"
        lines += [
            results[-1].attachments["model.R"],
            f"jsonlite::write_json({found}, '{number}', digits = NA)",
        ]
    (tmp_path / "all.R").write_text("\n".join(lines), encoding="utf-8")
    run = subprocess.run(["Rscript", "all.R"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for number, result in enumerate(results):
        theirs, tables = json.loads((tmp_path / str(number)).read_text()), result.tables
        ours = [
            p for name in ("planned", "equivalence") if name in tables for p in tables[name]["p_adjusted"]
        ]
        ours += list(tables["simple"]["p"]) if "simple" in tables else []
        assert sorted(ours) == approx(sorted(theirs["p"]), rel=0.02, abs=1e-6)
        assert [*tables["thresholds"]["estimate"], *tables["fixed"]["estimate"]] == approx(
            theirs["b"], abs=0.001
        )
