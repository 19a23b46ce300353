"""Hamiltonian Monte Carlo, for many points at once."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np

from analysis.mixed.bayes.variances import Height, Variances

SETTLING_MOVES = 30
WANTED_ACCEPTANCE = 0.88


class Target(Protocol):
    free: np.ndarray
    """Which elements of a point move."""
    furthest: np.ndarray

    def at(self, points: np.ndarray, /) -> Height: ...


class Mover:
    def __init__(self, target: Target, random: np.random.Generator, most_steps: int = 24) -> None:
        self.target, self.random, self.most_steps = target, random, most_steps
        self.widths = np.ones(target.free.shape)
        """The posterior SD of each element of a point."""
        self.step = 0.3
        self.reach = 1.9
        """The mean length of a trajectory, in posterior SDs."""
        self._last: tuple[np.ndarray, Height] | None = None

    @np.errstate(all="ignore")
    def move(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the new points, their log-likelihoods, and which of them moved. Do not alter the points."""
        random = self.random
        start = self._last[1] if self._last and self._last[0] is points else self.target.at(points)
        within, length = tuple(range(1, points.ndim)), self.reach * random.uniform(0.5, 1.5)
        steps = min(math.ceil(length / self.step), self.most_steps)
        # Some steps are short, so that a chain can leave a place where the surface is steep.
        sizes = min(length / steps, self.step) * np.minimum(random.uniform(0.1, 4, len(points)), 1)
        strides = np.expand_dims(sizes, within) * self.widths
        momenta = random.standard_normal(points.shape) * self.target.free
        energy, moved, end = (momenta**2).sum(axis=within) / 2 - start.posterior, points, start
        is_lost = np.zeros(len(points), dtype=bool)
        halves = strides / 2
        for _ in range(steps):
            momenta = momenta + halves * end.gradient
            moved = moved + strides * momenta
            is_lost |= ~(np.abs(moved) < self.target.furthest).all(axis=within)
            moved[is_lost] = points[is_lost]
            end = self.target.at(moved)
            momenta = momenta + halves * end.gradient
        gain = energy + end.posterior - (momenta**2).sum(axis=within) / 2
        accepted = ~is_lost & (gain > -random.standard_exponential(len(points)))
        for new, old in zip((moved, *end), (points, *start), strict=True):
            new[~accepted] = old[~accepted]
        self._last = moved, end
        return moved, end.likelihood, accepted

    def adapt(self, accepted: np.ndarray, rate: float) -> None:
        self.step = min(self.step * math.exp(rate * (accepted.mean() - WANTED_ACCEPTANCE)), 0.8)

    def settle(self, positions: np.ndarray, variances: Variances) -> np.ndarray:
        """Move a crowd of positions of the variances to the target, and tune the steps on the way."""
        for number in range(SETTLING_MOVES):
            if number % 3 == 0:
                heights = self.target.at(positions).posterior
                is_stray = heights < np.median(heights) - 10 - 3 * np.sqrt(variances.free.sum())
                positions = variances.positive(positions)
                positions[is_stray] = self.random.choice(positions[~is_stray], is_stray.sum())
                self.widths = positions.std(axis=0)
            positions, _, accepted = self.move(positions)
            self.adapt(accepted, 1.5)
        return positions
