"""Fitting a mixed model, and the estimates of a fit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from analysis.errors import FlorpError
from analysis.mixed.fit.covariance_and_df import Uncertainty
from analysis.mixed.fit.families import Family, Gaussian, Ordinal, Response
from analysis.mixed.fit.gaussian import GaussianObjective, GaussianPoint
from analysis.mixed.fit.laplace import LaplaceObjective, LaplacePoint
from analysis.mixed.fit.model import Model, build_model
from analysis.mixed.fit.optimizer import Objective, Optimum, minimise
from analysis.mixed.fit.restricted import RestrictedObjective, RestrictedPoint
from analysis.mixed.formula.coding import Coding
from analysis.mixed.formula.matrices import whitening
from analysis.mixed.formula.terms import parse_formula

# An SD below this, on the scale of the residual or the link, is zero.
SINGULAR_BELOW = 5e-4
# Below this curvature, a parameter can move far without changing the likelihood.
FLAT_BELOW = 1e-3
# Past this mean variance of a row's random effects, given the data, the Laplace approximation has failed. It
# then favours absurd variances, as it often does when nearly every answer is right.
HUGE_ROW_VARIANCE = 8
# A random effect with an SD above this, in residual SDs, determines the response exactly.
HUGE_GAUSSIAN_SD = 1e5


def fit_model(
    table: pd.DataFrame,
    formula: str,
    family: str = "gaussian",
    *,
    link: str | None = None,
    reml: bool = True,
    coding: Coding | None = None,
    order: Sequence[str] = (),
) -> Fit:
    """Fit a formula in lme4's notation. Only a gaussian or lognormal model uses `reml`."""
    return estimate(build_model(table, parse_formula(formula), family, link, coding, order), reml=reml)


def estimate(
    model: Model,
    *,
    reml: bool = True,
    theta: np.ndarray | None = None,
    exact: bool = True,
    patient: bool = True,
    tick: Callable[[], None] = lambda: None,
) -> Fit:
    """Fit the model, starting near `theta` if given. Without `exact`, skip the standard errors.

    Without `patient`, stop as soon as the variances are clearly diverging.
    """
    reml = reml and model.family == "gaussian"
    basis = whitening(model.fixed.values)
    x = model.fixed.values @ basis
    objective: GaussianObjective | LaplaceObjective
    if isinstance(model.response, Family):
        if isinstance(model.response, Ordinal):
            x, basis = x[:, 1:], _with_thresholds(basis, len(model.response.categories) - 1)
        objective = LaplaceObjective(model.structure, x, model.offset, model.response)
    else:
        objective = GaussianObjective(model.structure, x, model.response.y - model.offset, reml)
        if np.abs(objective.data[:, -1]).max() <= 1e-11 * np.abs(model.response.y).max():
            raise FlorpError(
                "The predictors give the response exactly. Remove the one that is a copy of it.",
                code="exact_fit",
            )
    start = objective.start()
    if theta is not None:
        start[: len(theta)] = model.structure.restart(theta)
    return Fit(model, reml, basis, _minimise(objective, start, exact, tick, patient))


def finish(fit: Fit, tick: Callable[[], None] = lambda: None) -> Fit:
    """Give standard errors to a fit that was made without `exact`."""
    point = fit.optimum.point
    return replace(fit, optimum=_minimise(point.objective, point.x, True, tick))


def _minimise(
    objective: Objective, start: np.ndarray, exact: bool, tick: Callable[[], None], patient: bool = True
) -> Optimum:
    def is_hopeless(point: object) -> bool:
        if patient or not isinstance(point, LaplacePoint):
            return False
        return point.row_variances.mean() > 5 * HUGE_ROW_VARIANCE

    try:
        return minimise(objective, start, exact=exact, tick=tick, is_hopeless=is_hopeless)
    except np.linalg.LinAlgError:
        raise FlorpError(
            "The model could not be fitted, because its likelihood has no finite maximum within reach. Look "
            "for a response that the groups or predictors fix exactly, or for extreme values or offsets.",
            code="no_maximum",
        ) from None


def _with_thresholds(basis: np.ndarray, count: int) -> np.ndarray:
    """Extend the basis to thresholds. The fit centres its columns, and the thresholds absorb that shift."""
    slopes = len(basis) - 1
    return np.block(
        [[basis[1:, 1:], np.zeros((slopes, count))], [-np.tile(basis[0, 1:], (count, 1)), np.eye(count)]]
    )


def _truncated_inverse(hessian: np.ndarray, scale: np.ndarray) -> np.ndarray:
    curvatures, axes = np.linalg.eigh(hessian * np.outer(scale, scale))
    steep = curvatures > FLAT_BELOW
    axes = axes[:, steep] * scale[:, None]
    return axes / curvatures[steep] @ axes.T


