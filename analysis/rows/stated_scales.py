"""The scale that a judgments table states for its rows, so that an export is read as its study is."""

from dataclasses import replace

import pandas as pd

from analysis.columns import as_text
from analysis.design import LONGEST_SCALE, MAX_POINTS, SCALE_POINTS, SCALE_RANGE, Scale
from analysis.errors import FlorpError
from analysis.ranges import parse_range
from analysis.rows.trials import has_florp_column, is_chunk, is_option, recorded_numbers

TICKS = Scale("nominal", categories=("1", "0"), elements="options")
MOST_WORDS = 3
"""Typed answers are words, and not running text, if most have at most this many."""


def scale_of(rows: pd.DataFrame, declared: Scale | None) -> Scale | None:
    """The study's scale, unless there is no study or these rows were rated on an earlier version's."""
    if declared and declared.elements == "options":
        return replace(TICKS, scored=declared.scored)
    if declared and declared.level == "nominal":
        return declared
    stated = stated_scale(rows)
    if stated and declared and _extent(stated) == _extent(declared):
        return declared
    return stated or declared


def _extent(scale: Scale) -> object:
    return scale.bounds or len(scale.categories)


def stated_scale(rows: pd.DataFrame) -> Scale | None:
    """The scale that the table gives for all of these rows' responses."""
    if list(rows.columns).count("response") != 1:
        return None
    answered = rows["response"].notna()
    if answered.any() and is_option(rows)[answered].all():
        return TICKS
    if is_chunk(rows).any():
        return Scale("nominal", elements="chunks")
    if not answered.any():
        return None
    if is_typed(rows)[answered].any():
        words = as_text(rows["response"][answered]).str.count(r"\S+")
        return Scale("nominal", typed=bool(words.median() <= MOST_WORDS))
    if len(stated := _lengths(rows)[answered].drop_duplicates()) != 1:
        return None
    points, ends = stated.iloc[0]
    if bounds := parse_range(ends):
        return Scale("interval", bounds=bounds)
    if points not in range(2, LONGEST_SCALE + 1):
        return None
    categories = tuple(str(point + 1) for point in range(int(points)))
    if points > MAX_POINTS:
        return Scale("interval", categories=categories)
    # A table from elsewhere may count its points from 0, or name them.
    fits = recorded_numbers(rows, "response")[answered].isin(range(1, int(points) + 1)).all()
    return Scale("ordinal", categories=categories) if fits else None


def is_typed(rows: pd.DataFrame) -> pd.Series:
    """Mark the answers that were written in a box."""
    return recorded_numbers(rows, "input_events").notna()


def _lengths(rows: pd.DataFrame) -> pd.DataFrame:
    ends = (
        as_text(rows[SCALE_RANGE]).fillna("").str.lstrip("'") if has_florp_column(rows, SCALE_RANGE) else ""
    )
    return pd.DataFrame({"points": recorded_numbers(rows, SCALE_POINTS).fillna(0), "ends": ends})


def refuse_edited_scale(table: pd.DataFrame) -> None:
    """Refuse to pool the ratings of one question from before and after a change in its scale."""
    is_stated = has_florp_column(table, SCALE_POINTS) or has_florp_column(table, SCALE_RANGE)
    keys = {"version", "block", "question", "kind", "response"}
    if not (is_stated and keys <= set(table.columns) and table.columns.is_unique):
        return
    scales = _lengths(table).join(table[["block", "question", "version"]])[table["response"].notna()]
    scales = scales.drop_duplicates(["block", "question", "points", "ends"])
    if len(edited := scales[scales.duplicated(["block", "question"])]):
        raise FlorpError(
            "The scale of block '{block}' was edited, so its ratings cannot be pooled. Choose a version, "
            "as in {--where:version={version}}.",
            code="edited_scale",
            block=edited["block"].iloc[0],
            version=as_text(edited["version"]).iloc[-1],
        )
