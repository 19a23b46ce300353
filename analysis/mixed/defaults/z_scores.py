"""The model of a 2x2 design's z-scores, whose interaction is the difference of differences."""

from __future__ import annotations

from dataclasses import dataclass, replace

import pandas as pd

from analysis.columns import as_labels, as_numbers, as_ranks
from analysis.describe.scores import between_people, shared_anchors, standardise
from analysis.errors import FlorpError
from analysis.mixed.defaults.resolving import ResolvedModel
from analysis.mixed.defaults.rows import Rows
from analysis.mixed.fit.families import Ordinal
from analysis.mixed.fit.model import Model, build_model
from analysis.mixed.formula.syntax import Name
from analysis.mixed.formula.terms import Term
from analysis.mixed.inference.hypotheses import nesting_factors
from analysis.mixed.inference.marginal_means import condition_of, conditions
from analysis.prose import listed
from analysis.rows.subsets import has_kinds

Z = "z-score"


@dataclass(frozen=True)
class ZScores:
    model: Model
    interaction: Term
    basis: str
    """The judgments from which each participant's mean and SD come, in words."""


def z_score_model(table: pd.DataFrame, resolved: ResolvedModel, model: Model) -> ZScores | None:
    """Return None unless this is a 2x2 design with ratings or plain numbers. `table` has the fillers."""
    factors = {name: each for name, each in conditions(model).items() if name not in resolved.fixed_groups}
    interactions = [
        term
        for term in model.formula.fixed.terms
        if {condition_of(node, factors) for node in term} == set(factors) and not nesting_factors(model, term)
    ]
    is_two_by_two = [len(each.levels) for each in factors.values()] == [2, 2] and interactions
    response, participant = model.formula.response, resolved.participant
    is_rated = model.family in ("ordinal", "gaussian") and not model.formula.offsets
    if not (is_two_by_two and is_rated and participant and isinstance(response, Name)):
        return None
    # A formula may be about any measurement, and only ratings are usually z-scored.
    if not (resolved.default or response.name == "response" or (model.response.y % 1 == 0).all()):
        return None
    pool, used = _same_scale(table, resolved.rows), model.variables.table.index
    people = as_labels(pool[participant])
    levels = pd.DataFrame({name: each.codes.astype(str) for name, each in factors.items()}, used)
    groups = levels.reindex(pool.index).apply(between_people, args=(people,)).dropna(axis=1, how="all")
    has_fillers = has_kinds(pool) and (pool["kind"] == "filler").any()
    anchors, basis = None, "their targets and fillers" if has_fillers else "their judgments"
    if len(groups.columns):
        # A person's own mean includes their group's effect, so it would remove that effect.
        stimulus = next((name for name in ("stimulus", "item") if name in pool), "")
        anchors = shared_anchors(groups, people, pool[stimulus]) if stimulus and has_fillers else None
        basis = "the fillers that all groups shared"
        if anchors is None:
            raise FlorpError(
                "People differ in {factors}, and no shared fillers show how each uses the scale.",
                code="no_scores_between_people",
                factors=listed(list(groups)),
            )
    z = standardise(_values(pool[response.name], resolved, model), people, "cumulative", anchors)["z"]
    rows = resolved.rows.table.loc[used].assign(**{Z: z})
    formula = replace(resolved.formula, response=Name(Z))
    return ZScores(build_model(rows, formula, "gaussian", coding=resolved.coding), interactions[0], basis)


def _same_scale(table: pd.DataFrame, modelled: Rows) -> pd.DataFrame:
    """Return the modelled rows with the fillers of the same blocks and questions."""
    fillers = table[table["kind"] == "filler"] if has_kinds(table) else table[:0]
    for column in ("block", "question"):
        if column in table:
            fillers = fillers[Rows(fillers).cells(column).isin(modelled.present(column))]
    return table[table.index.isin(modelled.table.index.union(fillers.index))]


def _values(column: pd.Series, resolved: ResolvedModel, model: Model) -> pd.Series:
    if isinstance(model.response, Ordinal) and (resolved.order or column.name not in model.variables.numeric):
        return as_ranks(column, resolved.order or model.response.scale)
    return as_numbers(column)
