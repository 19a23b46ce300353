"""Sampling the random effects too, for a model in which each level's responses say little.

Integrating them out is then slow, or near ceiling too noisy. Plain Hamiltonian Monte Carlo on standardised
effects works best in just that case.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from analysis.mixed.bayes.hamiltonian import Mover
from analysis.mixed.bayes.sampler import CHAINS, Chains, Draw, Kept, Sampler, Simulator
from analysis.mixed.bayes.variances import Height
from analysis.mixed.fit.families import Binomial, Family

WINDOWS = (15, 20, 30, 45, 15)
"""The iterations of each stage of tuning."""
REACH, MOST_STEPS = 2.2, 48
KERNEL_WIDTH = 0.35
REPLICATE_EVERY = 16
MIXED_NORMALS = 600
MOST_INFORMATION = 8
"""Up to this ratio of a random effect's variance to that of its measurement, sampling it is quicker."""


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
        self._design = sparse.hstack([sparse.csr_array(self.of.design), self.model.structure.z], format="csr")
        self._transposed = self._design.T.tocsr()

    def pack(self, positions: np.ndarray, coefficients: np.ndarray, effects: np.ndarray) -> np.ndarray:
        first = self.of.slopes + 1
        gaps = np.log(np.abs(np.diff(coefficients[:, first - 1 :])) + 1e-3)
        return np.hstack([positions.reshape(len(positions), -1), coefficients[:, :first], gaps, effects])

    def unpack(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        first, second = self.cuts
        coefficients, slopes = points[:, first:second].copy(), self.of.slopes
        if self.of.thresholds:
            gaps = np.exp(coefficients[:, slopes + 1 :])
            coefficients[:, slopes + 1 :] = coefficients[:, slopes : slopes + 1] + gaps.cumsum(axis=1)
        return points[:, :first].reshape(-1, *self.variances.free.shape), coefficients, points[:, second:]

    def _by_group(self, effects: np.ndarray) -> list[np.ndarray]:
        return [
            effects[:, g.span].reshape(len(effects), g.levels, g.width) for g in self.model.structure.groups
        ]

    def predictors(self, positions: np.ndarray, coefficients: np.ndarray, effects: np.ndarray) -> np.ndarray:
        return self._predictors(self.variances.roots(positions)[0], coefficients, self._by_group(effects))

    def _predictors(
        self, roots: list[np.ndarray], coefficients: np.ndarray, own: list[np.ndarray]
    ) -> np.ndarray:
        scaled = [(each @ root.mT).reshape(len(each), -1) for each, root in zip(own, roots, strict=True)]
        sums = self._design @ np.concatenate([coefficients[:, : self.of.slopes], *scaled], axis=1).T
        return sums.T + self.model.offset

    def _likelihood(self, predictors: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return each point's log-likelihood, with its derivatives by the rows and by the thresholds."""
        family, nothing = self.model.response, np.zeros(self.model.rows)
        if isinstance(family, Binomial) and family.link == "logit":
            # The commonest case is worked out for all the points at once.
            predictors = np.minimum(predictors, 700)
            inverse = 1 + np.exp(predictors)
            slopes = family.y - family.trials + family.trials / inverse
            return predictors @ family.y - np.log(inverse) @ family.trials, slopes, thresholds
        assert isinstance(family, Family)
        losses = list(map(family.loss, np.ascontiguousarray(predictors), thresholds))
        found = ((loss.total, loss.slope, loss.threshold_gradient(nothing, nothing)) for loss in losses)
        return tuple(-np.array(each) for each in zip(*found, strict=True))

    def at(self, points: np.ndarray) -> Height:
        (positions, coefficients, effects), slopes = self.unpack(points), self.of.slopes
        decomposed, own = self.variances.decompose(positions), self._by_group(effects)
        roots = self.variances.roots(positions, decomposed)[0]
        predictors = self._predictors(roots, coefficients, own)
        likelihood, by_row, by_thresholds = self._likelihood(predictors, coefficients[:, slopes:])
        by_column = np.ascontiguousarray((self._transposed @ by_row.T).T)
        sums = self._by_group(by_column[:, slopes:])
        by_effects = [(s @ root).reshape(len(s), -1) for s, root in zip(sums, roots, strict=True)]
        by_terms = self.variances.on_terms([s.mT @ each for s, each in zip(sums, own, strict=True)])
        prior, by_positions = self.variances.with_prior(positions, decomposed, by_terms)

        away = coefficients - self.of.prior.mean
        pull = away @ self.of.prior.precision
        prior -= (np.vecdot(pull, away) + np.vecdot(effects, effects)) / 2
        by_coefficients = np.concatenate([by_column[:, :slopes], by_thresholds], axis=1) - pull
        if self.of.thresholds:
            # A gap moves every threshold above it.
            gaps = points[:, self.cuts[0] + slopes + 1 : self.cuts[1]]
            by_coefficients[:, slopes:] = by_coefficients[:, slopes:][:, ::-1].cumsum(axis=1)[:, ::-1]
            by_coefficients[:, slopes + 1 :] = by_coefficients[:, slopes + 1 :] * np.exp(gaps) + 1
            prior += gaps.sum(axis=1)
        gradient = np.concatenate(
            [by_positions.reshape(len(points), -1), by_coefficients, *by_effects], axis=1
        )
        gradient[:, self.cuts[1] :] -= effects
        return Height(likelihood, likelihood + prior, gradient)


def first_choice(tuned: Sampler) -> Chains:
    """Return the sampler that suits the model."""
    if tuned.is_too_noisy:
        return JointSampler(tuned)
    model, variances = tuned.model, tuned.variances
    if not (
        tuned.way == "particles"
        and model.effects
        and (model.family, model.response.link) == ("binomial", "logit")
    ):
        return tuned
    noise = variances.noise(tuned.linear.weights).diagonal(axis1=1, axis2=2)[variances.used]
    spread = np.median(variances.decompose(tuned.crowd)[0][..., 0] ** 2, axis=0)[variances.used]
    return JointSampler(tuned, estimator=tuned) if (spread / noise).max() <= MOST_INFORMATION else tuned


class JointSampler(Chains):
    def __init__(self, tuned: Sampler, estimator: Sampler | None = None) -> None:
        """Start from where the other sampler's tuning has found the posterior to lie."""
        super().__init__(tuned.coefficients, tuned.variances, tuned.random, tuned.tick)
        self.estimator = estimator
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
        if self.estimator:
            spaced = self.draws[:: math.ceil(CHAINS * len(self.draws) / MIXED_NORMALS)]
            positions = [draw.position for each in spaced for draw in each]
            given = zip(positions, map(self.estimator.conditional, positions), strict=True)
            return [Kept(position, each.mean, each.spread) for position, each in given]
        # Put a narrow normal on each draw, drawn inwards so that the mixture keeps their covariance.
        draws = [draw for each in self.draws[:: self.thinning(CHAINS * len(self.draws))] for draw in each]
        coefficients = np.array([draw.coefficients for draw in draws])
        mean, shrink = coefficients.mean(axis=0), math.sqrt(1 - KERNEL_WIDTH**2)
        spread = (
            KERNEL_WIDTH * np.asarray(np.linalg.qr(coefficients - mean, mode="r")).T / math.sqrt(len(draws))
        )
        return [Kept(draw.position, mean + shrink * (draw.coefficients - mean), spread) for draw in draws]

    def simulator(self) -> Simulator:
        unpacked = self.density.unpack(self._spaced[self.random.integers(len(self._spaced))][None])
        return Simulator(self.density.predictors(*unpacked)[0], unpacked[1][0, self.coefficients.slopes :], 1)
