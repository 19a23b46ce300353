"""The `compare_spaces` analysis: how two spaces correlate, and on which pairs they differ."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from analysis.base import Context
from analysis.columns import need_column
from analysis.costs import steady
from analysis.errors import FlorpError, about_table
from analysis.messages import Message
from analysis.prose import coefficient, counted, listed, p_clause
from analysis.results import Result
from analysis.rows.subsets import refuse_shared_reversal
from analysis.structure import figures
from analysis.structure.compare_spaces.declaration import CompareSpacesSettings
from analysis.structure.compare_spaces.mantel import mantel
from analysis.structure.compare_spaces.regression import robust_line
from analysis.structure.compare_spaces.sources import ranked_measure, read_space
from analysis.structure.from_table import places_in, quoted
from analysis.structure.space import Space

MIN_PAIRS = 6
MAX_SHUFFLED_PAIRS = 500_000_000
MAX_NAMED = 3


def run(table: pd.DataFrame, settings: CompareSpacesSettings, context: Context) -> Result:
    if "other" not in context.tables:
        raise FlorpError(
            "Name the table or study to compare this one with, using {--other}.", code="no_other_table"
        )
    notes: list[str] = []
    if settings.value != "response":
        need_column(table, settings.value, (), "the answers", "value")
    one = read_space(table, settings, context.study, notes)
    with about_table("other", notes) as own:
        other = read_space(context.tables["other"], _for_other(context.tables["other"], settings), None, own)
    one, other = _shared(one, other, notes)
    pairs = one.pairs(other=other.values).rename(columns={one.measure: "value"}).dropna(ignore_index=True)
    _check(pairs, len(one.labels), notes)
    sign = 1 if one.measure == other.measure else -1
    permutations = min(settings.permutations, MAX_SHUFFLED_PAIRS // max(len(one.labels) ** 2 // 2, 1))
    if permutations < settings.permutations:
        notes.append(
            Message(
                "With so many pairs, the Mantel test made only {permutations:,} permutations.",
                code="fewer_permutations",
                permutations=permutations,
            )
        )
    report = steady(context.progress, context.expect)
    p = mantel(one.values, other.values, permutations, settings.seed, lambda done: report(done, "Shuffling"))
    r = {
        "pearson": sign * stats.pearsonr(pairs["value"], pairs["other"]).statistic,
        "spearman": sign * stats.spearmanr(pairs["value"], pairs["other"]).statistic,
    }

    line = robust_line(pairs["value"].to_numpy(), pairs["other"].to_numpy())
    pairs["expected"] = line.intercept + line.slope * pairs["value"]
    direction = 1 if other.measure == "similarity" else -1
    pairs["residual"] = direction * (pairs["other"] - pairs["expected"]) / line.spread
    pairs = pairs.sort_values("residual", kind="stable", ignore_index=True)
    if pairs["residual"].isna().all():
        notes.append(
            Message(
                "Half or more of the pairs lie on one line, so residuals have no spread to be measured by.",
                code="no_residual_spread",
            )
        )
    outliers = pairs[pairs["residual"].abs() >= settings.threshold].reset_index(drop=True)
    result = Result(
        summary={
            "rows": len(one.labels),
            "pairs": len(pairs),
            "value": one.meaning,
            "other": other.meaning,
            "pearson": r["pearson"],
            "pearson_p": p["pearson"],
            "spearman": r["spearman"],
            "spearman_p": p["spearman"],
            "intercept": line.intercept,
            "slope": line.slope,
            "lowest_residual": pairs["residual"].min(),
            "highest_residual": pairs["residual"].max(),
        },
        tables={
            "correlations": pd.DataFrame({"method": list(r), "estimate": r.values(), "p": p.values()}),
            "outliers": outliers,
            "pairs": pairs,
        },
        figures={"pairs": figures.two_spaces(pairs, outliers, one.meaning, other.meaning)},
        warnings=notes,
        settings={"permutations": permutations},
    )
    result.paragraph = _paragraph(result, sign, permutations, settings.threshold)
    return result


def _for_other(table: pd.DataFrame, settings: CompareSpacesSettings) -> CompareSpacesSettings:
    """Return settings for the other table, which use the named columns if it has them, or else defaults."""
    own = {
        "rater": settings.rater if settings.rater in table else None,
        "value": settings.value if settings.value in table else "response",
        "order": settings.other_order or settings.order,
    }
    if not settings.other_order and (own["value"] in table or ranked_measure(table, settings)):
        refuse_shared_reversal(settings.order, "other_order")
    return settings.model_copy(update=own)


def _shared(one: Space, other: Space, notes: list[str]) -> tuple[Space, Space]:
    places = places_in(other.labels, one.labels)
    if (places >= 0).sum() < 4:
        raise FlorpError(
            "The two tables share {labels}, and at least 4 are needed. One has {first}; the other has "
            "{second}.",
            code="too_few_shared_items",
            labels=counted(int((places >= 0).sum()), "label"),
            first=quoted(one.labels, 3),
            second=quoted(other.labels, 3),
        )
    alone = [one.labels[place] for place in np.flatnonzero(places < 0)]
    alone += [other.labels[place] for place in np.setdiff1d(range(len(other.labels)), places)]
    if alone:
        notes.append(
            Message(
                "Left out {first}, which only one of the two tables has.",
                code="unshared_left_out",
                severity="note",
                first=quoted(alone),
            )
        )
    kept = np.array(sorted(np.flatnonzero(places >= 0), key=one.labels.__getitem__))
    return _rounded(one.among(kept)), _rounded(other.among(places[kept]))


def _rounded(space: Space) -> Space:
    """Round the values. Equal means can differ in their last bit, and must still rank as ties."""
    largest = np.nanmax(np.abs(space.values), initial=0) or 1
    return replace(space, values=space.values.round(12 - int(np.log10(largest))))


def _check(pairs: pd.DataFrame, size: int, notes: list[str]) -> None:
    if len(pairs) < MIN_PAIRS:
        raise FlorpError(
            "The tables share {pairs}, and at least {min_pairs} are needed.",
            code="too_few_shared_pairs",
            pairs=counted(len(pairs), "pair"),
            min_pairs=MIN_PAIRS,
        )
    for column, which in (("value", "first"), ("other", "other")):
        if pairs[column].nunique() == 1:
            raise FlorpError(
                "Every pair has the same value in the {which} table, so nothing can correlate.",
                code="constant_pairs",
                which=which,
            )
    if missing := size * (size - 1) // 2 - len(pairs):
        notes.append(
            Message(
                "Left out {pairs} that one table or both did not measure.",
                code="unmeasured_left_out",
                severity="note",
                pairs=counted(missing, "pair"),
            )
        )


def _paragraph(result: Result, sign: int, permutations: int, threshold: float) -> str:
    found, outliers = result.summary, result.tables["outliers"]
    reversal = ", reversing the distances so that agreement is positive" if sign < 0 else ""
    text = (
        f"Over {found['pairs']:,} pairs of {found['rows']:,} items, we compared the first measure "
        f"({found['value']}) with the second ({found['other']}){reversal}. Pearson's r was "
        f"{coefficient(found['pearson'])} ({p_clause(found['pearson_p'])}) and Spearman's ρ was "
        f"{coefficient(found['spearman'])} ({p_clause(found['spearman_p'])}), by two-sided Mantel tests with "
        f"{permutations:,} permutations."
    )
    if np.isnan(found["lowest_residual"]):
        return text
    text += (
        f" In a robust regression of the second on the first, {counted(len(outliers), 'pair')} had a "
        f"standardised residual of at least {threshold:g} in size."
    )
    below, above = outliers[outliers["residual"] < 0], outliers[outliers["residual"] > 0][::-1]
    for side, word in ((below, "less"), (above, "more")):
        if named := [f"{pair.first}–{pair.second}" for pair in side[:MAX_NAMED].itertuples()]:
            text += f" The second measure made {listed(named)} {word} alike than the first predicts."
    return text
