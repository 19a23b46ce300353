"""The coefficients' covariance as tests use it, and how well that covariance is itself known."""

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
    """Of the coefficients."""
    joint_covariance: np.ndarray
    """For a test of several coefficients. It leaves out the error that they share through the variances'
    estimates, which is zero under the null hypothesis and would otherwise grow with the statistic itself."""
    basis: np.ndarray
    """From the point's well-scaled coefficients to the model's."""
    point: GaussianPoint | RestrictedPoint
    """The linear model at the variances that the tests use."""
    theta_covariance: np.ndarray

    def reference(self, contrasts: np.ndarray) -> Reference:
        """For one contrast, Satterthwaite's (1946) degrees of freedom.

        For several, their estimated covariance errs in size and in shape, as measured by Kenward and
        Roger's (1997) sums A1 and A2. The size's error is matched by a chi-square and the shape's by a
        Wishart matrix. This is exact for a balanced analysis of variance and for Hotelling's T-squared,
        and is the same for any contrasts that state the same hypothesis.
        """
        count, (a1, a2) = len(contrasts), self._errors(contrasts @ self.basis)
        per_df = a1 / (2 * count**2)
        if count == 1 or (shape := (a2 - a1 / count) / (count**2 + count - 2)) <= 1e-12:
            return Reference(1 / per_df if per_df > 1e-9 else np.inf)
        wishart = max(1 / shape, count)
        hotelling = wishart - count + 1
        return Reference(1 / (1 / hotelling + max(per_df - shape / count, 0)), hotelling / wishart)

    def _errors(self, contrasts: np.ndarray) -> tuple[float, float]:
        """With the contrasts' covariance made the identity: its trace's variance, and its entries' summed."""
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
