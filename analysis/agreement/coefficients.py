"""Agreement among any number of raters: Fleiss's kappa and Krippendorff's alpha."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.agreement.ratings import Ratings
from analysis.base import Progress


@dataclass(frozen=True)
class Tally:
    """How often each category was given to each unit that has at least two judgments."""

    counts: sparse.csr_array
    """A row for each unit, and a column for each of `categories`."""
    sizes: np.ndarray
    """Each unit's number of judgments."""
    unlike: np.ndarray
    """For each unit, the ordered pairs of its judgments that differ."""
    categories: np.ndarray


def tally(ratings: Ratings, places: np.ndarray | slice = slice(None)) -> Tally:
    unit = np.unique(ratings.unit[places], return_inverse=True)[1]
    counts = sparse.csr_array(
        (np.ones(len(unit)), (unit, ratings.category[places])),
        shape=(unit.max(initial=0) + 1, max(len(ratings.categories), 1)),
    )
    counts = counts[counts.sum(axis=1) >= 2]
    sizes = counts.sum(axis=1)
    return Tally(counts, sizes, sizes**2 - counts.power(2).sum(axis=1), ratings.categories)


def disagreement(
    units: Tally, measure: str, level: str, weights: np.ndarray | None = None
) -> tuple[float, float]:
    """Observed and expected disagreement, with each unit counted `weights` times. NaN without units."""
    sizes = units.sizes
    if not len(sizes):
        return np.nan, np.nan
    weights = np.ones(len(sizes)) if weights is None else weights
    totals = units.counts.T @ weights
    if np.count_nonzero(totals) < 2:
        return 0.0, 0.0
    if measure == "fleiss":
        shares = units.counts.T @ (weights / sizes) / weights.sum()
        return np.average(units.unlike / (sizes * (sizes - 1)), weights=weights), 1 - shares @ shares
    n = totals.sum()
    if level == "nominal":
        within, overall = units.unlike, n**2 - totals @ totals
    else:
        # The ordinal distance is the interval distance between midranks.
        scores = totals.cumsum() - totals / 2 if level == "ordinal" else units.categories.astype(float)
        scores = scores - totals @ scores / n
        within = 2 * (sizes * (units.counts @ scores**2) - (units.counts @ scores) ** 2)
        overall = 2 * n * (totals @ scores**2)
    return weights @ (within / (sizes - 1)) / n, overall / (n * (n - 1))


def estimate(units: Tally, measure: str, level: str, weights: np.ndarray | None = None) -> float:
    observed, expected = disagreement(units, measure, level, weights)
    return float(1 - observed / expected) if expected > 0 else np.nan


def bootstrap(
    weighted: Callable[[np.ndarray], float], items: np.ndarray, resamples: int, seed: int, progress: Progress
) -> np.ndarray:
    """Resample the items, and call `weighted` each time with how often each unit was drawn."""
    distinct, item_of = np.unique(items, return_inverse=True)
    generator, count = np.random.default_rng(seed), len(distinct)
    estimates = np.empty(resamples)
    for number in range(resamples):
        if number % 50 == 0:
            progress(number / resamples, "Resampling units")
        weights = np.bincount(generator.integers(count, size=count), minlength=count).astype(float)
        estimates[number] = weighted(weights[item_of])
    return estimates
