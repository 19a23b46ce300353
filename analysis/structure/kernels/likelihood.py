"""A kernel's likelihood, with the raters' effects integrated out by adaptive Gauss-Hermite quadrature."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special

from analysis.structure.kernels.responses import Responses

NODES = 5
MAX_MODE_STEPS = 50
DIFFERENCE = 1e-5
LOWER = np.tril_indices(2)


class Parameters(NamedTuple):
    weights: np.ndarray
    """The weight of each column of `Likelihood.differences`."""
    decay: np.ndarray
    """One number. At 0 the kernel is linear."""
    shared: np.ndarray
    """The response model's parameters that all raters share: position biases or thresholds."""
    root: np.ndarray
    """The lower triangle of a square root of the covariance of a rater's two effects."""

    def flat(self) -> np.ndarray:
        return np.concatenate(self)

    def like(self, flat: np.ndarray) -> "Parameters":
        return Parameters(*np.split(flat, np.cumsum([len(field) for field in self[:-1]])))


class Grid(NamedTuple):
    """The quadrature nodes for each rater's standardised effects, and the log of each node's weight."""

    nodes: np.ndarray
    log_weights: np.ndarray


def similarity_at(distance: np.ndarray, decay: float) -> np.ndarray:
    """The diffusion kernel, (exp(-decay × distance) - 1) / decay. With no decay it is minus the distance."""
    return -distance * special.exprel(-decay * distance)


@dataclass(frozen=True)
class Likelihood:
    responses: Responses
    differences: np.ndarray
    """For each pair and weight, on how many of the features with that weight the two words differ."""

    def loss(self, at: Parameters, grid: Grid) -> tuple[float, Parameters]:
        """The negative log-likelihood, and its gradient."""
        distance, decay = self.differences @ at.weights, at.decay[0]
        values, derivatives = self.responses.evaluate(
            similarity_at(distance, decay), at.shared, grid.nodes @ _root(at).T
        )
        joint = values + grid.log_weights
        totals = special.logsumexp(joint, axis=1)
        by = derivatives(-np.exp(joint - totals[:, None]))
        fall = decay * distance
        by_decay = distance**2 * np.where(fall < 1e-8, 0.5, special.gammainc(2, fall) / fall.clip(1e-8) ** 2)
        return -totals.sum(), Parameters(
            -(by.by_similarity * np.exp(-fall)) @ self.differences,
            np.array([by.by_similarity @ by_decay]),
            by.by_shared,
            np.einsum("rqi,rqj->ij", by.by_effects, grid.nodes)[LOWER],
        )

    def grid(self, at: Parameters, nodes: int = NODES) -> Grid:
        """Centre the nodes on each rater's likeliest effects, and space them by their uncertainty."""
        modes, roots = self._modes(at)
        line, weights = special.roots_hermitenorm(nodes)
        square = np.array(list(product(line, repeat=2)))
        places = modes[:, None] + square @ roots.transpose(0, 2, 1)
        log_weights = np.log(np.outer(weights, weights).ravel() / (2 * np.pi)) + (square**2).sum(axis=1) / 2
        return Grid(places, log_weights - (places**2).sum(axis=2) / 2 + np.linalg.slogdet(roots)[1][:, None])

    def _modes(self, at: Parameters) -> tuple[np.ndarray, np.ndarray]:
        """Find all raters' likeliest effects by Newton's method, and a square root of each covariance."""
        similarity, root = similarity_at(self.differences @ at.weights, at.decay[0]), _root(at)
        beside = DIFFERENCE * np.array([[0, 0], [1, 0], [0, 1]])
        count = self.responses.raters
        modes, steps, roots = np.zeros((count, 2)), np.zeros((count, 2)), np.zeros((count, 2, 2))
        best = np.full(count, -np.inf)
        for _ in range(MAX_MODE_STEPS):
            tried = (modes + steps)[:, None] + beside
            values, derivatives = self.responses.evaluate(similarity, at.shared, tried @ root.T)
            value = values[:, 0] - (tried[:, 0] ** 2).sum(axis=1) / 2
            slopes = derivatives(np.ones_like(values)).by_effects @ root - tried
            curvatures, axes = np.linalg.eigh((slopes[:, :1] - slopes[:, 1:]) / DIFFERENCE)
            # The prior alone has a curvature of 1, so a much smaller value is unreliable.
            curvatures = curvatures.clip(0.25)
            better = value >= best
            modes[better], best[better] = tried[better, 0], value[better]
            roots[better] = (axes / np.sqrt(curvatures)[:, None] @ axes.transpose(0, 2, 1))[better]
            newton = (roots @ roots @ slopes[:, 0, :, None])[..., 0]
            newton /= np.abs(newton).max(axis=1, keepdims=True).clip(1)
            steps = np.where(better[:, None], newton, steps / 2)
            if np.abs(steps).max() < 1e-5:
                break
        return modes, roots


def _root(at: Parameters) -> np.ndarray:
    root = np.zeros((2, 2))
    root[LOWER] = at.root
    return root
