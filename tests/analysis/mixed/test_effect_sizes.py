"""Effects in rating points, probabilities, milliseconds and z-scores."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analysis.errors import FlorpError
from analysis.mixed.fit.fitting import fit_model
from analysis.runner import run_analysis
from tests.analysis.mixed.designs import crossed, experiment, latin_square, rated

DESIGN = {"factors": ["length", "voice"]}


def test_without_random_effects_the_sizes_are_the_observed_difference_and_odds_ratio():
    result = run_analysis("mixed", experiment(), {"formula": "yes ~ a", "family": "binomial"})
    by_level, (row,) = experiment().groupby("a")["yes"], result.tables["effects"].to_dict("records")
    shares, counts = by_level.mean(), by_level.size()
    odds = shares / (1 - shares)
    assert [row["size"], row["ratio"]] == approx(
        [shares.diff()["short"], odds["short"] / odds["long"]], rel=1e-4
    )
    reach = 1.959964 * np.sqrt((shares * (1 - shares) / counts).sum())
    assert row["size_high"] - row["size"] == approx(reach, rel=1e-3)
    assert "in probability" in result.paragraph and "(odds ratio = " in result.paragraph


def test_a_lognormal_model_is_that_of_the_logarithm_with_effects_in_milliseconds():
    right = "~ a + (1 | participant) + (1 | item)"
    result = run_analysis("mixed", experiment(), {"formula": f"rt {right}", "family": "lognormal"})
    logged = fit_model(experiment(), f"log(rt) {right}")
    assert fit_model(experiment(), f"rt {right}", "lognormal").coefficients == approx(logged.coefficients)
    long, ratio = np.exp(logged.coefficients)
    (row,) = result.tables["effects"].to_dict("records")
    assert [row["size"], row["ratio"], row["size_unit"]] == approx([long * (ratio - 1), ratio, "ms"])
    assert f"short − long was {row['size']:.0f} ms, 95% CI" in result.paragraph
    assert run_analysis("mixed", experiment(), result.settings).paragraph == result.paragraph


@pytest.mark.parametrize(
    ("response", "message"), [("y", "undefined in row"), ("log(rt)", "logarithm itself")]
)
def test_a_lognormal_model_takes_positive_numbers(response, message):
    with pytest.raises(FlorpError, match=message):
        run_analysis("mixed", experiment(), {"formula": f"{response} ~ a", "family": "lognormal"})


def test_a_lognormal_model_of_a_rating_task_is_of_its_times():
    table = latin_square(8, 8)
    table = rated(table).assign(rt_ms=np.exp(6 + table["response"].astype(float) / 5))
    result = run_analysis("mixed", table, DESIGN | {"family": "lognormal"})
    assert result.summary["formula"].startswith("log(rt_ms) ~ length * voice")


def test_the_difference_of_differences_is_that_of_z_scores_over_targets_and_fillers():
    targets = rated(latin_square(16, 8))
    fillers = targets.assign(kind="filler", length=None, voice=None, response=["1", "7"] * 64)
    table = pd.concat([targets, fillers])
    result = run_analysis("mixed", table, DESIGN)
    ratings = table["response"].astype(float)
    z = ratings.groupby(table["participant"].to_numpy()).transform(lambda own: (own - own.mean()) / own.std())
    cells = z[:128].groupby([targets["length"], targets["voice"]]).mean().to_numpy()
    (row,) = result.tables["difference_of_differences"].itertuples()
    assert row.estimate == approx(cells @ [1, -1, -1, 1]) and row.ci_low < row.estimate < row.ci_high
    assert "z-scores, based on their targets and fillers, the difference of differences" in result.paragraph
    assert "rating points" in result.paragraph


def test_groups_of_people_get_no_z_scores_without_shared_fillers():
    result = run_analysis(
        "mixed", crossed((2, 2), 24, 6, seed=1, between="participant"), {"factors": ["a", "b"]}
    )
    assert "difference_of_differences" not in result.tables
    assert "no_scores_between_people" in [each.code for each in result.warnings]
