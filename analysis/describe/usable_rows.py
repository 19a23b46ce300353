"""Setting aside the rows that hold no answer or no usable time, and counting them."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from analysis.coding.words import with_plain_words
from analysis.describe.declaration import DescribeSettings
from analysis.rows.factors import design_factors
from analysis.rows.misses import can_be_missed, count_misses, kept_as_wrong, miss_sentences, without_misses
from analysis.rows.subsets import Subset
from analysis.rows.trials import (
    ELEMENT_COLUMNS,
    MISSES,
    TIME,
    TIMES_SHOWN,
    once_for_each_answer,
    without_repeats,
)


def usable_rows(
    subset: Subset, participant: str | None, settings: DescribeSettings, where: Collection[str]
) -> tuple[Subset, pd.DataFrame | None, list[str]]:
    """The subset to describe, its misses by condition, and sentences on what was left out."""
    rows, value, misses, said = subset.rows, settings.value, None, list[str]()
    if can_be_missed(rows) and value not in MISSES:
        by = settings.by or design_factors(subset, [participant, value])
        by = [name for name in dict.fromkeys(by) if name not in (*MISSES, *ELEMENT_COLUMNS)]
        counts, as_wrong = count_misses(rows, by), kept_as_wrong([value], where)
        said += miss_sentences(counts, as_wrong)
        misses = counts.rename_axis(index={"n": "item_n"}).reset_index(drop=not by)
        rows = without_misses(rows, as_wrong)
    if value == TIME and TIMES_SHOWN not in (*where, *settings.by):
        rows = without_repeats(rows, said)
    if value != "response" and not set(ELEMENT_COLUMNS) & set(settings.by):
        rows = once_for_each_answer(rows)
    subset = replace(subset, rows=rows)
    return with_plain_words(subset, said) if value == "response" else subset, misses, said
