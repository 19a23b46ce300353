"""The widely applicable information criterion, with Gelman, Hwang and Vehtari's variance penalty."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


class PointwiseSums:
    """Running sums over draws of each observation's log likelihood, in place of the draws themselves."""

    def __init__(self, observations: int) -> None:
        self.draws = 0
        self.log_total = np.full(observations, -np.inf)
        self.total, self.squares = np.zeros(observations), np.zeros(observations)

    def add(self, log_likelihoods: np.ndarray) -> None:
        self.draws += 1
        self.log_total = np.logaddexp(self.log_total, log_likelihoods)
        self.total += log_likelihoods
        self.squares += log_likelihoods**2


@dataclass(frozen=True)
class Waic:
    pointwise: np.ndarray
    """On the deviance scale: -2 (lppd - penalty) for each observation."""
    lppd: float
    """The log pointwise predictive density, summed over observations."""
    penalty: float
    unsteady: float
    """The share of observations whose penalty passes 0.4, beyond which WAIC is a doubtful guide."""

    @property
    def total(self) -> float:
        return float(self.pointwise.sum())


def waic(chains: Sequence[PointwiseSums]) -> Waic:
    """Compute WAIC over the pooled draws of the chains."""
    draws = sum(each.draws for each in chains)
    lppd = np.logaddexp.reduce([each.log_total for each in chains]) - np.log(draws)
    total, squares = np.sum([(each.total, each.squares) for each in chains], axis=0)
    penalty = (squares - total**2 / draws) / (draws - 1)
    return Waic(-2 * (lppd - penalty), float(lppd.sum()), float(penalty.sum()), float((penalty > 0.4).mean()))


def standard_error(pointwise: np.ndarray) -> float:
    """Return the standard error of the sum of the pointwise terms."""
    return float(np.sqrt(len(pointwise) * pointwise.var(ddof=1)))
