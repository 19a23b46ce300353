"""Reading the hypotheses that a researcher states, as weights on the model's conditions."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, islice, product
from typing import Literal

import numpy as np
import pandas as pd

from analysis.columns import as_labels, fold
from analysis.errors import FlorpError, suggestion
from analysis.messages import setting
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.terms import label
from analysis.mixed.inference.hypotheses import nesting_factors
from analysis.mixed.inference.marginal_means import (
    Means,
    condition_of,
    conditions,
    marginal_means,
    unclear_levels,
)
from analysis.mixed.inference.response_scale import Contrast
from analysis.prose import listed

MAX_HYPOTHESES = 300
OVERALL = "overall"
Cell = dict[str, str]
"""A level of some factors. It stands for the mean over the other factors' levels."""


@dataclass(frozen=True)
class Hypothesis:
    name: str
    kind: Literal["planned", "control", "simple", "chance", "equivalence"]
    cells: tuple[tuple[float, Cell], ...]
    """Each condition with its weight."""
    family: str
    """The p values of one family are corrected together."""
    value: float = 0
    """The level of chance, or the bound of equivalence."""
    unclear: frozenset[str] = frozenset()
    """The model's levels that are written with their factor's name."""

    @property
    def written(self) -> str:
        """The weights as a sum, such as "a + b − 2 × c"."""
        pieces = [
            f"{'−' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):.3g} × '}"
            f"{named(cell, self.unclear)}"
            for weight, cell in sorted(self.cells, key=lambda each: each[0] < 0)
        ]
        return " ".join(pieces).removeprefix("+ ")

    @property
    def order(self) -> int:
        """1 for a difference between two means, 2 for a difference of two such differences, or else 0."""
        weights = [weight for weight, _ in self.cells]
        if sorted(weights) == [-1, -1, 1, 1]:
            return 2
        return int(math.isclose(sum(map(abs, weights)), 2))

    def contrast(self, grid: Means) -> Contrast:
        """`grid` has a cell for every combination of all the model's factors."""
        shares = np.zeros(len(grid.cells))
        for weight, cell in self.cells:
            inside = (grid.cells[list(cell)] == list(cell.values())).all(axis=1).to_numpy()
            shares += weight * inside / inside.sum()
        used = np.abs(shares) > 1e-12
        return Contrast(grid.grid[used, 0], shares[used])


def whole_grid(model: Model) -> Means:
    return marginal_means(model, list(conditions(model)))


def named(cell: Cell, unclear: Collection[str]) -> str:
    """A level that is `unclear` alone, or is a number, gets its factor's name."""
    levels = (f"{k}={v}" if v in unclear or not any(map(str.isalpha, v)) else v for k, v in cell.items())
    return "/".join(levels) or OVERALL


def stated_hypotheses(
    model: Model, settings: MixedSettings, by: Sequence[str], in_order: bool
) -> list[Hypothesis]:
    """`by` has the factors of the means. With `in_order`, a/b may be read as one level of each factor."""
    levels = {name: factor.levels for name, factor in conditions(model).items()}
    unclear = unclear_levels(conditions(model))
    say = partial(named, unclear=unclear)
    found = [
        Hypothesis(
            name, "planned", tuple((w, _read(text, levels, in_order)) for text, w in weights), "planned"
        )
        for name, weights in ((name, each.items()) for name, each in settings.planned.items())
    ]
    if settings.control:
        control = _read(settings.control, levels, in_order)
        found += _few(
            Hypothesis(f"{say(cell)} − {say(control)}", "control", ((1, cell), (-1, control)), "control")
            for cell in _cells(levels, list(control))
            if cell != control
        )
    for factor in dict.fromkeys(settings.simple):
        found += _few(_simple_effects(model, levels, factor, say))
    known = {each.name: each for each in [*_two_level_terms(model, levels), *found]}
    for given, bound in settings.equivalence.items():
        alike = [each for each in known if _loosely(each) == _loosely(given)]
        name = alike[0] if len(alike) == 1 else given
        if name not in known:
            raise FlorpError(
                "{--equivalence} takes a planned contrast, a factor with two levels or an interaction of "
                "such factors, and '{name}' is none of these. {hint}",
                code="no_such_contrast",
                name=name,
                hint=suggestion(name, known) if known else "",
            )
        found.append(replace(known[name], kind="equivalence", family="equivalence", value=bound))
    if (chance := settings.chance) is not None:
        found.append(Hypothesis(OVERALL, "chance", ((1, {}),), OVERALL, chance))
        cells = _cells(levels, by) if by else ()
        found += _few(Hypothesis(say(cell), "chance", ((1, cell),), "chance", chance) for cell in cells)
    return [replace(each, unclear=unclear) for each in found]


def _few(hypotheses: Iterator[Hypothesis]) -> list[Hypothesis]:
    found = list(islice(hypotheses, MAX_HYPOTHESES + 1))
    if len(found) > MAX_HYPOTHESES:
        raise FlorpError(
            "{setting} gives over {most} tests, which is the limit. Name those that matter in {--planned}.",
            code="too_many_hypotheses",
            setting=setting(found[0].kind),
            most=MAX_HYPOTHESES,
        )
    return found


