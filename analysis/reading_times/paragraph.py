"""What was done and found, in sentences for a paper."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from analysis.messages import Message
from analysis.mixed.output.methods_paragraph import treated_as_fixed
from analysis.prose import counted, degrees, estimates, listed, number, p_clause, percent, spoken
from analysis.reading_times.covariates import SPILLING, Covariates
from analysis.reading_times.declaration import ALPHA
from analysis.reading_times.models import POWER, RegionModel

MOST_REPORTED = 10
fact = partial(Message, severity="note")


def quoted(names: list[str]) -> str:
    return listed([f"“{name}”" for name in names])


def sample(summary: dict[str, Any], exclusions: pd.DataFrame) -> Iterator[Message]:
    clauses = [f"{row.unit}s {row.description} ({_share(row)})" for row in exclusions.itertuples()]
    if clauses:
        yield fact(
            "From the target trials we excluded, in turn, {rules}.", code="exclusions", rules=listed(clauses)
        )
    else:
        yield fact("No participant, trial or time was excluded.", code="no_exclusions")
    yield fact(
        "We analysed {times} from {trials}, {people} and {items}.",
        code="sample",
        times=counted(summary["times"], "first choice's time", "first choices' times")
        if summary["task"] == "maze"
        else counted(summary["times"], "reading time"),
        trials=counted(summary["trials"], "trial"),
        people=counted(summary["participants"], "participant"),
        items=counted(summary["items"], "item"),
    )


def adjustment(covariates: Covariates, has_regions: bool) -> Iterator[Message]:
    table, model = covariates.table, covariates.fit.model
    names = list(table["covariate"].unique())
    lagged = [name for name in names if name in SPILLING and table["lag"][table["covariate"] == name].any()]
    groups = list(model.group_sizes)
    random = f", with random intercepts by {listed(groups)}" if groups else ""
    yield fact(
        "We regressed the log times of {chunks}, with any fillers, on {names}{earlier}{random}.",
        code="covariates",
        chunks=counted(model.rows, "chunk"),
        names=listed(list(map(spoken, names))),
        earlier=f", and on the {listed(lagged)} of {counted(table['lag'].max(), 'earlier chunk')}"
        if lagged
        else "",
        random=random + (" and uncorrelated slopes by participant" if "participant" in groups else ""),
    )
    if has_regions:
        yield fact(
            "That model allowed for the conditions' differences at each region. Its slopes were removed from "
            "the regions' times, and their uncertainty was added to the standard errors.",
            code="adjusted",
        )


def modelling(
    models: list[RegionModel],
    effects: pd.DataFrame,
    critical: str | None,
    is_positional: bool,
    long: list[str],
) -> Iterator[Message]:
    regions, factors = [model.region for model in models], models[0].default.factors
    yield fact(
        "At {regions} we fitted a linear mixed model of log time in Florp, by REML, with {fixed} and every "
        "random effect by participant and item that the design allows (Barr et al., 2013).",
        code="all_slopes",
        regions=f"each of {counted(len(regions), 'position')}" if is_positional else quoted(regions),
        fixed=listed(list(map(spoken, factors))) + (", their interactions" if factors[1:] else ""),
    )
    if any("+" in name for name in regions):
        yield fact("A region followed by +1 is the chunk after it.", code="spillover")
    if long:
        yield fact(
            "The time at {regions} is the mean of its chunks' times.", code="mean_time", regions=quoted(long)
        )
    if simplified := [model.region for model in models if len(model.steps) > 1]:
        yield fact(
            "At {regions} the first fit was singular or did not converge, so we removed the correlations.",
            code="simplified",
            regions=quoted(simplified)
            if len(simplified) < len(regions) or len(regions) == 1
            else "every region",
        )
    yield from dict.fromkeys(
        each for model in models for each in treated_as_fixed(model.default.fixed_groups)
    )
    yield fact(
        "Effects are differences of geometric means, tested by t with Satterthwaite's degrees of freedom.",
        code="tests",
    )
    if critical in regions:
        own = effects["tests"][effects["region"] == critical].max()
        within = ", but for each term's differences" if own > 1 else ""
        template = (
            "The critical region was “{region}”, whose tests are not corrected for other regions{within}."
        )
        yield fact(template, code="critical", region=critical, within=within)
    if len(others := effects[effects["region"] != critical].dropna(subset="p")) > 1:
        yield fact(
            "The p values of {which} {tests} at {regions} were corrected together by Holm's method.",
            code="corrected",
            which="the other" if critical in regions else "all",
            tests=counted(len(others), "test"),
            regions=counted(others["region"].nunique(), "region"),
        )


def accuracy(table: pd.DataFrame) -> Iterator[str]:
    for measure, rows in table[table["region"].isna()].groupby("measure", sort=False):
        shares = [f"{percent(row.accuracy)} in {row.condition}" for row in rows.itertuples()]
        if len(rows) == 1 or len(rows) > MOST_REPORTED:
            shares = [percent((rows["accuracy"] * rows["n"]).sum() / rows["n"].sum())]
        what = "comprehension questions" if measure == "questions" else "choices"
        yield f"These participants' accuracy in the {what} was {listed(shares)}."


def findings(effects: pd.DataFrame, critical: str | None) -> Iterator[str]:
    known = effects.dropna(subset="p")
    is_found = known["p_adjusted"] < ALPHA
    told = known[is_found | (known["region"] == critical) | (len(known) == 1)]
    first = told.sort_values("p_adjusted").sort_values(
        "region", key=lambda names: names != critical, kind="stable"
    )
    for row in first.head(MOST_REPORTED).sort_index().itertuples():
        term = spoken(row.term).replace(":", " × ")
        subject = f"the {term} interaction" if ":" in row.term else f"the effect of {term}"
        verdict = "" if row.p_adjusted < ALPHA else ", but not significant"
        adjusted = f", corrected {p_clause(row.p_adjusted)}" if row.tests > 1 else ""
        longer = f", with longer times in {row.slower}" if isinstance(row.slower, str) else ""
        estimate, se = estimates(row.se, row.estimate, row.se)
        yield (
            f"At “{row.region}”, {subject}, {row.contrast}, was {_milliseconds(row, 0)}{longer}{verdict} "
            f"(on the log scale {estimate}, SE = {se}, t({degrees(row.df)}) = {number(row.t)}, "
            f"{p_clause(row.p)}{adjusted})."
        )
    if (more := len(told) - MOST_REPORTED) > 0:
        yield f"The table of effects has {counted(more, 'further result')}."
    if len(rest := known.drop(told.index)):
        which = "No other effect" if len(told) else "No effect"
        yield f"{which} was significant (smallest corrected {p_clause(rest['p_adjusted'].min())})."
    if unknown := len(effects) - len(known):
        yield f"{counted(unknown, 'effect')} could not be estimated."
    if len(planned := known[known["region"] == critical] if critical in set(known["region"]) else known):
        low, high = (number(each, 0) for each in planned["detectable_ms"].agg(["min", "max"]))
        where = " at the critical region" if critical in set(known["region"]) else ""
        size = low if low == high else f"{low} to {high}"
        yield f"The tests{where} had {POWER:.0%} power for effects of {size} ms."


def slopes(covariates: Covariates, units: dict[str, str]) -> Iterator[str]:
    for name, rows in covariates.table.groupby("covariate", sort=False):
        (own, *earlier), unit = rows.itertuples(), units.get(name, "unit")
        spilled = listed(
            [f"{number(row.estimate_ms)} ms {counted(row.lag, 'chunk')} later" for row in earlier]
        )
        yield (
            f"The effect of {spoken(name)} was {_milliseconds(own, 2, f' a {unit}')}, {p_clause(own.p)}"
            f"{f', with {spilled}' if spilled else ''}."
        )


def _milliseconds(row: Any, digits: int, per: str = "") -> str:
    size, low, high = (number(each, digits) for each in (row.estimate_ms, row.ci_low_ms, row.ci_high_ms))
    return f"{size} ms{per}, 95% CI [{low}, {high}]"


def _share(row: Any) -> str:
    return f"{row.left_out:,} of {row.of:,}, {percent(row.left_out / row.of)}" if row.left_out else "none"
