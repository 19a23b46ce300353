"""The `reading_times` analysis: exclude, summarise, model each region, and build the result."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis import word_frequencies
from analysis.base import Context
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.defaults.default_formula import GROUPS
from analysis.mixed.defaults.simplify import written
from analysis.mixed.output.methods_paragraph import references
from analysis.prose import listed
from analysis.reading_times import paragraph, summaries
from analysis.reading_times.chunk_times import ChunkTimes, read_chunk_times
from analysis.reading_times.covariates import Covariates, fit_covariates
from analysis.reading_times.declaration import ReadingTimesSettings
from analysis.reading_times.exclusions import exclude
from analysis.reading_times.figure import times_figure
from analysis.reading_times.models import LOG_TIME, RegionModel, contrasts, corrected, fit_region
from analysis.reading_times.power import simulate_power
from analysis.reading_times.predictors import UNITS, is_own_column, predictors
from analysis.reading_times.regions import Regions, find_regions, region_times
from analysis.reading_times.table_columns import find_columns
from analysis.references import cite
from analysis.results import Result
from analysis.rows.misses import count_misses, miss_sentences
from analysis.rows.rows_to_analyse import NothingToAnalyse, is_judgments_table
from analysis.rows.second_participations import without_second_participations
from analysis.rows.trials import is_miss

UNFITTABLE = (
    "absent_level",
    "constant_response",
    "exact_fit",
    "saturated_model",
    "no_maximum",
    "too_many_random_effects",
)
"""The faults of one region's data. Any other, such as a job's limit, ends the analysis."""


def run(table: pd.DataFrame, settings: ReadingTimesSettings, context: Context) -> Result:
    # The matrices are mostly small, so a second thread costs more than it saves.
    with threadpool_limits(1):
        return _report(table, settings, context)


def _report(table: pd.DataFrame, settings: ReadingTimesSettings, context: Context) -> Result:
    notes: list[str] = []
    is_model = _is_models_row(table)
    if is_model.all():
        raise NothingToAnalyse("Only language models have read the sentences so far.", code="no_judgments")
    people = without_second_participations(
        table[~is_model], [*context.where, *settings.named_columns()], notes
    )
    chunk_times = read_chunk_times(find_columns(people, settings, context, notes), settings, notes)
    kept, exclusions = exclude(chunk_times, settings)
    regions = find_regions(chunk_times, settings, notes)
    times = region_times(chunk_times, regions, kept)
    covariates = None
    if settings.all_covariates:
        values = predictors(chunk_times, table[is_model], settings, context)
        tick = partial(context.progress, 0.05, "Fitting the covariates")
        covariates = fit_covariates(chunk_times, values, regions, kept, settings.spillover, tick, notes)
    models = list(_fit_regions(chunk_times, regions, times, covariates, context, notes))
    effects = corrected(models, settings.critical)
    if (
        settings.critical is not None
        and not effects["p"][effects["region"] == settings.critical].notna().any()
    ):
        raise FlorpError(
            "The critical region '{region}' cannot be tested. {why}",
            code="critical_untested",
            region=settings.critical,
            why=notes[-1] if notes else "",
        )
    regions = replace(regions, tested=[model.region for model in models])
    means = summaries.mean_times(times, regions.shown, chunk_times.conditions)
    accuracy = summaries.accuracy(chunk_times, regions, kept)
    counted = chunk_times.chunks[kept & chunk_times.chunks["is_target"]]
    if models:
        counted = counted[counted["trial"].isin(times["trial"][times["region"].isin(regions.tested)])]
    is_within = counted.groupby("participant")["condition"].nunique().median() > 1
    result = Result(
        summary={
            "task": "maze" if chunk_times.is_maze else "self-paced reading",
            "participants": counted["participant"].nunique(),
            "items": counted["item"].nunique(),
            "trials": counted["trial"].nunique(),
            "times": len(counted),
            "regions": regions.tested,
        },
        tables={"effects": effects.drop(columns="tests"), "means": means, "accuracy": accuracy},
        figures={"times": times_figure(means, chunk_times, regions, is_within)},
        warnings=notes,
        settings={"factors": chunk_times.table_columns.factors},
    )
    result.tables |= {"exclusions": exclusions, "models": _models_table(models)}
    result.method += _missed_texts(chunk_times)
    result.method += paragraph.sample(result.summary, exclusions)
    found = list(paragraph.accuracy(accuracy))
    if covariates:
        result.tables["covariates"] = covariates.table
        result.method += paragraph.adjustment(covariates, bool(models))
        # A table's own column of lengths or frequencies may be on any scale.
        units = {
            name: unit
            for name, unit in UNITS.items()
            if name not in ("length", "frequency") or not is_own_column(chunk_times, name)
        }
        found += paragraph.slopes(covariates, units)
        if "frequency" in units and "frequency" in settings.covariates:
            result.method.append(
                paragraph.fact("Frequencies are wordfreq's (Speer, 2022).", code="frequencies")
            )
            result.references.append(word_frequencies.REFERENCE)
    if models:
        long = list(times["region"][(times["chunks"] > 1) & times["region"].isin(regions.tested)].unique())
        result.method += paragraph.modelling(models, effects, settings.critical, not regions.named, long)
        found += paragraph.findings(effects, settings.critical)
    result.references += references(result.method) + cite(
        cousineau2005=is_within,
        morey2008=is_within,
        bates2015=models or covariates,
        satterthwaite1946=models or covariates,
        holm1979=models and (effects["tests"] > 1).any(),
    )
    result.paragraph = " ".join([*result.method, *found])
    if settings.wants_power:
        _add_power(result, models, effects, settings, context)
    return result


def _is_models_row(table: pd.DataFrame) -> pd.Series:
    """Outside an export, `source` may be a factor, so a model's row must also lack a time."""
    cells = table.reindex(columns=["source", "rt_ms"])
    lacks_time = cells["rt_ms"].isna() & ("rt_ms" in table)
    return cells["source"].isin(["model"]) & (lacks_time | is_judgments_table(table))


