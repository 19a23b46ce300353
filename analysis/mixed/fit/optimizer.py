"""A trust-region Newton method. It steps with a cheap approximate Hessian and verifies with the exact one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

MAX_STEPS = 300
# Stop when the next step is predicted to gain less log-likelihood than this.
TOLERANCE = 1e-9
# If rounding error prevents further progress, a remaining gain below this still counts as converged.
STALLED_TOLERANCE = 1e-5
STEPS_PER_EXACT_HESSIAN = 30
DIFFERENCE = 1e-5


class Point(Protocol):
    """A negative log-likelihood at the parameters `x`. Derivatives are computed on demand."""

    x: np.ndarray
    value: float

    @property
    def gradient(self) -> np.ndarray: ...

    def approximate_hessian(self) -> np.ndarray: ...


class Objective(Protocol):
    def at(self, x: np.ndarray, near: Any = None) -> Any:
        """Evaluate the objective at x. Passing a `near` point makes this faster."""

    def scale(self, x: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Optimum:
    point: Any
    """The objective evaluated at the best parameters found."""
    hessian: np.ndarray
    converged: bool


def minimise(
    objective: Objective,
    start: np.ndarray,
    *,
    exact: bool = True,
    tick: Callable[[], None] = lambda: None,
    is_hopeless: Callable[[Any], bool] = lambda point: False,
) -> Optimum:
    """Without `exact`, the Hessian returned is good for steps but not for standard errors."""
    with np.errstate(all="ignore"):
        return _Search(objective, start, tick).run(exact, is_hopeless)


class _Search:
    def __init__(self, objective: Objective, start: np.ndarray, tick: Callable[[], None]) -> None:
        self.objective, self.tick = objective, tick
        self.point: Point = objective.at(start)
        self.approximation = self.point.approximate_hessian()
        # The error of the approximate Hessian, estimated from changes in the gradient.
        self.correction = np.zeros_like(self.approximation)
        self.is_exact = False
        self.radius = 1.0

    @property
    def hessian(self) -> np.ndarray:
        return self.approximation + self.correction

    def run(self, exact: bool, is_hopeless: Callable[[Any], bool]) -> Optimum:
        converged = not len(self.point.x)
        for count in range(1, 1 if converged else MAX_STEPS):
            if is_hopeless(self.point):
                break
            step, gain = self.propose(self.radius)
            if gain < TOLERANCE * (100 if self.is_exact else 1) or self.radius < 1e-7:
                remaining = self.propose(max(self.radius, 0.01))[1]
                converged = remaining < STALLED_TOLERANCE
                if self.is_exact or (converged and not exact):
                    break
                self.differentiate()
                self.radius, converged = max(self.radius, 0.1), False
            elif self.advance(step, gain) and count % STEPS_PER_EXACT_HESSIAN == 0:
                self.differentiate()
        if exact and not self.is_exact:
            self.differentiate()
        return Optimum(self.point, self.hessian, converged)

    def evaluate(self, x: np.ndarray) -> Point | None:
        self.tick()
        try:
            point = self.objective.at(x, self.point)
        except np.linalg.LinAlgError:
            return None
        return point if np.isfinite(point.value) else None

    def propose(self, radius: float) -> tuple[np.ndarray, float]:
        scale = self.objective.scale(self.point.x)
        step, gain = _best_step(self.point.gradient * scale, self.hessian * np.outer(scale, scale), radius)
        return step * scale, gain

    def advance(self, step: np.ndarray, gain: float) -> bool:
        trial = self.evaluate(self.point.x + step)
        achieved = (self.point.value - trial.value) / gain if trial else -1.0
        length = float(np.linalg.norm(step / self.objective.scale(self.point.x)))
        if achieved < 0.25:
            self.radius = length / 3
        elif achieved > 0.7:
            self.radius = min(max(self.radius, 2 * length), 10)
        if trial is None or achieved <= 0:
            if not self.is_exact:
                self.correction = self.correction / 2
            return False
        approximation = trial.approximate_hessian()
        missed = trial.gradient - self.point.gradient - (self.approximation + approximation) @ step / 2
        if gain < 1:
            self.learn(step, missed - self.correction @ step)
        self.point, self.approximation, self.is_exact = trial, approximation, False
        return True

    def learn(self, step: np.ndarray, error: np.ndarray) -> None:
        """Apply a symmetric rank-one update to the correction, unless it would be unstable."""
        along = error @ step
        if abs(along) > 0.02 * np.linalg.norm(error) * np.linalg.norm(step):
            self.correction = self.correction + np.outer(error, error) / along

    def differentiate(self) -> None:
        """Take the Hessian from differences of the analytic gradient."""
        self.point = self.objective.at(self.point.x, self.point)
        x, rows = self.point.x, []
        for step in np.diag(DIFFERENCE * self.objective.scale(x)):
            moved = self.evaluate(x + step)
            if moved is None:
                raise np.linalg.LinAlgError("the likelihood is undefined beside the estimates")
            rows.append((moved.gradient - self.point.gradient) / step.max())
        hessian = np.reshape(rows, (len(x), len(x)))
        self.correction, self.is_exact = (hessian + hessian.T) / 2 - self.approximation, True


def _best_step(gradient: np.ndarray, hessian: np.ndarray, radius: float) -> tuple[np.ndarray, float]:
    """The step that lowers a quadratic most within the radius, and by how much (Moré and Sorensen 1983)."""
    curvatures, axes = np.linalg.eigh(hessian)
    slopes = axes.T @ gradient
    # A slightly negative curvature is rounding error in a flat direction, so treat it as positive.
    curvatures = np.where(curvatures < -1e-2, curvatures, np.maximum(np.abs(curvatures), 1e-10))
    shift = max(0.0, -curvatures.min() * (1 + 1e-9))
    for _ in range(30):
        step = -slopes / (curvatures + shift)
        length = np.sqrt(step @ step)
        if length < 1.05 * radius:
            break
        shift += (length / radius - 1) * length**2 / (step @ (step / (curvatures + shift)))
    if curvatures[0] < 0 and length < radius:
        step[0] = np.copysign(np.sqrt(radius**2 - step[1:] @ step[1:]), step[0])
    return axes @ step, float(-slopes @ step - curvatures @ step**2 / 2)
