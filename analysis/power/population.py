"""The population that experiments are simulated from. It is stated, or estimated from a pilot."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from scipy.linalg import helmert

from analysis.errors import FlorpError, suggestion
from analysis.mixed.defaults.default_formula import GROUPS, Slope, all_terms
from analysis.mixed.fit.families import Binomial, Gaussian, Ordinal, Response
from analysis.mixed.formula.matrices import kronecker
from analysis.power.assignment import Assignment
from analysis.power.declaration import PowerSettings

LOGISTIC_SD = np.pi / np.sqrt(3)


@dataclass(frozen=True)
class Population:
    family: str
    means: np.ndarray
    """The linear predictor of each cell."""
    roots: dict[str, np.ndarray]
    """For each group, the matrix that turns standard normals into one level's shift in each cell."""
    residual_sd: float
    thresholds: np.ndarray
    """The thresholds of an ordinal model. Empty for other families."""

    def draw(
        self, trials: pd.DataFrame, random: np.random.Generator, fixed: Collection[str] = ()
    ) -> Response:
        """Simulate responses. A `fixed` group adds no variation, as the effects apply to its own levels."""
        cell = trials["cell"].to_numpy()
        predictor = self.means[cell]
        for group, root in self.roots.items():
            if group in fixed:
                continue
            level = trials[group].to_numpy()
            predictor = (
                predictor + (random.normal(size=(level.max() + 1, root.shape[1])) @ root.T)[level, cell]
            )
        response: Response
        if self.family == "gaussian":
            response = Gaussian("identity", predictor, self.residual_sd)
        elif self.family == "binomial":
            response = Binomial("logit", predictor, np.ones(len(cell)))
        else:
            response = Ordinal("logit", predictor, tuple(map(str, range(len(self.thresholds) + 1))))
        return response.draw(predictor, self.thresholds, random)

    def effect(self, assignment: Assignment, term: Slope) -> float:
        """A term's size in residual SDs: its difference, or its widest difference if it has several."""
        sizes = self.means.reshape([len(levels) for levels in assignment.levels.values()]) / self.residual_sd
        for axis, (name, levels) in enumerate(assignment.levels.items()):
            first, second = np.triu_indices(len(levels), 1)
            differences = sizes.take(second, axis) - sizes.take(first, axis)
            sizes = differences if name in term else sizes.mean(axis, keepdims=True)
        return round(float(sizes.flat[np.abs(sizes).argmax()]), 10) + 0.0


def stated(
    assignment: Assignment,
    slopes: Mapping[str, list[Slope]],
    family: str,
    points: int,
    settings: PowerSettings,
) -> Population:
    """Build the population from the settings. Binomial and ordinal models use the latent logistic SD."""
    unit = 1.0 if family == "gaussian" else LOGISTIC_SD
    means = stated_means(assignment, settings) * unit
    roots = {}
    for group, sd in zip(GROUPS, (settings.participant_sd, settings.item_sd), strict=True):
        columns = [settings.slope_sd * _slope_columns(assignment, term) for term in slopes.get(group, [])]
        roots[group] = unit * np.hstack([np.full((len(means), 1), sd), *columns])
    thresholds = np.empty(0)
    if family == "binomial":
        means = means + special.logit(settings.baseline)
    elif family == "ordinal":
        # Place the thresholds so that the ratings are used about equally often.
        variance = unit**2 + means.var() + sum((root**2).sum(axis=1).mean() for root in roots.values())
        thresholds = means.mean() + np.sqrt(variance) * special.ndtri(np.arange(1, points) / points)
    return Population(family, means, roots, unit, thresholds)


def _slope_columns(assignment: Assignment, term: Slope) -> np.ndarray:
    """Contrasts scaled so that any two levels differ by one SD: ±0.5 for two levels."""
    pieces = (
        helmert(len(levels)).T / np.sqrt(2) if name in term else np.ones((len(levels), 1))
        for name, levels in assignment.levels.items()
    )
    return kronecker(pieces)


def stated_means(assignment: Assignment, settings: PowerSettings) -> np.ndarray:
    if settings.effects and settings.means:
        raise FlorpError("Give either {--effects} or {--means}, not both.", code="effects_and_means")
    labels = assignment.labels
    means = np.zeros(len(labels))
    for label, mean in settings.means.items():
        if label not in labels:
            raise FlorpError(
                "The design has no condition '{label}'. {hint}",
                code="no_such_condition",
                label=label,
                hint=suggestion(label, labels),
            )
        means[labels.index(label)] = mean
    seen = set()
    for key, size in settings.effects.items():
        term = frozenset(
            [key] if key in assignment.levels else map(str.strip, key.replace("*", ":").split(":"))
        )
        if not term <= set(assignment.levels):
            known = map(":".join, all_terms(list(assignment.levels)))
            raise FlorpError(
                "The design has no term '{key}'. {hint}",
                code="no_such_term",
                key=key,
                hint=suggestion(key, known),
            )
        if term in seen:
            raise FlorpError(
                "{--effects} gives the term '{key}' twice. Keep one.", code="term_twice", key=key
            )
        seen.add(term)
        pieces = (
            np.linspace(-0.5, 0.5, len(levels)) if name in term else np.ones(len(levels))
            for name, levels in assignment.levels.items()
        )
        means += size * kronecker(pieces)
    return means
