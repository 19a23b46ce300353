"""A robust line, and the spread of the residuals along it (White 2015, section 2.3.3)."""

from dataclasses import dataclass

import numpy as np

# The constants of R's MASS::rlm.
HUBER, NORMAL_MAD = 1.345, 0.6745
MAX_STEPS = 500


@dataclass(frozen=True)
class Line:
    intercept: float
    slope: float
    spread: np.ndarray
    """The expected absolute residual at each point. NaN if most points lie exactly on the line."""


def robust_line(x: np.ndarray, y: np.ndarray) -> Line:
    """Huber's M-estimate, by reweighted least squares."""
    design = np.column_stack([np.ones(len(x)), (x - x.mean()) / x.std()])
    weights, sizes, spread = np.ones(len(x)), np.zeros(len(x)), np.full(len(x), np.nan)
    for _ in range(MAX_STEPS):
        coefficients = np.linalg.lstsq(design * weights[:, None] ** 0.5, y * weights**0.5)[0]
        previous, sizes = sizes, np.abs(y - design @ coefficients)
        if (limit := HUBER * np.median(sizes) / NORMAL_MAD) < 1e-7 * y.std():
            break
        if np.abs(sizes - previous).max() < 1e-8 * limit:
            spread = _expected_sizes(design, sizes)
            break
        weights = limit / np.maximum(sizes, limit)
    slope = coefficients[1] / x.std()
    return Line(coefficients[0] - slope * x.mean(), slope, spread)


def _expected_sizes(design: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Fit a gamma regression with the inverse link. Damped Newton steps keep every mean positive."""
    relative = np.maximum(sizes / sizes.mean(), 1e-6)
    coefficients = np.array([1.0, 0.0])
    for _ in range(MAX_STEPS):
        means = 1 / (design @ coefficients)
        slope = design.T @ (means - relative)
        step = np.linalg.lstsq(design.T @ (design * means[:, None] ** 2), slope)[0]
        if (gain := slope @ step) < 1e-16:
            break
        coefficients += step / (1 + np.sqrt(gain))
    return means * sizes.mean()
