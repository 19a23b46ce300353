"""Bayes factors against a contrast of zero, and how they change with the prior's width.

The ratio of two priors' marginal likelihoods is a mean over the sampled variances, because the rest can be
integrated out under either prior. With a width of zero, that is the Savage-Dickey ratio.
"""

from __future__ import annotations

import numpy as np
from scipy.special import logsumexp, softmax

from analysis.mixed.bayes.priors import Normal
from analysis.mixed.bayes.sampler import Chains, Sampler

WIDTHS = {"bf10_quarter": 0.25, "bf10_half": 0.5, "bf10_double": 2.0}
NO_WIDTH = 1e-4
CORRECTED_DRAWS = 24
CORRECTING_PAIRS = 12
LARGEST = 1e6
"""A larger factor rests on too few draws to have a size, so it is given as this."""


class BayesFactors:
    def __init__(self, sampler: Chains) -> None:
        self.sampler, self.prior = sampler, sampler.coefficients.prior
        self.states = sampler.mixture()
        self.means = np.array([state.mean for state in self.states])
        self.spreads = np.array([state.spread for state in self.states])

    def of(self, weights: np.ndarray) -> dict[str, float]:
        """`weights` has independent rows on the model's columns. bf10 is the evidence for an effect."""
        if not (weights.size and np.isfinite(weights).all() and weights.any()):
            return dict.fromkeys(["bf10", "bf01", *WIDTHS], np.nan)
        contrasts = weights @ self.sampler.coefficients.to_columns
        # Under the prior, these contrasts are independent and have an SD of one.
        contrasts = np.linalg.solve(
            np.linalg.cholesky(contrasts @ self.prior.covariance @ contrasts.T), contrasts
        )
        null = self._log_ratio(contrasts, NO_WIDTH)
        logs = {"bf10": -null, "bf01": null} | {
            name: self._log_ratio(contrasts, w) - null for name, w in WIDTHS.items()
        }
        return {
            name: float(np.clip(np.exp(min(each, 100)), 1 / LARGEST, LARGEST)) for name, each in logs.items()
        }

    def _log_ratio(self, contrasts: np.ndarray, width: float) -> float:
        """How much the log marginal likelihood rises if the contrasts' prior is this many times as wide."""
        means, spreads = self.means @ contrasts.T, contrasts @ self.spreads
        added = width**-2 - 1
        changed = np.eye(len(contrasts)) + added * spreads @ spreads.mT
        distances = (means * np.linalg.solve(changed, means[..., None])[..., 0]).sum(axis=1)
        ratios = -len(contrasts) * np.log(width) - (np.linalg.slogdet(changed)[1] + added * distances) / 2
        correction = 0.0
        if self.sampler.estimator:
            correction = self._correction(
                self.sampler.estimator, self.prior.stretched(contrasts, width), ratios
            )
        return float(logsumexp(ratios) - np.log(len(ratios)) + correction)

    def _correction(self, sampler: Sampler, other: Normal, ratios: np.ndarray) -> float:
        """Replace the linear model by the true likelihood, at the draws that count most."""
        found = []
        for draw in sampler.random.choice(len(ratios), CORRECTED_DRAWS, p=softmax(ratios)):
            seed = sampler.random.integers(2**32)
            new, old = (
                sampler.estimate(self.states[draw].position, int(seed), prior, CORRECTING_PAIRS)
                for prior in (other, self.prior)
            )
            found += [(new.likelihood if new else -np.inf) - old.likelihood - ratios[draw]] if old else []
        return float(logsumexp(found) - np.log(len(found)))
