"""Reading the inputs of a power analysis: who sees what in a study or pilot, and the pilot's rows."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from analysis.base import Context
from analysis.columns import first_present, require
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.defaults.default_formula import GROUPS
from analysis.mixed.defaults.outcomes import Outcome
from analysis.mixed.defaults.rows import Rows, choose_design
from analysis.power.assignment import Assignment, make_assignment
from analysis.power.declaration import PowerSettings
from analysis.prose import listed
from analysis.rows.rows_to_analyse import keep_where

USUAL_QUOTA = 40


@dataclass(frozen=True)
class Source:
    assignment: Assignment
    outcome: Outcome
    quota: int
    """The number of participants on which the default sample sizes are based."""
    cycle: int
    """The number of participants after which the lists are in balance."""
    pilot: Rows


def read_source(table: pd.DataFrame, settings: PowerSettings, context: Context, piloted: bool) -> Source:
    study = context.study
    if not study and not settings.factors and not first_present(table, "condition"):
        raise FlorpError(
            "Power needs a study, or else a table of pilot judgments with {--factors}.", code="no_design"
        )
    rows = Rows(table[:0] if study and not piloted else table)
    about_the_design = {"family", "factors", "value", "groups", "order", "block", "question"}
    design = choose_design(rows, context, MixedSettings(**settings.model_dump(include=about_the_design)))
    outcome = design.outcome(None if rows.table.empty else rows.table)
    if tuple(design.groups) != GROUPS:
        if taken := [name for name in GROUPS if name in (*design.factors, outcome.column)]:
            raise FlorpError(
                "Power keeps the name '{taken}' for a group. Rename that column.",
                code="reserved_column",
                taken=taken[0],
            )
        rows.table = rows.table.assign(
            **{a: rows.table[b] for a, b in zip(GROUPS, design.groups, strict=True)}
        )
    if outcome.column == "option" and rows.table.empty:
        rows.notes.append(
            Message("The simulations take each trial to have two choices.", code="two_choices_assumed")
        )
    targets = rows.table
    if study:
        targets = study.lists[(study.lists["block"] == design.block) & (study.lists["kind"] == "target")]
        targets = keep_where(targets, {key: kept for key, kept in context.where.items() if key in targets})
    require(targets, *design.factors)
    targets = targets.replace("", None).dropna(subset=[*(["item"] if study else GROUPS), *design.factors])
    if targets.empty:
        raise FlorpError(
            "No target has a value for {factors}. Check {--factors}.",
            code="no_factor_values",
            factors=listed(design.factors),
        )
    if study:
        assignment = make_assignment(targets["list"], targets, design.factors)
        return Source(
            assignment, outcome, study.participants_per_list * study.list_count, assignment.list_count, rows
        )
    # Without a study, treat the stimuli that each pilot participant saw as a list.
    assignment = make_assignment(targets["participant"], targets, design.factors).without_repeated_lists()
    people = targets["participant"].nunique()
    # If most people saw a unique selection, every number of participants is equally balanced.
    cycle = assignment.list_count if 2 * assignment.list_count <= people else 1
    return Source(assignment, outcome, max(people, USUAL_QUOTA), cycle, rows)
