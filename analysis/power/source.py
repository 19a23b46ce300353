"""What a power analysis starts from: the layout of a study or a pilot, and the variances of a pilot."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.columns import first_present, require
from analysis.errors import FlorpError
from analysis.mixed.maximal import GROUPS, Outcome, maximal_model
from analysis.mixed.rows import Rows, choose_design
from analysis.mixed.simplify import Simplifier, written
from analysis.power.declaration import PowerSettings
from analysis.power.layout import Layout, make_layout
from analysis.power.population import Population, from_pilot
from analysis.power.simulation import default_model
from analysis.prose import listed
from analysis.selection import keep_where

SMALL_PILOT = 20
USUAL_QUOTA = 40


@dataclass(frozen=True)
class Source:
    layout: Layout
    outcome: Outcome
    quota: int
    cycle: int
    """The number of participants after which the lists are in balance."""
    pilot: Rows


def read_source(table: pd.DataFrame, settings: PowerSettings, context: Context, piloted: bool) -> Source:
    study = context.study
    if not study and not settings.factors and not first_present(table, "condition"):
        raise FlorpError("Power needs a study, or else a table of pilot judgments with --factors.")
    rows = Rows(table[:0] if study and not piloted else table)
    design = choose_design(rows, context, settings)
    outcome = design.outcome(None if rows.table.empty else rows.table)
    if tuple(design.groups) != GROUPS:
        if taken := [name for name in GROUPS if name in (*design.factors, outcome.column)]:
            raise FlorpError(f"Power keeps the name '{taken[0]}' for a group. Rename that column.")
        rows.table = rows.table.assign(
            **{a: rows.table[b] for a, b in zip(GROUPS, design.groups, strict=True)}
        )
    if outcome.column == "option" and rows.table.empty:
        rows.notes.append("The simulations take each trial to have two choices.")
    targets = rows.table
    if study:
        targets = study.lists[(study.lists["block"] == design.block) & (study.lists["kind"] == "target")]
        targets = keep_where(targets, {key: kept for key, kept in context.where.items() if key in targets})
    require(targets, *design.factors)
    targets = targets.replace("", None).dropna(subset=[*(["item"] if study else GROUPS), *design.factors])
    if targets.empty:
        raise FlorpError(f"No target has a value for {listed(design.factors)}. Check --factors.")
    if study:
        layout = make_layout(targets["list"], targets, design.factors)
        return Source(
            layout, outcome, study.participants_per_list * study.list_count, layout.list_count, rows
        )
    # Without a study, what each participant of the pilot saw stands for a list.
    layout = make_layout(targets["participant"], targets, design.factors).without_repeated_lists()
    people = targets["participant"].nunique()
    # Where most people saw a selection of their own, no number of them is more balanced than another.
    cycle = layout.list_count if 2 * layout.list_count <= people else 1
    return Source(layout, outcome, max(people, USUAL_QUOTA), cycle, rows)


def pilot_population(
    source: Source, family: str, settings: PowerSettings, context: Context, warnings: list[str]
) -> Population:
    table, outcome = source.pilot.table, source.outcome
    maximal = maximal_model(table.dropna(subset=outcome.column), outcome.column, list(source.layout.levels))
    model = default_model(table, maximal, family, outcome.order if family != "gaussian" else ())
    with threadpool_limits(1):
        steps = Simplifier(model, tick=partial(context.progress, 0, "Fitting the pilot")).steps(
            model.response
        )
    warnings += [f"In the pilot: {note}" for note in (*maximal.notes, *model.variables.notes)]
    if len(steps) > 1:
        warnings.append(
            "The pilot's maximal model was singular, so the variances come from "
            f"{written(steps[-1].fit.model.formula)}. Slopes that a pilot misses make power look too high."
        )
    if not (settings.effects or settings.means):
        warnings.append(
            "The effects are the pilot's estimates, which are noisy and often too large. To plan for the "
            "smallest effect that matters, give it in --effects, with --pilot true."
        )
    if (people := table["participant"].nunique()) < SMALL_PILOT:
        warnings.append(f"With {people} participants, the pilot's variances are rough.")
    return from_pilot(source.layout, steps[-1].fit, settings)
