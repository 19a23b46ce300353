"""The rule by which a singular model is simplified. It never looks at a fixed effect's test."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, product
from typing import NamedTuple

from analysis.mixed.families import Response
from analysis.mixed.fitting import Fit, estimate, finish
from analysis.mixed.formula import Formula, RandomTerm, Terms, label
from analysis.mixed.model import Model
from analysis.mixed.syntax import Call, Name, Node, Number, names_in
from analysis.mixed.variables import Factor


class Step(NamedTuple):
    change: str
    fit: Fit


class Simplifier:
    """Drop the correlations if the fit is singular; then drop the slopes whose variance is zero."""

    def __init__(self, model: Model, reml: bool = True, tick: Callable[[], None] = lambda: None) -> None:
        self.model, self.reml, self.tick = model, reml, tick

    @cached_property
    def uncorrelated(self) -> Model:
        return without_correlations(self.model)

    def steps(self, response: Response, *, prune: bool = True) -> list[Step]:
        """Each model tried, ending with the one to report. Pruning changes no estimate and no test."""
        steps = [Step("none", self._fit(self.model, response))]
        if _troubled(steps[-1].fit) and self.uncorrelated.structure.count < self.model.structure.count:
            steps.append(Step("removed the correlations", self._fit(self.uncorrelated, response)))
        fit = steps[-1].fit
        terms = fit.model.formula.random
        zero = [
            terms[i]
            for i in fit.singular_terms
            if not terms[i].effects.intercept and not fit.random_root(i).any()
        ]
        if zero and prune and fit.converged:
            change = "removed the slopes with no variance: " + ", ".join(
                f"{' + '.join(map(label, term.effects.terms))} by {term.name}" for term in zero
            )
            pruned = fit.model.with_random([term for term in terms if term not in zero])
            steps.append(Step(change, self._fit(pruned, response)))
        return [*steps[:-1], Step(steps[-1].change, finish(steps[-1].fit, self.tick))]

    def _fit(self, model: Model, response: Response) -> Fit:
        return estimate(replace(model, response=response), reml=self.reml, exact=False, tick=self.tick)


def _troubled(fit: Fit) -> bool:
    return fit.singular or not fit.converged


def without_correlations(model: Model) -> Model:
    """Give each column of each random term its own term. Unlike ||, this splits factors too."""
    terms: list[RandomTerm] = []
    for term, effects in zip(model.formula.random, model.effects, strict=True):
        columns = [Terms(True, ())] * term.effects.intercept + [
            Terms(False, (parts,))
            for variables in term.effects.terms
            for parts in product(*(_as_numbers(model, node) for node in variables))
        ]
        # A term with a column for every level has no contrasts to be split into.
        splits = len(columns) == len(effects.names)
        terms += [RandomTerm(each, term.group) for each in columns] if splits else [term]
    return model.with_random(list(dict.fromkeys(terms)))


def _as_numbers(model: Model, node: Node) -> Sequence[Node]:
    value = model.variables.predictor(node)
    if not isinstance(value, Factor):
        return [node]
    return contrast_nodes(names_in(node)[0], len(value.levels))


def contrast_nodes(name: str, levels: int) -> list[Node]:
    if levels == 2:
        return [Call("contrast", (Name(name),))]
    return [Call("contrast", (Name(name), Number(column))) for column in range(1, levels)]


def written(formula: Formula) -> str:
    """The formula as a person would write it, with a group's uncorrelated terms joined by ||."""
    parts = [str(replace(formula, random=()))]
    for group, members in groupby(formula.random, lambda term: term.group):
        terms = list(members)
        if len(terms) > 1 and all(term.effects.intercept + len(term.effects.terms) == 1 for term in terms):
            slopes = tuple(slope for term in terms for slope in term.effects.terms)
            parts.append(
                f"({Terms(any(term.effects.intercept for term in terms), slopes)} || {label(group)})"
            )
        else:
            parts += map(str, terms)
    return " + ".join(parts)
