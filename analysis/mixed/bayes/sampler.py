"""Sampling the variances, with the coefficients and the random effects integrated out.

Each move is proposed on a surrogate and accepted by the likelihood (Christen and Fox 2005). A gaussian model
has that as a `formula`. In other families `particles` estimate it without bias, which leaves the posterior
exact (Andrieu and Roberts 2009). If the model is so large that the estimate is too noisy, an `expansion` of
its logarithm to second order stands in. Each chain has its own random numbers for that, so R-hat also shows
whether the expansions agree.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from analysis.errors import FlorpError
from analysis.mixed.bayes.conditional import Coefficients, Conditional, Linear
from analysis.mixed.bayes.hamiltonian import Mover
from analysis.mixed.bayes.priors import Normal, Scales
from analysis.mixed.bayes.variances import Surrogate, Variances
from analysis.mixed.fit.model import Model

Way = Literal["formula", "particles", "expansion"]
CHAINS = 8
BURN_IN = 30
FEWEST_ROUNDS, MOST_ROUNDS = 2, 8
WANTED_NOISE = 0.2
"""The relative variance that an estimate of the likelihood should have."""
FEWEST_PAIRS, MOST_PAIRS = 5, 12
FRESH_SHARE = 0.85
FEWEST_ROWS_TO_EXPAND = 2500
MOST_KEPT_CELLS = 20_000_000


@dataclass(frozen=True)
class State:
    position: np.ndarray
    """The variances, as `Variances` lays them out."""
    likelihood: float
    """Its logarithm at that position, or an estimate of it."""
    given: Conditional
    """The coefficients' posterior, given those variances."""
    coefficients: np.ndarray | None = None
    """A draw of the coefficients, where their posterior is not taken to be normal."""
    correction: float = 0
    """The second-order term of an expansion."""


class Draw(NamedTuple):
    position: np.ndarray
    coefficients: np.ndarray
    correction: float


class Kept(NamedTuple):
    """A position, with the coefficients' normal posterior there."""

    position: np.ndarray
    mean: np.ndarray
    spread: np.ndarray


class Simulator(NamedTuple):
    """What one draw needs to simulate the responses."""

    predictor: np.ndarray
    thresholds: np.ndarray
    sigma: float


class Chains(ABC):
    """The Markov chains of one model, which can be extended until they converge."""

    is_exact = True
    estimator: Sampler | None = None
    """The sampler that estimates the true likelihood, where a linear model stands in for it."""

    def __init__(
        self,
        coefficients: Coefficients,
        variances: Variances,
        random: np.random.Generator,
        tick: Callable[[], None],
    ) -> None:
        self.model, self.coefficients, self.variances = coefficients.model, coefficients, variances
        self.random, self.tick = random, tick
        self.draws: list[list[Draw]] = []
        """A draw from each chain, for each iteration."""

    @abstractmethod
    def extend(self, draws: int, progress: Callable[[float], None] = lambda done: None) -> None: ...

    @abstractmethod
    def mixture(self) -> list[Kept]:
        """Return the coefficients' posterior as a mixture of normals."""

    @abstractmethod
    def simulator(self) -> Simulator:
        """Pick a draw at random, with its random effects."""

    def thinning(self, draws: int) -> int:
        """The mixture keeps one iteration in this many, so that it fits in memory."""
        return 1 + draws * self.coefficients.prior.covariance.size // MOST_KEPT_CELLS


