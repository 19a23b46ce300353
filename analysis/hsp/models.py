"""Fitting the HSP mixed models, with an error term for every effect that is tested."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import FlorpError, suggestion
from analysis.hsp.factorial import TOO_FEW, Factorial, FactorialResult, fit_cautions
from analysis.hsp.settings import Method
from analysis.hsp.whites_model import fit_as_white
from analysis.mixed.defaults.default_formula import DefaultModel, default_model
from analysis.mixed.defaults.simplify import Attempt, one_variance, without_runaway_slopes
from analysis.mixed.fit.fitting import estimate, finish
from analysis.mixed.fit.model import build_model
from analysis.mixed.formula.syntax import Name, Node
from analysis.mixed.formula.terms import Formula, RandomTerm, Terms
from analysis.mixed.formula.variables import Coding
from analysis.mixed.inference.hypotheses import type_three
from analysis.mixed.inference.wald import Wald
from analysis.mixed.output import methods_paragraph, tables
from analysis.rows.factors import partition_key

MAX_FACTORS = 4
MAX_CONDITIONS = 64


def check_references(frame: pd.DataFrame, factors: Sequence[str], reference: Mapping[str, str]) -> None:
    for name, level in reference.items():
        if name not in factors:
            raise FlorpError(
                "{--reference} names '{name}', which is no factor. {hint}",
                code="reference_needs_factor",
                name=name,
                hint=suggestion(name, factors),
            )
        if level not in (levels := list(frame[name].unique())):
            raise FlorpError(
                "The factor '{name}' has no level '{level}'. {hint}",
                code="no_such_level",
                name=name,
                level=level,
                hint=suggestion(level, levels),
            )


def fit_factorial(
    frame: pd.DataFrame, design: Factorial, how: Method, tick: Callable[[], None]
) -> FactorialResult:
    """Fit the design. Raise FlorpError with the reason if no model can be fitted to the rows."""
    frame = frame.dropna(subset=[design.response, *filter(None, [design.slope])])
    if frame.empty:
        raise FlorpError("No answer has this outcome.", code="no_outcome")
    if frame[design.response].nunique() < 2:
        raise FlorpError("The outcome never varies.", code="constant_response")
    factors = [name for name in design.factors if frame[name].nunique() > 1]
    if len(factors) > MAX_FACTORS or np.prod([frame[name].nunique() for name in factors]) > MAX_CONDITIONS:
        raise FlorpError(
            "The limit is {factors} factors and {conditions} conditions. Name fewer in {--factors}.",
            code="too_many_conditions",
            factors=MAX_FACTORS,
            conditions=MAX_CONDITIONS,
        )
    reference = {name: level for name, level in design.reference.items() if name in factors}
    reference = {name: level for name, level in reference.items() if (frame[name] == level).any()}
    fit = fit_as_white if how == "white" else _fit
    return fit(frame, replace(design, factors=factors), Coding(factors, "treatment", reference), tick)


def _fit(frame: pd.DataFrame, design: Factorial, coding: Coding, tick: Callable[[], None]) -> FactorialResult:
    groups = list({partition_key(frame, [name]): name for name in reversed(design.groups)}.values())[::-1]
    default = default_model(frame, design.response, design.factors, groups, sum_coded=False)
    random = tuple(_random_terms(frame, design, default))
    if not random:
        raise FlorpError(TOO_FEW, code="no_random_effects")
    terms = [*(tuple(map(Name, term)) for term in design.terms), *default.group_terms]
    if design.slope:
        terms += [(Name(design.slope), *term) for term in default.group_terms]
    fixed = Terms(True, tuple(sorted(terms, key=len)))
    formula = Formula(Name(design.response), fixed, (), random)
    model = build_model(frame, formula, design.family, None, replace(coding, factors=default.categorical))
    steps = [Attempt("none", estimate(model, tick=tick))]
    if simpler := without_runaway_slopes(steps[0].fit, tick):
        steps.append(Attempt("all slopes", finish(simpler, tick)))
    wald = Wald(steps[-1].fit)
    hypotheses = type_three(model)
    tests = tables.anova_table(wald, {name: hypotheses[name] for name in map(":".join, design.tested)}, tick)
    sentences = [
        *methods_paragraph.method(wald, steps, None, design.in_words, default.fixed_groups),
        *methods_paragraph.tests(wald, tests),
    ]
    notes = [each for each in default.notes if each.code == "fixed_group"]
    return FactorialResult(
        design, wald, wald, tests, sentences, [*notes, *fit_cautions(design, tests, wald.fit)]
    )


def _random_terms(frame: pd.DataFrame, design: Factorial, default: DefaultModel) -> Iterator[RandomTerm]:
    """Yield an intercept for each group, and one variance for each tested effect that varies within it."""
    slope = (Name(design.slope),) if design.slope else ()
    levels: dict[Node, int] = {Name(name): frame[name].nunique() for name in design.factors}
    # Skip repeated groupings. For example, verb by condition may be the same as training set.
    seen = {partition_key(frame, [group]) for group in default.slopes}
    for group, terms in default.slopes.items():
        yield one_variance((), (Name(group),), levels, False)
        if slope:
            yield one_variance(slope, (Name(group),), levels, False)
        for term in terms:
            if (partition := partition_key(frame, [group, *term])) not in seen:
                seen.add(partition)
                yield one_variance((*slope, *map(Name, term)), (Name(group),), levels, False)
