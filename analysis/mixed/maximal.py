"""The model that a design implies: its family, and the maximal random structure (Barr et al. 2013)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from analysis.design import Scale
from analysis.errors import FlorpError
from analysis.mixed.formula import Formula, RandomTerm, Terms
from analysis.mixed.matrices import kronecker
from analysis.mixed.simplify import contrast_nodes
from analysis.mixed.syntax import Name
from analysis.mixed.variables import Factor, as_factor

GROUPS = ("participant", "item")
MAX_CELLS = 256
# Past these widths a group's slopes lose their correlations, and then their highest interactions.
MAX_CORRELATED = 12
MAX_SLOPES = 32
Slope = tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    column: str
    family: str
    order: tuple[str, ...] = ()


def outcome_of(scale: Scale, rows: pd.DataFrame | None = None) -> Outcome:
    """What to model for a task. Of two labels or options, the first counts as the success."""
    if scale.scored:
        return Outcome("correct", "binomial")
    if scale.level == "ordinal" and len(scale.categories) == 2:
        return Outcome("response", "binomial", scale.categories)
    if scale.level != "nominal":
        return Outcome("response", "ordinal" if scale.level == "ordinal" else "gaussian", scale.categories)
    if len(scale.categories) == 2:
        return Outcome("response", "binomial", scale.categories[::-1])
    if scale.value == "option":
        options = ("1", "2") if rows is None else as_factor(rows["option"].dropna()).levels
        if len(options) <= 2:
            return Outcome("option", "binomial", options[::-1])
    raise FlorpError(
        "This task's responses are unordered, with more than two values and no right answer, so no model "
        "follows from its design. Give --formula and --family for a column of numbers or of two values."
    )


@dataclass(frozen=True)
class Maximal:
    formula: Formula
    factors: list[str]
    slopes: dict[str, list[Slope]]
    """For each group in the model, the factors and interactions that have a slope."""
    notes: list[str]


def maximal_model(
    rows: pd.DataFrame, response: str, factors: Sequence[str], groups: Sequence[str] = GROUPS
) -> Maximal:
    """Each group gets a slope for every term that varies within it, as far as its rows can support."""
    rows = rows.dropna(subset=[*groups, *factors])
    coded = {name: as_factor(rows[name]) for name in factors}
    notes = [
        f"'{name}' has one level in these rows, so the model leaves it out."
        for name, factor in coded.items()
        if len(factor.levels) < 2
    ]
    coded = {name: factor for name, factor in coded.items() if len(factor.levels) > 1}
    check_conditions(coded)
    terms = all_terms(list(coded))
    random, slopes = [], {}
    for name in groups:
        group = as_factor(rows[name])
        if not 1 < len(group.levels) < len(rows):
            why = f"There is only one {name}" if len(group.levels) < 2 else f"Each {name} has one judgment"
            notes.append(f"{why}, so the model has no random effects by {name}.")
            continue
        slopes[name] = within = _varying_within(group, coded, terms)
        while within and _width(within, coded) >= min(len(rows) / len(group.levels), MAX_SLOPES + 1):
            highest = [term for term in within if len(term) == len(within[-1])]
            del within[-len(highest) :]
            names = " or ".join(map(":".join, highest))
            notes.append(f"There is no slope of {names} by {name}: the design has too few judgments for one.")
        if _width(within, coded) <= MAX_CORRELATED:
            random.append(RandomTerm(_terms(within), (Name(name),)))
            continue
        notes.append(f"The slopes by {name} are too many for their correlations to be estimated.")
        columns = (product(*(contrast_nodes(f, len(coded[f].levels)) for f in term)) for term in within)
        parts = [Terms(True, ()), *(Terms(False, (column,)) for each in columns for column in each)]
        random += [RandomTerm(part, (Name(name),)) for part in parts]
    return Maximal(
        Formula(Name(response), _terms(terms, lead=""), (), tuple(random)), list(coded), slopes, notes
    )


def check_conditions(factors: dict[str, Factor]) -> None:
    if (cells := math.prod(len(factor.levels) for factor in factors.values())) > MAX_CELLS:
        raise FlorpError(
            f"The factors make {cells:,} conditions, and a model is derived for {MAX_CELLS} at most. Name "
            "fewer in --factors. In a --formula, a factor with many levels can be a group: (1 | verb)."
        )


def all_terms(factors: Sequence[str]) -> list[Slope]:
    return [term for order in range(len(factors)) for term in combinations(factors, order + 1)]


def _terms(terms: list[Slope], lead: str = "1 + ") -> Terms:
    complete = bool(terms) and terms == all_terms(terms[-1])
    text = lead + " * ".join(str(Name(name)) for name in terms[-1]) if complete else ""
    return Terms(True, tuple(tuple(map(Name, term)) for term in terms), text)


def _width(terms: list[Slope], factors: dict[str, Factor]) -> int:
    return 1 + sum(math.prod(len(factors[name].levels) - 1 for name in term) for term in terms)


def _varying_within(group: Factor, factors: dict[str, Factor], terms: list[Slope]) -> list[Slope]:
    """The terms that, in most of the group's levels, say something that their lower-order terms do not."""
    if not terms:
        return []
    shape = [len(factor.levels) for factor in factors.values()]
    seen = np.zeros((len(group.levels), math.prod(shape)), dtype=bool)
    seen[group.codes, np.ravel_multi_index([factor.codes for factor in factors.values()], shape)] = True
    patterns, counts = np.unique(seen, axis=0, return_counts=True)

    def indicators(term: Slope) -> np.ndarray:
        parts = (
            np.eye(n) if name in term else np.ones((n, 1)) for name, n in zip(factors, shape, strict=True)
        )
        return kronecker(parts)

    def ranks(columns: np.ndarray) -> np.ndarray:
        return np.array([np.linalg.matrix_rank(columns[pattern]) for pattern in patterns])

    found: list[Slope] = [()]
    for term in terms:
        margins = list(combinations(term, len(term) - 1))
        if all(margin in found for margin in margins):
            adds = ranks(indicators(term)) > ranks(np.hstack([indicators(margin) for margin in margins]))
            found += [term] * bool(2 * counts[adds].sum() >= counts.sum())
    return found[1:]
