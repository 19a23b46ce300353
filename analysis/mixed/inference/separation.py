"""A likelihood-ratio test for a term that has no Wald test because of separation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.linalg import null_space, orth

from analysis.mixed.fit.covariance_and_df import Reference
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.fit.laplace import LaplaceObjective, LaplacePoint
from analysis.mixed.fit.optimizer import Optimum, minimise
from analysis.mixed.fit.restricted import RIDGE, RestrictedObjective


class Absorbed(Exception):
    """The test says nothing, because conditions at ceiling or floor can absorb any difference."""


def ratio_at_restricted_variances(
    fit: Fit, contrasts: np.ndarray, tick: Callable[[], None]
) -> tuple[float, Reference]:
    """Return twice the log-likelihood lost by setting the contrasts to zero, or NaN if a fit fails.

    Both fits hold the variances at the values that the Wald tests use. In a linear model the ratio would then
    equal the Wald statistic, so it gets the same reference distribution.
    """
    point, uncertainty = fit.optimum.point, fit.uncertainty
    theta, free = uncertainty.point.x, null_space(contrasts @ fit.basis)
    structure, own = uncertainty.point.structure, point.objective
    whole = LaplaceObjective(structure, own.design, own.offset, own.family)
    try:
        full = _fit(whole, theta, np.eye(len(free)), point.coefficients, tick)
        null = _fit(whole, theta, free, whole.start()[len(theta) :], tick)
        # The weights of a condition at ceiling are zero, so the degrees of freedom use the null fit's.
        linear = RestrictedObjective(null.point.whole, structure).at(theta)
        axes = orth((contrasts @ fit.basis).T)
        if np.linalg.eigvalsh(axes.T @ linear.unscaled_covariance @ axes).max() > 0.1 / RIDGE:
            raise Absorbed
        reference = replace(uncertainty, point=linear).reference(contrasts)
    except np.linalg.LinAlgError:
        return np.nan, Reference(np.nan)
    is_sound = full.converged and null.converged and null.point.value > full.point.value - 1e-3
    return max(2 * (null.point.value - full.point.value), 0.0) if is_sound else np.nan, reference


def _fit(
    whole: LaplaceObjective, theta: np.ndarray, free: np.ndarray, start: np.ndarray, tick: Callable[[], None]
) -> Optimum:
    return minimise(_Subspace(whole, theta, free), free.T @ start, exact=False, tick=tick)


class _Subspace:
    """The likelihood with theta held, and with coefficients that are combinations of `free`'s columns."""

    def __init__(self, whole: LaplaceObjective, theta: np.ndarray, free: np.ndarray) -> None:
        self.whole, self.theta, self.free = whole, theta, free

    def scale(self, x: np.ndarray) -> np.ndarray:
        return np.ones(len(x))

    def at(self, x: np.ndarray, near: _Point | None = None) -> _Point:
        whole = self.whole.at(np.concatenate([self.theta, self.free @ x]), near.whole if near else None)
        return _Point(self, x, whole)


class _Point:
    def __init__(self, subspace: _Subspace, x: np.ndarray, whole: LaplacePoint) -> None:
        self.x, self.whole, self.value = x, whole, whole.value
        self._free, self._held = subspace.free, len(subspace.theta)

    @cached_property
    def gradient(self) -> np.ndarray:
        return self.whole.gradient[self._held :] @ self._free

    def approximate_hessian(self) -> np.ndarray:
        return self._free.T @ self.whole.approximate_hessian()[self._held :, self._held :] @ self._free
