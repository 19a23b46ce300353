"""Split-half reliability: how well the units' means would repeat with another sample of raters."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

FEWEST_UNITS = 4
FEWEST_SPLITS, MOST_SPLITS = 10, 200
JUDGMENTS_IN_ALL_SPLITS = 2_000_000
"""A large table gets fewer splits, since each of them is precise."""


class Reliability(NamedTuple):
    split_half: float
    """The mean correlation between the halves. NaN where there is none."""
    splits: int

    @property
    def corrected(self) -> float:
        """By the Spearman-Brown formula. NaN unless the halves correlate positively."""
        return 2 * self.split_half / (1 + self.split_half) if self.split_half > 0 else np.nan

    @property
    def ceiling(self) -> float:
        """The expected correlation of the units' means with their true values."""
        return float(np.sqrt(self.corrected))


def split_half(
    rater: np.ndarray,
    unit: np.ndarray,
    values: np.ndarray,
    seed: int,
    correlation: Literal["pearson", "spearman"] = "pearson",
) -> Reliability:
    """`rater` and `unit` are codes from 0, with one value for each pair. Units with one rater are left out.

    Each split shuffles the raters once, and halves every unit's raters in that order. So raters who judged
    the same units stay together, and no half is empty in a sparse design.
    """
    shared = np.bincount(unit)[unit] >= 2
    rater, values = rater[shared], values[shared].astype(float)
    _, unit, sizes = np.unique(unit[shared], return_inverse=True, return_counts=True)
    if len(sizes) < FEWEST_UNITS:
        return Reliability(np.nan, 0)
    in_order = np.sort(unit)
    is_first = np.arange(len(unit)) - (sizes.cumsum() - sizes)[in_order] < (sizes // 2)[in_order]
    totals, generator, found = np.bincount(unit, values), np.random.default_rng(seed), []
    for _ in range(np.clip(JUDGMENTS_IN_ALL_SPLITS // len(unit), FEWEST_SPLITS, MOST_SPLITS)):
        order = np.argsort(unit * (rater.max() + 1) + generator.permutation(rater.max() + 1)[rater])
        first = np.bincount(in_order, values[order] * is_first)
        # Rounding keeps equal means equal.
        halves = np.round([first / (sizes // 2), (totals - first) / (sizes - sizes // 2)], 10)
        if np.ptp(halves, axis=1).all():
            halves = pd.DataFrame(halves.T).rank().to_numpy().T if correlation == "spearman" else halves
            found.append(np.corrcoef(halves)[0, 1])
    return Reliability(float(np.mean(found)) if found else np.nan, len(found))
