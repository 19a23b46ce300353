"""Estimating the population to simulate from a pilot, with or without allowing for its uncertainty."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import optimize, special
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.messages import Message, as_message
from analysis.mixed.defaults.default_formula import GROUPS, all_terms, default_model
from analysis.mixed.defaults.simplify import Simplifier, random_effects_of
from analysis.mixed.fit.fitting import SINGULAR_BELOW, Fit
from analysis.mixed.formula.matrices import kronecker
from analysis.mixed.formula.syntax import Name
from analysis.mixed.formula.terms import label
from analysis.mixed.inference.hypotheses import type_three
from analysis.mixed.inference.marginal_means import estimable, marginal_means
from analysis.mixed.inference.wald import Joint, Wald
from analysis.power.assignment import Assignment
from analysis.power.declaration import PowerSettings
from analysis.power.population import LOGISTIC_SD, Population, stated_means
from analysis.power.simulation import sum_coded_model
from analysis.power.source import Source
from analysis.prose import listed

SMALL_PILOT = 20
# The one-sided confidence level for an effect's lower limit, and for the upper limit of a slope's SD.
CONFIDENCE = 0.8


def pilot_population(
    source: Source, family: str, settings: PowerSettings, context: Context, warnings: list[str]
) -> tuple[Population, Population]:
    """Return the population to simulate from, and the population as the pilot estimates it."""
    table, outcome, assignment = source.pilot.table, source.outcome, source.assignment
    default = default_model(table.dropna(subset=outcome.column), outcome.column, list(assignment.levels))
    if missing := [group for group in GROUPS if group not in default.slopes]:
        raise FlorpError(
            "The pilot is too small to estimate how {group}s vary. State {--effects} instead.",
            code="pilot_too_small",
            group=missing[0],
        )
    model = sum_coded_model(table, default, family, outcome.order if family != "gaussian" else ())
    warnings += [each.within("In the pilot: {message}") for each in default.notes]
    warnings += [as_message(each).within("In the pilot: {message}") for each in model.variables.notes]
    if (people := table["participant"].nunique()) < SMALL_PILOT:
        template = "With {people} participants, the pilot's variances are rough."
        warnings.append(Message(template, code="small_pilot", people=people))
    with threadpool_limits(1):
        simplifier = Simplifier(model, tick=partial(context.progress, 0, "Fitting the pilot"))
        fit = simplifier.steps(model.response, prune=False)[-1].fit
        _check_pilot(assignment, fit)
        theta = _raise_zero_variances(fit, warnings) if settings.cautious else fit.restricted.x
        estimated = _population(assignment, fit, theta)
        if settings.effects or settings.means:
            means = estimated.residual_sd * stated_means(assignment, settings)
            return replace(estimated, means=means - means.mean() + estimated.means.mean()), estimated
        if not settings.cautious:
            return estimated, estimated
        return replace(estimated, means=_safeguarded(assignment, fit, estimated.means, warnings)), estimated


def _check_pilot(assignment: Assignment, fit: Fit) -> None:
    model = fit.model
    grid = marginal_means(model, [name for name in assignment.levels if name in model.variables.factors])
    contrasts = estimable(fit, grid.weights)
    if grid.labels != assignment.labels or np.isnan(contrasts).any():
        raise FlorpError(
            "The pilot lacks some conditions. Collect more, or state {--effects} without a pilot.",
            code="pilot_lacks_conditions",
        )
    if not fit.converged or not fit.finite(contrasts).all():
        raise FlorpError(
            "The pilot's model has no sound estimates; {analysis mixed} says why. Collect more, or state "
            "{--effects} without a pilot.",
            code="unsound_pilot",
        )


def _raise_zero_variances(fit: Fit, warnings: list[str]) -> np.ndarray:
    """Return theta with each zero variance raised to its upper confidence limit."""
    point, structure = fit.restricted, fit.restricted.structure
    allowed = point.value + special.ndtri(CONFIDENCE) ** 2 / 2
    theta, places = point.x.copy(), np.arange(structure.count)
    for index, term in enumerate((fit.fuller or fit.model).effects):
        place = int(structure.term_root(places, index)[0, 0])
        if len(term.names) == 1 and abs(theta[place]) < SINGULAR_BELOW:

            def excess(sd: float, place: int = place) -> float:
                return point.objective.at(np.where(places == place, sd, point.x)).value - allowed

            theta[place] = optimize.brentq(excess, 0, 10, xtol=1e-3) if excess(10) > 0 else 0
    if count := int((theta != point.x).sum()):
        warnings.append(
            Message(
                "The pilot found no variance in {count} of its random effects. Each is simulated with the "
                "largest SD that the pilot leaves plausible.",
                code="missed_slopes",
                severity="note",
                count=count,
            )
        )
    return theta


def _population(assignment: Assignment, fit: Fit, theta: np.ndarray) -> Population:
    model, structure = fit.fuller or fit.model, fit.restricted.structure
    factors = [model.variables.factors[name] for name in assignment.levels]
    cell = np.ravel_multi_index([each.codes for each in factors], [len(each.levels) for each in factors])
    example = np.unique(cell, return_index=True)[1]
    columns: dict[str, list[np.ndarray]] = {group: [] for group in GROUPS}
    for index, (term, effects) in enumerate(zip(model.formula.random, model.effects, strict=True)):
        root = fit.sigma * structure.places[index].basis @ structure.term_root(theta, index)
        # (1 | participant:a) gives a participant an effect for each level of a.
        levels = kronecker(
            np.eye(len(each)) if Name(name) in term.group else np.ones((len(each), 1))
            for name, each in assignment.levels.items()
        )
        shifts = (effects.values[example] @ root)[:, :, None] * levels[:, None, :]
        (group,) = random_effects_of(term, assignment.levels).group
        columns[group].append(shifts.reshape(len(example), -1))
    roots = {group: np.hstack(each) for group, each in columns.items()}
    unit = fit.sigma if model.family == "gaussian" else LOGISTIC_SD
    return Population(model.family, fit.fixed_predictor[example], roots, unit, fit.thresholds)


def _safeguarded(assignment: Assignment, fit: Fit, means: np.ndarray, warnings: list[str]) -> np.ndarray:
    """Return the means with each term shrunk to its lower confidence limit (Perugini et al. 2014)."""
    wald, hypotheses = Wald(fit), type_three(fit.model)
    shrunk, lost = np.full(len(means), means.mean()), []
    for term in all_terms(list(assignment.levels)):
        share = _lower_limit_share(wald.joint(fit.on_coefficients(hypotheses[label(tuple(map(Name, term)))])))
        own = means.reshape([len(levels) for levels in assignment.levels.values()])
        for axis, name in enumerate(assignment.levels):
            average = own.mean(axis, keepdims=True)
            own = own - average if name in term else np.broadcast_to(average, own.shape)
        shrunk += share * own.ravel()
        if not share:
            lost.append(":".join(term))
    if lost:
        warnings.append(
            Message(
                "The pilot cannot tell {terms} from zero, so no sample size follows from it. To plan for the "
                "smallest effect that matters, give it in {--effects}, with {--pilot:true}.",
                code="pilot_effect_uncertain",
                terms=listed(lost),
            )
        )
    return shrunk


def _lower_limit_share(test: Joint) -> float:
    """The lower confidence limit of an effect's size, as a share of its estimate."""
    if not special.fdtr(test.df, test.den_df, test.statistic) > CONFIDENCE:
        return 0.0
    estimated = test.df * test.statistic

    def excess(noncentrality: float) -> float:
        return special.ncfdtr(test.df, test.den_df, noncentrality, test.statistic) - CONFIDENCE

    return (
        1.0 if excess(estimated) >= 0 else float(np.sqrt(optimize.brentq(excess, 0, estimated) / estimated))
    )
