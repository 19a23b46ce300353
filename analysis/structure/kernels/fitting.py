"""Fitting the four kernels by maximum likelihood. Each fit starts from the estimates of a simpler one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from analysis.structure.kernels.likelihood import Grid, Likelihood, Parameters
from analysis.structure.kernels.responses import Responses

# The bound on estimates, in log odds. It is far beyond what noisy data give, so reaching it means divergence.
LIMIT = 30.0
STARTS = 8
MAX_ROUNDS = 40
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Fit:
    at: Parameters
    """The estimates."""
    deviance: float
    parameters: int
    """The number of free parameters, for AIC and BIC."""
    converged: bool


@dataclass(frozen=True)
class Fitter:
    likelihood: Likelihood
    decays: bool
    tick: Callable[[], None]

    def fit(self, start: Parameters) -> Fit:
        """Search on a fixed quadrature grid, move the grid, and repeat until nothing is gained."""
        at, gain = start, np.inf
        for _ in range(MAX_ROUNDS):
            grid = self.likelihood.grid(at)
            before = self.likelihood.loss(at, grid)[0]
            at, loss = self._search(at, grid, self._free(at))
            if (gain := before - loss) < TOLERANCE:
                break
        differences = self.likelihood.differences
        # A feature adds no parameter if its differences are a combination of the others' and a constant.
        redundant = (
            differences.shape[1] - np.linalg.matrix_rank(differences - differences[:1])
            if differences.size
            else 0
        )
        return Fit(at, 2 * loss, int(self._free(at).flat().sum() - redundant), bool(gain < TOLERANCE))

    def best_start(self, starts: list[Parameters]) -> Parameters:
        """Return the best of a quick search from each start, with raters at their likeliest effects."""
        grid, free = self.likelihood.grid(starts[0], nodes=1), self._free(starts[0])
        kernel_alone = free._replace(shared=np.zeros_like(free.shared), root=np.zeros_like(free.root))
        return min((self._search(start, grid, kernel_alone) for start in starts), key=lambda end: end[1])[0]

    def _free(self, at: Parameters) -> Parameters:
        root = np.arange(3) < _root_entries(self.likelihood.responses)
        return Parameters(
            np.ones(len(at.weights), bool), np.array([self.decays]), np.ones(len(at.shared), bool), root
        )

    def _search(self, start: Parameters, grid: Grid, free: Parameters) -> tuple[Parameters, float]:
        flat, moving = start.flat(), free.flat()
        lowest = np.where(np.arange(len(flat)) <= len(start.weights), 0, -LIMIT)
        # Units in which the curvature is about 1, which is what the search assumes at first.
        unit = 3 / np.sqrt(len(self.likelihood.responses.rater))

        def placed(moved: np.ndarray) -> Parameters:
            values = flat.copy()
            values[moving] = moved * unit
            return start.like(values)

        def loss(moved: np.ndarray) -> tuple[float, np.ndarray]:
            self.tick()
            value, gradient = self.likelihood.loss(placed(moved), grid)
            return value, gradient.flat()[moving] * unit

        found = optimize.minimize(
            loss,
            flat[moving] / unit,
            jac=True,
            method="L-BFGS-B",
            bounds=optimize.Bounds(lowest[moving] / unit, LIMIT / unit),
            options={"maxcor": 40, "maxiter": 400, "ftol": 1e-12, "gtol": 1e-3},
        )
        return placed(found.x), found.fun


def _root_entries(responses: Responses) -> int:
    return 0 if responses.raters < 2 else responses.effects * (responses.effects + 1) // 2


def fit_kernels(
    responses: Responses,
    differences: np.ndarray,
    copies: np.ndarray,
    seed: int,
    progress: Callable[[float], None],
) -> tuple[Fit, dict[tuple[str, str], Fit]]:
    """Fit a baseline without features, and each kernel. `copies` counts each column's features."""
    random = np.random.default_rng(seed)
    fits: dict[tuple[str, str], Fit] = {}

    def fitter(columns: np.ndarray, decays: bool) -> Fitter:
        return Fitter(Likelihood(responses, columns), decays, lambda: progress(len(fits) / 4))

    def diffusion(columns: np.ndarray, *simpler: Parameters) -> Fit:
        """Fit the diffusion kernel from several starts, because its likelihood can have several peaks."""
        typical = max((columns @ simpler[0].weights).mean(), 0.1)
        starts = list(simpler)
        for _ in range(STARTS):
            weights = random.exponential(size=columns.shape[1])
            weights *= typical * random.uniform(1, 8) / (columns @ weights).mean()
            decay = random.uniform(0.2, 1.5, 1) / typical
            starts.append(simpler[0]._replace(weights=weights.clip(0, LIMIT), decay=decay))
        chosen = fitter(columns, True)
        return chosen.fit(chosen.best_start(starts))

    def per_feature(fit: Fit) -> Parameters:
        return fit.at._replace(weights=(fit.at.weights * copies).clip(0, LIMIT))

    root = np.where(np.arange(3) < _root_entries(responses), [0.5, 0, 0.3], 0)
    start = Parameters(np.zeros(0), np.zeros(1), responses.start, root)
    baseline = fitter(differences[:, :0], False).fit(start)
    summed = (differences @ copies)[:, None]
    # The gradient is zero at a variance of 0, so a search that started there would never move.
    start = baseline.at._replace(
        weights=np.zeros(1), root=np.where(np.abs(baseline.at.root) < 0.05, root / 4, baseline.at.root)
    )
    fits["linear", "equal"] = equal = fitter(summed, False).fit(start)
    fits["linear", "learned"] = learned = fitter(differences, False).fit(per_feature(equal))
    fits["diffusion", "equal"] = decaying = diffusion(summed, equal.at)
    fits["diffusion", "learned"] = diffusion(differences, learned.at, per_feature(decaying))
    return baseline, fits
