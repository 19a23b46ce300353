"""The variances as the sampler moves them, and a cheap stand-in for their likelihood.

A position has a lower-triangular matrix for each random term, and one for a gaussian residual, all padded to
one width. Its diagonal has the SDs in units of their priors' scales. They may be negative, which removes the
boundary at zero. The elements below it give the correlations. Many positions are handled at once.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from analysis.mixed.bayes.priors import Scales, sd_scales
from analysis.mixed.fit.model import Model
from analysis.mixed.fit.random_effects import Roots

# Added to a level's information, for a slope that the design does not determine.
RIDGE = 0.05
# A trajectory that leaves this range has diverged, and its matrices may not be invertible.
FURTHEST_ANGLE, FURTHEST_SD = 8, 1e4


class Variances:
    def __init__(self, model: Model, scales: Scales) -> None:
        self.model, self.has_residual = model, model.family == "gaussian"
        self.scales = sd_scales(model, scales) + ([np.array([scales.residual])] if self.has_residual else [])
        widths = np.array([len(each) for each in self.scales] or [0])
        self.identity = np.eye(max(widths.max(), 1))
        self.used = np.arange(len(self.identity)) < widths[:, None]
        self.free = self.used[:, :, None] & np.tri(len(self.identity), dtype=bool)
        self.below = self.free & (self.identity == 0)
        self.furthest = np.where(self.below, FURTHEST_ANGLE, FURTHEST_SD)
        self.lkj_power = (widths + 2 * scales.correlation - 1)[:, None]
        """Under the LKJ prior, a row's density is its length to minus this power."""
        places = zip(model.structure.places, self.scales, strict=False)
        self._to_orthogonal = [np.linalg.inv(place.basis) * scale for place, scale in places]

    def scattered(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Return starting positions, spread over the sizes that variances usually have."""
        normal = random.standard_normal((count, *self.free.shape))
        return np.where(self.below, 0.4 * normal, 0.35 * np.exp(0.5 * normal)) * self.free

    def decompose(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the signed SDs, the roots of the correlation matrices, and their rows' raw lengths."""
        rows = np.sinh(positions * self.below) + self.identity
        lengths = np.sqrt((rows * rows).sum(axis=-1, keepdims=True))
        return positions.diagonal(axis1=-2, axis2=-1)[..., None], rows / lengths, lengths

    def positive(self, positions: np.ndarray) -> np.ndarray:
        """Return the positions that have the same variances, and no negative SD."""
        signs = np.where(positions.diagonal(axis1=-2, axis2=-1) < 0, -1, 1)
        return np.where(self.below, positions * signs[..., None] * signs[..., None, :], np.abs(positions))

    def roots(
        self, positions: np.ndarray, decomposed: tuple[np.ndarray, ...] = ()
    ) -> tuple[Roots, np.ndarray]:
        """Return each group's root, and the residual SD, of one position or of several."""
        structure, lead = self.model.structure, positions.shape[:-3]
        sds, directions, _ = decomposed or self.decompose(positions)
        roots, terms = (
            [np.zeros((*lead, group.width, group.width)) for group in structure.groups],
            sds * directions,
        )
        for index, (place, turn) in enumerate(zip(structure.places, self._to_orthogonal, strict=True)):
            roots[place.group][..., place.span, place.span] = (
                turn @ terms[..., index, : len(turn), : len(turn)]
            )
        return roots, np.abs(positions[..., -1, 0, 0]) * self.scales[-1][0] if self.has_residual else np.ones(
            lead
        )

    def on_terms(self, by_roots: Roots) -> np.ndarray:
        """Turn gradients by each group's root into gradients by each term's."""
        found = np.zeros((len(by_roots[0]), *self.free.shape))
        for index, (place, turn) in enumerate(
            zip(self.model.structure.places, self._to_orthogonal, strict=True)
        ):
            found[:, index, : len(turn), : len(turn)] = (
                turn.T @ by_roots[place.group][:, place.span, place.span]
            )
        return found

    def with_prior(
        self, positions: np.ndarray, decomposed: tuple[np.ndarray, ...], by_terms: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the log prior, and the posterior's gradient given the likelihood's by each term's root."""
        (sds, directions, lengths), power = decomposed, self.lkj_power[..., None]
        by_sd = (by_terms * directions).sum(axis=-1, keepdims=True)
        by_row = (sds * (by_terms - directions * by_sd) - power * directions) / lengths
        angles = positions * self.below
        stretch = np.cosh(angles)
        gradient = np.where(self.below, by_row * stretch + np.tanh(angles), (by_sd - sds) * self.identity)
        prior = np.log(stretch).sum(axis=-1, keepdims=True) - power * np.log(lengths) - sds * sds / 2
        return prior.sum(axis=(1, 2, 3)), gradient * self.free

    def noise(self, weights: np.ndarray) -> np.ndarray:
        """For each term, the covariance with which an average level's effects are measured."""
        found = np.zeros(self.free.shape)
        for term, scale, block in zip(self.model.effects, self.scales, found, strict=False):
            values = term.values * scale / (self.scales[-1] if self.has_residual else 1)
            information = values.T @ (weights[:, None] * values) / len(term.levels)
            block[: len(scale), : len(scale)] = np.linalg.inv(information + RIDGE * np.eye(len(scale)))
        return found


class Height(NamedTuple):
    likelihood: np.ndarray
    posterior: np.ndarray
    gradient: np.ndarray


class Surrogate:
    """The log-likelihood that a balanced design would have, with weights fitted to the true one.

    With M as a term's covariance plus its `noise`, that is linear in log det M and in the inverse of M.
    Products of the log-determinants allow for terms that compete. It only proposes moves, so its errors
    cost speed and never accuracy.
    """

    def __init__(
        self, variances: Variances, noise: np.ndarray, positions: np.ndarray, values: np.ndarray
    ) -> None:
        self.variances, self.noise = variances, noise
        self.free, self.furthest = variances.free, variances.furthest
        self._padding = variances.identity * ~variances.used[:, :, None]
        logdets, inverses = self._matrices(*variances.decompose(positions)[:2])
        self._centre, self._reach = logdets.mean(axis=0), 4 * logdets.std(axis=0) + 1e-9
        near, pairs = np.tanh((logdets - self._centre) / self._reach), np.triu_indices(len(noise), 1)
        features = np.hstack([logdets, inverses[:, variances.free], near[:, pairs[0]] * near[:, pairs[1]]])
        weights = _regress(features, values)
        self._by_logdet, by_inverse, by_pair = np.split(
            weights, np.cumsum([len(noise), variances.free.sum()])
        )
        self._by_inverse, self._by_pair = np.zeros(noise.shape), np.zeros((len(noise),) * 2)
        self._by_inverse[variances.free], self._by_pair[pairs] = by_inverse, by_pair
        self._by_inverse = (self._by_inverse + self._by_inverse.mT) / 2
        self._by_pair += self._by_pair.T

    @staticmethod
    def weight_count(variances: Variances) -> int:
        terms = len(variances.free)
        return int(variances.free.sum()) + terms * (terms + 1) // 2

    def _matrices(self, sds: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        roots, residual = sds * directions, sds[:, -1:, :1] ** 2 + 1e-14 if self.variances.has_residual else 1
        total = roots @ roots.mT + residual * self.noise + self._padding + 1e-14 * self.variances.identity
        if total.shape[-1] == 1:
            return np.log(total[..., 0, 0]), 1 / total
        return np.linalg.slogdet(total)[1], np.linalg.inv(total)

    def at(self, positions: np.ndarray) -> Height:
        variances = self.variances
        sds, directions, _ = decomposed = variances.decompose(positions)
        logdets, inverses = self._matrices(sds, directions)
        near = np.tanh((logdets - self._centre) / self._reach)
        paired = near @ self._by_pair
        likelihood = (logdets * self._by_logdet + near * paired / 2).sum(axis=1)
        likelihood += (inverses * self._by_inverse).sum(axis=(1, 2, 3))
        by_logdet = self._by_logdet + paired * (1 - near * near) / self._reach
        by_total = by_logdet[..., None, None] * inverses - inverses @ self._by_inverse @ inverses
        prior, gradient = variances.with_prior(positions, decomposed, 2 * by_total @ (sds * directions))
        if variances.has_residual:
            gradient[:, -1, 0, 0] += 2 * sds[:, -1, 0, 0] * (by_total * self.noise).sum(axis=(1, 2, 3))
        return Height(likelihood, likelihood + prior, gradient)


def _regress(features: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Least squares, in which positions that are far less likely than the rest count for little."""
    gaps = values.max() - values
    counts = 1 / (1 + (gaps / (2 * np.median(gaps) + 5)) ** 2)
    features = features - np.average(features, axis=0, weights=counts**2)
    sizes = features.std(axis=0) + 1e-9
    values = values - np.average(values, weights=counts**2)
    return np.linalg.lstsq(features / sizes * counts[:, None], values * counts, rcond=1e-5)[0] / sizes
