"""Wald tests and intervals for combinations of a fit's coefficients."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from analysis.mixed.fitting import Fit

Test = Literal["t", "z"]


class Joint(NamedTuple):
    """An F test, or a chi-square test where `den_df` is NaN."""

    statistic: float
    df: int
    den_df: float
    p: float


@dataclass(frozen=True)
class Wald:
    fit: Fit
    test: Test
    confidence: float = 0.95

    @property
    def name(self) -> str:
        if self.test == "z":
            return "Wald z"
        return "Satterthwaite t" if self.fit.model.family == "gaussian" else "Wald t"

    @property
    def joint_name(self) -> str:
        return "Wald chi-square" if self.test == "z" else self.name.removesuffix("t") + "F"

    def freedom(self, contrast: np.ndarray) -> float:
        """Satterthwaite's (1946) degrees of freedom, or else one fewer than the smallest group's levels."""
        fit = self.fit
        if self.test == "z":
            return np.inf
        if fit.model.family != "gaussian":
            return min(fit.model.group_sizes.values(), default=fit.model.rows) - 1
        point = fit.optimum.point
        gradient = point.log_variance_gradient(contrast @ fit.basis)
        return float(2 / (2 / point.objective.freedom + gradient @ fit.theta_covariance @ gradient))

    def table(self, contrasts: np.ndarray) -> pd.DataFrame:
        """A row for each contrast. All that cannot be known of one is NaN."""
        fit = self.fit
        known = np.isfinite(contrasts).all(axis=1) & contrasts.any(axis=1)
        known[known] = fit.finite(contrasts[known])
        estimate, se, df = np.full((3, len(contrasts)), np.nan)
        estimate[known] = contrasts[known] @ fit.coefficients
        se[known] = np.sqrt(((contrasts[known] @ fit.covariance) * contrasts[known]).sum(axis=1))
        df[known] = [self.freedom(contrast) for contrast in contrasts[known]]
        reach = special.stdtrit(df, (1 + self.confidence) / 2) * se
        columns = {
            "estimate": estimate,
            "se": se,
            "test": self.name,
            "statistic": estimate / se,
            "df": df if self.test == "t" else np.nan,
            "p": 2 * special.stdtr(df, -np.abs(estimate / se)),
            "ci_low": estimate - reach,
            "ci_high": estimate + reach,
        }
        return pd.DataFrame(columns)

    def joint(self, contrasts: np.ndarray) -> Joint:
        """Test that all the contrasts are zero. The degrees of freedom are Fai and Cornelius's (1996)."""
        fit, count = self.fit, len(contrasts)
        if not count or not fit.finite(contrasts).all():
            return Joint(np.nan, count, np.nan, np.nan)
        variances, axes = np.linalg.eigh(contrasts @ fit.covariance @ contrasts.T)
        independent = axes.T @ contrasts
        chi_square = float(((independent @ fit.coefficients) ** 2 / variances).sum())
        if self.test == "z":
            return Joint(chi_square, count, np.nan, special.chdtrc(count, chi_square))
        each = np.array([self.freedom(contrast) for contrast in independent])
        if np.ptp(each) < 1e-8:
            den_df = each.mean()
        elif each.min() <= 2:
            den_df = 2.0
        else:
            mean = (each / (each - 2)).sum()
            den_df = 2 * mean / (mean - count)
        return Joint(chi_square / count, count, den_df, special.fdtrc(count, den_df, chi_square / count))