@dataclass(frozen=True)
class Fit:
    model: Model
    reml: bool
    basis: np.ndarray
    """The matrix that maps the rescaled coefficients, which the optimiser used, to `coefficients`."""
    optimum: Optimum
    fuller: Model | None = None
    """The original model, if its random slopes could not be fitted. The tests still allow for them."""

    @property
    def converged(self) -> bool:
        return self.optimum.converged

    @property
    def loglik(self) -> float:
        rescaling = np.log(np.abs(np.diag(self.basis))).sum() if self.reml else 0
        return float(rescaling - self.optimum.point.value)

    @property
    def parameter_count(self) -> int:
        return len(self.basis) + len(self.theta) + (1 if self.model.family == "gaussian" else 0)

    @property
    def theta(self) -> np.ndarray:
        """The variance parameters: the free elements of each group's root (see `random_effects`)."""
        return self.optimum.point.x[: self.model.structure.count]

    @property
    def sigma(self) -> float:
        """The residual SD of a gaussian model, and 1 for the rest."""
        return float(np.sqrt(self.optimum.point.variance))

    @property
    def names(self) -> list[str]:
        return self.model.fixed.names[1 if self.model.family == "ordinal" else 0 :]

    @property
    def threshold_names(self) -> list[str]:
        response = self.model.response
        return [f"{a}|{b}" for a, b in pairwise(response.categories if isinstance(response, Ordinal) else ())]

    @cached_property
    def coefficients(self) -> np.ndarray:
        """The fixed effects, and then any thresholds."""
        return self.basis @ self.optimum.point.coefficients

    @property
    def thresholds(self) -> np.ndarray:
        return self.coefficients[len(self.names) :]

    def on_coefficients(self, contrasts: np.ndarray) -> np.ndarray:
        """Map column weights to `coefficients`. An ordinal intercept is minus the mean threshold."""
        if not (count := len(self.thresholds)):
            return contrasts
        return np.hstack([contrasts[:, 1:], np.repeat(-contrasts[:, :1] / count, count, axis=1)])

    @cached_property
    def theta_covariance(self) -> np.ndarray:
        """The covariance of theta, with the coefficients held fixed and flat directions left out."""
        count = len(self.theta)
        return _truncated_inverse(
            self.optimum.hessian[:count, :count], self.model.structure.scale(self.theta)
        )

    @cached_property
    def restricted(self) -> GaussianPoint | RestrictedPoint:
        """The likelihood at the variances that tests use. For a gaussian model this is the fit itself."""
        point, structure = self.optimum.point, (self.fuller or self.model).tested_structure
        if self.model.family == "gaussian":
            return point
        start = structure.restart(self.theta) if structure is self.model.structure else structure.start()
        return _minimise(RestrictedObjective(point, structure), start, False, lambda: None).point

    @cached_property
    def uncertainty(self) -> Uncertainty:
        """The covariance that R would report, plus a correction from the restricted variances."""
        point = self.restricted
        if isinstance(point, GaussianPoint):
            return Uncertainty(self.covariance, self.covariance, self.basis, point, self.theta_covariance)
        own, structure, count = point.objective, self.model.structure, len(self.theta)
        if own.structure is not structure:
            own = RestrictedObjective(self.optimum.point, structure)
        added = point.unscaled_covariance - own.at(self.theta).unscaled_covariance
        at_theta = _truncated_inverse(self.optimum.hessian[count:, count:], np.ones(len(added)))
        stretch = self._stretch(point)
        return Uncertainty(
            (self.covariance + self.basis @ added @ self.basis.T) / stretch**2,
            self.basis @ (at_theta + added) @ self.basis.T / stretch**2,
            self.basis,
            point,
            _truncated_inverse(point.approximate_hessian(), point.structure.scale(point.x)),
        )

    def _stretch(self, point: RestrictedPoint) -> float:
        """Return the factor by which the restricted variances widen an ordinal model's thresholds.

        The estimates stay on the fit's scale, so the covariance is scaled back by this factor.
        """
        gaps = np.diff(np.eye(len(self.coefficients))[len(self.names) :], axis=0)
        gaps = gaps[self.finite(gaps)].sum(axis=0)
        return 1 + float(gaps @ self.basis @ point.shift / (gaps @ self.coefficients)) if gaps.any() else 1.0

    @cached_property
    def _information(self) -> tuple[np.ndarray, np.ndarray]:
        count, hessian = len(self.theta), self.optimum.hessian
        across = hessian[count:, :count]
        return np.linalg.eigh(hessian[count:, count:] - across @ self.theta_covariance @ across.T)

    @cached_property
    def covariance(self) -> np.ndarray:
        """The covariance of `coefficients`. It is valid only for combinations that are `finite`."""
        if self.model.family == "gaussian":
            return self.sigma**2 * self.basis @ self.optimum.point.unscaled_covariance @ self.basis.T
        curvatures, axes = self._information
        steep = self.basis @ axes[:, curvatures > FLAT_BELOW]
        return steep / curvatures[curvatures > FLAT_BELOW] @ steep.T

    def finite(self, contrasts: np.ndarray) -> np.ndarray:
        """Which combinations of `coefficients` have a finite estimate. Under separation some have none."""
        if self.model.family == "gaussian":
            return np.ones(len(contrasts), dtype=bool)
        curvatures, axes = self._information
        inner = contrasts @ self.basis
        loose = np.linalg.norm(inner @ axes[:, curvatures <= FLAT_BELOW], axis=1)
        return loose <= 1e-3 * np.linalg.norm(inner, axis=1)

    @property
    def separated(self) -> bool:
        return not self.finite(np.eye(len(self.coefficients))).all()

    @cached_property
    def _term_axes(self) -> list[tuple[np.ndarray, np.ndarray]]:
        roots = (self.model.structure.term_root(self.theta, i) for i in range(len(self.model.effects)))
        return [(axes, sizes * (sizes >= SINGULAR_BELOW)) for axes, sizes, _ in map(np.linalg.svd, roots)]

    @property
    def singular_terms(self) -> list[int]:
        return [index for index, (_, sizes) in enumerate(self._term_axes) if not sizes.all()]

    @property
    def singular(self) -> bool:
        return bool(self.singular_terms)

    @property
    def runaway_term(self) -> int | None:
        """The index of a random term whose effects are so large that they determine the response, if any."""
        sds = [sizes.max() for _, sizes in self._term_axes]
        if self.model.family == "gaussian":
            has_run_away = max(sds, default=0) > HUGE_GAUSSIAN_SD
        else:
            has_run_away = self.optimum.point.row_variances.mean() > HUGE_ROW_VARIANCE
        return int(np.argmax(sds)) if has_run_away else None

    def random_covariance(self, term: int) -> np.ndarray:
        return self.random_root(term) @ self.random_root(term).T

    def spread(self, term: int) -> tuple[np.ndarray, np.ndarray]:
        """A term's SDs and correlations. An effect with no variance has NaN for its correlations."""
        covariance = self.random_covariance(term)
        sds = np.sqrt(np.diag(covariance))
        with np.errstate(invalid="ignore"):
            return sds, np.clip(covariance / np.outer(sds, sds), -1, 1)

    def random_root(self, term: int) -> np.ndarray:
        """A matrix that, times its transpose, is the covariance of a term's effects."""
        axes, sizes = self._term_axes[term]
        return self.sigma * self.model.structure.places[term].basis @ (axes * sizes)

    @cached_property
    def random_effects(self) -> np.ndarray:
        return self.model.structure.times(self.optimum.point.roots, self.optimum.point.modes)

    @property
    def modes(self) -> pd.DataFrame:
        """The conditional modes: `group`, `level`, `term`, `mode` and its conditional `sd`."""
        structure, point, frames = self.model.structure, self.optimum.point, []
        for index, term in enumerate(self.model.effects):
            varies = np.diag(self.random_covariance(index)) > 0
            variances = structure.term_variances(point.roots, point.inverse, index)
            columns = {
                "group": term.group,
                "level": np.repeat(np.array(term.levels, dtype=object), len(term.names)),
                "term": term.names * len(term.levels),
                "mode": np.where(varies, structure.term_effects(self.random_effects, index), 0).ravel(),
                "sd": (self.sigma * np.sqrt(np.maximum(variances, 0)) * varies).ravel(),
            }
            frames.append(pd.DataFrame(columns))
        if not frames:
            return pd.DataFrame(columns=["group", "level", "term", "mode", "sd"])
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def fixed_predictor(self) -> np.ndarray:
        x = self.model.fixed.values[:, 1 if self.model.family == "ordinal" else 0 :]
        return x @ self.coefficients[: len(self.names)] + self.model.offset

    @property
    def predictor(self) -> np.ndarray:
        return self.fixed_predictor + self.model.structure.z @ self.random_effects

    @property
    def response(self) -> Response:
        response = self.model.response
        return replace(response, sd=self.sigma) if isinstance(response, Gaussian) else response

    def simulate(self, random: np.random.Generator) -> Response:
        """Simulate new responses to the same rows, with new random effects for every group."""
        structure = self.model.structure
        effects = structure.times(self.optimum.point.roots, random.normal(0, self.sigma, structure.size))
        return self.response.draw(self.fixed_predictor + structure.z @ effects, self.thresholds, random)
