"""Integrating out the coefficients and the random effects, at given variances.

A linear model stands in for the likelihood, so their posterior is normal and one factorisation finds it. For
a gaussian response that is exact. For the others, draws from it are weighted by the true likelihood.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special
from scipy.linalg import lapack

from analysis.mixed.bayes.priors import Normal, Scales, coefficient_prior
from analysis.mixed.fit.families import INVERSE_LINKS, Binomial, Family, Ordinal, Response
from analysis.mixed.fit.model import Model
from analysis.mixed.fit.random_effects import Roots
from analysis.mixed.formula.matrices import whitening

LONGEST_STEP = 2.0
"""How far one round of linearising may move any row's linear predictor."""


class Coefficients:
    """The sampler's coefficients: those of orthonormal columns, and then any thresholds."""

    def __init__(self, model: Model, scales: Scales) -> None:
        basis, response = whitening(model.fixed.values), model.response
        self.model = model
        self.thresholds = len(response.categories) - 1 if isinstance(response, Ordinal) else 0
        basis = basis[:, 1:] if self.thresholds else basis
        self.design = model.fixed.values @ basis
        self.slopes = self.design.shape[1]
        self.to_columns = np.hstack([basis, np.zeros((len(basis), self.thresholds))])
        """Maps them to the model's columns. An ordinal intercept is minus the mean threshold."""
        self.to_columns[:1, self.slopes :] = -1 / max(self.thresholds, 1)
        self.prior = coefficient_prior(model, self.design, self.thresholds, scales)
        self.noise_size = len(self.prior.mean) + model.rows + model.structure.size