class Sampler(Chains):
    def __init__(self, model: Model, scales: Scales, seed: int, tick: Callable[[], None]) -> None:
        """Find where the posterior lies, and tune the proposals."""
        super().__init__(
            Coefficients(model, scales), Variances(model, scales), np.random.default_rng(seed), tick
        )
        self.linear, self.pairs = Linear.start(self.coefficients), 4
        self.way: Way = "formula" if model.family == "gaussian" else "particles"
        self.estimator = None if self.way == "formula" else self
        self.is_too_noisy = False
        """Whether the likelihood has no estimate that is good enough."""
        self._seeds = self.random.integers(2**32, size=CHAINS)
        self._states: list[State] = []
        self._kept: list[Kept] = []
        try:
            self.crowd = self._tune(self._start())
            if self.way == "particles":
                self._choose_way(self.crowd[:12])
        except np.linalg.LinAlgError:
            raise _no_start() from None

    def _burn_in(self) -> None:
        crowd = self.crowd if self.is_exact else self._tune(self.crowd)
        self._states = [self._first_state(crowd, chain) for chain in range(CHAINS)]
        self._guesses = self.surrogate.at(self._positions()).likelihood
        for _ in range(BURN_IN // 10):
            if np.mean([self._advance() for _ in range(10)]) < 0.4:
                self.mover.reach *= 0.6

    def conditional(self, position: np.ndarray, prior: Normal | None = None) -> Conditional:
        self.tick()
        roots, sigma = self.variances.roots(position)
        return Conditional(self.linear, roots, float(sigma), prior)

    def estimate(
        self, position: np.ndarray, seed: int, prior: Normal | None = None, pairs: int = 0
    ) -> State | None:
        """Estimate the likelihood of a position, or return None if it is zero."""
        try:
            given = self.conditional(position, prior)
        except np.linalg.LinAlgError:
            return None
        if self.way == "formula":
            return State(position, given.gaussian_likelihood(), given)
        random = np.random.default_rng(seed)
        drawn = given.particles(pairs or self.pairs, random, heavy_tails=self.is_exact)
        if self.is_exact:
            found = State(position, drawn.log_mean, given, drawn.coefficients[drawn.pick(random)].copy())
        else:
            mean, variance = drawn.cumulants
            found = State(position, mean + variance / 2, given, None, variance / 2)
        return found if math.isfinite(found.likelihood) else None

    def _start(self) -> np.ndarray:
        crowd = self.variances.scattered(60 + 3 * Surrogate.weight_count(self.variances), self.random)
        for _ in range(0 if self.way == "formula" else 10):
            self.linear = self.linear.improved(
                [self.conditional(crowd.mean(axis=0)).particles(1, self.random)], 0
            )
        return crowd

    def _tune(self, crowd: np.ndarray) -> np.ndarray:
        """Fit the surrogate where its own posterior lies, until it predicts the likelihoods there."""
        error = np.inf
        for number in range(MOST_ROUNDS):
            for count in () if self.way == "formula" else (4, 4, 8, 16):
                drawn = [
                    self.conditional(each).particles(4, self.random)
                    for each in self.random.choice(crowd, count)
                ]
                self.linear = self.linear.improved(drawn, 1)
            # With the same random numbers for every position, the likelihoods lie on a smooth surface.
            states = (self.estimate(position, self._seeds[0]) for position in crowd)
            values = np.array([state.likelihood if state else np.nan for state in states])
            positions, values = crowd[~np.isnan(values)], values[~np.isnan(values)]
            if len(values) < len(crowd) / 2:
                raise _no_start()
            if number:
                error = np.std(values - self.surrogate.at(positions).likelihood)
            self.surrogate: Surrogate = Surrogate(
                self.variances, self.variances.noise(self.linear.weights), positions, values
            )
            self.mover = Mover(self.surrogate, self.random)
            crowd = self.mover.settle(crowd, self.variances)
            left = np.std(values - self.surrogate.at(positions).likelihood)
            if number + 1 >= FEWEST_ROUNDS and error < max(0.4, min(2 * left, 1.5)):
                break
        return crowd

    def _choose_way(self, positions: np.ndarray) -> None:
        """Find how many pairs of particles an estimate needs, and choose another way if they are too many."""
        noises = []
        for position in positions:
            drawn = self.conditional(position).particles(48, self.random, heavy_tails=True)
            pairs = drawn.log_weights.reshape(2, -1)
            odd = np.subtract(*pairs[:, np.isfinite(pairs).all(axis=0)]) / 2
            seen = np.exp(pairs - drawn.log_mean).mean(axis=0).var()
            # A sample seldom holds the largest weights, so the variance is also worked out from their logs.
            typical = (np.median(np.abs(odd)) / 0.6745) ** 2 if len(odd) else np.inf
            noises.append(max(seen, np.cosh(min(typical, 50)) - 1))
        needed = math.ceil(np.median(noises) / WANTED_NOISE)
        self.pairs = min(max(needed, FEWEST_PAIRS), MOST_PAIRS)
        if needed > MOST_PAIRS and self.model.rows >= FEWEST_ROWS_TO_EXPAND:
            self.way, self.is_exact = "expansion", False
        else:
            self.is_too_noisy = needed > MOST_PAIRS

    def _first_state(self, crowd: np.ndarray, chain: int) -> State:
        for position in crowd[chain::CHAINS]:
            if state := self.estimate(position, self._seeds[chain]):
                return state
        raise _no_start()

    def _positions(self) -> np.ndarray:
        return np.array([state.position for state in self._states])

    def _advance(self) -> float:
        """Move each chain once, and return the share of them that moved."""
        positions, proposed, moves = self._positions(), np.zeros(CHAINS, dtype=bool), 0
        # A second move costs little, and makes the proposal nearly independent of the start.
        for _ in range(2 if self.mover.reach > 1 else 1):
            positions, guesses, moved = self.mover.move(positions)
            proposed |= moved
        for chain in range(CHAINS):
            # Keeping the random numbers now and then lets a chain move on from a lucky estimate. An
            # expansion always keeps them, because it must give one value for one position.
            is_fresh = self.is_exact and self.random.random() < FRESH_SHARE
            seed = int(self.random.integers(2**62)) if is_fresh else self._seeds[chain]
            new = self.estimate(positions[chain], seed) if proposed[chain] else None
            surplus = self._states[chain].likelihood - self._guesses[chain]
            if new and new.likelihood - guesses[chain] - surplus > -self.random.standard_exponential():
                self._states[chain], self._guesses[chain], self._seeds[chain] = new, guesses[chain], seed
                moves += 1
        return moves / CHAINS

    def extend(self, draws: int, progress: Callable[[float], None] = lambda done: None) -> None:
        iterations, every = math.ceil(draws / CHAINS), self.thinning(draws)
        if not self._states:
            self._burn_in()
        for number in range(iterations):
            progress(number / iterations)
            self._advance()
            self.draws.append(
                [Draw(each.position, self._draw(each), each.correction) for each in self._states]
            )
            if number % every == 0:
                self._kept += [
                    Kept(each.position, each.given.mean, each.given.spread) for each in self._states
                ]

    def mixture(self) -> list[Kept]:
        return self._kept

    def simulator(self) -> Simulator:
        given = self.conditional(self._kept[self.random.integers(len(self._kept))].position)
        drawn = given.particles(self.pairs if self.is_exact else 1, self.random)
        pick = drawn.pick(self.random)
        thresholds = np.sort(drawn.coefficients[pick, self.coefficients.slopes :])
        return Simulator(drawn.predictors[pick] + self.model.offset, thresholds, given.sigma)

    def _draw(self, state: State) -> np.ndarray:
        if state.coefficients is not None:
            return state.coefficients
        drawn = state.given.mean + state.given.spread @ self.random.standard_normal(len(state.given.mean))
        drawn[self.coefficients.slopes :].sort()
        return drawn


def _no_start() -> FlorpError:
    return FlorpError(
        "The sampler found no place to start. Look for extreme values or offsets, and for {--priors} that "
        "are far from the response's scale.",
        code="no_start",
    )
