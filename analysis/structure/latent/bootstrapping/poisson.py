"""Counts from strengths: count ~ Poisson(g d), with d ~ Beta(strength, 1) and g the verb's prevalence.

Prevalences are Exponential(rate), and the rate is Exponential(1).

Each cell keeps a hidden time t. Where the pair was seen, t = g d. Where it was not, t is the wait for a
Poisson process's first event, which came later than g d, and d is integrated out. Either way the likelihood
of a strength is strength^seen exp(-strength exposure), with exposure = max(log(g / t), 0).
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammainc, gammaincinv, gammaln, hyp1f1

from analysis.structure.latent.response import Response, accepted

LEAST_STRENGTH = 1e-9
"""Added to every strength. A verb without features has strength 0, where the beta is undefined."""


class PoissonResponse(Response):
    def __init__(self, counts: np.ndarray) -> None:
        self.shape, self.observations = (counts.shape[0], counts.shape[1]), counts.size
        self.counts = counts.astype(float, order="C")
        self.seen = np.flatnonzero(counts)
        self.seen_rows, self.seen_columns = np.divmod(self.seen, self.shape[1])
        places = np.arange(len(self.seen))
        self.by_row = csr_array((np.ones(len(places)), (self.seen_rows, places)), (len(counts), len(places)))
        """The matrix that sums values of the non-zero cells by row."""
        self._events = np.maximum(self.counts, 1)
        self._set_state(self.counts.max(axis=1, keepdims=True) + 1, self._events)

    def pointwise(self, strengths: np.ndarray) -> np.ndarray:
        """Integrate d out of a d^(a-1) (g d)^x exp(-g d), which gives a g^-a times an incomplete gamma."""
        strengths = strengths + LEAST_STRENGTH
        shapes = self.counts + strengths
        prevalence = np.broadcast_to(self.prevalence, self.shape)
        share = gammainc(shapes, prevalence)
        incomplete = gammaln(shapes) + np.log(np.maximum(share, 1e-200))
        # Where that underflows, Kummer's series is short.
        shape, limit = shapes[tiny := share < 1e-200], prevalence[tiny]
        incomplete[tiny] = shape * np.log(limit) - limit + np.log(hyp1f1(1, shape + 1, limit) / shape)
        factor = np.log(strengths) - strengths * np.log(self.prevalence)
        return (factor + incomplete - gammaln(self.counts + 1)).ravel()

    def update(self, strengths: np.ndarray, rng: np.random.Generator) -> None:
        strengths = strengths + LEAST_STRENGTH
        rate = rng.gamma(1 + self.shape[0]) / (1 + self.prevalence.sum())
        times = self._draw_times(strengths, rng)
        prevalence = self._walk_prevalence(strengths, times, rate, rng)
        # The times bound a prevalence tightly from below, so both are also rescaled together.
        stretch = rng.gamma(1 + self._events.sum(axis=1, keepdims=True))
        stretch /= rate * prevalence + times.sum(axis=1, keepdims=True)
        self._set_state(stretch * prevalence, stretch * times)

    def cost(self, features: int) -> float:
        return 1500 + 0.6 * self.observations + 0.4 * features * len(self.seen)

    def _set_state(self, prevalence: np.ndarray, times: np.ndarray) -> None:
        self.prevalence, self._times = prevalence, times
        self.exposure = np.log(np.maximum(prevalence / times, 1))

    def _draw_times(self, strengths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Below g, a time has a gamma density. Above g, that is 0 in a seen cell and reduced in others."""
        shapes = self._events + strengths
        times = rng.standard_gamma(shapes)
        late = np.nonzero((times >= self.prevalence) | (self._times > self.prevalence))
        new, old, limit, seen = (
            times[late],
            self._times[late],
            self.prevalence[late[0], 0],
            self.counts[late] > 0,
        )
        ratio = strengths[late] * np.log(np.maximum(old, limit) / np.maximum(new, limit))
        shape = shapes[late][seen]
        new[seen] = gammaincinv(shape, rng.random(len(shape)) * gammainc(shape, limit[seen]))
        times[late] = np.where(np.where(seen, (new > 0) & (new < limit), accepted(ratio, rng)), new, old)
        return times

    def _walk_prevalence(
        self, strengths: np.ndarray, times: np.ndarray, rate: float, rng: np.random.Generator
    ) -> np.ndarray:
        own, logs = self.prevalence, np.log(times)
        step = 2 * rng.standard_normal(own.shape) / (0.5 + strengths.sum(axis=1, keepdims=True))
        proposed = own * np.exp(step)
        change = np.maximum(np.log(proposed), logs) - np.maximum(np.log(own), logs)
        ratio = step - rate * (proposed - own) - (strengths * change).sum(axis=1, keepdims=True)
        least = (times * (self.counts > 0)).max(axis=1, keepdims=True)
        return np.where(accepted(ratio, rng) & (proposed > least), proposed, own)
