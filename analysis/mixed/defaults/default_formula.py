"""The formula that a design implies, with an error term for every effect (Barr et al. 2013)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.defaults.simplify import one_variance
from analysis.mixed.formula.coding import Factor
from analysis.mixed.formula.matrices import kronecker
from analysis.mixed.formula.syntax import Call, Name, Node, Number, names_in
from analysis.mixed.formula.terms import Formula, RandomTerm, Terms
from analysis.mixed.formula.variables import as_factor

GROUPS = ("participant", "item")
MAX_CELLS = 256
# A random group needs FEW_LEVELS levels, and SPARE_LEVELS more than it has between-group conditions.
FEW_LEVELS = 5
SPARE_LEVELS = 2
# A group with more effects than this gets one variance for each term, and no correlations.
MAX_CORRELATED = 12
# A slope differs from the residual only if this share of rows repeats a condition within a level.
FEWEST_REPEATS = 0.1
Slope = tuple[str, ...]


@dataclass
class DefaultModel:
    formula: Formula
    factors: list[str]
    """The design's factors that have more than one level."""
    slopes: dict[str, list[Slope]] = field(default_factory=dict)
    """For each random group, the factors and interactions that have a slope."""
    fixed_groups: dict[str, int] = field(default_factory=dict)
    """The groups that are too small to be random, with their numbers of levels."""
    uncorrelated: list[str] = field(default_factory=list)
    """The groups whose slopes have no correlations from the start."""
    notes: list[Message] = field(default_factory=list)

    @property
    def categorical(self) -> list[str]:
        """The columns that the formula has as fixed factors."""
        return [*self.factors, *(name for name in self.fixed_groups if name in self.formula.columns)]

    @property
    def group_terms(self) -> list[tuple[Node, ...]]:
        """The fixed terms that stand for small groups rather than for the design's factors."""
        return [term for term in self.formula.fixed.terms if set(names_in(*term)) & set(self.fixed_groups)]


def default_model(
    rows: pd.DataFrame,
    response: str,
    factors: Sequence[str],
    groups: Sequence[str] = GROUPS,
    sum_coded: bool = True,
    for_priors: bool = False,
) -> DefaultModel:
    """Each group gets a slope for every term that varies within it and has repeated judgments.

    With `for_priors`, only the slopes of one or two centred two-level factors are correlated. Priors on the
    correlations of others would depend on the levels' order, or be too many to sample quickly.
    """
    rows = rows.dropna(subset=[*groups, *factors])
    coded = {name: as_factor(rows[name]) for name in factors}
    notes = [
        Message(
            "'{name}' has one level in these rows, so the model leaves it out.", code="one_level", name=name
        )
        for name, factor in coded.items()
        if len(factor.levels) < 2
    ]
    coded = {name: factor for name, factor in coded.items() if len(factor.levels) > 1}
    check_conditions(coded)
    terms = all_terms(list(coded))
    fixed, random = _terms(terms, lead=""), []
    found = DefaultModel(Formula(Name(response), fixed, (), ()), list(coded), notes=notes)
    conditions = _cells(list(coded.values()), len(rows))
    is_simple = sum_coded and len(coded) <= 2
    apart = [name for name, each in coded.items() if for_priors and (each.levels[2:] or not is_simple)]
    for name in groups:
        group = as_factor(rows[name])
        if len(group.levels) == len(rows):
            found.notes.append(_one_judgment_each(name))
            continue
        sets = _connected_sets(group.codes, conditions)
        if len(group.levels) < max(FEW_LEVELS, len(set(sets)) + SPARE_LEVELS):
            found.fixed_groups[name] = len(group.levels)
            found.notes.append(_too_few(name, len(group.levels)))
            fixed = _with_terms(fixed, _fixed_group(name, sets, sum_coded))
            continue
        random += _random_terms(found, name, group, coded, terms, apart)
    found.formula = Formula(Name(response), fixed, (), tuple(random))
    return found


def _one_judgment_each(group: str) -> Message:
    return Message(
        "Each {group} has one judgment, so the model has no random effects by {group}.",
        code="one_judgment_each",
        group=group,
    )


def _too_few(group: str, count: int) -> Message:
    return Message(
        "'{group}' has too few levels ({count}) to estimate how they vary, so it is treated as fixed. The "
        "tests hold for these levels, and say nothing of others.",
        code="fixed_group",
        group=group,
        count=count,
    )


def _fixed_group(name: str, sets: np.ndarray, sum_coded: bool) -> list[Node]:
    """Return the group as a factor. If its levels nest in conditions, return contrasts within each set."""
    if len(set(sets)) == 1:
        return [Name(name)] if len(sets) > 1 else []

    columns = [Call("contrast", (Name(name), Number(float(number)))) for number in range(1, len(sets))]
    # Build each level's indicator. Sum coding subtracts the last level's, which cancels in a difference.
    rest: Node = Number(1.0)
    for column in columns:
        rest = Call("-", (rest, column))
    levels: list[Node] = [*columns, Number(0.0)] if sum_coded else [Call("(", (rest,)), *columns]
    return [
        Call("I", (Call("-", (levels[first], levels[other])),))
        for first, *others in (np.flatnonzero(sets == each) for each in dict.fromkeys(sets))
        for other in others
    ]


