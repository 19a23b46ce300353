"""Effect sizes where answers are at ceiling, or where people never change theirs."""

import numpy as np
import pandas as pd
import pytest

import florp


def answers(seed, people_sd, gap):
    random = np.random.default_rng(seed)
    person, item = np.divmod(np.arange(96), 8)
    is_a = (person + item) % 2 == 0
    latent = random.normal(0, people_sd, 12)[person] + np.where(is_a, gap, -gap) + random.logistic(size=96)
    columns = {"participant": person, "item": item, "cond": np.where(is_a, "a", "b"), "response": latent > 0}
    return pd.DataFrame(columns).astype({"response": int})


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_fit_whose_variance_ran_away_reports_observed_proportions_and_no_size():
    results = (florp.analyze("mixed", answers(seed, 9, 4), factors=["cond"]) for seed in range(6))
    runaways = [each for each in results if any("enormous" in warning for warning in each.warnings)]
    assert runaways
    for each in runaways:
        assert "unreliable" in each.paragraph and "observed proportions" in each.paragraph
        assert "odds ratio" not in each.paragraph and "[, ]" not in each.paragraph


def test_the_interval_of_a_difference_of_probabilities_ends_at_one():
    table = answers(0, 0, 50)
    table.loc[[0, 1], "response"] = [0, 1]
    (row,) = florp.analyze("mixed", table, factors=["cond"]).tables["effects"].itertuples()
    assert max(abs(row.size_low), abs(row.size_high)) == pytest.approx(1) and abs(row.size) < 0.99