class Linear:
    """A quadratic in the coefficients and the random effects that stands in for the log-likelihood."""

    def __init__(
        self,
        of: Coefficients,
        predictor: np.ndarray,
        thresholds: np.ndarray,
        derivatives: Sequence[np.ndarray],
    ) -> None:
        """Expand around a predictor (without its offset) and thresholds, given the loss's derivatives."""
        self.of, self.predictor, self.thresholds, self.derivatives = of, predictor, thresholds, derivatives
        slope, self.weights, by_thresholds, mixed, pure = derivatives
        x, structure = of.design, of.model.structure
        columns = np.hstack([x * self.weights[:, None], mixed])
        self.response = response = self.weights * predictor + mixed @ thresholds - slope
        self.information = np.vstack([x.T @ columns, np.hstack([mixed.T @ x, pure])])
        self.score = np.append(response @ x, predictor @ mixed + pure @ thresholds - by_thresholds)
        self.sums = structure.zt @ np.column_stack([columns, response])
        self.cross_products = structure.cross_products(self.weights)
        self.root_weights = np.sqrt(self.weights)[:, None]

    def at(self, predictors: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """Return the quadratic's value for each row of predictors and thresholds."""
        *_, mixed, pure = self.derivatives
        by_threshold = self.score[self.of.slopes :] - predictors @ mixed - thresholds @ pure / 2
        return (
            predictors @ self.response
            - predictors**2 @ self.weights / 2
            + (by_threshold * thresholds).sum(axis=1)
        )

    @classmethod
    def start(cls, of: Coefficients) -> Linear:
        model, rows = of.model, of.model.rows
        if isinstance(model.response, Family):
            predictor, thresholds = model.response.start(model.offset)
            return cls(of, predictor, thresholds, _derivatives(model, predictor, thresholds))
        derivatives = [np.zeros(rows), np.ones(rows), np.empty(0), np.empty((rows, 0)), np.empty((0, 0))]
        return cls(of, model.response.y - model.offset, np.empty(0), derivatives)

    def improved(self, draws: Sequence[Particles], spread: float) -> Linear:
        """Move towards the draws' mean, and average the derivatives over `spread` times their deviations."""
        predictors = np.vstack([each.predictors for each in draws])
        thresholds = np.vstack([each.coefficients[:, self.of.slopes :] for each in draws])
        move, shift = predictors.mean(axis=0) - self.predictor, thresholds.mean(axis=0) - self.thresholds
        step = min(0.7 if spread else 1, LONGEST_STEP / max(np.abs(move).max(), 1e-9))
        while (np.diff(self.thresholds + step * shift) < np.diff(self.thresholds) / 3).any():
            step /= 2
        centre, cuts = self.predictor + step * move, self.thresholds + step * shift
        # Thresholds move only as a whole, because a narrow gap's curvature has no finite mean.
        deviations = predictors - thresholds.sum(axis=1, keepdims=True) / max(self.of.thresholds, 1)
        deviations = spread * (deviations - deviations.mean(axis=0)) if spread else np.zeros((1, 1))
        total = [np.zeros_like(each) for each in self.derivatives]
        for deviation in deviations:
            for summed, each in zip(
                total, _derivatives(self.of.model, centre + deviation, cuts), strict=True
            ):
                summed += each / len(deviations)
        return Linear(self.of, centre, cuts, total)


def _derivatives(model: Model, predictor: np.ndarray, thresholds: np.ndarray) -> list[np.ndarray]:
    assert isinstance(model.response, Family)
    with np.errstate(over="ignore"):
        loss, nothing = model.response.loss(predictor + model.offset, thresholds), np.zeros(model.rows)
    curvature = np.maximum(loss.curvature, 0)
    return [loss.slope, curvature, loss.threshold_gradient(nothing, nothing), *loss.threshold_curvature()]


@dataclass(frozen=True)
class Particles:
    """Draws in mirrored pairs, a row for each. The second half mirrors the first."""

    coefficients: np.ndarray
    predictors: np.ndarray
    log_weights: np.ndarray

    @cached_property
    def log_mean(self) -> float:
        """The logarithm of an unbiased estimate of the likelihood of the variances."""
        top = self.log_weights.max()
        return float(top + math.log(np.exp(self.log_weights - top).mean())) if top > -np.inf else -np.inf

    @cached_property
    def cumulants(self) -> tuple[float, float]:
        """The log weights' mean and variance. Half the variance is the second-order term of `log_mean`."""
        pairs = self.log_weights.reshape(2, -1)
        first, second = pairs[:, np.isfinite(pairs).all(axis=0)]
        if len(first) < 2:
            return self.log_mean, 0.0
        even, odd = (first + second) / 2, (first - second) / 2
        return float(even.mean()), float(even.var(ddof=1) + (odd**2).mean())

    def pick(self, random: np.random.Generator) -> int:
        return int(np.argmax(self.log_weights + random.gumbel(size=len(self.log_weights))))


class Conditional:
    """The normal posterior of the coefficients and the random effects in the linear model."""

    def __init__(self, linear: Linear, roots: Roots, sigma: float, prior: Normal | None = None) -> None:
        self.linear, self.roots, self.sigma = linear, roots, sigma
        prior = prior or linear.of.prior
        structure = linear.of.model.structure
        self.relative = [root / sigma for root in roots]
        self.factor = structure.factorise(self.relative, linear.cross_products)
        projected = structure.times(self.relative, linear.sums, transposed=True) / sigma
        self.modes = self.factor.solve(projected)
        explained, pull = projected.T @ self.modes, prior.precision @ prior.mean
        precision = linear.information / sigma**2 + prior.precision - explained[:-1, :-1]
        score = linear.score / sigma**2 + pull - explained[:-1, -1]
        root = np.linalg.cholesky(precision)
        self.spread = lapack.dtrtri(root, lower=True)[0].T
        """Times its transpose, this is the coefficients' covariance."""
        self.mean = self.spread @ (score @ self.spread)
        self.evidence = prior.log_height - self.factor.logdet / 2 - np.log(root.diagonal()).sum()
        """The log of the linear model's likelihood, integrated over the coefficients and the effects."""
        self.evidence += (explained[-1, -1] + score @ self.mean - pull @ prior.mean) / 2

    def gaussian_likelihood(self) -> float:
        """The log-likelihood of the variances, but for a constant, if the response is gaussian."""
        y = self.linear.predictor
        return self.evidence - len(y) * math.log(self.sigma) - y @ y / (2 * self.sigma**2)

    def _points(self, noise: np.ndarray) -> np.ndarray:
        """Return as rows the mean, and then the deviation that each column of standard normal noise gives.

        A row has the coefficients, and then the linear predictor of each observation.
        """
        linear, of, structure = self.linear, self.linear.of, self.linear.of.model.structure
        z, by_row, by_effect = np.split(noise, [len(self.mean), len(noise) - structure.size])
        # This sum has the effects' precision as its covariance, so solving with it gives a draw of them.
        deviations = self.factor.solve(
            structure.project(self.relative, linear.root_weights * by_row) + by_effect
        )
        coefficients = np.column_stack([self.mean, self.spread @ z])
        effects = np.column_stack([self.modes[:, -1], deviations]) - self.modes[:, :-1] @ coefficients
        predictors = of.design @ coefficients[: of.slopes] + structure.z @ structure.times(
            self.roots, effects
        )
        return np.ascontiguousarray(np.vstack([coefficients, predictors]).T)

    def _log_weights(self, points: np.ndarray) -> np.ndarray:
        """Return the log of each point's weight. Their mean is the likelihood of the variances."""
        linear, model = self.linear, self.linear.of.model
        if not isinstance(model.response, Family):
            return np.zeros(len(points))
        thresholds, predictors = points[:, linear.of.slopes : len(self.mean)], points[:, len(self.mean) :]
        true = _log_likelihoods(model.response, predictors + model.offset, thresholds)
        return self.evidence + true - linear.at(predictors, thresholds)

    def particles(self, pairs: int, random: np.random.Generator, heavy_tails: bool = False) -> Particles:
        """With `heavy_tails`, the coefficients come from a t distribution, as a skewed posterior needs."""
        noise, count, added = random.standard_normal((self.linear.of.noise_size, pairs)), len(self.mean), 0
        if heavy_tails:
            df = count + 4
            noise[:count] *= np.sqrt(df / random.chisquare(df, pairs))
            squares = np.tile((noise[:count] ** 2).sum(axis=0), 2)
            added = (df + count) / 2 * np.log1p(squares / df) - squares / 2
        found = self._points(noise)
        points = np.concatenate([found[0] + found[1:], found[0] - found[1:]])
        return Particles(points[:, :count], points[:, count:], self._log_weights(points) + added)


def _log_likelihoods(response: Response, predictors: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Return the log-likelihood, but for a constant, of each row of predictors and thresholds."""
    y = response.y
    if isinstance(response, Ordinal):
        ends, below = np.full((len(thresholds), 1), np.inf), INVERSE_LINKS[response.link]
        edges = np.hstack([-ends, thresholds, ends])
        chances = below(edges.take(y + 1, axis=1) - predictors) - below(edges.take(y, axis=1) - predictors)
        found = np.log(np.maximum(chances, 1e-300)).sum(axis=1)
        return np.where((np.diff(edges) > 0).all(axis=1), found, -np.inf)
    if not isinstance(response, Binomial):
        return predictors @ y - np.exp(np.minimum(predictors, 300)).sum(axis=1)
    if response.link == "logit":
        return predictors @ y - np.log1p(np.exp(np.minimum(predictors, 700))) @ response.trials
    return special.log_ndtr(predictors) @ y + special.log_ndtr(-predictors) @ (response.trials - y)
