"""The Laplace approximation to a generalised mixed model's likelihood, with its exact gradient.

The parameters are theta, the coefficients and any thresholds. The modes move with all of them, and one
extra solve (the adjoint) accounts for that in the whole gradient at once.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from analysis.mixed.fit.cholesky import Cholesky
from analysis.mixed.fit.families import Family, Loss
from analysis.mixed.fit.random_effects import Roots, Structure

MAX_MODE_STEPS = 200


class LaplaceObjective:
    def __init__(self, structure: Structure, x: np.ndarray, offset: np.ndarray, family: Family) -> None:
        """The columns of x are orthogonal, each with a mean square of one."""
        self.structure, self.design, self.offset, self.family = structure, x, offset, family

    def start(self) -> np.ndarray:
        predictor, thresholds = self.family.start(self.offset)
        return np.concatenate([self.structure.start(), predictor @ self.design / len(predictor), thresholds])

    def scale(self, x: np.ndarray) -> np.ndarray:
        count = self.structure.count
        return np.concatenate([self.structure.scale(x[:count]), np.ones(len(x) - count)])

    def at(self, x: np.ndarray, near: LaplacePoint | None = None) -> LaplacePoint:
        return LaplacePoint(self, x, near)


class LaplacePoint:
    variance = 1.0
    modes: np.ndarray
    newton_factor: Cholesky

    def __init__(self, objective: LaplaceObjective, x: np.ndarray, near: LaplacePoint | None) -> None:
        self.objective, self.x = objective, x
        self.structure = structure = objective.structure
        self.roots = structure.roots(x[: structure.count])
        self.coefficients = x[structure.count :]
        slopes, self.thresholds = np.split(self.coefficients, [objective.design.shape[1]])
        self.fixed = objective.design @ slopes + objective.offset
        self.modes, self.loss, penalised = self._find_modes(near)
        self.cross_products = structure.cross_products(self.loss.curvature)
        self.factor = self.newton_factor = structure.factorise(self.roots, self.cross_products)
        if self.loss.weight is not self.loss.curvature:
            self.cross_products = structure.cross_products(self.loss.weight)
            self.factor = structure.factorise(self.roots, self.cross_products)
        self.value = float(penalised + self.factor.logdet / 2)

    def _loss_at(self, modes: np.ndarray) -> tuple[Loss, float]:
        predictor = self.fixed + self.structure.z @ self.structure.times(self.roots, modes)
        loss = self.objective.family.loss(predictor, self.thresholds)
        return loss, loss.total + modes @ modes / 2

    def _find_modes(self, near: LaplacePoint | None) -> tuple[np.ndarray, Loss, float]:
        """Use Newton's method, and reuse a factorisation for as long as the steps shrink quickly."""
        structure = self.structure
        moved = np.abs(self.x - near.x).max(initial=0) if near else 1.0
        modes = near.modes if near else np.zeros(structure.size)
        factor = near.newton_factor if near and moved < 0.01 else None
        tolerance, previous = max(1e-5 * min(moved, 1), 1e-10), np.inf
        loss, value = self._loss_at(modes)
        for _ in range(MAX_MODE_STEPS if np.isfinite(value) else 0):
            fresh = factor is None
            factor = factor or structure.factorise(self.roots, structure.cross_products(loss.curvature))
            step = factor.solve(structure.project(self.roots, loss.slope) + modes)
            size = np.abs(step).max()
            for _ in range(40):
                trial, trial_value = self._loss_at(modes - step)
                if size < 1e-6 or trial_value <= value + 1e-11 * abs(value):
                    break
                step /= 2
            else:
                break
            modes, loss, value = modes - step, trial, trial_value
            if size < tolerance or (fresh and previous / 2 < size < 1e-6):
                return modes, loss, value
            if size > 0.5 or (not fresh and size > 0.15 * previous):
                factor = None
            previous = size
        raise np.linalg.LinAlgError("the conditional modes were not found")

    @cached_property
    def inverse(self) -> np.ndarray:
        return self.factor.inverse_entries()

    @cached_property
    def row_variances(self) -> np.ndarray:
        """The conditional variance of each row's summed random effects."""
        return self.structure.row_variances(self.roots, self.inverse)

    @cached_property
    def through_weights(self) -> np.ndarray:
        """The derivative of the value's log-determinant term by each row's linear predictor."""
        return self.row_variances / 2 * self.loss.weight_slope

    @cached_property
    def _derivatives(self) -> tuple[Roots, np.ndarray]:
        structure, roots, loss = self.structure, self.roots, self.loss
        half_variances, through_weights = self.row_variances / 2, self.through_weights
        adjoint = self.newton_factor.solve(structure.project(roots, through_weights))
        row_adjoint = structure.z @ structure.times(roots, adjoint)
        by_predictor = loss.slope + through_weights - loss.curvature * row_adjoint
        pieces = zip(
            structure.logdet_gradient(roots, self.cross_products, self.inverse),
            structure.outer(structure.zt @ by_predictor, self.modes),
            structure.outer(structure.zt @ loss.slope, adjoint),
            strict=True,
        )
        by_thresholds = loss.threshold_gradient(half_variances, row_adjoint)
        by_coefficients = np.concatenate([by_predictor @ self.objective.design, by_thresholds])
        return [logdet + direct - indirect for logdet, direct, indirect in pieces], by_coefficients

    @cached_property
    def gradient(self) -> np.ndarray:
        by_roots, by_coefficients = self._derivatives
        return np.concatenate([self.structure.pack(by_roots), by_coefficients])

    def approximate_hessian(self) -> np.ndarray:
        """The average information of the linear model that the weights define."""
        structure, loss, count = self.structure, self.loss, self.structure.count
        changes = structure.covariance_derivatives(self.roots, -(structure.zt @ loss.slope))
        columns = np.hstack([structure.z @ changes, self.objective.design])
        weighted = columns * loss.curvature[:, None]
        mixed, pure = loss.threshold_curvature()
        edge = columns.T @ mixed
        hessian = np.block([[columns.T @ weighted, edge], [edge.T, pure]])
        projected = structure.project(self.roots, np.hstack([weighted, mixed]))
        hessian -= projected.T @ self.newton_factor.solve(projected)
        hessian[:count, count:] = hessian[count:, :count] = 0
        hessian[:count, :count] /= 2
        hessian[:count, :count] += structure.root_curvature(self.roots, self._derivatives[0])
        return hessian
