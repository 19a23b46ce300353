"""Kruskal's non-metric multidimensional scaling. Unlike scikit-learn's, it skips unmeasured pairs."""

from collections.abc import Callable

import numpy as np
from scipy import optimize
from scipy.spatial.distance import pdist, squareform

STARTS = 20
PAIRS_OVER_ALL_STARTS = 200_000


class Stress:
    """Kruskal's stress-1, squared. Tied pairs get one fitted distance."""

    def __init__(self, likeness: np.ndarray) -> None:
        self.size = len(likeness)
        pairs = squareform(likeness, checks=False)
        self.measured = ~np.isnan(pairs)
        _, self.rank, self.ties = np.unique(
            -pairs[self.measured].round(12), return_inverse=True, return_counts=True
        )

    def __call__(self, flat: np.ndarray) -> tuple[float, np.ndarray]:
        points = flat.reshape(self.size, -1)
        distances = np.maximum(pdist(points)[self.measured], 1e-12)
        means = np.bincount(self.rank, distances) / self.ties
        misses = distances - optimize.isotonic_regression(means, weights=self.ties).x[self.rank]
        total = distances @ distances
        stress = misses @ misses / total
        pulls = np.zeros(len(self.measured))
        pulls[self.measured] = 2 * (misses / distances - stress) / total
        pulls = squareform(pulls)
        return stress, (pulls.sum(axis=1)[:, None] * points - pulls @ points).ravel()

    def classical(self, dimensions: int) -> np.ndarray:
        """Torgerson's solution for the ranks, as a place to start."""
        ranks = np.full(len(self.measured), self.rank.mean() + 1)
        ranks[self.measured] = self.rank + 1
        products = -squareform(ranks**2)
        products -= products.mean(axis=0)
        products -= products.mean(axis=1)[:, None]
        values, vectors = np.linalg.eigh(products)
        points = vectors[:, -dimensions:] * np.sqrt(np.abs(values[-dimensions:]))
        return points / points.std()


def scale(
    likeness: np.ndarray, dimensions: int, seed: int, progress: Callable[[float], None]
) -> tuple[np.ndarray, float]:
    """The best map from several starts, turned to its principal axes, and its stress."""
    stress, random = Stress(likeness), np.random.default_rng(seed)
    starts = int(np.clip(PAIRS_OVER_ALL_STARTS // len(stress.measured), 1, STARTS))
    fits = []
    for count in range(starts):
        start = random.normal(size=(stress.size, dimensions))
        start = start if count else stress.classical(dimensions) + start / 1000
        fits.append(
            optimize.minimize(
                stress,
                start.ravel(),
                jac=True,
                method="L-BFGS-B",
                callback=lambda _, done=count / starts: progress(done),
                options={"maxiter": 500, "gtol": 1e-8, "ftol": 1e-10},
            )
        )
    best = min(fits, key=lambda fit: fit.fun)
    points = best.x.reshape(stress.size, dimensions)
    turned, sizes, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    points = turned * sizes * np.where((turned**3).sum(axis=0) < 0, -1, 1)
    return points / np.sqrt((points**2).sum(axis=1).mean()), float(np.sqrt(best.fun))
