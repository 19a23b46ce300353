"""Tests and intervals for combinations of a fit's coefficients."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from analysis.mixed.fit.covariance_and_df import Reference
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.inference.hypotheses import type_three
from analysis.mixed.inference.separation import Absorbed, ratio_at_restricted_variances

Test = Literal["t", "z"]
RATIO = "likelihood ratio"
WHERE_VARIED = "where responses vary"


class Joint(NamedTuple):
    """An F test, or a chi-square test where `den_df` is NaN."""

    test: str
    statistic: float
    df: int
    den_df: float
    p: float


@dataclass(frozen=True)
class Wald:
    """With `t`, tests allow for the variances being estimated. With `z` they do not, as in glmer and clmm."""

    fit: Fit
    test: Test = "t"
    confidence: float = 0.95

    @property
    def is_t(self) -> bool:
        """Whether t tests apply. Ratings or choices without random effects have no variance, so use z."""
        model = self.fit.model
        return self.test == "t" and (model.family == "gaussian" or bool(model.effects) or model.has_counts)

    @property
    def name(self) -> str:
        return "Satterthwaite t" if self.is_t else "Wald z"

    @property
    def covariance(self) -> np.ndarray:
        return self.fit.uncertainty.covariance if self.is_t else self.fit.covariance

    def table(self, contrasts: np.ndarray, shift: float = 0) -> pd.DataFrame:
        """Return a row for each contrast plus `shift`. Values that cannot be estimated are NaN.

        `se` matches R. The test and the interval use `test_se`, which differs outside the gaussian family.
        """
        fit = self.fit
        known = np.isfinite(contrasts).all(axis=1) & contrasts.any(axis=1)
        known[known] = fit.finite(contrasts[known])
        estimate, se, test_se, df = np.full((4, len(contrasts)), np.nan)
        rows = contrasts[known]
        estimate[known] = rows @ fit.coefficients + shift
        se[known] = np.sqrt(((rows @ fit.covariance) * rows).sum(axis=1))
        # The correction can make a variance negative if the fit's own has run away. There is then no test.
        with np.errstate(invalid="ignore"):
            test_se[known] = np.sqrt(((rows @ self.covariance) * rows).sum(axis=1))
        df[known] = [self._reference(row[None]).df for row in rows]
        reach = special.stdtrit(df, (1 + self.confidence) / 2) * test_se
        columns = {
            "estimate": estimate,
            "se": se,
            "test": self.name,
            "statistic": estimate / test_se,
            "df": df if self.is_t else np.nan,
            "p": 2 * special.stdtr(df, -np.abs(estimate / test_se)),
            "ci_low": estimate - reach,
            "ci_high": estimate + reach,
        }
        if self.is_t and fit.model.family != "gaussian":
            columns["test_se"] = test_se
        return pd.DataFrame(columns)

    def joint(self, contrasts: np.ndarray, tick: Callable[[], None] = lambda: None) -> Joint:
        """Test that all the contrasts are zero. Use a likelihood ratio if separation makes one infinite."""
        fit, count = self.fit, len(contrasts)
        name = "Satterthwaite F" if self.is_t else "Wald chi-square"
        if not count:
            return Joint(name, np.nan, count, np.nan, np.nan)
        if fit.finite(contrasts).all():
            estimates = contrasts @ fit.coefficients
            is_joint = self.is_t and count > 1
            covariance = fit.uncertainty.joint_covariance if is_joint else self.covariance
            chi_square = float(estimates @ np.linalg.solve(contrasts @ covariance @ contrasts.T, estimates))
            reference = self._reference(contrasts)
        elif self.test == "t":
            try:
                chi_square, reference = ratio_at_restricted_variances(fit, contrasts, tick)
            except Absorbed:
                return Joint(WHERE_VARIED, np.nan, count, np.nan, np.nan)
            name, reference = RATIO, self._capped(reference)
        else:
            return Joint(name, np.nan, count, np.nan, np.nan)
        if not self.is_t:
            return Joint(name, chi_square, count, np.nan, special.chdtrc(count, chi_square))
        df, statistic = reference.df, reference.scale * chi_square / count
        return Joint(name, statistic, count, df, special.fdtrc(count, df, statistic))

    def term(self, name: str, hypothesis: np.ndarray, tick: Callable[[], None] = lambda: None) -> Joint:
        """Test a term, given its weights on the model's columns.

        If conditions at ceiling or floor could hide the effect, test it in the other conditions.
        """
        fit, test = self.fit, self.joint(self.fit.on_coefficients(hypothesis), tick)
        if test.test != WHERE_VARIED:
            return test
        varies = fit.finite(fit.on_coefficients(fit.model.fixed.values))
        contrasts = fit.on_coefficients(type_three(fit.model, varies)[name])
        return self.joint(contrasts)._replace(test=WHERE_VARIED) if len(contrasts) else test

    def _reference(self, contrasts: np.ndarray) -> Reference:
        if not self.is_t:
            return Reference(np.inf)
        return self._capped(self.fit.uncertainty.reference(contrasts))

    def _capped(self, reference: Reference) -> Reference:
        """Cap the df at a linear model's residual df, for contrasts that involve no estimated variance."""
        model = self.fit.model
        if model.family == "gaussian":
            return reference
        return reference._replace(df=min(reference.df, max(model.response.observations - len(model.kept), 1)))
