"""Counting the trials that got no answer, because time ran out or a recording would not play."""

from collections.abc import Collection, Sequence

import pandas as pd

from analysis.columns import as_labels
from analysis.messages import Message
from analysis.prose import counted, listed, percent
from analysis.rows.trials import (
    MISSES,
    PLAYBACK_FAILED,
    TIMED_OUT,
    has_florp_column,
    is_later_element,
    recorded_numbers,
)

MAX_LISTED = 8
CAUSES = {TIMED_OUT: "the deadline passed", PLAYBACK_FAILED: "the recording did not play"}


def can_be_missed(rows: pd.DataFrame) -> bool:
    return any(recorded_numbers(rows, name).notna().any() for name in MISSES)


def count_misses(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """For each combination of the `by` columns, as the index: `n` trials, and those with each cause."""
    rows = rows[~is_later_element(rows)]
    marks = pd.DataFrame({"n": 1}, rows.index)
    for name in (name for name in MISSES if has_florp_column(rows, name)):
        marks[name] = (recorded_numbers(rows, name) == 1).astype(int)
    keys = [as_labels(rows[name]) for name in by] or [pd.Series("all", rows.index)]
    counts = marks.groupby(keys, dropna=False).sum()
    return counts.assign(share_missed=counts.drop(columns="n").sum(axis="columns") / counts["n"])


def miss_sentences(counts: pd.DataFrame, as_wrong: Collection[str] = ()) -> list[Message]:
    """A sentence for each cause that occurred. Those in `as_wrong` were kept as wrong answers."""
    sentences = []
    for cause in (name for name in MISSES if name in counts and counts[name].any()):
        missed, trials = int(counts[cause].sum()), int(counts["n"].sum())
        levels = counts.index.to_frame().fillna("(none)").to_numpy()
        each = [f"{n:,} for {'/'.join(row)}" for n, row in zip(counts[cause], levels, strict=True)]
        sentences.append(
            Message(
                "On {missed:,} of {trials} ({share}{by_condition}) {cause}, and we {fate}.",
                code="misses",
                severity="note",
                missed=missed,
                trials=counted(trials, "trial"),
                share=percent(missed / trials),
                by_condition=f": {listed(each)}" if 1 < len(each) <= MAX_LISTED else "",
                cause=CAUSES[cause],
                fate="counted those as wrong" if cause in as_wrong else "left those out",
            )
        )
    return sentences


def kept_as_wrong(columns: Collection[str], where: Collection[str]) -> list[str]:
    """The misses that count as wrong: `timed_out`, if the caller analyses `correct` and filters by it."""
    return [TIMED_OUT] if "correct" in columns and TIMED_OUT in where and "response" not in columns else []


def without_misses(rows: pd.DataFrame, as_wrong: Collection[str] = ()) -> pd.DataFrame:
    for name in (name for name in MISSES if name not in as_wrong and has_florp_column(rows, name)):
        rows = rows[recorded_numbers(rows, name) != 1]
    return rows
