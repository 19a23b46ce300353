"""What a judgments table records of a trial beside its answers: elements, misses and repeated displays."""

from collections.abc import Collection

import pandas as pd

from analysis.columns import as_text
from analysis.messages import Message
from analysis.prose import counted

TIME = "rt_ms"
TIMES_SHOWN = "times_shown"
TIMED_OUT, PLAYBACK_FAILED = MISSES = ("timed_out", "playback_failed")
"""The columns that mark a row in which the person could not answer."""
ELEMENT_COLUMNS = ("element", "element_text")


def has_florp_column(table: pd.DataFrame, name: str) -> bool:
    """A column between `condition` and `question` does not count, since it is the item table's own."""
    names = list(table.columns)
    if names.count(name) != 1:
        return False
    has_items_columns = {"condition", "question", "response", "excluded"} <= set(names)
    return not (has_items_columns and names.index("condition") < names.index(name) < names.index("question"))


def recorded_numbers(table: pd.DataFrame, name: str) -> pd.Series:
    """A recorded column as numbers, all missing if there is none. R and spreadsheets may write 1 as TRUE."""
    if not has_florp_column(table, name):
        return pd.Series(float("nan"), table.index)
    codes, distinct = pd.factorize(table[name], use_na_sentinel=False)
    cells = as_text(pd.Series(distinct)).str.lower().replace({"true": "1", "false": "0"})
    return pd.Series(pd.to_numeric(cells, errors="coerce").to_numpy(float)[codes], table.index)


def is_miss(table: pd.DataFrame) -> pd.Series:
    return (recorded_numbers(table, TIMED_OUT) == 1) | (recorded_numbers(table, PLAYBACK_FAILED) == 1)


def is_repeat(table: pd.DataFrame) -> pd.Series:
    """Mark the rows of trials that a reload showed again, whose times say nothing."""
    return recorded_numbers(table, TIMES_SHOWN) > 1


def is_element(table: pd.DataFrame) -> pd.Series:
    if not all(has_florp_column(table, name) for name in ELEMENT_COLUMNS):
        return pd.Series(False, table.index)
    return table["element"].notna()


def is_option(table: pd.DataFrame) -> pd.Series:
    """Mark the rows that each say whether one option was ticked. A trial's rows share one time."""
    elements = is_element(table)
    return elements & (recorded_numbers(table, "response").isin([0, 1]) if elements.any() else False)


def is_chunk(table: pd.DataFrame) -> pd.Series:
    """Mark the rows that each have the time of one word or phrase."""
    elements = is_element(table)
    return elements & ~is_option(table) & ~is_miss(table) if elements.any() else elements


def once_for_each_answer(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep one of the rows that the options of one answer have, whether it was given or missed."""
    options = is_element(rows) & ~is_chunk(rows)
    if not options.any():
        return rows
    return rows[~(options & is_later_element(rows))]


def is_later_element(rows: pd.DataFrame) -> pd.Series:
    """Mark each answer's options or chunks after its first."""
    trial = "position" if "position" in rows else "stimulus"
    key = [name for name in ("participant", "participation", "block", trial, "question") if name in rows]
    elements = is_element(rows)
    return elements & rows.duplicated(key) if elements.any() and trial in rows else elements & False


def reads_first_times(columns: Collection[str]) -> bool:
    """Whether an analysis of these columns is one of times. To name `times_shown` is to want the repeats."""
    return TIME in columns and TIMES_SHOWN not in columns


def without_repeats(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    repeats = is_repeat(rows)
    if TIME in rows and (count := int(once_for_each_answer(rows[repeats])[TIME].notna().sum())):
        notes.append(
            Message(
                "We left out {times} from trials that were shown more than once.",
                code="repeats_left_out",
                severity="note",
                times=counted(count, "time"),
                count=count,
            )
        )
    return rows[~repeats]
