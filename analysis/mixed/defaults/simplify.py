"""The rule by which a singular model is simplified. It never looks at a fixed effect's test."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from analysis.mixed.fit.families import Response
from analysis.mixed.fit.fitting import SINGULAR_BELOW, Fit, estimate, finish
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.coding import Factor
from analysis.mixed.formula.syntax import Call, Name, Node, is_comparison, names_in
from analysis.mixed.formula.terms import Formula, RandomTerm, Term, Terms, label


class Attempt(NamedTuple):
    change: Literal["none", "correlations", "slopes", "all slopes"]
    """What was removed from the previous model to give this one."""
    fit: Fit
    removed: tuple[RandomTerm, ...] = ()


class Simplifier:
    """Drop the correlations if the fit is in trouble; then drop the slopes whose variance is zero."""

    def __init__(self, model: Model, reml: bool = True, tick: Callable[[], None] = lambda: None) -> None:
        self.model, self.reml, self.tick = model, reml, tick

    @cached_property
    def uncorrelated(self) -> Model:
        return without_correlations(self.model)

    def steps(self, response: Response, *, prune: bool = True) -> list[Attempt]:
        """Return each model tried; the last is reported. Pruning zero slopes changes no estimate or test."""
        steps = [Attempt("none", self._fit(self.model, response))]
        if trouble(steps[-1].fit) and self.uncorrelated.structure.count < self.model.structure.count:
            steps.append(Attempt("correlations", self._fit(self.uncorrelated, response)))
        fit = steps[-1].fit
        if simpler := without_runaway_slopes(fit, self.tick):
            steps.append(Attempt("all slopes", simpler))
        elif prune and fit.converged and (zero := _slopes_without_variance(fit)):
            pruned = fit.model.with_random([term for term in fit.model.formula.random if term not in zero])
            steps.append(Attempt("slopes", self._fit(pruned, response), zero))
        return [*steps[:-1], steps[-1]._replace(fit=finish(steps[-1].fit, self.tick))]

    def _fit(self, model: Model, response: Response) -> Fit:
        model = replace(model, response=response)
        return estimate(model, reml=self.reml, exact=False, patient=False, tick=self.tick)


def trouble(fit: Fit) -> str:
    """Say what is wrong with a fit, such as "was singular". Return "" if nothing is."""
    if fit.runaway_term is not None:
        return "had variances that ran away"
    if not fit.converged:
        return "did not converge"
    return "was singular" if fit.singular else ""


def without_runaway_slopes(fit: Fit, tick: Callable[[], None]) -> Fit | None:
    """If the Laplace approximation failed, refit with intercepts only. The tests still allow for slopes."""
    model = fit.model
    if model.family == "gaussian" or fit.runaway_term is None:
        return None
    by_group = (random_effects_of(term, model.variables.factors) for term in model.formula.random)
    groups = dict.fromkeys(group for group, effects in by_group if () in effects)
    simpler = model.with_random([RandomTerm(Terms(True, ()), tuple(map(Name, group))) for group in groups])
    if not 0 < simpler.structure.count < model.structure.count:
        return None
    return replace(estimate(simpler, exact=False, tick=tick), fuller=model)


def _slopes_without_variance(fit: Fit) -> tuple[RandomTerm, ...]:
    """Return the slopes with zero variance in both the fit and the restricted estimates that tests use."""
    terms, structure = fit.model.formula.random, fit.model.tested_structure
    return tuple(
        terms[index]
        for index in fit.singular_terms
        if () not in random_effects_of(terms[index], fit.model.variables.factors).effects
        and not fit.random_root(index).any()
        and abs(structure.term_root(fit.restricted.x, index)).max() < SINGULAR_BELOW
    )


class ByGroup(NamedTuple):
    group: tuple[str, ...]
    effects: list[Term]
    """The empty term is the intercept."""


def random_effects_of(term: RandomTerm, factors: Collection[str]) -> ByGroup:
    """Return a random term's group and effects. (1 | participant:a) is the slope of a by participant."""
    group = tuple(name for name in names_in(*term.group) if name not in factors)
    inner = tuple(node for node in term.group if group and str(names_in(node)[0]) in factors)
    effects = [(), *term.effects.terms] if term.effects.intercept else term.effects.terms
    return ByGroup(group or tuple(names_in(*term.group)), [(*each, *inner) for each in effects])


def without_correlations(model: Model) -> Model:
    """Give each effect of each random term a term of its own, with one variance."""
    terms: list[RandomTerm] = []
    for term in model.formula.random:
        values = {node: model.variables.predictor(node) for node in term.effects.variables}
        factors = {node: value for node, value in values.items() if isinstance(value, Factor)}
        # With 0 +, a factor's levels are the intercept. poly() has several columns in one variable.
        # A comparison has no column that could go after the |.
        if (factors and not term.effects.intercept) or any(
            is_comparison(node) if isinstance(value, Factor) else value.ndim == 2
            for node, value in values.items()
        ):
            terms.append(term)
            continue
        levels = {node: len(factor.levels) for node, factor in factors.items()}
        sum_coded = model.variables.coding.contrasts != "treatment"
        effects = [(), *term.effects.terms] if term.effects.intercept else term.effects.terms
        terms += [one_variance(each, term.group, levels, sum_coded) for each in effects]
    return model.with_random(list(dict.fromkeys(terms)))


def one_variance(effect: Term, group: Term, levels: dict[Node, int], sum_coded: bool) -> RandomTerm:
    """Build a random term that treats all levels alike, so that their names and order do not matter.

    `levels` counts each factor's levels. Factors coded -1 and 1 get a slope, and others go after the |.
    """
    factors = [node for node in effect if node in levels]
    if sum_coded and all(levels[node] == 2 for node in factors):
        slope = tuple(Call("contrast", (_column(node),)) if node in levels else node for node in effect)
    else:
        slope = tuple(node for node in effect if node not in levels)
        group = (*group, *map(_column, factors))
    return RandomTerm(Terms(False, (slope,)) if slope else Terms(True, ()), group)


def _column(factor: Node) -> Node:
    return Name(names_in(factor)[0])


def written(formula: Formula) -> str:
    """The formula as a person would write it, with a group's uncorrelated terms joined by ||."""
    pieces = [str(replace(formula, random=()))]
    groups = list(dict.fromkeys(term.group for term in formula.random))
    in_order = sorted(formula.random, key=lambda term: groups.index(term.group))
    for group, members in groupby(in_order, lambda term: term.group):
        terms = list(members)
        if len(terms) > 1 and all(term.effects.intercept + len(term.effects.terms) == 1 for term in terms):
            slopes = tuple(slope for term in terms for slope in term.effects.terms)
            pieces.append(
                f"({Terms(any(term.effects.intercept for term in terms), slopes)} || {label(group)})"
            )
        else:
            pieces += map(str, terms)
    return " + ".join(pieces)
