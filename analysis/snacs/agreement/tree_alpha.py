"""Krippendorff's alpha, where two labels differ by the number of steps between them in the hierarchy."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.base import Progress
from analysis.snacs.annotations import SIDES
from analysis.snacs.inventory import Inventory


@dataclass(frozen=True)
class _Tally:
    """Counts by node. The distance of two labels is the number of nodes at or above exactly one of them."""

    below: sparse.csr_array
    """For each node and target, the judgments at or below the node."""
    sizes: np.ndarray
    within: np.ndarray
    """For each target, the sum of the distances between its n judgments, divided by n - 1."""

    def disagreement(self, weights: np.ndarray) -> np.ndarray:
        """Return the observed and the expected disagreement, in steps of the hierarchy."""
        n, totals = weights @ self.sizes, self.below @ weights
        return np.array([weights @ self.within / n, 2 * totals @ (n - totals) / (n * (n - 1))])


def _tally(units: np.ndarray, labels: pd.Series, inventory: Inventory) -> _Tally:
    codes, used = pd.factorize(labels)
    paths = sparse.csr_array(
        [[node.name in inventory.path(label) for label in used] for node in inventory.labels]
    )
    below = paths.astype(float) @ sparse.csr_array((np.ones(len(units)), (codes, units)))
    sizes = np.bincount(units)
    return _Tally(below, sizes, 2 * (sizes * below.sum(axis=0) - below.power(2).sum(axis=0)) / (sizes - 1))


def tree_alpha(
    labels: pd.DataFrame,
    aspects: tuple[str, ...],
    inventory: Inventory,
    resamples: int,
    seed: int,
    progress: Progress,
) -> pd.DataFrame:
    """For `full`, the roles' steps and the functions' are added. Every `unit` has two judgments or more."""
    table = pd.DataFrame({"label": aspects}).reindex(
        columns=["label", "alpha", "ci_low", "ci_high", "observed_steps", "expected_steps"]
    )
    if labels.empty:
        return table
    units = labels["unit"].to_numpy()
    tallies = [_tally(units, labels[side], inventory) for side in SIDES if side in aspects]
    generator, count = np.random.default_rng(seed), units.max() + 1
    found = np.empty((1 + (resamples if count > 1 else 0), len(aspects), 2))
    for number in range(len(found)):
        if number % 50 == 0:
            progress(number / len(found), "Resampling targets")
        drawn = generator.integers(count, size=count) if number else np.arange(count)
        sides = [each.disagreement(np.bincount(drawn, minlength=count).astype(float)) for each in tallies]
        found[number] = [*sides, sum(sides)][: len(aspects)]
    alphas = pd.DataFrame(1 - found[..., 0] / np.where(found[..., 1] > 0, found[..., 1], np.nan))
    table["alpha"] = alphas.iloc[0]
    table[["ci_low", "ci_high"]] = alphas.iloc[1:].quantile([0.025, 0.975]).T.to_numpy()
    table[["observed_steps", "expected_steps"]] = found[0]
    return table
