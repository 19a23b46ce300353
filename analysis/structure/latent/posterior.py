"""Pooling the finished chains of one model, and measuring how well they agree."""

from dataclasses import dataclass
from itertools import combinations, compress
from typing import Any

import numpy as np
import pandas as pd

from analysis.convergence import effective_size, rhat
from analysis.structure.latent.alignment import aligned, overlap
from analysis.structure.latent.chain import Chain
from analysis.structure.latent.waic import Waic, waic

MOST_RHAT = 1.1
MOST_CHECKED_CELLS = 1000
MOST_SHORTFALL = 4
"""A chain whose log density is this many SDs below the best chain's is stuck, and is not pooled."""


@dataclass(frozen=True)
class Posterior:
    by_chain: np.ndarray
    """Feature probabilities, as pooled chains by rows by features."""
    loadings: dict[str, np.ndarray]
    """The loadings' mean, 95% limits and mean in the best chain, each as a matrix of features by columns."""
    best: int
    """The index of the pooled chain with the highest mean of log likelihood plus log prior."""
    agreement: np.ndarray
    """For each feature, the mean overlap of its rows between two chains."""
    waic: Waic
    chains: pd.DataFrame
    """A row of statistics for each chain, pooled or not."""
    traces: np.ndarray
    """The log likelihood of each draw, as chains by draws."""
    diagnostics: dict[str, Any]
    sweeps: int

    @property
    def count(self) -> int:
        return self.by_chain.shape[2]

    @property
    def probabilities(self) -> np.ndarray:
        return self.by_chain.mean(axis=0)

    @property
    def present(self) -> np.ndarray:
        """Whether each row has each feature. If the chains are split evenly, the best chain decides."""
        return self.probabilities + 0.1 * (self.by_chain[self.best] - 0.5) > 0.5


def summarise(chains: list[Chain]) -> Posterior:
    traces = np.array([chain.log_likelihoods for chain in chains])
    each_density = traces + [chain.log_priors for chain in chains]
    densities = each_density.mean(axis=1)
    best = int(densities.argmax())
    pooled = densities >= densities[best] - MOST_SHORTFALL * each_density.std(axis=1).max()
    features, loadings = aligned(
        np.array([chain.features for chain in chains]),
        np.array([chain.loadings for chain in chains]),
        best,
        fixed=int(not chains[0].state.free.all()),
    )
    by_chain = features.mean(axis=1)
    pairs = [overlap(one, other) for one, other in combinations(by_chain, 2)]
    agreement = np.mean(pairs, axis=0) if pairs else np.full(by_chain.shape[2], np.nan)
    low, high = np.quantile(loadings[pooled], [0.025, 0.975], axis=(0, 1)).astype(float)
    means = loadings.mean(axis=1, dtype=float)

    # Strengths and the likelihood ignore the features' order, so alignment cannot improve their R-hat.
    checked = np.dstack([traces, _some_strengths(features, loadings)])
    rhats = pd.Series(rhat(checked)).dropna()
    table = pd.DataFrame(
        {
            "chain": np.arange(len(chains)) + 1,
            "pooled": pooled.astype(int),
            "waic": [waic([chain.sums]).total for chain in chains],
            "log_likelihood": traces.mean(axis=1),
            "log_prior": densities - traces.mean(axis=1),
            "ess": [pd.Series(effective_size(own[None])).median() for own in checked],
            "flips": (features[:, 1:] != features[:, :-1]).sum(axis=(2, 3)).mean(axis=1),
        }
    )
    diagnostics = {
        "converged": bool(rhats.max() < MOST_RHAT) if pairs else None,
        "rhat_max": rhats.max(),
        "rhat_median": rhats.median(),
        "ess": pd.Series(effective_size(checked)).median(),
        "ess_within_chains": table["ess"].sum(),
        "agreement": agreement.mean(),
    }
    return Posterior(
        by_chain[pooled],
        {"loading": means[pooled].mean(axis=0), "ci_low": low, "ci_high": high, "best_chain": means[best]},
        int(pooled[:best].sum()),
        agreement,
        waic([chain.sums for chain in compress(chains, pooled)]),
        table,
        traces,
        diagnostics,
        chains[0].sweeps,
    )


def _some_strengths(features: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    """Return the strengths of every cell, or of evenly spaced cells if the table is large."""
    size = features.shape[2] * loadings.shape[3]
    cells = np.linspace(0, size - 1, min(size, MOST_CHECKED_CELLS)).round().astype(int)
    rows, columns = np.divmod(cells, loadings.shape[3])
    return np.stack(
        [
            np.einsum("dck,dkc->dc", s[:, rows], p[:, :, columns])
            for s, p in zip(features, loadings, strict=True)
        ]
    )
