"""Choosing the rows and the model from the settings and the study, with every default filled in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.base import PERSON_COLUMNS, Context
from analysis.columns import first_present, is_numeric, require
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.defaults.default_formula import DefaultModel, default_model
from analysis.mixed.defaults.outcomes import Outcome
from analysis.mixed.defaults.rows import (
    Rows,
    apparent_scale,
    choose_design,
    designs_of,
    is_from_study,
    keep_for_formula,
)
from analysis.mixed.defaults.simplify import written
from analysis.mixed.fit.model import Model, build_model
from analysis.mixed.fit.responses import family_named_by, family_of_order
from analysis.mixed.formula.coding import Coding
from analysis.mixed.formula.syntax import Name
from analysis.mixed.formula.terms import Formula, Term, parse_formula
from analysis.mixed.inference.marginal_means import antilog, require_conditions, usual_factors
from analysis.mixed.inference.stated import Hypothesis, stated_hypotheses
from analysis.mixed.inference.wald import Test
from analysis.prose import listed


@dataclass(frozen=True)
class ResolvedModel:
    rows: Rows
    formula: Formula
    default: DefaultModel | None
    """How the formula was derived from the design. None if the user wrote the formula."""
    family: str
    link: str | None
    coding: Coding
    order: tuple[str, ...]
    test: Test
    simplify: bool
    participant: str | None
    """The column that says who judged, if it is known."""

    @property
    def fixed_groups(self) -> list[str]:
        return list(self.default.fixed_groups) if self.default else []

    @property
    def tested_terms(self) -> list[Term]:
        """A group that is treated as fixed is not a factor of the design, so it is not tested."""
        untested = self.default.group_terms if self.default else []
        return [term for term in self.formula.fixed.terms if term not in untested]

    def build(self, formula: Formula) -> Model:
        return build_model(self.rows.table, formula, self.family, self.link, self.coding, self.order)

    def as_settings(self, model: Model, settings: MixedSettings) -> dict[str, Any]:
        """Return the settings that were worked out, which give this model again."""
        return {
            "formula": settings.formula or written(self.formula),
            "family": self.family,
            "link": model.response.link,
            "factors": list(self.coding.factors),
            # The formula now names the value and the groups.
            "value": None,
            "groups": [],
            "contrasts": self.coding.contrasts,
            "order": list(self.order),
        }

    def means_by(self, model: Model, settings: MixedSettings) -> list[str]:
        """Return the factors by which means are estimated."""
        by = list(dict.fromkeys(settings.means))
        require_conditions(model, by)
        return by or usual_factors(model, self.fixed_groups)

    def hypotheses(self, model: Model, settings: MixedSettings) -> list[Hypothesis]:
        # A formula may have its factors in another order than the table's own labels of conditions.
        in_order = self.default is not None or "condition" not in self.rows.table
        return stated_hypotheses(model, settings, self.means_by(model, settings), in_order)


def resolve_model(table: pd.DataFrame, settings: MixedSettings, context: Context) -> ResolvedModel:
    rows, factors = Rows(table), list(settings.factors)
    derived, default = settings.formula is None, None
    if settings.formula is not None:
        if settings.value or settings.groups:
            raise FlorpError(
                "The formula names its own columns, so leave out {--value} and {--groups}.",
                code="formula_and_columns",
            )
        formula = parse_formula(settings.formula)
        outcome = _choose_rows(rows, formula, settings, context)
        people = (name for name in formula.group_columns if name.lower() in (*PERSON_COLUMNS, "subj"))
        participant = next(people, None)
    elif not factors and not context.study and not first_present(table, "condition"):
        raise FlorpError(
            'Give {--formula}, such as "response ~ a + (1 + a | participant) + (1 | item)", and {--family}. '
            "Or name the design's factors, as in {--factors:a,b}, and Florp derives the model from them.",
            code="no_formula_or_factors",
        )
    else:
        design = choose_design(rows, context, settings)
        participant, is_timed = design.groups[0], first_present(rows.table, "rt_ms") and not settings.value
        is_measured = design.scale.level == "interval" and not design.scale.categories
        if settings.family == "lognormal" and is_timed and (design.scale.scored or not is_measured):
            outcome = Outcome("rt_ms", "lognormal")
        else:
            outcome = design.outcome(rows.table)
        require(rows.table, outcome.column, *design.groups, *design.factors)
        answered = rows.table.dropna(subset=outcome.column)
        sum_coded, for_priors = settings.contrasts != "treatment", settings.method == "bayes"
        default = default_model(
            answered, outcome.column, design.factors, design.groups, sum_coded, for_priors
        )
        formula, factors = default.formula, default.categorical
        rows.notes += default.notes
    family = settings.family or outcome.family
    categorical = family in ("binomial", "ordinal")
    if settings.order and not categorical:
        raise FlorpError(
            "{--order} is for a response in categories. Add {--family:ordinal} or binomial.",
            code="order_needs_categories",
        )
    if unused := [name for name in settings.reference if name not in formula.columns]:
        rows.notes.append(
            Message(
                "{--reference} changes nothing for {unused}, which the model does not use.",
                code="unused_reference",
                unused=listed(unused),
            )
        )
    if settings.reml and family not in ("gaussian", "lognormal"):
        rows.notes.append(
            Message(
                "REML is for gaussian models, so this {family} one has maximum likelihood.",
                code="reml_ignored",
                family=family,
            )
        )
    is_transformed = family != "gaussian" or antilog(formula.response)
    if settings.equivalence and is_transformed and not settings.equivalence_scale:
        raise FlorpError(
            "Say what the bounds of {--equivalence} are in. {--equivalence-scale:response} means rating "
            "points, probability, counts or times. {--equivalence-scale:model} means the scale of the "
            "coefficients, such as log odds.",
            code="which_equivalence_scale",
        )
    contrasts = settings.contrasts or ("sum" if derived else "treatment")
    # The terms that stand for a small group are written for sum or treatment coding.
    small = [name for name in default.fixed_groups if name in factors] if default else []
    summed = small if contrasts != "treatment" else []
    return ResolvedModel(
        rows=rows,
        formula=formula,
        default=default,
        family=family,
        link=settings.link,
        coding=Coding(factors, contrasts, settings.reference, settings.levels, summed),
        order=tuple(settings.order or outcome.order) if categorical else (),
        test=settings.test or "t",
        simplify=derived and settings.method != "bayes" if settings.simplify is None else settings.simplify,
        participant=participant,
    )


def _choose_rows(rows: Rows, formula: Formula, settings: MixedSettings, context: Context) -> Outcome:
    """Keep the rows that the formula applies to. Return its outcome, using the study's scale if known."""
    column = formula.response.name if isinstance(formula.response, Name) else ""
    unknown = Outcome(column, family_named_by(formula.response) or family_of_order(settings.order))
    keep_for_formula(rows, formula.columns, settings.block, settings.question, context)
    if not is_from_study(rows.table, context):
        return unknown
    designs = designs_of(rows, context)
    declared = {*settings.factors, *settings.reference, *settings.levels}
    for name in dict.fromkeys(name for design in designs for name in design.factors):
        if Name(name) in formula.predictors and name not in declared and is_numeric(rows.table[name]):
            rows.notes.append(
                Message(
                    "The levels of '{name}' are numbers, so the formula fits a straight line through them. "
                    "To treat them as categories, as the design does, give {--factors:{name}}.",
                    code="factor_as_number",
                    name=name,
                )
            )
    scales = {design.scale for design in designs}
    if column == "correct":
        return Outcome(column, "binomial")
    if column == "response" and not (scales or settings.family or settings.order or context.study):
        # An export gets its study's model, also where it states no scale.
        apparent = apparent_scale(rows.table)
        scales = {apparent} if apparent.level == "ordinal" or len(apparent.categories) == 2 else set()
    if column != "response" or len(scales) != 1:
        return unknown
    (scale,) = scales
    if scale.level == "nominal":
        return Outcome(column, "binomial", scale.categories[::-1])
    return Outcome(column, "ordinal" if scale.level == "ordinal" else "gaussian", scale.categories)
