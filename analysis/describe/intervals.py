"""Means and shares with 95% intervals that count a participant's many judgments as one cluster."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def clustered_mean(
    values: pd.Series, cell: pd.Series, person: pd.Series, share: bool = False
) -> pd.DataFrame:
    """For each cell: `n`, `participants`, `mean`, `ci_low` and `ci_high`. Missing values do not count.

    The standard error is the jackknife's over participants. Where each gave equally many judgments, the
    interval is the t interval of their means. A `share` of 0s and 1s gets Wilson's interval instead, at the
    sample size that this standard error implies, so that it stays within 0 and 1.
    """
    people = values.groupby([cell.rename("cell"), person.rename("person")]).agg(["sum", "count"])
    people = people[people["count"] > 0].droplevel("person")
    totals = people.groupby("cell").transform("sum")
    without = (totals["sum"] - people["sum"]) / (totals["count"] - people["count"])
    sums = people.groupby("cell").sum()
    clusters, n, mean = people.groupby("cell").size(), sums["count"], sums["sum"] / sums["count"]
    variance = without.groupby("cell").var(ddof=0) * (clusters - 1)
    quantile = stdtrit((clusters - 1).where(clusters > 1), 0.975)
    centre, reach = mean, quantile * np.sqrt(variance)
    if share:
        # Unanimous data cannot show how alike one person's answers are, so each person then counts once.
        size = (mean * (1 - mean) / variance).clip(upper=n).where(mean.between(0, 1, "neither"), clusters)
        pull = quantile**2 / size
        centre = (mean + pull / 2) / (1 + pull)
        reach = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    low, high = centre - reach, centre + reach
    if share:
        low, high = low.clip(lower=0, upper=mean), high.clip(lower=mean, upper=1)
    return pd.DataFrame({"n": n, "participants": clusters, "mean": mean, "ci_low": low, "ci_high": high})
