"""Restricted (REML) variances for a binomial, Poisson or ordinal model, for use in its tests.

Maximum likelihood makes no allowance for the coefficients that were estimated. With eight items in four
conditions it halves the items' variance. So the tests use the linear model that the fit's weights define
(Breslow and Clayton 1993), fitted by REML. Its response is corrected so that, without REML's extra term,
its maximum is exactly the Laplace fit. Large samples therefore keep R's answers.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from analysis.mixed.fit.laplace import LaplacePoint
from analysis.mixed.fit.random_effects import Roots, Structure

# Added to the coefficients' information, so that a diverging coefficient has a large but finite variance.
RIDGE = 1e-3


class RestrictedObjective:
    """The columns are stored multiplied by the weights, which avoids dividing by a weight of zero."""

    def __init__(self, fitted: LaplacePoint, structure: Structure, restricted: bool = True) -> None:
        """`structure` is the fit's own, or one with further random effects."""
        self.structure, own = structure, fitted.structure
        self.restricted, self.weights = restricted, fitted.loss.curvature
        self.cross_products = structure.cross_products(self.weights)
        x, (mixed, pure) = fitted.objective.design, fitted.loss.threshold_curvature()
        columns = np.hstack([x * self.weights[:, None], mixed])
        self.information = np.vstack([x.T @ columns, np.hstack([mixed.T @ x, pure])])
        self.information += RIDGE * np.eye(len(self.information))
        effects = own.z @ own.times(fitted.roots, fitted.modes)
        response = self.weights * effects - fitted.loss.slope - fitted.through_weights
        self.sums = structure.zt @ np.column_stack([columns, response, fitted.through_weights])
        # The coefficients' score is zero at the fit itself, which determines its constant term.
        projected = own.project(fitted.roots, np.column_stack([columns, response]))
        self.score = projected[:, :-1].T @ fitted.newton_factor.solve(projected[:, -1])

    def scale(self, x: np.ndarray) -> np.ndarray:
        return self.structure.scale(x)

    def at(self, x: np.ndarray, near: RestrictedPoint | None = None) -> RestrictedPoint:
        return near if near is not None and near.x is x else RestrictedPoint(self, x)


class RestrictedPoint:
    def __init__(self, objective: RestrictedObjective, x: np.ndarray) -> None:
        self.objective, self.x = objective, x
        self.structure = structure = objective.structure
        self.roots = structure.roots(x)
        self.factor = structure.factorise(self.roots, objective.cross_products)
        projected = structure.times(self.roots, objective.sums, transposed=True)
        self._modes = self.factor.solve(projected)
        explained = projected.T @ self._modes
        information = objective.information - explained[:-2, :-2]
        self.unscaled_covariance = np.linalg.inv(information)
        score = objective.score - explained[:-2, -2]
        self.shift = self.unscaled_covariance @ score
        """How far the coefficients would move from the fit's, with these variances."""
        logdet = self.factor.logdet + (np.linalg.slogdet(information)[1] if objective.restricted else 0)
        self.value = float(logdet - explained[-2, -2] - score @ self.shift + explained[-1, -1]) / 2

    def _weighted_sums(self, effects: np.ndarray) -> np.ndarray:
        """Z' W Z times the effects."""
        return self.structure.zt @ (self.objective.weights[:, None] * (self.structure.z @ effects))

    @cached_property
    def _sums(self) -> np.ndarray:
        """Z' V^-1 times the columns, the response and the response's correction."""
        return self.objective.sums - self._weighted_sums(self.structure.times(self.roots, self._modes))

    @property
    def x_sums(self) -> np.ndarray:
        return self._sums[:, :-2]

    @cached_property
    def y_sums(self) -> np.ndarray:
        return self._sums[:, -2] - self.x_sums @ self.shift

    @cached_property
    def _root_gradients(self) -> Roots:
        structure, correction = self.structure, self._sums[:, -1]
        by_columns = self.x_sums @ self.unscaled_covariance
        if not self.objective.restricted:
            by_columns[:] = 0
        left = np.column_stack([self.y_sums, correction, self.x_sums])
        right = np.column_stack([self.y_sums, -correction, by_columns])
        inverse = self.factor.inverse_entries()
        logdets = structure.logdet_gradient(self.roots, self.objective.cross_products, inverse)
        pieces = zip(logdets, structure.outer(left, right), self.roots, strict=True)
        return [logdet - squares @ root for logdet, squares, root in pieces]

    @cached_property
    def gradient(self) -> np.ndarray:
        return self.structure.pack(self._root_gradients)

    def approximate_hessian(self) -> np.ndarray:
        """The average information (Gilmour, Thompson and Cullis 1995)."""
        structure = self.structure
        changes = structure.covariance_derivatives(self.roots, self.y_sums)
        sums = self._weighted_sums(changes)
        projected = structure.times(self.roots, sums, transposed=True)
        on_x = self.x_sums.T @ changes
        information = (
            changes.T @ sums
            - projected.T @ self.factor.solve(projected)
            - on_x.T @ self.unscaled_covariance @ on_x
        )
        return information / 2 + structure.root_curvature(self.roots, self._root_gradients)
