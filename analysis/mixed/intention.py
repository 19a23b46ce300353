"""Describing, before there is any data, the model that will be fitted to a study."""

from collections.abc import Iterator

import pandas as pd

from analysis.base import Context, Intention
from analysis.mixed.bayes.paragraph import planned_priors
from analysis.mixed.declaration import MixedSettings, Priors
from analysis.mixed.defaults.resolving import ResolvedModel, resolve_model
from analysis.mixed.defaults.simplify import written
from analysis.mixed.fit.model import build_model
from analysis.mixed.fit.responses import choose_link
from analysis.mixed.formula.syntax import Name
from analysis.mixed.formula.terms import Formula
from analysis.mixed.inference.marginal_means import antilog
from analysis.mixed.inference.response_scale import LINK_UNITS, RESPONSE_UNITS
from analysis.mixed.inference.stated import Hypothesis
from analysis.mixed.output.methods_paragraph import test_name
from analysis.mixed.output.stated_paragraph import corrections, planned_hypotheses
from analysis.mixed.output.words import model_name

STAND_IN = "stand-in response"
SIMPLIFICATION = (
    "If the fit is singular or does not converge, all correlations among the random effects are removed and "
    "the model is fitted again. Slopes whose variance is then zero are removed too, and intercepts stay. If "
    "the variances run away, the slopes are kept in the tests alone. No test of a fixed effect plays a part "
    "in this."
)


def intention(table: pd.DataFrame, settings: MixedSettings, context: Context) -> Intention:
    resolved = resolve_model(table, settings, context)
    kind = "Bayesian " if settings.method == "bayes" else ""
    purpose = f"A {kind}{model_name(resolved.family, resolved.link, bool(resolved.formula.random))}."
    return Intention(
        purpose, list(_details(resolved, settings)), settings.formula or written(resolved.formula)
    )


def _details(resolved: ResolvedModel, settings: MixedSettings) -> Iterator[str]:
    if kept := [
        f"{column} is {' or '.join(values)}"
        for column, values in resolved.rows.filters.items()
        if any(values)
    ]:
        yield f"It is fitted to the usable judgments whose {' and whose '.join(kept)}."
    if resolved.default:
        yield "It starts with every random slope that the design allows (Barr et al., 2013)."
        yield from resolved.rows.notes
    if resolved.family == "binomial" and len(resolved.order) == 2:
        yield f"It predicts that {resolved.formula.response} is “{resolved.order[1]}”."
    yield f"Factors are {resolved.coding.contrasts}-coded."
    for name, levels in settings.levels.items():
        yield f"The levels of {name} are in the order {', '.join(levels)}."
    family = "gaussian" if resolved.family == "lognormal" else resolved.family
    if settings.method == "bayes":
        link = choose_link(family, resolved.link)
        yield from planned_priors(settings.priors or Priors(), family, link, bool(resolved.formula.random))
        yield from planned_hypotheses(_hypotheses(resolved, settings), _unit_of_bounds(resolved, settings))
    else:
        yield from _tests(resolved, settings, family)


def _tests(resolved: ResolvedModel, settings: MixedSettings, family: str) -> Iterator[str]:
    yield SIMPLIFICATION if resolved.simplify else "It is not simplified, even if its fit is singular."
    tests = test_name(family, resolved.test, bool(resolved.formula.random), bool(settings.lrt))
    yield f"Terms are tested by type III {tests}, at α = {1 - settings.confidence:.4g}."
    if family != "gaussian" and resolved.test == "t" and not settings.lrt:
        yield "Where separation leaves no Wald test, likelihood-ratio tests take its place."
    hypotheses = _hypotheses(resolved, settings)
    yield from planned_hypotheses(hypotheses, _unit_of_bounds(resolved, settings))
    yield from corrections(hypotheses, settings.adjust, "are")
    if settings.replaces_pairs:
        yield "No other pairs of conditions are compared."
        return
    correction = (
        "not corrected" if settings.adjust == "none" else f"corrected by {settings.adjust.title()}'s method"
    )
    yield f"The p values of differences between means are {correction}."


def _hypotheses(resolved: ResolvedModel, settings: MixedSettings) -> list[Hypothesis]:
    """Read the hypotheses against the design's conditions, in a model with a stand-in for the response."""
    if not (settings.replaces_pairs or settings.equivalence or settings.chance is not None):
        return []
    rows = resolved.rows.table.assign(**{STAND_IN: range(len(resolved.rows.table))})
    formula = Formula(Name(STAND_IN), resolved.formula.fixed, (), ())
    return resolved.hypotheses(build_model(rows, formula, "gaussian", coding=resolved.coding), settings)


def _unit_of_bounds(resolved: ResolvedModel, settings: MixedSettings) -> str:
    if settings.equivalence_scale == "response":
        return RESPONSE_UNITS.get(resolved.family, "in the response's own unit")
    is_logged = resolved.family == "lognormal" or antilog(resolved.formula.response)
    return LINK_UNITS.get("log" if is_logged else choose_link(resolved.family, resolved.link), "")