def _with_terms(fixed: Terms, added: list[Node]) -> Terms:
    if not added:
        return fixed
    text = " + ".join([*([str(fixed)] if fixed.terms else []), *map(str, added)])
    return Terms(True, tuple(sorted([*fixed.terms, *((node,) for node in added)], key=len)), text)


def _random_terms(
    found: DefaultModel,
    name: str,
    group: Factor,
    factors: dict[str, Factor],
    terms: list[Slope],
    apart: list[str],
) -> list[RandomTerm]:
    rows, varying = len(group.codes), _varying_within(group, factors, terms)
    slopes = [
        term
        for term in varying
        if _cells([group, *(factors[each] for each in term)], rows).max() < (1 - FEWEST_REPEATS) * rows
    ]
    found.slopes[name] = slopes
    if unrepeated := [":".join(term) for term in varying if term not in slopes]:
        found.notes.append(
            Message(
                "There is no slope of {terms} by {group}. With one judgment for each {group} and condition, "
                "the residual is its error term.",
                code="slope_is_residual",
                severity="note",
                terms=" or ".join(unrepeated),
                group=name,
            )
        )
    width = 1 + sum(math.prod(len(factors[each].levels) - 1 for each in term) for term in slopes)
    is_too_wide = width > MAX_CORRELATED or width * len(group.levels) >= rows
    if not slopes or not (is_too_wide or any(each in apart for term in slopes for each in term)):
        return [RandomTerm(_terms(slopes), (Name(name),))]
    if is_too_wide:
        found.uncorrelated.append(name)
        found.notes.append(
            Message(
                "The slopes by {group} are too many for their correlations to be estimated, so each term has "
                "one variance.",
                code="too_many_slopes",
                severity="note",
                group=name,
            )
        )
    levels: dict[Node, int] = {Name(each): len(factor.levels) for each, factor in factors.items()}
    # Two-level factors also go after the |, because this formula must work with any coding.
    return [one_variance(tuple(map(Name, term)), (Name(name),), levels, False) for term in [(), *slopes]]


def _cells(factors: Sequence[Factor], rows: int) -> np.ndarray:
    """Number each row's combination of levels, counting only the combinations that occur."""
    codes = np.zeros(rows, dtype=int)
    for factor in factors:
        codes = np.unique(codes * len(factor.levels) + factor.codes, return_inverse=True)[1]
    return codes


def _connected_sets(levels: np.ndarray, conditions: np.ndarray) -> np.ndarray:
    """Assign each level of a group to a set, so that different sets have no condition in common."""
    offset = levels.max() + 1
    size = offset + conditions.max() + 1
    links = sparse.coo_array((np.ones(len(levels), dtype=bool), (levels, offset + conditions)), (size, size))
    return connected_components(links, directed=False)[1][:offset]


def check_conditions(factors: dict[str, Factor]) -> None:
    if (cells := math.prod(len(factor.levels) for factor in factors.values())) > MAX_CELLS:
        raise FlorpError(
            "The factors make {cells:,} conditions, and a model is derived for {most} at most. Name fewer in "
            "{--factors}. In a {--formula}, a factor with many levels can be a group: (1 | verb).",
            code="too_many_conditions",
            cells=cells,
            most=MAX_CELLS,
        )


def all_terms(factors: Sequence[str]) -> list[Slope]:
    return [term for order in range(len(factors)) for term in combinations(factors, order + 1)]


def _terms(terms: list[Slope], lead: str = "1 + ") -> Terms:
    complete = bool(terms) and terms == all_terms(terms[-1])
    text = lead + " * ".join(str(Name(name)) for name in terms[-1]) if complete else ""
    return Terms(True, tuple(tuple(map(Name, term)) for term in terms), text)


def _varying_within(group: Factor, factors: dict[str, Factor], terms: list[Slope]) -> list[Slope]:
    """Return the terms that vary, beyond their lower-order terms, within enough of the group's levels."""
    if not terms:
        return []
    shape = [len(factor.levels) for factor in factors.values()]
    seen = np.zeros((len(group.levels), math.prod(shape)), dtype=bool)
    seen[group.codes, np.ravel_multi_index([factor.codes for factor in factors.values()], shape)] = True
    patterns, counts = np.unique(seen, axis=0, return_counts=True)

    def indicators(term: Slope) -> np.ndarray:
        pieces = (
            np.eye(n) if name in term else np.ones((n, 1)) for name, n in zip(factors, shape, strict=True)
        )
        return kronecker(pieces)

    def ranks(columns: np.ndarray) -> np.ndarray:
        return np.array([np.linalg.matrix_rank(columns[pattern]) for pattern in patterns])

    found: list[Slope] = [()]
    for term in terms:
        margins = list(combinations(term, len(term) - 1))
        if all(margin in found for margin in margins):
            adds = ranks(indicators(term)) > ranks(np.hstack([indicators(margin) for margin in margins]))
            if counts[adds].sum() >= min(counts.sum() / 2, FEW_LEVELS):
                found.append(term)
    return found[1:]
