"""Sampling the random effects too, for a model in which they cannot be integrated out well.

That happens when each level's responses say little, as near ceiling. Plain Hamiltonian Monte Carlo on
standardised effects works best in just that case.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from analysis.mixed.bayes.hamiltonian import Mover
from analysis.mixed.bayes.sampler import CHAINS, Chains, Draw, Kept, Sampler, Simulator
from analysis.mixed.bayes.variances import Height
from analysis.mixed.fit.families import Family

WINDOWS = (15, 20, 30, 45, 15)
"""The iterations of each stage of tuning."""
REACH, MOST_STEPS = 2.2, 48
KERNEL_WIDTH = 0.35
REPLICATE_EVERY = 16


class Density:
    """A point has a position of the variances, the coefficients, and the standardised random effects.

    Of the thresholds, it has the first and the logarithms of their gaps.
    """

    def __init__(self, sampler: Sampler) -> None:
        self.model, self.variances, self.of = sampler.model, sampler.variances, sampler.coefficients
        self.cuts = np.cumsum([self.variances.free.size, len(self.of.prior.mean)])
        others = np.ones(len(self.of.prior.mean) + self.model.structure.size)
        self.free = np.append(self.variances.free, others)
        self.furthest = np.append(self.variances.furthest, 200 * others)

    def pack(self, positions: np.ndarray, coefficients: np.ndarray, effects: np.ndarray) -> np.ndarray:
        first = self.of.slopes + 1
        gaps = np.log(np.abs(np.diff(coefficients[:, first - 1 :])) + 1e-3)
        return np.hstack([positions.reshape(len(positions), -1), coefficients[:, :first], gaps, effects])

    def unpack(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        positions, packed, effects = np.split(points, self.cuts, axis=1)
        coefficients, slopes = packed.copy(), self.of.slopes
        coefficients[:, slopes + 1 :] = packed[:, slopes : slopes + 1] + np.exp(
            packed[:, slopes + 1 :]
        ).cumsum(axis=1)
        return positions.reshape(len(points), *self.variances.free.shape), coefficients, effects

    def _by_group(self, effects: np.ndarray) -> list[np.ndarray]:
        return [
            effects[:, g.span].reshape(len(effects), g.levels, g.width) for g in self.model.structure.groups
        ]

    def predictors(self, positions: np.ndarray, coefficients: np.ndarray, effects: np.ndarray) -> np.ndarray:
        return self._predictors(self.variances.roots(positions)[0], coefficients, effects)

    def _predictors(
        self, roots: list[np.ndarray], coefficients: np.ndarray, effects: np.ndarray
    ) -> np.ndarray:
        scaled = [
            (own @ root.mT).reshape(len(own), -1)
            for own, root in zip(self._by_group(effects), roots, strict=True)
        ]
        fixed = coefficients[:, : self.of.slopes] @ self.of.design.T + self.model.offset
        return fixed + (self.model.structure.z @ np.hstack(scaled).T).T

    def at(self, points: np.ndarray) -> Height:
        family, slopes, nothing = self.model.response, self.of.slopes, np.zeros(self.model.rows)
        assert isinstance(family, Family)
        positions, coefficients, effects = self.unpack(points)
        roots = self.variances.roots(positions)[0]
        losses = list(
            map(family.loss, self._predictors(roots, coefficients, effects), coefficients[:, slopes:])
        )
        by_row = -np.array([loss.slope for loss in losses])
        by_thresholds = -np.array([loss.threshold_gradient(nothing, nothing) for loss in losses])
        sums, own = self._by_group((self.model.structure.zt @ by_row.T).T), self._by_group(effects)
        by_effects = np.hstack([(s @ root).reshape(len(s), -1) for s, root in zip(sums, roots, strict=True)])
        by_terms = self.variances.on_terms([s.mT @ each for s, each in zip(sums, own, strict=True)])
        prior, by_positions = self.variances.with_prior(positions, self.variances.parts(positions), by_terms)

        away = coefficients - self.of.prior.mean
        pull, gaps = away @ self.of.prior.precision, points[:, self.cuts[0] + slopes + 1 : self.cuts[1]]
        by_coefficients = np.hstack([by_row @ self.of.design, by_thresholds]) - pull
        # A gap moves every threshold above it.
        by_coefficients[:, slopes:] = by_coefficients[:, slopes:][:, ::-1].cumsum(axis=1)[:, ::-1]
        by_coefficients[:, slopes + 1 :] = by_coefficients[:, slopes + 1 :] * np.exp(gaps) + 1
        prior += gaps.sum(axis=1) - ((pull * away).sum(axis=1) + (effects * effects).sum(axis=1)) / 2
        likelihood = -np.array([loss.total for loss in losses])
        gradient = np.hstack([by_positions.reshape(len(points), -1), by_coefficients, by_effects - effects])
        return Height(likelihood, likelihood + prior, gradient)


class JointSampler(Chains):
    def __init__(self, tuned: Sampler) -> None:
        """Start from where the other sampler's tuning has found the posterior to lie."""
        super().__init__(tuned.coefficients, tuned.variances, tuned.random, tuned.tick)
        self.density = Density(tuned)
        self._spaced: list[np.ndarray] = []
        starts = tuned.crowd[:CHAINS]
        given = list(map(tuned.conditional, starts))
        means = np.array([each.mean for each in given])
        effects = np.array([each.modes @ np.append(-each.mean, 1) for each in given])
        self.points = self.density.pack(starts, means, effects)
        self.mover = Mover(self.density, self.random, MOST_STEPS)
        self.mover.widths[: self.density.cuts[1]], self.mover.step, self.mover.reach = 0.2, 0.1, REACH
        for number, window in enumerate(WINDOWS, start=1):
            seen = []
            for _ in range(window):
                self.tick()
                self.points, _, accepted = self.mover.move(self.points)
                self.mover.adapt(accepted, 0.5)
                seen.append(self.points)
            if number < len(WINDOWS):
                self._fit_widths(np.vstack(seen[window // 3 :]))

    def _fit_widths(self, points: np.ndarray) -> None:
        """A negative SD reverses its effects, so those keep their prior's width of one."""
        positions, cuts = self.density.unpack(points)[0], self.density.cuts
        widths = np.append(
            self.variances.positive(positions).std(axis=0), points[:, cuts[0] : cuts[1]].std(axis=0)
        )
        self.mover.widths[: cuts[1]] = np.maximum(widths, 0.01)

    def extend(self, draws: int, progress: Callable[[float], None] = lambda done: None) -> None:
        iterations = math.ceil(draws / CHAINS)
        for number in range(iterations):
            progress(number / iterations)
            self.tick()
            self.points = self.mover.move(self.points)[0]
            positions, coefficients, _ = self.density.unpack(self.points)
            self.draws.append([Draw(a.copy(), b, 0) for a, b in zip(positions, coefficients, strict=True)])
            if number % REPLICATE_EVERY == 0:
                self._spaced += list(self.points)

    def mixture(self) -> list[Kept]:
        """Put a narrow normal on each draw, drawn inwards so that the mixture keeps their covariance."""
        draws = [draw for each in self.draws[:: self.thinning(CHAINS * len(self.draws))] for draw in each]
        coefficients = np.array([draw.coefficients for draw in draws])
        mean, shrink = coefficients.mean(axis=0), math.sqrt(1 - KERNEL_WIDTH**2)
        spread = (
            KERNEL_WIDTH * np.asarray(np.linalg.qr(coefficients - mean, mode="r")).T / math.sqrt(len(draws))
        )
        return [Kept(draw.position, mean + shrink * (draw.coefficients - mean), spread) for draw in draws]

    def simulator(self) -> Simulator:
        parts = self.density.unpack(self._spaced[self.random.integers(len(self._spaced))][None])
        return Simulator(self.density.predictors(*parts)[0], parts[1][0, self.coefficients.slopes :], 1)
