"""The priors, in the same families as brms's. That of the fixed effects treats all levels alike."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from analysis.mixed.declaration import Priors
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.coding import Factor
from analysis.mixed.formula.matrices import kronecker
from analysis.mixed.inference.hypotheses import every_level, is_covered

UNITS = {"logit": 2.0, "probit": 1.25, "log": 1.0}
"""The size of a large effect, by link. In a gaussian model it is the response's SD."""
INTERCEPT_UNITS = 2.5


@dataclass(frozen=True)
class Scales:
    """The settings of `Priors`, with every default filled in."""

    effect: float
    sd: float
    correlation: float
    intercept: float
    intercept_mean: float
    residual: float


@dataclass(frozen=True)
class Normal:
    mean: np.ndarray
    covariance: np.ndarray

    @cached_property
    def precision(self) -> np.ndarray:
        return np.linalg.inv(self.covariance)

    @cached_property
    def log_height(self) -> float:
        """The log density at the mean, but for a constant."""
        return -np.linalg.slogdet(self.covariance)[1] / 2

    def stretched(self, contrasts: np.ndarray, factor: float) -> Normal:
        """Return this prior with the contrasts' SDs multiplied, and what is independent of them unchanged."""
        along = self.covariance @ contrasts.T
        return Normal(
            self.mean, self.covariance + (factor**2 - 1) * along @ np.linalg.solve(contrasts @ along, along.T)
        )


def _rounded(value: float) -> float:
    """Three digits, so that the paragraph states the priors exactly."""
    return float(f"{value:.3g}")


def scales_for(model: Model, stated: Priors) -> Scales:
    y, centre = model.response.y, 0.0
    if model.family == "gaussian":
        unit = _rounded(np.std(y - model.offset, ddof=1))
        centre = round(float(np.mean(y - model.offset)), 2 - math.floor(math.log10(unit)))
    else:
        unit = UNITS[model.response.link]
        if model.family == "poisson":
            centre = round(math.log(y.sum() / np.exp(model.offset).sum()), 2)
    usual = {"effect": unit, "sd": unit, "residual": unit, "intercept": _rounded(INTERCEPT_UNITS * unit)}
    return Scales(**usual | {"intercept_mean": centre} | stated.model_dump(exclude_none=True))


def coefficient_prior(model: Model, design: np.ndarray, thresholds: int, scales: Scales) -> Normal:
    """Return the prior of the coefficients of `design`, whose columns are orthonormal, and of thresholds.

    Every difference between two levels, every difference of differences, and every change over two SDs of a
    number has the SD `scales.effect`. The intercept is the mean over the rows, as in brms.
    """
    terms, has_intercept = model.formula.fixed.terms, is_covered(model, ())
    level = design.mean(axis=0) * has_intercept
    covariance = scales.intercept**2 * np.outer(level, level)
    for place, term in enumerate(terms):
        pieces = []
        for node in term[::-1]:
            if not isinstance(value := model.values[node], Factor):
                pieces.append(np.eye(value.shape[1] if value.ndim == 2 else 1) / 2)
            elif len(term) == 1 or is_covered(model, set(term) - {node}, terms[:place]):
                pieces.append((np.eye(len(value.levels)) - 1 / len(value.levels)) / np.sqrt(2))
            else:
                pieces.append(np.eye(len(value.levels)))
        columns = every_level(model, term) @ kronecker(pieces)
        root = scales.effect * design.T @ (columns - has_intercept * columns.mean(axis=0)) / len(design)
        covariance += root @ root.T
    mean = np.append(scales.intercept_mean * level, np.full(thresholds, -scales.intercept_mean))
    return Normal(mean, block_diag(covariance, scales.intercept**2 * np.eye(thresholds)))


def sd_scales(model: Model, scales: Scales) -> list[np.ndarray]:
    """For each random term, the scale of each SD's half-normal prior. Slopes are sized as fixed ones are."""

    def span(column: np.ndarray) -> float:
        return (np.ptp(column) if len(np.unique(column)) <= 3 else 2 * column.std()) or 1

    return [np.array([_rounded(scales.sd / span(each)) for each in term.values.T]) for term in model.effects]