def _cells(levels: Mapping[str, Sequence[str]], factors: Sequence[str]) -> Iterator[Cell]:
    return (dict(zip(factors, each, strict=True)) for each in product(*(levels[name] for name in factors)))


def _read(text: str, levels: Mapping[str, Sequence[str]], in_order: bool) -> Cell:
    """Find the condition that a label such as long/island or length=long names."""
    text = as_labels(pd.Series([text], dtype="str"))[0]
    readings = list(islice(_parses(text, levels, str), 1000))
    readings = readings or list(islice(_parses(_loosely(text), levels, _loosely), 1000))
    whole = [each for each in readings if list(each) == list(levels)]
    distinct = {frozenset(each.items()): each for each in (whole if whole and in_order else readings)}
    cells = [{name: each[name] for name in levels if name in each} for each in distinct.values()]
    if len(cells) > 1:
        spelt = ["/".join(f"{name}={level}" for name, level in cell.items()) for cell in cells[:2]]
        raise FlorpError(
            "The condition '{text}' can be read in several ways. Name its factors: {first} or {second}.",
            code="ambiguous_condition",
            text=text,
            first=spelt[0],
            second=spelt[1],
        )
    if not cells:
        offered = ["/".join(cell.values()) for cell in islice(_cells(levels, list(levels)), 200)]
        offered += [level for each in levels.values() for level in each]
        raise FlorpError(
            "The model has no condition '{text}'. {hint}",
            code="no_such_condition",
            text=text,
            hint=suggestion(text, dict.fromkeys(offered)) if levels else "It has no factors.",
        )
    return cells[0]


def _loosely(text: str) -> str:
    """A name whatever its case, spaces and minus signs."""
    return "".join(fold(text).replace("−", "-").split())


def _parses(text: str, levels: Mapping[str, Sequence[str]], spelt: Callable[[str], str]) -> Iterator[Cell]:
    """Yield each way to read the text as levels of different factors. A level may hold a slash itself."""
    for name, own in levels.items():
        others = {other: each for other, each in levels.items() if other != name}
        for level in own:
            for spelling in map(spelt, (level, f"{name}={level}")):
                if text == spelling:
                    yield {name: level}
                elif text.startswith(f"{spelling}/"):
                    rests = _parses(text[len(spelling) + 1 :], others, spelt)
                    yield from ({name: level} | rest for rest in rests)


def _simple_effects(
    model: Model, levels: Mapping[str, Sequence[str]], factor: str, say: Callable[[Cell], str]
) -> Iterator[Hypothesis]:
    """Compare a factor's levels within each combination of the factors with which it interacts."""
    if factor not in levels:
        raise FlorpError(
            "{--simple} takes factors of the fixed effects, and '{name}' is not one. {hint}",
            code="simple_needs_factor",
            name=factor,
            hint=suggestion(factor, levels) if levels else "",
        )
    terms = [{condition_of(node, levels) for node in term} for term in model.formula.fixed.terms]
    others = [name for name in levels if name != factor and any({name, factor} <= term for term in terms)]
    if not others:
        raise FlorpError(
            "'{name}' interacts with no other factor in this model, so it has no simple effects. Add the "
            "interaction, or leave out {--simple}.",
            code="no_interaction",
            name=factor,
        )
    for within in _cells(levels, others):
        for first, second in combinations(_cells(levels, [factor]), 2):
            name = f"{say(second)} − {say(first)} for {say(within)}"
            yield Hypothesis(name, "simple", ((1, second | within), (-1, first | within)), f"simple {factor}")


def _two_level_terms(model: Model, levels: Mapping[str, Sequence[str]]) -> Iterator[Hypothesis]:
    """Yield each term that is one difference, or one difference of differences."""
    for term in model.formula.fixed.terms:
        factors = [condition_of(node, levels) or "" for node in term]
        if all(len(levels.get(name, ())) == 2 for name in factors) and not nesting_factors(model, term):
            cells = list(_cells(levels, list(dict.fromkeys(factors))))
            signs = [(-1) ** sum(levels[name][0] == level for name, level in each.items()) for each in cells]
            for name in (label(term), label(term[::-1])):
                yield Hypothesis(name, "planned", tuple(zip(signs, cells, strict=True)), "")


def families_in_words(hypotheses: Sequence[Hypothesis]) -> str:
    """Name the families that have several tests, so that their p values are corrected."""
    names = {
        "planned": "the planned contrasts",
        "control": "the comparisons with the control",
        "simple": "each factor's simple effects",
        "chance": "the conditions' tests against chance",
        "equivalence": "the tests of equivalence",
    }
    families = [each.family for each in hypotheses]
    several = (names[each.kind] for each in hypotheses if families.count(each.family) > 1)
    return listed(list(dict.fromkeys(several)))
