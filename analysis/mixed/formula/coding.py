"""Factors, and the contrasts by which they become numbers."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from analysis.errors import FlorpError, suggestion

Contrasts = Literal["treatment", "sum", "deviation", "helmert", "successive"]


@dataclass(frozen=True)
class Coding:
    """Which columns are factors, and how factors become numbers."""

    factors: Collection[str] = ()
    contrasts: Contrasts = "treatment"
    reference: Mapping[str, str] = field(default_factory=dict)
    """The reference level of each factor for which one was chosen."""
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The order of the levels of each factor for which one was given."""
    summed: Collection[str] = ()
    """The factors that are sum-coded whatever `contrasts` says."""

    @property
    def named(self) -> list[str]:
        """The columns that are factors even if they hold numbers."""
        return list(dict.fromkeys([*self.factors, *self.reference, *self.levels]))

    def code(self, name: str, factor: Factor) -> Factor:
        """Return the factor with its levels in order, and with its contrasts."""
        levels, contrasts = list(factor.levels), "sum" if name in self.summed else self.contrasts
        if (order := self.levels.get(name)) is not None:
            if missing := [level for level in levels if level not in order]:
                raise FlorpError(
                    "{--levels} leaves out the level '{level}' of '{name}'. List every level.",
                    code="level_not_listed",
                    level=missing[0],
                    name=name,
                )
            levels.sort(key=list(order).index)
        if (reference := self.reference.get(name)) is not None:
            require_level(name, reference, levels)
            levels.remove(reference)
            levels.insert(len(levels) if contrasts in ("sum", "deviation") else 0, reference)
        return Factor(factor.ordered(levels).codes, tuple(levels), contrasts)


@dataclass(frozen=True)
class Factor:
    codes: np.ndarray
    """For each row, the index of its level in `levels`."""
    levels: tuple[str, ...]
    coding: Contrasts = "treatment"

    def contrasts(self) -> tuple[np.ndarray, list[str]]:
        """Return the contrast matrix, with a row per level, and the suffixes that R gives its columns."""
        count = len(self.levels)
        identity, numbers = np.eye(count), [str(n) for n in range(1, count)]
        level, column = np.ogrid[:count, 1:count]
        match self.coding:
            case "sum":
                return identity[:, :-1] - identity[:, -1:], numbers
            case "deviation":
                return (identity[:, :-1] - identity[:, -1:]) / 2, numbers
            case "helmert":
                return identity[:, 1:] * column - (level < column), numbers
            case "successive":
                return column / count - (level < column), [f"{n + 1}-{n}" for n in range(1, count)]
        return identity[:, 1:], list(self.levels[1:])

    def ordered(self, levels: Sequence[str]) -> Factor:
        places = {level: place for place, level in enumerate(levels)}
        codes = np.array([places[level] for level in self.levels])[self.codes]
        return Factor(codes, tuple(levels), self.coding)


def require_level(name: str, level: str, levels: Collection[str]) -> None:
    if level not in levels:
        raise FlorpError(
            "'{name}' has no level '{reference}'. {hint}",
            code="no_such_level",
            name=name,
            reference=level,
            hint=suggestion(level, levels),
        )
