"""Each family's negative log-likelihood (its loss) as a function of the linear predictor."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

LINKS = {
    "gaussian": ("identity",),
    "lognormal": ("identity",),
    "binomial": ("logit", "probit"),
    "poisson": ("log",),
    "ordinal": ("logit", "probit"),
}
INVERSE_LINKS = {"identity": np.positive, "log": np.exp, "logit": special.expit, "probit": special.ndtr}
QUANTILES = {"logit": special.logit, "probit": special.ndtri}
# Stands for the infinite thresholds at the ends of a scale.
FAR = 1e4


class Loss:
    """The loss summed over rows, with each row's derivatives by its linear predictor."""

    total: float
    slope: np.ndarray
    curvature: np.ndarray

    @property
    def weight(self) -> np.ndarray:
        """The row weights in the Laplace approximation's determinant. Usually they are the curvature."""
        return self.curvature

    @property
    def weight_slope(self) -> np.ndarray:
        raise NotImplementedError

    def threshold_gradient(self, half_variances: np.ndarray, adjoint: np.ndarray) -> np.ndarray:
        """The derivative of loss + half_variances * weight - adjoint * slope by each threshold."""
        return np.empty(0)

    def threshold_curvature(self) -> tuple[np.ndarray, np.ndarray]:
        """Second derivatives: by each row's predictor and a threshold, and by two thresholds."""
        return np.empty((len(self.slope), 0)), np.empty((0, 0))


