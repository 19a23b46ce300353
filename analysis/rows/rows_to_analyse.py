"""Reading the table for an analysis, and choosing the rows that count."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.columns import as_text, fold, match_headers, require
from analysis.errors import FlorpError, suggestion
from analysis.formats.ibex.answers import task_rows
from analysis.formats.tables import read_table
from analysis.messages import Message, joined
from analysis.prose import counted
from analysis.ranges import filter_of
from analysis.rows.large_tables import take_rows
from analysis.rows.missing_values import has_empty_cells, without_marks
from analysis.rows.subsets import KEYS
from analysis.sources import PEOPLE

FLAGS = ("source", "status", "excluded")


def is_judgments_table(table: pd.DataFrame) -> bool:
    """Whether the table comes from a study or from its export."""
    return all(flag in table.columns for flag in FLAGS)


@dataclass(frozen=True)
class Selection:
    """Which rows to analyse."""

    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each column, the values to keep."""
    sources: Collection[str] = ()
    """The sources to keep. If empty, people's rows, or simulated rows if the table has no others."""
    further_sources: Collection[str] = ()
    """Sources to keep as well, if `sources` is empty."""


def rows_to_analyse(
    data: pd.DataFrame | Path, expected: list[str], selection: Selection, notes: list[str]
) -> pd.DataFrame:
    """The rows that an analysis would be handed."""
    whole = plain_table(data, [*expected, *selection.where], notes)
    table = with_missing_values(choose_rows(whole, selection, False, notes), selection, expected, (), notes)
    if table.empty:
        raise no_rows(Message("There are no judgments to use yet.", code="no_judgments"), notes)
    return table


class NothingToAnalyse(FlorpError):
    """No rows are left, as in a study that nobody has finished yet."""


def no_rows(message: Message, notes: list[str]) -> NothingToAnalyse:
    """The error for an empty selection, followed by the notes that say where the rows went."""
    return NothingToAnalyse(joined([message, *notes]).as_severity("fault"))


