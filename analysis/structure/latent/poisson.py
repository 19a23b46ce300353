"""Counts from strengths: count ~ Poisson(g d), with d ~ Beta(strength, 1) and g the verb's prevalence.

Prevalences are Exponential(rate) and the rate is Exponential(1). The rate and every d are integrated out.
"""

import numpy as np
from scipy.special import gammainc, gammaln

from analysis.structure.latent.response import Response, accepted

LEAST_STRENGTH = 1e-9
"""Stands for the 0 of a verb without features, for which the beta distribution is undefined."""


class PoissonResponse(Response):
    def __init__(self, counts: np.ndarray) -> None:
        self.shape, self.observations = (counts.shape[0], counts.shape[1]), counts.size
        self.counts = counts.astype(float)
        self.prevalence = self.counts.max(axis=1, keepdims=True) + 1
        self._factorials = gammaln(self.counts + 1)
        self._finest_step = 1 / np.sqrt(self.prevalence)

    def cells(self, strengths: np.ndarray) -> np.ndarray:
        return self._cells(strengths, self.prevalence)

    def pointwise(self, strengths: np.ndarray) -> np.ndarray:
        return (self.cells(strengths) - self._factorials).ravel()

    def update(self, strengths: np.ndarray, heat: float, rng: np.random.Generator) -> None:
        rate = rng.gamma(1 + self.shape[0], 1 / (1 + self.prevalence.sum()))
        # A prevalence is held tightly from below, by the largest count, and loosely from above.
        step = 2 * self._finest_step ** rng.random() * rng.standard_normal(self.prevalence.shape)
        proposed = self.prevalence * np.exp(step)
        change = (self._cells(strengths, proposed) - self.cells(strengths)).sum(axis=1, keepdims=True)
        taken = accepted(heat * change - rate * (proposed - self.prevalence) + step, rng)
        self.prevalence = np.where(taken, proposed, self.prevalence)

    def cost(self, features: int) -> float:
        return (500 + self.observations) * (2 * features + 3) / 2

    def _cells(self, strengths: np.ndarray, prevalence: np.ndarray) -> np.ndarray:
        """The integral over d of a d^(a-1) (g d)^x exp(-g d) is a g^-a times a lower incomplete gamma."""
        strengths = np.maximum(strengths, LEAST_STRENGTH)
        shapes = self.counts + strengths
        complete = np.log(strengths) + gammaln(shapes) - strengths * np.log(prevalence)
        # The dearest step is skipped where it would come to 1 within a millionth of a millionth.
        short = prevalence < shapes + 7 * np.sqrt(shapes) + 24
        complete[short] += np.log(gammainc(shapes[short], np.broadcast_to(prevalence, self.shape)[short]))
        return complete
