"""How a rater turns similarities into answers. In both models, each rater has two effects of their own.

`evaluate` takes each pair's similarity, the parameters that raters share, and some trial values of every
rater's effects, shaped (rater, trial value, 2). It gives the log-likelihood of each rater's answers at each
trial value, and a function for the derivatives of a weighted sum of those.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from analysis.mixed.fit.families import Ordinal

# Orthonormal, so that no position on the screen is special.
CONTRASTS = np.array([[1, 0, -1], [1, -2, 1]]) / np.sqrt([[2], [6]])


class Derivatives(NamedTuple):
    by_similarity: np.ndarray
    by_shared: np.ndarray
    by_effects: np.ndarray


Evaluation = tuple[np.ndarray, Callable[[np.ndarray], Derivatives]]


class Responses(ABC):
    start: np.ndarray
    """Starting values for the shared parameters."""
    effects = 2
    """How many of a rater's effects can change the likelihood."""

    def __init__(self, pair: np.ndarray, rater: np.ndarray) -> None:
        self.pair, self.rater = pair, np.unique(rater, return_inverse=True)[1]
        self.raters = int(self.rater.max()) + 1
        self.by_rater = sparse.csr_array((np.ones(len(rater)), (self.rater, np.arange(len(rater)))))

    @abstractmethod
    def evaluate(self, similarity: np.ndarray, shared: np.ndarray, effects: np.ndarray) -> Evaluation: ...


class Triads(Responses):
    """A word's odds of being the odd one out grow with the other two's similarity and its position's bias."""

    def __init__(self, pair: np.ndarray, rater: np.ndarray, chosen: np.ndarray, position: np.ndarray) -> None:
        """`pair` is the pair left by each possible answer, and `position` the answer's screen position."""
        super().__init__(pair, rater)
        rows = np.arange(len(pair))
        self.chosen_pair, self.start = pair[rows, chosen], np.zeros(2)
        self.chosen_at = self.by_rater @ np.eye(3)[position]
        self.orders = [pair]
        if (chosen != position).any():
            # The words were shuffled and only the answer's position is known, so average over both orders.
            after = np.arange(3) - position[:, None]
            self.orders = [pair[rows[:, None], (chosen[:, None] + way * after) % 3] for way in (1, -1)]
        self.cells = (3 * self.rater[:, None] + np.arange(3)).ravel(), 3 * np.arange(len(pair) + 1)

    def evaluate(self, similarity: np.ndarray, shared: np.ndarray, effects: np.ndarray) -> Evaluation:
        biases = ((effects + shared) @ CONTRASTS).transpose(0, 2, 1).clip(-50, 50)
        similarity = (similarity - similarity.max()).clip(-250)
        leanings, odds = np.exp(biases), np.exp(similarity)
        placed = [sparse.csr_array((odds[order].ravel(), *self.cells)) for order in self.orders]
        inverses = [1 / (each @ leanings.reshape(3 * self.raters, -1)) for each in placed]
        total = sum(inverses[1:], inverses[0])
        own = similarity[self.chosen_pair] - np.log(len(self.orders))
        values = self.by_rater @ np.log(total) + (self.by_rater @ own)[:, None]
        values += np.einsum("rp,rpq->rq", self.chosen_at, biases)

        def derivatives(weights: np.ndarray) -> Derivatives:
            by_similarity = np.bincount(self.chosen_pair, weights.sum(axis=1)[self.rater], len(odds))
            by_biases = self.chosen_at[:, :, None] * weights[:, None]
            weighted = leanings * weights[:, None]
            of_rows = weighted[self.rater]
            for order, each, inverse in zip(self.orders, placed, inverses, strict=True):
                shares = inverse * (inverse / total)
                by_biases -= (each.T @ shares).reshape(biases.shape) * weighted
                chances = np.einsum("npq,nq->np", of_rows, shares) * odds[order]
                by_similarity -= np.bincount(order.ravel(), chances.ravel(), len(odds))
            by_effects = by_biases.transpose(0, 2, 1) @ CONTRASTS.T
            return Derivatives(by_similarity, by_effects.sum(axis=(0, 1)), by_effects)

        return values, derivatives


class Ratings(Responses):
    """A cumulative logit model, in which a rater shifts the thresholds and stretches them about their mean.

    The shared parameters are that mean, and the logarithms of the gaps between thresholds.
    """

    def __init__(self, pair: np.ndarray, rater: np.ndarray, rating: np.ndarray) -> None:
        super().__init__(pair, rater)
        points, rank = np.unique(rating, return_inverse=True)
        thresholds = Ordinal("logit", rank, ()).start(np.zeros(1))[1]
        self.start = np.r_[thresholds.mean(), np.log(np.diff(thresholds))]
        self.effects = min(len(thresholds), 2)
        self.points, self.cell = len(points), self.rater * len(points) + rank
        shape = (self.raters * self.points, len(rank))
        self.by_cell = sparse.csr_array((np.ones(len(rank)), (self.cell, np.arange(len(rank)))), shape)
        self.inner_counts = self.by_cell.sum(axis=1).reshape(self.raters, -1, 1)[:, 1:-1]
        steps = np.tri(len(thresholds), len(thresholds) - 1, -1)
        self.from_gaps = steps - steps.mean(axis=0)

    def evaluate(self, similarity: np.ndarray, shared: np.ndarray, effects: np.ndarray) -> Evaluation:
        gaps, stretch = np.exp(shared[1:]), np.exp(effects[:, None, :, 1].clip(-10, 10))
        about_mean = (self.from_gaps @ gaps)[:, None] * stretch
        thresholds = shared[0] + effects[:, None, :, 0] + about_mean
        own_gaps = gaps[:, None] * stretch
        # Centred, so that the thresholds stay put when the weights change.
        odds = np.exp((similarity[self.pair] - similarity.mean()).clip(-150, 150))[:, None]
        edges, none = np.exp(thresholds.clip(-150, 150)), np.zeros((self.raters, 1, effects.shape[1]))
        upper = np.hstack([1 / edges, none]).reshape(self.raters * self.points, -1)
        lower = np.hstack([none, edges]).reshape(upper.shape)
        # F(a) - F(b) = F(a) F(-b) (1 - exp(b - a)), and the last factor is constant within a category.
        under, over = 1 / (1 + odds * upper[self.cell]), 1 / (1 + lower[self.cell] / odds)
        values = self.by_rater @ np.log(under * over)
        values += special.xlogy(self.inner_counts, -np.expm1(-own_gaps)).sum(axis=1)

        def derivatives(weights: np.ndarray) -> Derivatives:
            by_rows = np.einsum("nq,nq->n", under - over, weights[self.rater])
            by_similarity = np.bincount(self.pair, by_rows, len(similarity)) - by_rows.sum() / len(similarity)
            raising, lowering = (
                (self.by_cell @ (1 - side)).reshape(self.raters, self.points, -1) for side in (under, over)
            )
            by_thresholds = (raising[:, :-1] - lowering[:, 1:]) * weights[:, None]
            by_log_gaps = self.inner_counts / special.exprel(own_gaps) * weights[:, None]
            by_stretch = (by_thresholds * about_mean).sum(axis=1) + by_log_gaps.sum(axis=1)
            through_thresholds = (by_thresholds * stretch).sum(axis=(0, 2)) @ self.from_gaps * gaps
            by_shared = np.r_[by_thresholds.sum(), through_thresholds + by_log_gaps.sum(axis=(0, 2))]
            return Derivatives(
                by_similarity, by_shared, np.stack([by_thresholds.sum(axis=1), by_stretch], -1)
            )

        return values, derivatives
