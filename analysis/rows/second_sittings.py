"""A person's second sitting of the same list, which must not count twice."""

from collections.abc import Collection

import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import first_present
from analysis.formats.ibex.answers import is_converted
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.selection import is_judgments_table

SITTING_COLUMNS = ("participation", "submission")


def second_sittings(table: pd.DataFrame, person: str, sitting: str, on_list: str) -> pd.Series:
    """For each row, whether its person took its list in another sitting, earlier in the table.

    An Ibex file has none, because different people on one network share its ids.
    """
    names = [person, sitting, on_list]
    if (
        any(list(table.columns).count(name) != 1 for name in names)
        or person == sitting
        or is_converted(table)
    ):
        return pd.Series(False, table.index)
    first = table.groupby([person, on_list], observed=True)[sitting].transform("first")
    return first.notna() & table[sitting].notna() & (table[sitting] != first)


def without_second_sittings(table: pd.DataFrame, named: Collection[str], notes: list[str]) -> pd.DataFrame:
    """Leave second sittings out of a plain table, unless the caller has `named` its column of sittings.

    In an export, validation has marked them already, and a researcher may have overruled it.
    """
    if table.columns.has_duplicates:
        return table
    person, sitting = first_present(table, *PERSON_COLUMNS), first_present(table, *SITTING_COLUMNS)
    if not (person and sitting) or sitting in named or is_judgments_table(table):
        return table
    if (again := second_sittings(table, person, sitting, "list")).any():
        notes.append(
            Message(
                "Left out {sittings} in which a person took the same list again, first in row {row}. "
                "To count each sitting as a person, name the column '{column}' as who judged.",
                code="second_sittings",
                sittings=counted(len(table.loc[again, [person, sitting]].drop_duplicates()), "sitting"),
                row=table.index[again][0],
                column=sitting,
            )
        )
    return table[~again]
