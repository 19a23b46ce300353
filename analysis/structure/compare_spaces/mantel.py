"""Mantel's test: whether two matrices correlate more than they do with the labels of one shuffled."""

from collections.abc import Callable

import numpy as np
from scipy import stats
from scipy.spatial.distance import squareform

CELLS_PER_BATCH = 500_000


def mantel(
    one: np.ndarray, other: np.ndarray, permutations: int, seed: int, progress: Callable[[float], None]
) -> dict[str, float]:
    """Two-sided p values for Pearson's and Spearman's correlation. Unmeasured pairs are NaN."""
    # Shuffling the matrix with fewer gaps leaves the most pairs to correlate.
    fixed, shuffled = sorted((one, other), key=lambda matrix: -np.isnan(matrix).sum())
    first, second = np.nonzero(np.triu(~np.isnan(fixed), 1))
    versions = {"pearson": (fixed, shuffled), "spearman": (_ranks(fixed), _ranks(shuffled))}
    centred = {
        name: (x[first, second] - np.nanmean(x), (y - np.nanmean(y)).ravel())
        for name, (x, y) in versions.items()
    }

    def sizes(orders: np.ndarray) -> np.ndarray:
        cells = orders[:, first] * len(fixed) + orders[:, second]
        return np.abs([_correlations(x, y[cells]) for x, y in centred.values()])

    unshuffled, random = np.arange(len(fixed)), np.random.default_rng(seed)
    observed, as_large = sizes(unshuffled[None]), np.zeros(2)
    batch = max(CELLS_PER_BATCH // len(first), 1)
    for done in range(0, permutations, batch):
        progress(done / permutations)
        orders = random.permuted(np.tile(unshuffled, (min(batch, permutations - done), 1)), axis=1)
        # A shuffle with an undefined correlation counts as at least as large, which is conservative.
        as_large += (~(sizes(orders) < observed - 1e-12)).sum(axis=1)
    return dict(zip(versions, map(float, (as_large + 1) / (permutations + 1)), strict=True))


def _ranks(matrix: np.ndarray) -> np.ndarray:
    return squareform(stats.rankdata(squareform(matrix, checks=False), nan_policy="omit"))


def _correlations(x: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """Correlate x with each row of ys, skipping that row's missing cells."""
    present = (~np.isnan(ys)).astype(float)
    ys = np.where(present, ys, 0)
    count, sum_x, sum_y = present.sum(axis=1), present @ x, ys.sum(axis=1)
    spreads = (count * (present @ x**2) - sum_x**2) * (count * np.einsum("ij,ij->i", ys, ys) - sum_y**2)
    with np.errstate(all="ignore"):
        return (count * (ys @ x) - sum_x * sum_y) / np.sqrt(spreads)
