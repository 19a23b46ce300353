"""The state of a chain, and the moves on the features S that both models share.

Given the loadings P the rows are independent, and given S the columns are, so a move is made in all of
them at once. Feature k is Bernoulli(share_k), with a uniform share.
"""

from abc import ABC, abstractmethod
from functools import cache
from typing import Generic, TypeVar

import numpy as np
from scipy.special import betaln

from analysis.structure.latent.response import Response

R = TypeVar("R", bound=Response)


class State(ABC, Generic[R]):
    def __init__(
        self, response: R, features: np.ndarray, loadings: np.ndarray, pinned: int | None = None
    ) -> None:
        """The features of the row `pinned` never change."""
        self.response, self.features, self.loadings = response, features, loadings
        self.free = np.arange(len(features)) != pinned
        self.heat = 1.0
        """The power to which the likelihood is raised. It is below 1 only in the warm-up."""
        self.log_odds = np.zeros(len(loadings))
        self.strengths = features @ loadings

    @abstractmethod
    def sweep(self, number: int, warming: bool, rng: np.random.Generator) -> None:
        """Update every parameter once. After the warm-up, every move must preserve the posterior."""

    def log_prior(self) -> float:
        """Return the features' log prior, with their shares integrated out. Subclasses add the loadings'."""
        free = self.features[self.free]
        return float(betaln(1 + free.sum(axis=0), 1 + (1 - free).sum(axis=0)).sum())

    def draw_shares(self, rng: np.random.Generator) -> None:
        # Skip this while the likelihood is tempered: it would empty most features, and they seldom refill.
        if self.heat == 1:
            having = self.features[self.free].sum(axis=0)
            self.log_odds = np.log(rng.gamma(1 + having) / rng.gamma(1 + self.free.sum() - having))


@cache
def all_patterns(count: int) -> np.ndarray:
    return (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(float)


def drawn_places(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw one column index for each row, with probability proportional to its weight."""
    mass = weights.cumsum(axis=1)
    return (mass < rng.random((len(mass), 1)) * mass[:, -1:]).sum(axis=1)