def with_missing_values(
    table: pd.DataFrame, selection: Selection, read: Collection[str], order: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """Treat marks such as `NA` as missing, unless the table is an export as Florp wrote it.

    A mark stays in a column that is filtered by it, and on a scale whose `order` lists it.
    """
    if is_judgments_table(table):
        return table if has_empty_cells(table) else without_marks(table, (), (), notes)
    scales = [str(name) for name, cells in table.items() if order and cells.dropna().isin(order).all()]
    return without_marks(table, [*selection.where, *scales], read, notes)


def plain_table(
    data: pd.DataFrame | Path,
    expected: list[str],
    notes: list[str],
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    if isinstance(data, Path):
        table = read_table(data, expected=expected, encoding=encoding, sheet=sheet)
    else:
        table = match_headers(_with_plain_index(data), expected)
    notes += table.attrs.get("warnings", [])
    table = _with_plain_flags(_without_blanks(table), expected)
    table.attrs = {}
    return table


def _with_plain_flags(table: pd.DataFrame, expected: list[str]) -> pd.DataFrame:
    """Undo a spreadsheet's changes of case in the columns that say which rows count."""
    if not is_judgments_table(match_headers(table[:0], FLAGS)):
        return match_headers(table, [*expected, "excluded"])
    table = match_headers(table, [*expected, *FLAGS, *KEYS])
    for name in ("source", "status", "kind"):
        if list(table.columns).count(name) == 1:
            odd = [cell for cell in table[name].unique() if isinstance(cell, str) and cell != fold(cell)]
            table[name] = table[name].replace(odd, list(map(fold, odd))) if odd else table[name]
    return table


def choose_rows(
    table: pd.DataFrame, selection: Selection, keep_excluded: bool, notes: list[str]
) -> pd.DataFrame:
    table, set_aside = task_rows(keep_where(table, selection.where))
    notes += set_aside
    if is_judgments_table(table):
        return _keep_counted(_keep_sources(table, selection, notes), keep_excluded, notes)
    if selection.sources:
        table = keep_where(table, {"source": list(selection.sources)})
    if "excluded" in table.columns and "excluded" not in selection.where and not keep_excluded:
        table = _leave_out(table, _is_excluded(table), "as excluded", notes)
    return table


def counted_rows(table: pd.DataFrame, keep_excluded: bool) -> Iterator[pd.DataFrame]:
    """The rows that count before any filter: people's, and apart from them each other source's."""
    if not is_judgments_table(table):
        yield with_missing_values(choose_rows(table, Selection(), keep_excluded, []), Selection(), (), (), [])
        return
    others = [(source,) for source in table["source"].dropna().unique() if source not in PEOPLE]
    for sources in (PEOPLE, *others):
        if len(rows := choose_rows(table, Selection(sources=sources), keep_excluded, [])):
            yield with_missing_values(rows, Selection(), (), (), [])


def _with_plain_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Turn a named index, as `groupby` and `set_index` leave, into columns."""
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    return frame if frame.index.is_unique else frame.reset_index(drop=True)


def _without_blanks(table: pd.DataFrame) -> pd.DataFrame:
    """A cell that is empty, or holds only spaces, is missing."""
    blank = table.isin([""]).to_numpy(bool, copy=True)
    for place, (_, cells) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(cells):
            blank[:, place] |= cells.astype("str").str.isspace().to_numpy()
    return table.mask(blank)


def keep_where(table: pd.DataFrame, where: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    require(table, *where)
    for column, values in where.items():
        if not values:
            raise FlorpError(
                "The filter on '{column}' keeps nothing. Give it a value.", code="empty_filter", column=column
            )
        cells = as_text(table[column]).fillna("")
        is_kept = cells.isin(list(filter(filter_of(values), cells.unique())))
        if len(table) and not is_kept.any():
            hint = suggestion(values[0], cells.unique())
            raise NothingToAnalyse(
                "No row has {column}={kept}. {hint}",
                code="no_such_rows",
                column=column,
                kept=" or ".join(values),
                hint=hint,
            )
        table = table[is_kept]
    return table


def _keep_sources(table: pd.DataFrame, selection: Selection, notes: list[str]) -> pd.DataFrame:
    sources = selection.sources or selection.where.get("source")
    if not sources:
        finished = table["source"][(table["status"] == "completed") | _is_annotation_under_way(table)]
        sources = PEOPLE if finished.isin(PEOPLE).any() or "simulated" not in set(finished) else ["simulated"]
        sources = [*sources, *selection.further_sources]
    kept = table["source"].isin(sources)
    if len(others := table["source"].dropna().unique()) and not kept.any():
        notes.append(
            Message(
                "The rows' source is {sources}: choose with {--source}.",
                code="other_sources",
                sources=" or ".join(map(str, others[:4])),
            )
        )
    return table[kept]


def _keep_counted(table: pd.DataFrame, keep_excluded: bool, notes: list[str]) -> pd.DataFrame:
    counts = (table["status"] == "completed") | (_is_annotation_under_way(table) & (not keep_excluded))
    table = _leave_out(table, ~counts, "of people who did not complete the study", notes)
    return table if keep_excluded else _leave_out(table, _is_excluded(table), "as excluded", notes)


def _is_annotation_under_way(table: pd.DataFrame) -> pd.Series:
    """Mark annotators' unfinished work, which counts as it arrives. Only its rows have a revision."""
    names = list(table.columns)
    # An item's own columns stand before `excluded`, and one of them may have this name.
    if names.count("revision") != 1 or names.index("revision") < names.index("excluded"):
        return pd.Series(False, table.index)
    return table["revision"].notna() & table["status"].isin(["started", "abandoned"])


def _is_excluded(table: pd.DataFrame) -> pd.Series:
    """Mark the excluded rows. R, pandas and spreadsheets may have rewritten 1 as 1.0 or TRUE."""
    require(table, "excluded")
    return as_text(table["excluded"]).str.lower().isin(["1", "1.0", "true"])


def rows_in_words(table: pd.DataFrame, rows: pd.Series | np.ndarray) -> str:
    """Count the marked rows. A reader would not take a questionnaire's answers for judgments."""
    has_kinds = list(table.columns).count("kind") == 1
    answers = (
        int(table["kind"].isin(["questionnaire"]).to_numpy()[np.asarray(rows, bool)].sum())
        if has_kinds
        else 0
    )
    judgments = counted(int(rows.sum()) - answers, "judgment")
    return f"{judgments} and {counted(answers, 'questionnaire answer')}" if answers else judgments


def _leave_out(table: pd.DataFrame, rows: pd.Series, reason: str, notes: list[str]) -> pd.DataFrame:
    if rows.any():
        notes.append(
            Message(
                "Left out {rows} {reason}.",
                code="rows_left_out",
                severity="note",
                rows=rows_in_words(table, rows),
                reason=reason,
            )
        )
    return take_rows(table, ~rows)
