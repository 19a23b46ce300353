"""The `power` analysis: simulate experiments of each size, and count the significant tests."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.messages import Message, joined, setting
from analysis.mixed.defaults.default_formula import DefaultModel, all_terms, default_model
from analysis.mixed.defaults.simplify import written
from analysis.mixed.inference.repetitions import repeat
from analysis.power.assignment import Assignment
from analysis.power.declaration import PowerSettings
from analysis.power.pilot import pilot_population
from analysis.power.population import Population, stated
from analysis.power.presentation import curve, sentences
from analysis.power.simulation import Experiment, Replication, replicate
from analysis.power.source import Source, read_source
from analysis.references import cite
from analysis.results import Result

MAX_ROWS = 500_000
MAX_SIMULATIONS = 200_000
ROWS_PER_BATCH = 25_000
STATED_ONLY = ("participant_sd", "item_sd", "slope_sd", "baseline")


def run(table: pd.DataFrame, settings: PowerSettings, context: Context) -> Result:
    started = time.perf_counter()
    is_stated = bool(settings.effects or settings.means)
    piloted = not is_stated if settings.pilot is None else settings.pilot
    source = read_source(table, settings, context, piloted)
    assignment, family = source.assignment, settings.family or source.outcome.family
    if not assignment.levels:
        raise FlorpError(
            "The design has no factors, so no effect to detect. Name them with {--factors}.",
            code="no_factors",
        )
    if (piloted and source.pilot.table.empty) or not (piloted or is_stated):
        example = ":".join(assignment.levels)
        raise FlorpError(
            "Power needs pilot judgments, or an effect stated in residual SDs: {--effects:{example}=0.5}.",
            code="no_effect_stated",
            example=example,
        )
    participants = sorted(set(settings.participants)) or _usual_sizes(source)
    items = sorted(set(settings.items)) or [assignment.item_count]
    sizes = list(product(participants, items))
    _check_sizes(assignment, sizes, settings.simulations)
    default = _default(assignment, *sizes[-1])
    # The smallest size is the one most likely to treat a group as fixed.
    notes = dict.fromkeys([*_default(assignment, *sizes[0]).notes, *default.notes])
    warnings = [*source.pilot.notes, *notes, *_unused_settings(table, settings, family, piloted)]
    estimated = None
    if piloted:
        population, estimated = pilot_population(source, family, settings, context, warnings)
    else:
        population = stated(assignment, default.slopes, family, len(source.outcome.order) or 7, settings)

    experiments = [Experiment(assignment, population, *size) for size in sizes]
    batch = int(np.clip(ROWS_PER_BATCH // assignment.rows(*sizes[-1]), 1, 25))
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
    if estimated and not is_stated:
        sizes_found = {
            ":".join(term): estimated.effect(assignment, term) for term in all_terms(list(assignment.levels))
        }
        power.insert(2, "pilot_effect", power["term"].map(sizes_found))
    needed = _needed(power, settings.target)
    result = Result(
        summary={
            "formula": written(default.formula),
            "family": family,
            "basis": "pilot" if piloted and not is_stated else "pilot variances" if piloted else "stated",
            "simulations": settings.simulations,
            "alpha": settings.alpha,
            "target": settings.target,
            "seconds": time.perf_counter() - started,
        },
        tables={"power": power, "needed": needed, "conditions": _conditions(assignment, population)},
        warnings=[*warnings, *_cautions(power, source.cycle, participants)],
        figures={"curve": curve(power, settings.target)},
        settings={
            "participants": participants,
            "items": items,
            "family": family,
            "pilot": piloted,
            "factors": list(assignment.levels),
        },
    )
    result.references = cite(perugini2014="pilot_effect" in result.tables["power"] and settings.cautious)
    result.paragraph = " ".join(sentences(result, settings, assignment.levels))
    return result


def _unused_settings(
    table: pd.DataFrame, settings: PowerSettings, family: str, piloted: bool
) -> Iterator[str]:
    """Warn of settings or pilot data that were given but do not affect the simulations."""
    changed = settings.model_dump(exclude_defaults=True)
    flags = [setting(name) for name in STATED_ONLY if name in changed]
    if piloted and flags:
        yield Message(
            "The pilot's estimates take the place of {flags}. To state them, give {--pilot:false}.",
            code="settings_unused",
            flags=joined(flags, ", "),
        )
    elif "baseline" in changed and family != "binomial":
        yield Message(
            "{--baseline} is for a binomial model, and changes nothing in this {family} one.",
            code="baseline_unused",
            family=family,
        )
    if not piloted and settings.pilot is None and len(table):
        yield Message(
            "The variances are the stated ones. To take them from the judgments so far, give {--pilot:true}.",
            code="pilot_unused",
        )


def _usual_sizes(source: Source) -> list[int]:
    lists = source.cycle
    step = lists * max(round(0.4 * source.quota / lists), -(-4 // lists))
    return [step * multiple for multiple in range(1, 6)]


def _check_sizes(assignment: Assignment, sizes: list[tuple[int, int]], simulations: int) -> None:
    if (rows := assignment.rows(*sizes[-1])) > MAX_ROWS:
        raise FlorpError(
            "The largest experiment has {rows:,} judgments, and the limit is {max_rows:,}.",
            code="too_many_rows",
            rows=rows,
            max_rows=MAX_ROWS,
        )
    if (total := len(sizes) * simulations) > MAX_SIMULATIONS:
        raise FlorpError(
            "That is {total:,} simulations, and the limit is {max_simulations:,}. Ask for fewer.",
            code="too_many_simulations",
            total=total,
            max_simulations=MAX_SIMULATIONS,
        )
    smallest = assignment.assign(*sizes[0])
    if smallest["cell"].nunique() < assignment.trials["cell"].nunique() or len(smallest) <= 2 * len(
        assignment.cells
    ):
        raise FlorpError(
            "{participants} participants and {items} items are too few for the conditions. Try more.",
            code="sample_too_small",
            participants=sizes[0][0],
            items=sizes[0][1],
        )


def _default(assignment: Assignment, participants: int, items: int) -> DefaultModel:
    return default_model(
        assignment.table(assignment.assign(participants, items)), "response", list(assignment.levels)
    )


def _tally(experiment: Experiment, runs: list[Replication], alpha: float) -> pd.DataFrame:
    """Compute each term's power. A replication without a test counts as not significant."""
    assignment, rows, count = experiment.assignment, [], len(runs)
    for index, term in enumerate(all_terms(list(assignment.levels))):
        p = np.array([run.p[index] if run.p else np.nan for run in runs])
        found = int((p < alpha).sum())
        rows.append(
            {
                "term": ":".join(term),
                "effect": experiment.population.effect(assignment, term),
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
    """Find the fewest participants for which this size and every larger one reach the target power."""
    rows = []
    for (term, items), sizes in power[power["effect"] != 0].groupby(["term", "items"], sort=False):
        enough = sizes[(sizes["power"] >= target)[::-1].cummin()[::-1]]
        rows.append((term, items, enough["participants"].min() if len(enough) else None))
    return pd.DataFrame(rows, columns=["term", "items", "participants"]).astype({"participants": "Int64"})


def _conditions(assignment: Assignment, population: Population) -> pd.DataFrame:
    sds = {f"{group}_sd": np.linalg.norm(root, axis=1) for group, root in population.roots.items()}
    return pd.DataFrame(
        {
            "condition": assignment.labels,
            "mean": population.means,
            **sds,
            "residual_sd": population.residual_sd,
        }
    )


def _cautions(power: pd.DataFrame, cycle: int, participants: list[int]) -> Iterator[str]:
    if failed := power["failed"].max():
        yield Message(
            "At one size, {failed:,} of {max:,} simulations gave no test, because the model could not "
            "be fitted. They count as finding nothing.",
            code="failed_simulations",
            failed=failed,
            max=power["simulations"].max(),
        )
    if any(count % cycle for count in participants):
        yield Message(
            "Some sizes are no multiple of the {cycle} lists, so lists differ in size.",
            code="unequal_lists",
            cycle=cycle,
        )
