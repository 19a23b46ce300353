"""Simulated data whose features are known, and exact posteriors of tiny tables.

Both follow the models' definitions, and share no code with the samplers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import beta, expit, factorial, hyp1f1
from scipy.stats.qmc import Sobol

import florp
from replications.subject import Figure

TINY_RATINGS = np.array([[[2, 2], [1, 0]], [[2, 1], [2, 2]], [[0, 0], [1, 0]]])
"""Rows by columns by raters, on a scale from 0 to 2."""
TINY_COUNTS = np.array([[4, 0, 0], [3, 1, 0], [0, 2, 3]])


@dataclass(frozen=True)
class Simulated:
    table: pd.DataFrame
    features: np.ndarray
    loadings: np.ndarray

    def recovered(self, tables: dict[str, pd.DataFrame]) -> tuple[float, float]:
        """In the best order: the share of S that is right, and the loadings' correlation with P."""
        present = tables["features"].pivot_table("present", "row", "feature").to_numpy()
        loadings = tables["loadings"].pivot_table("loading", "feature", "column").to_numpy()
        same = (self.features[:, :, None] == present[:, None, :]).mean(axis=0)
        true, found = linear_sum_assignment(same, maximize=True)
        return same[true, found].mean(), np.corrcoef(self.loadings.ravel(), loadings[found].ravel())[0, 1]


def recovery(analysis: str, data: Simulated, **settings: Any) -> Iterator[Figure]:
    count, settings = len(data.loadings), {"chains": 2, "sweeps": 800} | settings
    name = f"Simulated, {count} features"
    right, correlation = data.recovered(
        florp.analyze(analysis, data.table, features=count, **settings).tables
    )
    yield Figure(f"{name}: share of S that is right", None, right, digits=2, bounds=(0.95, 1))
    yield Figure(f"{name}: correlation with P", None, correlation, digits=2, bounds=(0.9, 1))
    several = florp.analyze(analysis, data.table, features=f"{count - 2}-{count + 2}", **settings)
    waic = ", ".join(f"{each:,.0f}" for each in several.tables["waic"]["waic"])
    note = f"WAIC from {count - 2} to {count + 2} features: {waic}."
    yield Figure(f"{name}: WAIC stops improving at", count, several.summary["enough_features"], 1, note=note)


def simulated_ratings(rows: int, columns: int, count: int, raters: int, seed: int) -> Simulated:
    """Every rater rates every cell, on seven points."""
    rng = np.random.default_rng(seed)
    features, loadings = rng.integers(2, size=(rows, count)), rng.exponential(1, (count, columns))
    cutpoints = rng.exponential(count / 5, (raters, 6)).cumsum(axis=1)
    felt = (features @ loadings)[:, :, None] + rng.logistic(size=(rows, columns, raters))
    return Simulated(rating_table((felt[..., None] > cutpoints).sum(axis=3)), features, loadings)


def simulated_counts(verbs: int, frames: int, count: int, seed: int) -> Simulated:
    """Every verb has a feature, and each feature projects mostly onto frames of its own."""
    rng = np.random.default_rng(seed)
    features = _patterns(count)[rng.integers(1, 2**count, size=verbs)]
    own = np.arange(frames) % count == np.arange(count)[:, None]
    loadings = rng.exponential(np.where(own, 1, 0.02))
    prevalence = 30 + rng.exponential(300, (verbs, 1))
    return Simulated(
        count_table(rng.poisson(prevalence * rng.beta(features @ loadings, 1))), features, loadings
    )


def rating_table(ratings: np.ndarray) -> pd.DataFrame:
    lines = [(f"v{i:03}", f"f{j:03}", f"p{k:03}", each + 1) for (i, j, k), each in np.ndenumerate(ratings)]
    return pd.DataFrame(lines, columns=["verb", "frame", "participant", "response"])


def count_table(counts: np.ndarray) -> pd.DataFrame:
    lines = [(f"v{i:03}", f"f{j:03}", each) for (i, j), each in np.ndenumerate(counts)]
    return pd.DataFrame(lines, columns=["verb", "frame", "count"])


@dataclass(frozen=True)
class Exact:
    """Every S is listed. The continuous parameters are integrated over quasi-random points of their prior."""

    states: np.ndarray
    probabilities: np.ndarray
    squashed: np.ndarray
    """The posterior mean of SP / (1 + SP), since SP itself has a very long tail in so small a table."""
    lppd: float

    @property
    def features(self) -> np.ndarray:
        return np.tensordot(self.probabilities, self.states, 1)


def exact_ratings(ratings: np.ndarray, count: int, points: int = 2**16) -> Exact:
    (_, columns, raters), cuts = ratings.shape, ratings.max()
    loadings, rates, gaps = _exponentials(points, (count, columns), (raters, 1), (raters, cuts))
    ends = np.full((points, raters, 1), np.inf)
    cutpoints = np.concatenate([-ends, (gaps / rates).cumsum(axis=2), ends], axis=2)
    strengths = _patterns(count) @ loadings
    low, high = (
        expit(cutpoints[:, None, np.arange(raters), bound] - strengths[:, :, None, :, None])
        for bound in (ratings, ratings + 1)
    )
    return _enumerate((high - low).reshape(*low.shape[:3], -1), strengths, pinned=False)


def exact_counts(counts: np.ndarray, count: int, pinned: bool, points: int = 2**15) -> Exact:
    """If `pinned`, the first verb is ASSERT."""
    loadings, prevalence, rates = _exponentials(points, (count, counts.shape[1]), (len(counts), 1), (2, 1))
    strengths = _patterns(count) @ (loadings / rates[:, :1])
    a, g = strengths[:, :, None, :] + 1e-12, (prevalence / rates[:, 1:])[:, None]
    chances = a / (a + counts) * g**counts / factorial(counts) * hyp1f1(a + counts, a + counts + 1, -g)
    return _enumerate(chances, strengths, pinned)


def _enumerate(chances: np.ndarray, strengths: np.ndarray, pinned: bool) -> Exact:
    """The chances are by point, pattern of features, row and observation."""
    _, kinds, rows, _ = chances.shape
    patterns, by_row = _patterns(kinds.bit_length() - 1), chances.prod(axis=3)
    choices = [each for each in product(range(kinds), repeat=rows) if not pinned or each[0] == 1]
    states, mass = patterns[np.array(choices)], []
    joint = np.zeros(by_row.shape)
    for choice, free in zip(choices, states[:, int(pinned) :], strict=True):
        prior = beta(1 + free.sum(axis=0), 1 + (1 - free).sum(axis=0)).prod()
        weights = prior * by_row[:, choice, range(rows)].prod(axis=1)
        joint[:, choice, range(rows)] += weights[:, None]
        mass.append(weights.sum())
    joint /= sum(mass)
    lppd = np.log(np.einsum("mpi,mpio->io", joint, chances)).sum()
    squashed = np.einsum("mpi,mpj->ij", joint, strengths / (1 + strengths))
    return Exact(states, np.array(mass) / sum(mass), squashed, lppd)


def _exponentials(points: int, *shapes: tuple[int, int]) -> list[np.ndarray]:
    sizes = np.prod(shapes, axis=1)
    values = -np.log1p(-Sobol(int(sizes.sum()), rng=0).random(points))
    parts = np.split(values, sizes.cumsum()[:-1], axis=1)
    return [part.reshape(points, *shape) for part, shape in zip(parts, shapes, strict=True)]


def _patterns(count: int) -> np.ndarray:
    return np.array([each[::-1] for each in product((0, 1), repeat=count)])