@dataclass(frozen=True)
class Response(ABC):
    link: str
    y: np.ndarray

    @property
    def observations(self) -> int:
        return len(self.y)

    @abstractmethod
    def draw(self, predictor: np.ndarray, thresholds: np.ndarray, random: np.random.Generator) -> Response:
        """Simulate new responses to the same rows."""

    @abstractmethod
    def moments(self, predictor: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of y."""


@dataclass(frozen=True)
class Gaussian(Response):
    sd: float = 1.0
    """The residual SD with which `draw` and `moments` work."""

    def draw(self, predictor: np.ndarray, thresholds: np.ndarray, random: np.random.Generator) -> Response:
        return replace(self, y=random.normal(predictor, self.sd))

    def moments(self, predictor: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return predictor, np.full(len(predictor), self.sd**2)


class Family(Response):
    """A response whose likelihood needs the Laplace approximation."""

    @abstractmethod
    def loss(self, predictor: np.ndarray, thresholds: np.ndarray) -> Loss: ...

    @abstractmethod
    def start(self, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return starting values for the linear predictor (minus the offset) and for the thresholds."""


class Poisson(Family):
    @cached_property
    def constant(self) -> float:
        """The loss of a perfect fit. It is added separately to keep precision with large counts."""
        return float((special.gammaln(self.y + 1) + self.y - special.xlogy(self.y, self.y)).sum())

    @cached_property
    def log_y(self) -> np.ndarray:
        return np.log(np.maximum(self.y, 1))

    def loss(self, predictor: np.ndarray, thresholds: np.ndarray) -> Loss:
        return _PoissonLoss(self, predictor)

    def start(self, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.log(self.y + min(self.y.mean(), 0.5)) - offset, np.empty(0)

    def draw(self, predictor: np.ndarray, thresholds: np.ndarray, random: np.random.Generator) -> Response:
        return replace(self, y=random.poisson(np.exp(np.minimum(predictor, 40))).astype(float))

    def moments(self, predictor: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.exp(predictor), np.exp(predictor)


class _PoissonLoss(Loss):
    def __init__(self, family: Poisson, predictor: np.ndarray) -> None:
        self.curvature = np.exp(predictor)
        self.slope = self.curvature - family.y
        self.total = (self.slope - family.y * (predictor - family.log_y)).sum() + family.constant

    @property
    def weight_slope(self) -> np.ndarray:
        return self.curvature


@dataclass(frozen=True)
class Binomial(Family):
    trials: np.ndarray

    @property
    def observations(self) -> int:
        return int(self.trials.sum())

    @cached_property
    def constant(self) -> float:
        y, trials = self.y[self.trials > 1], self.trials[self.trials > 1]
        return float((np.log1p(trials) + special.betaln(y + 1, trials - y + 1)).sum())

    def loss(self, predictor: np.ndarray, thresholds: np.ndarray) -> Loss:
        return (_LogitLoss if self.link == "logit" else _ProbitLoss)(self, predictor)

    def start(self, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return QUANTILES[self.link]((self.y + 0.15) / (self.trials + 0.3)) - offset, np.empty(0)

    def draw(self, predictor: np.ndarray, thresholds: np.ndarray, random: np.random.Generator) -> Response:
        chances = INVERSE_LINKS[self.link](predictor)
        return replace(self, y=random.binomial(self.trials.astype(int), chances).astype(float))

    def moments(self, predictor: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances = INVERSE_LINKS[self.link](predictor)
        return self.trials * chances, self.trials * chances * (1 - chances)


class _LogitLoss(Loss):
    def __init__(self, family: Binomial, predictor: np.ndarray) -> None:
        odds = np.exp(-np.abs(predictor))
        larger = 1 / (1 + odds)
        self.chance = np.where(predictor > 0, larger, odds * larger)
        softplus = np.maximum(predictor, 0) + np.log1p(odds)
        self.total = (family.trials * softplus - family.y * predictor).sum() + family.constant
        self.slope = family.trials * self.chance - family.y
        self.curvature = family.trials * odds * larger * larger

    @property
    def weight_slope(self) -> np.ndarray:
        return self.curvature * (1 - 2 * self.chance)


class _ProbitLoss(Loss):
    def __init__(self, family: Binomial, predictor: np.ndarray) -> None:
        self.trials, self.predictor = family.trials, predictor
        successes, failures = family.y, family.trials - family.y
        log_yes, log_no = special.log_ndtr(predictor), special.log_ndtr(-predictor)
        log_density = _log_normal_density(predictor)
        self.yes, self.no = yes, no = np.exp(log_density - log_yes), np.exp(log_density - log_no)
        self.total = family.constant - successes @ log_yes - failures @ log_no
        self.slope = failures * no - successes * yes
        self.curvature = successes * yes * (yes + predictor) + failures * no * (no - predictor)

    @property
    def weight(self) -> np.ndarray:
        """The expected curvature. Using it makes the likelihood agree with glmer's."""
        return self.trials * self.yes * self.no

    @property
    def weight_slope(self) -> np.ndarray:
        return self.weight * (self.no - self.yes - 2 * self.predictor)


@dataclass(frozen=True)
class Ordinal(Family):
    """P(y <= k) = F(threshold k - predictor), with y counted from 0."""

    categories: tuple[str, ...]
    """The ratings that occur in the data, from low to high."""
    scale: tuple[str, ...] = ()
    """Every rating of the scale in order, including unused ones. Empty if the scale is unknown."""

    def loss(self, predictor: np.ndarray, thresholds: np.ndarray) -> Loss:
        edges = np.concatenate([[-FAR], thresholds, [FAR]])
        return (_CumulativeLogit if self.link == "logit" else _CumulativeProbit)(self.y, edges, predictor)

    def start(self, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = np.cumsum(np.bincount(self.y))[:-1] / len(self.y)
        return np.zeros(len(self.y)), 1.3 * QUANTILES[self.link](shares) + offset.mean()

    def draw(self, predictor: np.ndarray, thresholds: np.ndarray, random: np.random.Generator) -> Response:
        latent = predictor + QUANTILES[self.link](random.random(len(predictor)))
        used, y = np.unique(np.searchsorted(thresholds, latent), return_inverse=True)
        return replace(self, y=y, categories=tuple(self.categories[category] for category in used))

    def chances(self, predictor: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        return np.diff(INVERSE_LINKS[self.link](thresholds - predictor[..., None]), prepend=0, append=1)

    def moments(self, predictor: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances, ranks = self.chances(predictor, thresholds), np.arange(len(thresholds) + 1)
        return chances @ ranks, chances @ ranks**2 - (chances @ ranks) ** 2


class _CumulativeLoss(Loss, ABC):
    """Each rating lies between two thresholds, its edges. Pairs of arrays are (upper edge, lower edge)."""

    def __init__(self, y: np.ndarray, edges: np.ndarray) -> None:
        self.y, self.count = y, len(edges) - 1

    @abstractmethod
    def _loss_by_edges(self) -> tuple[np.ndarray, np.ndarray]: ...

    @abstractmethod
    def _slope_by_edges(self) -> tuple[np.ndarray, np.ndarray]: ...

    @abstractmethod
    def _weight_by_edges(self) -> tuple[np.ndarray, np.ndarray]: ...

    @abstractmethod
    def _loss_by_both(self) -> np.ndarray: ...

    @property
    def weight_slope(self) -> np.ndarray:
        return -np.add(*self._weight_by_edges())

    def threshold_gradient(self, half_variances: np.ndarray, adjoint: np.ndarray) -> np.ndarray:
        upper, lower = (
            np.bincount(self.y, loss + half_variances * weight - adjoint * slope, self.count)
            for loss, slope, weight in zip(
                self._loss_by_edges(), self._slope_by_edges(), self._weight_by_edges(), strict=True
            )
        )
        return upper[:-1] + lower[1:]

    def threshold_curvature(self) -> tuple[np.ndarray, np.ndarray]:
        mixed, rows = np.zeros((len(self.y), self.count + 1)), np.arange(len(self.y))
        mixed[rows, self.y + 1], mixed[rows, self.y] = self._slope_by_edges()
        both = np.bincount(self.y, self._loss_by_both(), self.count)
        pure = np.diag(both, 1) + np.diag(both, -1)
        # Moving every edge and the predictor together changes nothing, which fixes the diagonal.
        pure -= np.diag(mixed.sum(0) + pure.sum(0))
        return mixed[:, 1:-1], pure[1:-1, 1:-1]


class _CumulativeLogit(_CumulativeLoss):
    """F(a) - F(b) = F(a) F(-b) (1 - exp(b - a)), and the last factor is constant within a category."""

    def __init__(self, y: np.ndarray, edges: np.ndarray, predictor: np.ndarray) -> None:
        super().__init__(y, edges)
        gaps = np.diff(edges)
        self.by_gap = np.exp(-gaps) / -np.expm1(-gaps)
        odds, edge_odds = np.exp(np.clip(predictor, -300, 300)), np.exp(-edges)
        self.under = 1 / (1 + odds * edge_odds[1:][y])
        self.over = 1 / (1 + (1 / edge_odds[:-1])[y] / odds)
        self.total = -np.log(self.under * self.over * -np.expm1(-gaps)[y]).sum()
        self.slope = self.over - self.under
        self.densities = self.under * (1 - self.under), self.over * (1 - self.over)
        self.curvature = np.add(*self.densities)

    def _loss_by_edges(self) -> tuple[np.ndarray, np.ndarray]:
        by_gap = self.by_gap[self.y]
        return self.under - 1 - by_gap, 1 - self.over + by_gap

    def _slope_by_edges(self) -> tuple[np.ndarray, np.ndarray]:
        return -self.densities[0], -self.densities[1]

    def _weight_by_edges(self) -> tuple[np.ndarray, np.ndarray]:
        return self.densities[0] * (1 - 2 * self.under), self.densities[1] * (2 * self.over - 1)

    def _loss_by_both(self) -> np.ndarray:
        return (-self.by_gap * (1 + self.by_gap))[self.y]


class _CumulativeProbit(_CumulativeLoss):
    def __init__(self, y: np.ndarray, edges: np.ndarray, predictor: np.ndarray) -> None:
        super().__init__(y, edges)
        self.a, self.b = a, b = edges[1:][y] - predictor, edges[:-1][y] - predictor
        # The lower tail is more precise, so an interval in the upper tail is mirrored.
        mirrored = a + b > 0
        high, low = special.log_ndtr(np.where(mirrored, -b, a)), special.log_ndtr(np.where(mirrored, -a, b))
        log_chance = high + np.log(-np.expm1(low - high))
        self.at_a, self.at_b = (np.exp(_log_normal_density(edge) - log_chance) for edge in (a, b))
        self.total = -log_chance.sum()
        self.slope = self.at_a - self.at_b
        self.moment = a * self.at_a - b * self.at_b
        self.curvature = self.moment + self.slope**2

    def _loss_by_edges(self) -> tuple[np.ndarray, np.ndarray]:
        return -self.at_a, self.at_b

    def _slope_by_edges(self) -> tuple[np.ndarray, np.ndarray]:
        return -self.at_a * (self.a + self.slope), self.at_b * (self.b + self.slope)

    def _weight_by_edges(self) -> tuple[np.ndarray, np.ndarray]:
        upper, lower = self._slope_by_edges()
        return (
            self.at_a * (1 - self.a**2 - self.moment) + 2 * self.slope * upper,
            -self.at_b * (1 - self.b**2 - self.moment) + 2 * self.slope * lower,
        )

    def _loss_by_both(self) -> np.ndarray:
        return -self.at_a * self.at_b


def _log_normal_density(x: np.ndarray) -> np.ndarray:
    return -(x * x + np.log(2 * np.pi)) / 2