def _missed_texts(chunk_times: ChunkTimes) -> list[Message]:
    """In an export, a text that was not read to its end in time has one row, which is no chunk."""
    rows = chunk_times.table_columns.rows[chunk_times.table_columns.is_target]
    if not ({"question", "participation", "position"} <= set(rows) and is_judgments_table(rows)):
        return []
    rows = rows[rows["question"].fillna("").isin(chunk_times.rows["question"].fillna("").unique())]
    rows = rows[is_miss(rows) != chunk_times.table_columns.is_chunk[rows.index]]
    rows = rows.drop_duplicates(["participation", "position"])
    return miss_sentences(count_misses(rows, chunk_times.table_columns.factors))


def _fit_regions(
    chunk_times: ChunkTimes,
    regions: Regions,
    times: pd.DataFrame,
    covariates: Covariates | None,
    context: Context,
    notes: list[str],
) -> Iterator[RegionModel]:
    design = chunk_times.design.loc[:, chunk_times.design.nunique() > 1]
    if design.columns.empty:
        notes.append(
            Message("There is one condition, so no region is tested.", code="one_level", severity="note")
        )
        return
    contrasts(design)  # Refuses a design that is too large, before any fit.
    for number, region in enumerate(regions.tested):
        tick = partial(context.progress, 0.2 + 0.8 * number / len(regions.tested), f"Modelling {region}")
        own = times[times["region"] == region].set_index("trial")
        # A model is built from numbered groups in half the time.
        rows = design.loc[own.index].assign(**{name: own[name].factorize()[0] for name in GROUPS})
        rows[LOG_TIME], adjustment = np.log(own["rt_ms"]), None
        if covariates:
            inside = regions.members["chunk"][regions.members["region"] == region]
            values = covariates.values.loc[inside].groupby(chunk_times.chunks["trial"][inside]).mean()
            values = (values.loc[own.index] - values.loc[own.index].mean()).to_numpy()
            rows[LOG_TIME] -= values @ covariates.table["estimate"].to_numpy()
            adjustment = values, covariates.covariance
        try:
            _refuse_absent_levels(rows, design)
            model = fit_region(region, rows, list(design.columns), tick, adjustment)
        except FlorpError as error:
            if error.message.code not in UNFITTABLE:
                raise
            notes.append(
                error.message.within("'{region}' is not tested. {message}", region=region).as_severity(
                    "warning"
                )
            )
            continue
        notes += [each for each in _cautions(model) if each not in notes]
        yield model


def _refuse_absent_levels(rows: pd.DataFrame, design: pd.DataFrame) -> None:
    for name, cells in design.items():
        if absent := [level for level in cells.cat.categories if level not in set(rows[name])]:
            raise FlorpError(
                "It has no times where {factor} is {levels}.",
                code="absent_level",
                factor=name,
                levels=listed(absent),
            )


def _cautions(model: RegionModel) -> Iterator[Message]:
    yield from (each for each in model.default.notes if each.severity == "warning")
    if not model.fit.converged:
        template = "The model at '{region}' did not converge, so it has no tests."
        yield Message(template, code="not_converged", region=model.region)
    elif model.effects["p"].isna().any():
        yield Message(
            "Some effects at '{region}' cannot be estimated, because a combination of levels has no times. "
            "To compare the conditions that there are, give {--factors:condition}.",
            code="inestimable_effects",
            region=model.region,
        )


def _models_table(models: list[RegionModel]) -> pd.DataFrame:
    rows = [
        (each.region, written(each.fit.model.formula), each.fit.model.rows, each.fit.sigma) for each in models
    ]
    return pd.DataFrame(rows, columns=["region", "formula", "n", "residual_sd"])


def _add_power(
    result: Result,
    models: list[RegionModel],
    effects: pd.DataFrame,
    settings: ReadingTimesSettings,
    context: Context,
) -> None:
    if not models:
        raise FlorpError("Power needs a region at which conditions can be compared.", code="no_factors")
    model = next((each for each in models if each.region == settings.critical), models[0])
    power = simulate_power(model, effects, settings, context)
    result.tables |= {name: power.tables[name] for name in ("power", "needed")}
    result.figures["power"] = power.figures["curve"]
    result.warnings += power.warnings
    result.paragraph += f" {power.paragraph}"
