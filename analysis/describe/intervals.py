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
    present = values.notna().to_numpy()
    cell_of, cells = pd.factorize(cell[present], sort=True)
    known = cell_of >= 0
    person_of, people = pd.factorize(person[present][known])
    cluster_of, clusters = pd.factorize(cell_of[known] * len(people) + person_of)
    # A cluster is one person in one cell.
    sums, counts = np.bincount(cluster_of, values.to_numpy()[present][known]), np.bincount(cluster_of)
    own = clusters // max(len(people), 1)
    total, n, participants = np.bincount(own, sums), np.bincount(cell_of[known]), np.bincount(own)
    mean = total / n
    quantile = stdtrit(np.where(participants > 1, participants - 1, np.nan), 0.975)
    with np.errstate(divide="ignore", invalid="ignore"):
        without = (total[own] - sums) / (n[own] - counts)
        deviations = without - (np.bincount(own, without) / participants)[own]
        variance = np.bincount(own, deviations**2) * (participants - 1) / participants
        if share:
            # Unanimous data cannot show how alike one person's answers are, so each person then counts once.
            size = np.where(
                (mean > 0) & (mean < 1), np.minimum(mean * (1 - mean) / variance, n), participants
            )
            low, high = wilson(mean, quantile**2 / size)
        else:
            low, high = mean - quantile * np.sqrt(variance), mean + quantile * np.sqrt(variance)
    columns = {"n": n, "participants": participants, "mean": mean, "ci_low": low, "ci_high": high}
    return pd.DataFrame(columns, index=cells)


def wilson(share: np.ndarray, pull: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (centre - reach).clip(0, share), (centre + reach).clip(share, 1)
