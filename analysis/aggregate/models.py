"""Three ways to infer each unit's label from raters' labels. A step's time is linear in the judgments."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import digamma

MOST_STEPS = 500
TOLERANCE = 1e-4
"""A fit has converged when no probability moves by more than this in a step."""
TINY = 1e-10
TIE = 1e-9
GUESSING_PRIOR, STRATEGY_PRIOR = 2.0, 10.0
"""The parameters of a symmetric beta prior on guessing, and of a symmetric Dirichlet on what is guessed.
A beta prior under 1 makes the probabilities too high where each rater judges little."""
FEWEST_RATERS = 3
"""With fewer raters, no disagreement shows who erred."""

Tick = Callable[[], None]


@dataclass(frozen=True)
class Votes:
    """Parallel arrays of codes from 0, with at most one label for each rater and unit."""

    rater: np.ndarray
    unit: np.ndarray
    label: np.ndarray

    @cached_property
    def labels(self) -> int:
        return int(self.label.max()) + 1

    def with_label(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The pairs of a code and a label that occur, as two arrays, and each judgment's pair."""
        pairs, pair_of = np.unique(codes * self.labels + self.label, return_inverse=True)
        return pairs // self.labels, pairs % self.labels, pair_of


@dataclass(frozen=True)
class Fit:
    """`unit`, `label` and `probability` are parallel, and list each unit's likeliest labels."""

    unit: np.ndarray
    label: np.ndarray
    probability: np.ndarray
    competence: np.ndarray
    """For each rater."""
    converged: bool = True

    def best(self, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each unit: its label, that label's probability, and whether it was drawn from a tie."""
        highest = np.zeros(self.unit.max() + 1)
        np.maximum.at(highest, self.unit, self.probability)
        top = np.random.default_rng(seed).permutation(
            np.flatnonzero(self.probability >= highest[self.unit] - TIE)
        )
        _, first, count = np.unique(self.unit[top], return_index=True, return_counts=True)
        return self.label[top[first]], highest, count > 1


def majority(votes: Votes) -> Fit:
    """A probability is a share of the votes, and competence is agreement with a unit's other raters."""
    unit, label, candidate = votes.with_label(votes.unit)
    counts, sizes = np.bincount(candidate), np.bincount(votes.unit)
    others = sizes[votes.unit] - 1
    agreeing = np.bincount(votes.rater, (counts[candidate] - 1) / np.maximum(others, 1))
    with np.errstate(invalid="ignore"):
        return Fit(unit, label, counts / sizes[unit], agreeing / np.bincount(votes.rater, others > 0))


def dawid_skene(votes: Votes, smoothing: float = 0, tick: Tick = lambda: None) -> Fit:
    """EM from the shares of the votes. Competence is a rater's probability of giving the true label."""
    rater, said, pair_of = votes.with_label(votes.rater)
    given = sparse.csr_array((np.ones(len(pair_of)), (votes.unit, pair_of)))
    by_pair, pairs = given.T, np.arange(len(rater))
    of_rater, of_label = (sparse.csr_array((np.ones(len(pairs)), (codes, pairs))) for codes in (rater, said))
    truth = (given @ of_label.T).toarray()
    truth /= truth.sum(axis=1, keepdims=True)
    for _ in range(MOST_STEPS):
        tick()
        # A row for each rater and label that they gave, and a column for each true label.
        counts = np.maximum(by_pair @ truth, TINY)
        crowd = of_label @ counts
        confusion = counts + smoothing * (crowd / crowd.sum(axis=0))[said]
        confusion /= (of_rater @ counts + smoothing)[rater]
        shares, before = np.maximum(truth.mean(axis=0), TINY), truth
        # With few labels, sums over a row are far quicker on an array that is stored by columns.
        truth = np.asfortranarray(given @ np.log(confusion)) + np.log(shares)
        truth = np.exp(truth - truth.max(axis=1, keepdims=True))
        truth /= truth.sum(axis=1, keepdims=True)
        if converged := bool(np.abs(truth - before).max() < TOLERANCE):
            break
    competence = np.bincount(rater, (by_pair @ truth)[pairs, said]) / np.bincount(votes.rater)
    unit, label = np.nonzero(truth >= truth.max(axis=1, keepdims=True) - TIE)
    return Fit(unit, label, truth[unit, label], competence, converged)


def mace(votes: Votes, tick: Tick = lambda: None) -> Fit:
    """Variational EM from the shares of the votes. Competence is the probability of not guessing.

    Hovy et al. take all true labels to be equally common. Here their shares are estimated, since otherwise
    raters who rightly keep to a common label look like guessers.
    """
    unit, label, candidate = votes.with_label(votes.unit)
    rater, _, habit = votes.with_label(votes.rater)
    judged, starts = np.bincount(votes.rater), np.flatnonzero(np.diff(unit, prepend=-1))
    truth = np.bincount(candidate) / np.bincount(votes.unit)[unit]
    knew, totals = 0.8 * truth[candidate], np.bincount(label, truth)
    for _ in range(MOST_STEPS):
        tick()
        known, guesses = np.bincount(votes.rater, knew), np.bincount(habit, 1 - knew)
        if len(judged) < FEWEST_RATERS:
            known = judged * known.sum() / judged.sum()
        # For each rater and label, the odds that the rater knew, given that the label is the true one.
        knowing = digamma(known + GUESSING_PRIOR) - digamma(judged - known + GUESSING_PRIOR)
        knowing += digamma(judged - known + votes.labels * STRATEGY_PRIOR)
        odds = np.exp(knowing[rater] - digamma(guesses + STRATEGY_PRIOR))
        evidence = np.bincount(candidate, np.log1p(odds)[habit])
        most, shares = np.maximum.reduceat(evidence, starts), (totals + 1) / (totals + 1).sum()
        weights = shares[label] * np.exp(evidence - most[unit])
        # A label that nobody gave to a unit has no evidence, so all of those are summed at once.
        ungiven = np.maximum(1 - np.bincount(unit, shares[label]), 0)
        whole = np.bincount(unit, weights) + ungiven * np.exp(-most)
        before, truth, rest = truth, weights / whole[unit], np.exp(-most) / whole
        totals = np.bincount(label, truth) + shares * (rest.sum() - np.bincount(label, rest[unit]))
        knew = truth[candidate] * (odds / (1 + odds))[habit]
        if converged := bool(np.abs(truth - before).max() < TOLERANCE):
            break
    competence = (known + GUESSING_PRIOR) / (judged + 2 * GUESSING_PRIOR)
    return Fit(unit, label, truth, competence, converged)
