"""Ratings from strengths: an ordinal logit model in which each rater has positive cutpoints of their own.

P(rating <= j) = logistic(c_j - strength). The first cutpoint and the gaps are Exponential(rate), and the
rater's rate is Exponential(1). With the rate integrated out, J cutpoints have density J!/(1 + c_J)^(J+1).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.structure.latent.response import Response, accepted

MOST_FACTORS = 10
"""How many ratings' likelihoods are multiplied before taking a logarithm. Many more could overflow."""


@dataclass(frozen=True)
class Quadratic:
    """A cell's approximate log likelihood, for proposals: pull * strength - weight * strength**2 / 2."""

    pull: np.ndarray
    weight: np.ndarray

    def at(self, strengths: np.ndarray) -> np.ndarray:
        return strengths * (self.pull - 0.5 * self.weight * strengths)


class OrdinalResponse(Response):
    """With e = exp(strength) and a = exp(-cutpoint), a rating between two cutpoints has the probability
    e (a_low - a_high) / ((1 + e a_low)(1 + e a_high)), so a cell needs one exponential and one logarithm."""

    def __init__(
        self, shape: tuple[int, int], cell: np.ndarray, rater: np.ndarray, rating: np.ndarray, points: int
    ) -> None:
        """Cells, raters and ratings are numbered from 0, and cells row by row."""
        self.shape, self.observations = shape, len(cell)
        raters, size = rater.max() + 1, shape[0] * shape[1]
        self._cell, self._group = cell, rater * points + rating
        self._low = rater * (points + 1) + rating
        self._above_lowest = rating > 0
        self._cell_above_lowest = np.bincount(cell, self._above_lowest, size).reshape(shape)
        self._tally = np.bincount(self._group, minlength=raters * points).reshape(raters, points)
        self._step = 3.3 / np.sqrt(self._tally.sum(axis=1, keepdims=True) + 4)

        # A cell's ratings are laid in stacks of equal height, so that whole arrays are multiplied at once.
        height = min(-(-len(cell) // len(np.unique(cell))), MOST_FACTORS)
        stack, level = np.divmod(pd.Series(cell).groupby(cell).cumcount().to_numpy(), height)
        stacks, place = np.unique(stack * size + cell, return_inverse=True)
        self._stack_cell = stacks % size
        self._bounds = np.zeros((2 * height, len(stacks)), dtype=np.intp)
        self._bounds[level, place], self._bounds[height + level, place] = self._low, self._low + 1
        self.set_cutpoints(np.tile(np.linspace(1.5, 5, points - 1), (raters, 1)))

    def set_cutpoints(self, cutpoints: np.ndarray) -> None:
        self.cutpoints = cutpoints
        self._stacked = _odds(cutpoints).take(self._bounds)

    def cells(self, strengths: np.ndarray) -> np.ndarray:
        """Each cell's log likelihood, up to a term that the strengths do not change."""
        factors = self._stacked * np.exp(strengths).take(self._stack_cell)
        factors += 1
        return self._cell_above_lowest * strengths - self._by_cell(np.log(factors.prod(axis=0)))

    def quadratic(self, near: np.ndarray) -> Quadratic:
        above = self._stacked * np.exp(near).take(self._stack_cell)
        above /= 1 + above
        total = above.sum(axis=0)
        weight = self._by_cell(total - np.einsum("ij,ij->j", above, above))
        return Quadratic(self._cell_above_lowest - self._by_cell(total) + weight * near, weight)

    def pointwise(self, strengths: np.ndarray) -> np.ndarray:
        odds, own = _odds(self.cutpoints), strengths.take(self._cell)
        below = self._denominators(odds, np.exp(own))
        return self._above_lowest * own + np.log(_gaps(odds).take(self._group) / below)

    def update(self, strengths: np.ndarray, heat: float, rng: np.random.Generator) -> None:
        """Move the cutpoints, with the likelihood raised to the power `heat`."""
        raised, step = np.exp(strengths).take(self._cell), self._step / np.sqrt(heat)
        cutpoints = self.cutpoints.copy()
        current = self._by_point(cutpoints, raised)
        # A rating touches one odd and one even cutpoint, so all of one parity are independent.
        for parity in range(min(cutpoints.shape[1], 2)):
            moving = np.arange(cutpoints.shape[1]) % 2 == parity
            proposed = cutpoints + moving * step * rng.standard_normal(cutpoints.shape)
            after = self._by_point(proposed, raised)
            change = heat * (after - current)
            ratio = change[:, :-1] + change[:, 1:]
            ratio[:, -1] += _log_prior(proposed) - _log_prior(cutpoints)
            taken = accepted(ratio, rng) & moving & (proposed > 0)
            np.copyto(cutpoints, proposed, where=taken)
            np.copyto(current[:, :-1], after[:, :-1], where=taken)
            np.copyto(current[:, 1:], after[:, 1:], where=taken)
        # Close cutpoints block each other's moves, so also shift and rescale each rater's cutpoints together.
        slide, stretch = step * rng.standard_normal((2, len(cutpoints), 1)) * [[[0.85]], [[0.35]]]
        centre = cutpoints.mean(axis=1, keepdims=True)
        proposed = centre + slide + (cutpoints - centre) * np.exp(stretch)
        ratio = heat * (self._by_point(proposed, raised) - current).sum(axis=1)
        ratio += _log_prior(proposed) - _log_prior(cutpoints) + (cutpoints.shape[1] - 1) * stretch[:, 0]
        taken = accepted(ratio, rng) & (proposed[:, 0] > 0)
        self.set_cutpoints(np.where(taken[:, None], proposed, cutpoints))

    def rescale(
        self, strengths: np.ndarray, loadings: np.ndarray, heat: float, rng: np.random.Generator
    ) -> float:
        """Stretch the cutpoints together with the loadings. Returns the loadings' factor."""
        factor = float(np.exp(2.2 * rng.standard_normal() / np.sqrt(heat * self.observations + 20)))

        def density(scale: float) -> float:
            cutpoints, scaled = scale * self.cutpoints, scale * strengths
            likelihood = self._by_point(cutpoints, np.exp(scaled).take(self._cell)).sum()
            likelihood += np.vdot(self._cell_above_lowest, scaled)
            return heat * likelihood + _log_prior(cutpoints).sum() - scale * loadings.sum()

        jacobian = (self.cutpoints.size + loadings.size) * np.log(factor)
        if not accepted(density(factor) - density(1) + jacobian, rng):
            return 1.0
        self.set_cutpoints(factor * self.cutpoints)
        return factor

    def cost(self, features: int) -> float:
        return 3000 + self.observations + self.shape[0] * self.shape[1]

    def _by_cell(self, by_stack: np.ndarray) -> np.ndarray:
        return np.bincount(self._stack_cell, by_stack, self.shape[0] * self.shape[1]).reshape(self.shape)

    def _denominators(self, odds: np.ndarray, raised: np.ndarray) -> np.ndarray:
        return (1 + raised * odds.take(self._low)) * (1 + raised * odds.ravel()[1:].take(self._low))

    def _by_point(self, cutpoints: np.ndarray, raised: np.ndarray) -> np.ndarray:
        """The terms that depend on cutpoints, by rater and scale point. NaN where two are out of order."""
        odds = _odds(cutpoints)
        below = np.bincount(self._group, np.log(self._denominators(odds, raised)), self._tally.size)
        return self._tally * np.log(_gaps(odds)) - below.reshape(self._tally.shape)


def _odds(cutpoints: np.ndarray) -> np.ndarray:
    """Return exp(-cutpoint), padded with 0 at both ends so that a missing bound gives a factor of 1."""
    odds = np.zeros((len(cutpoints), cutpoints.shape[1] + 2))
    odds[:, 1:-1] = np.exp(-cutpoints)
    return odds


def _gaps(odds: np.ndarray) -> np.ndarray:
    gaps = odds[:, :-1] - odds[:, 1:]
    gaps[:, 0] = 1
    return gaps


def _log_prior(cutpoints: np.ndarray) -> np.ndarray:
    return -(cutpoints.shape[1] + 1) * np.log1p(cutpoints[:, -1])
