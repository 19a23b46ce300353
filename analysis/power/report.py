"""Running the power analysis, from a design to its result."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import special
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.columns import first_present, require
from analysis.errors import FlorpError
from analysis.mixed.maximal import GROUPS, Maximal, Outcome, all_terms, maximal_model
from analysis.mixed.repeats import repeat
from analysis.mixed.rows import Rows, choose_design
from analysis.mixed.simplify import Simplifier, written
from analysis.power.declaration import PowerSettings
from analysis.power.layout import Layout, make_layout
from analysis.power.population import Population, from_pilot, stated
from analysis.power.presentation import curve, paragraph
from analysis.power.simulation import Experiment, Replication, default_model, replicate
from analysis.prose import listed
from analysis.results import Result
from analysis.runner import keep_where

MAX_ROWS = 500_000
MAX_SIMULATIONS = 200_000
ROWS_PER_BATCH = 25_000
SMALL_PILOT = 20
USUAL_QUOTA = 40
STATED_ONLY = ("participant_sd", "item_sd", "slope_sd", "baseline")


@dataclass(frozen=True)
class Source:
    layout: Layout
    outcome: Outcome
    quota: int
    cycle: int
    """The number of participants after which the lists are in balance."""
    pilot: Rows


def report(table: pd.DataFrame, settings: PowerSettings, context: Context) -> Result:
    started = time.perf_counter()
    is_stated = bool(settings.effects or settings.means)
    piloted = not is_stated if settings.pilot is None else settings.pilot
    source = _source(table, settings, context, piloted)
    layout, family = source.layout, settings.family or source.outcome.family
    if not layout.levels:
        raise FlorpError("The design has no factors, so no effect to detect. Name them with --factors.")
    if (piloted and source.pilot.table.empty) or not (piloted or is_stated):
        example = ":".join(layout.levels)
        raise FlorpError(
            f"Power needs pilot judgments, or an effect stated in residual SDs: --effects {example}=0.5."
        )
    participants = sorted(set(settings.participants)) or _usual_sizes(source)
    items = sorted(set(settings.items)) or [layout.item_count]
    sizes = list(product(participants, items))
    _check_sizes(layout, sizes, settings.simulations)
    maximal = _maximal(layout, *sizes[-1])
    warnings = [*source.pilot.notes, *maximal.notes, *_unused(table, settings, family, piloted)]
    if piloted:
        population = _pilot_population(source, family, settings, context, warnings)
    else:
        population = stated(layout, maximal.slopes, family, len(source.outcome.order) or 7, settings)

    experiments = [Experiment(layout, population, *size) for size in sizes]
    batch = int(np.clip(ROWS_PER_BATCH // layout.rows(*sizes[-1]), 1, 25))
    runs = repeat(
        replicate,
        experiments,
        settings.simulations,
        seed=settings.seed,
        batch=batch,
        context=context,
        message="Simulating",
    )
    power = pd.concat(map(partial(_tally, alpha=settings.alpha), experiments, runs), ignore_index=True)
    power = power.sort_values(
        "term", key=lambda terms: pd.factorize(terms)[0], kind="stable", ignore_index=True
    )
    needed = _needed(power, settings.target)
    result = Result(
        summary={
            "formula": written(maximal.formula),
            "family": family,
            "basis": "pilot" if piloted and not is_stated else "pilot variances" if piloted else "stated",
            "simulations": settings.simulations,
            "alpha": settings.alpha,
            "target": settings.target,
            "seconds": time.perf_counter() - started,
        },
        tables={"power": power, "needed": needed, "conditions": _conditions(layout, population)},
        warnings=[*warnings, *_cautions(power, source.cycle, participants)],
        figures={"curve": curve(power, settings.target)},
        settings={
            "participants": participants,
            "items": items,
            "family": family,
            "pilot": piloted,
            "factors": list(layout.levels),
        },
    )
    result.paragraph = paragraph(result, settings)
    return result


def _source(table: pd.DataFrame, settings: PowerSettings, context: Context, piloted: bool) -> Source:
    study = context.study
    if not study and not settings.factors and not first_present(table, "condition"):
        raise FlorpError("Power needs a study, or else a table of pilot judgments with --factors.")
    rows = Rows(table[:0] if study and not piloted else table)
    design = choose_design(rows, context, settings)
    outcome = design.outcome(None if rows.table.empty else rows.table)
    if settings.groups:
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


def _unused(table: pd.DataFrame, settings: PowerSettings, family: str, piloted: bool) -> Iterator[str]:
    """What was given, and plays no part in the simulations."""
    changed = settings.model_dump(exclude_defaults=True)
    flags = [f"--{name.replace('_', '-')}" for name in STATED_ONLY if name in changed]
    if piloted and flags:
        yield f"The pilot's estimates take the place of {listed(flags)}. To state them, give --pilot false."
    elif "baseline" in changed and family != "binomial":
        yield f"--baseline is for a binomial model, and changes nothing in this {family} one."
    if not piloted and settings.pilot is None and len(table):
        yield "The variances are the stated ones. To take them from the judgments so far, give --pilot true."


def _usual_sizes(source: Source) -> list[int]:
    lists = source.cycle
    step = lists * max(round(0.4 * source.quota / lists), -(-4 // lists))
    return [step * multiple for multiple in range(1, 6)]


def _check_sizes(layout: Layout, sizes: list[tuple[int, int]], simulations: int) -> None:
    if (rows := layout.rows(*sizes[-1])) > MAX_ROWS:
        raise FlorpError(f"The largest experiment has {rows:,} judgments, and the limit is {MAX_ROWS:,}.")
    if (total := len(sizes) * simulations) > MAX_SIMULATIONS:
        raise FlorpError(
            f"That is {total:,} simulations, and the limit is {MAX_SIMULATIONS:,}. Ask for fewer."
        )
    smallest = layout.assign(*sizes[0])
    if smallest["cell"].nunique() < layout.trials["cell"].nunique() or len(smallest) <= 2 * len(layout.cells):
        raise FlorpError(
            f"{sizes[0][0]} participants and {sizes[0][1]} items are too few for the conditions. Try more."
        )


def _maximal(layout: Layout, participants: int, items: int) -> Maximal:
    return maximal_model(layout.table(layout.assign(participants, items)), "response", list(layout.levels))


def _pilot_population(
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


def _tally(experiment: Experiment, runs: list[Replication], alpha: float) -> pd.DataFrame:
    """A replication without a test counts as one that found nothing."""
    layout, rows, count = experiment.layout, [], len(runs)
    for index, term in enumerate(all_terms(list(layout.levels))):
        p = np.array([run.p[index] if run.p else np.nan for run in runs])
        found = int((p < alpha).sum())
        rows.append(
            {
                "term": ":".join(term),
                "effect": experiment.population.effect(layout, term),
                "participants": experiment.participants,
                "items": experiment.items,
                "power": found / count,
                # Clopper and Pearson's 95% interval.
                "ci_low": special.betaincinv(found, count - found + 1, 0.025) if found else 0.0,
                "ci_high": special.betaincinv(found + 1, count - found, 0.975) if found < count else 1.0,
                "simulations": count,
                "failed": int(np.isnan(p).sum()),
                "simplified": sum(run.simplified for run in runs),
            }
        )
    return pd.DataFrame(rows)


def _needed(power: pd.DataFrame, target: float) -> pd.DataFrame:
    """The fewest participants tried from which on the power stays at the target."""
    rows = []
    for (term, items), sizes in power[power["effect"] != 0].groupby(["term", "items"], sort=False):
        enough = sizes[(sizes["power"] >= target)[::-1].cummin()[::-1]]
        rows.append((term, items, enough["participants"].min() if len(enough) else None))
    return pd.DataFrame(rows, columns=["term", "items", "participants"]).astype({"participants": "Int64"})


def _conditions(layout: Layout, population: Population) -> pd.DataFrame:
    sds = {f"{group}_sd": np.linalg.norm(root, axis=1) for group, root in population.roots.items()}
    labels = ["/".join(cell) for cell in layout.cells.to_numpy()]
    return pd.DataFrame(
        {"condition": labels, "mean": population.means, **sds, "residual_sd": population.residual_sd}
    )


def _cautions(power: pd.DataFrame, cycle: int, participants: list[int]) -> list[str]:
    cautions = []
    if failed := power["failed"].max():
        cautions.append(
            f"At one size, {failed:,} of {power['simulations'].max():,} simulations gave no test, because "
            "the model could not be fitted. They count as finding nothing."
        )
    if any(count % cycle for count in participants):
        cautions.append(f"Some sizes are no multiple of the {cycle} lists, so lists differ in size.")
    return cautions
