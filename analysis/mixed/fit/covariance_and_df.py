"""The coefficients' covariance for tests, and the degrees of freedom that reflect its uncertainty."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analysis.mixed.fit.gaussian import GaussianPoint
from analysis.mixed.fit.restricted import RestrictedPoint


class Reference(NamedTuple):
    """A Wald statistic, divided by its number of contrasts and multiplied by `scale`, is F on `df`."""

    df: float
    scale: float = 1.0


@dataclass(frozen=True)
class Uncertainty:
    covariance: np.ndarray
    """The covariance of the coefficients."""
    joint_covariance: np.ndarray
    """The covariance for a test of several coefficients. It omits their shared error from the estimated
    variances, which is zero under the null hypothesis and would otherwise grow with the statistic."""
    basis: np.ndarray
    """The matrix that maps the point's rescaled coefficients to the model's coefficients."""
    point: GaussianPoint | RestrictedPoint
    """The linear model at the variances that the tests use."""
    theta_covariance: np.ndarray

    def reference(self, contrasts: np.ndarray) -> Reference:
        """Return the reference F distribution. One contrast gets Satterthwaite's (1946) df.

        For several contrasts, Kenward and Roger's (1997) sums A1 and A2 measure the error in the size and
        shape of their estimated covariance. A chi-square matches the error in size, and a Wishart matrix the
        error in shape. This is exact for a balanced analysis of variance and for Hotelling's T-squared, and
        is the same for any contrasts that state the same hypothesis.
        """
        count, (a1, a2) = len(contrasts), self._errors(contrasts @ self.basis)
        per_df = a1 / (2 * count**2)
        if count == 1 or (shape := (a2 - a1 / count) / (count**2 + count - 2)) <= 1e-12:
            return Reference(1 / per_df if per_df > 1e-9 else np.inf)
        wishart = max(1 / shape, count)
        hotelling = wishart - count + 1
        return Reference(1 / (1 / hotelling + max(per_df - shape / count, 0)), hotelling / wishart)

    def _errors(self, contrasts: np.ndarray) -> tuple[float, float]:
        """Return A1 and A2: the whitened covariance's variance of the trace, and summed entry variances."""
        point, count = self.point, len(contrasts)
        weights = point.unscaled_covariance @ contrasts.T
        weights = weights @ np.linalg.inv(np.linalg.cholesky(contrasts @ weights)).T
        changes = point.structure.form_derivatives(point.roots, point.x_sums @ weights)
        residual = 0.0
        if isinstance(point, GaussianPoint):
            changes += point.log_residual_gradient[:, None, None] * np.eye(count)
            residual = 2 / point.objective.freedom
        traces, entries = np.trace(changes, axis1=1, axis2=2), changes.reshape(len(changes), count**2)
        return (
            residual * count**2 + traces @ self.theta_covariance @ traces,
            residual * count + (entries * (self.theta_covariance @ entries)).sum(),
        )
