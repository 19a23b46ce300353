"""Keeping rows of different types, such as practice and targets, from being pooled unasked."""

from collections.abc import Collection

import pandas as pd

from analysis.columns import as_text, fold
from analysis.errors import FlorpError
from analysis.formats.ibex.answers import is_converted, is_field, is_practice
from analysis.messages import Message
from analysis.prose import counted, some
from analysis.rows.subsets import has_kinds

TYPE_COLUMNS = ("type", "kind", "itemtype", "trialtype", "stimulustype", "stimtype", "sentencetype")
# Words that name rows beside the task, and jsPsych's names for screens that ask nothing.
NO_TARGET = (
    r"(?<![a-z])(?:fillers?|distract[oe]rs?|practi[cs]e|training|warm.?up|catch|checks?|attention"
    r"|instructions?|preload|fullscreen)(?![a-z])"
)


def one_type_of_row(
    table: pd.DataFrame, filtered: Collection[str], named: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """The rows to analyse, or an error that asks which types are meant.

    A column in `filtered` or `named` is one that the caller has chosen rows by, or has put in the analysis.
    """
    if is_converted(table):
        if "type" not in filtered:
            table = _without_practice(table, notes)
        columns = {name: table[name] for name in ("controller", "field", "type") if name in table}
        if "field" in columns:
            columns["field"] = table["field"][~is_field(table)]
    else:
        columns = _columns_of_types(table)
    # Rows that lack a value which the analysis needs, as fillers lack a condition, are left out later.
    usable = table.loc[:, table.columns.isin(list(named))].notna().all(axis="columns")
    for name, cells in columns.items():
        sizes = as_text(cells[usable]).value_counts()
        if (
            len(sizes) > 1
            and name not in {*filtered, *named}
            and (is_converted(table) or _has_non_targets(sizes))
        ):
            raise _several_types(name, sizes)
    return table


def _without_practice(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    practice = is_practice(table["type"])
    if not practice.any() or practice.all():
        return table
    notes.append(
        Message(
            "Left out {rows} of practice. For those, give {--where:type={type}}.",
            code="practice_left_out",
            severity="note",
            rows=counted(int(practice.sum()), "row"),
            type=table["type"][practice].iloc[0],
        )
    )
    return table[~practice]


def _columns_of_types(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns named like a row's type. None if the table has Florp's kinds, which are never pooled."""
    return {
        str(name): cells
        for name, cells in table.items()
        if "".join(filter(str.isalpha, fold(name))) in TYPE_COLUMNS and not has_kinds(table)
    }


def _has_non_targets(sizes: pd.Series) -> bool:
    return bool(sizes.index.str.lower().str.contains(NO_TARGET).any())


def _several_types(column: str, sizes: pd.Series) -> FlorpError:
    likely = sizes.index[~sizes.index.str.lower().str.contains(NO_TARGET)]
    return FlorpError(
        "The column '{column}' holds rows of several types: {types}. Choose with {--where:{column}={type}}, "
        "and repeat that for each type that belongs in the analysis.",
        code="several_row_types",
        column=column,
        types=some((f"{name} ({size:,})" for name, size in sizes.items()), most=12),
        type=likely[0] if len(likely) else sizes.index[0],
    )
