"""The linear mixed model's likelihood, with the coefficients and the residual variance profiled out.

V = I + Z L L' Z' is the covariance of the rows, in units of the residual variance.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from analysis.mixed.fit.random_effects import Roots, Structure


class GaussianObjective:
    def __init__(self, structure: Structure, x: np.ndarray, y: np.ndarray, reml: bool) -> None:
        """The columns of x are orthogonal, each with a mean square of one."""
        self.structure, self.reml = structure, reml
        self.least_squares = x.T @ y / len(y)
        self.data = np.column_stack([x, y - x @ self.least_squares])
        self.sums = structure.zt @ self.data
        self.cross_products = structure.cross_products(np.ones(len(y)))
        self.freedom = len(y) - x.shape[1] if reml else len(y)

    def start(self) -> np.ndarray:
        return self.structure.start()

    def scale(self, x: np.ndarray) -> np.ndarray:
        return self.structure.scale(x)

    def at(self, x: np.ndarray, near: GaussianPoint | None = None) -> GaussianPoint:
        return near if near is not None and near.x is x else GaussianPoint(self, x)


class GaussianPoint:
    def __init__(self, objective: GaussianObjective, x: np.ndarray) -> None:
        self.objective, self.x = objective, x
        self.structure = structure = objective.structure
        self.roots = roots = structure.roots(x)
        self.factor = structure.factorise(roots, objective.cross_products)
        modes = self.factor.solve(structure.times(roots, objective.sums, transposed=True))
        # V^-1 [X y]. Summing squares this way stays precise when the groups explain nearly everything.
        residuals = objective.data - structure.z @ structure.times(roots, modes)
        squares = residuals.T @ residuals + modes.T @ modes
        self.unscaled_covariance = np.linalg.inv(squares[:-1, :-1])
        shift = self.unscaled_covariance @ squares[:-1, -1]
        combination = np.append(-shift, 1)
        self.coefficients = objective.least_squares + shift
        self.modes = modes @ combination
        self.variance = combination @ squares @ combination / objective.freedom
        sums = structure.zt @ residuals
        self.x_sums, self.y_sums = sums[:, :-1], sums @ combination
        logdet = self.factor.logdet + (np.linalg.slogdet(squares[:-1, :-1])[1] if objective.reml else 0)
        self.value = float(logdet + objective.freedom * (1 + np.log(2 * np.pi * self.variance))) / 2

    @cached_property
    def inverse(self) -> np.ndarray:
        return self.factor.inverse_entries()

    @cached_property
    def _root_gradients(self) -> Roots:
        left, right = self.y_sums[:, None], self.y_sums[:, None] / self.variance
        if self.objective.reml:
            left = np.hstack([left, self.x_sums])
            right = np.hstack([right, self.x_sums @ self.unscaled_covariance])
        logdets = self.structure.logdet_gradient(self.roots, self.objective.cross_products, self.inverse)
        pieces = zip(logdets, self.structure.outer(left, right), self.roots, strict=True)
        return [logdet - squares @ root for logdet, squares, root in pieces]

    @cached_property
    def gradient(self) -> np.ndarray:
        return self.structure.pack(self._root_gradients)

    def approximate_hessian(self) -> np.ndarray:
        """The average information (Gilmour, Thompson and Cullis 1995)."""
        structure = self.structure
        changes = structure.covariance_derivatives(self.roots, self.y_sums)
        sums = structure.zt @ (structure.z @ changes)
        projected = structure.times(self.roots, sums, transposed=True)
        on_x, on_y = self.x_sums.T @ changes, self.y_sums @ changes
        information = (
            changes.T @ sums
            - projected.T @ self.factor.solve(projected)
            - on_x.T @ self.unscaled_covariance @ on_x
            - np.outer(on_y, on_y) / (self.variance * self.objective.freedom)
        )
        return information / (2 * self.variance) + structure.root_curvature(self.roots, self._root_gradients)

    @cached_property
    def log_residual_gradient(self) -> np.ndarray:
        """The derivative of the log residual variance by theta."""
        changes = self.structure.covariance_derivatives(self.roots, self.y_sums)
        return -self.y_sums @ changes / self.variance / self.objective.freedom
