"""A person's second participation in the same list, which must not count twice."""

from collections.abc import Collection

import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import first_present
from analysis.formats.ibex.answers import is_converted
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.rows_to_analyse import is_judgments_table

PARTICIPATION_COLUMNS = ("participation", "submission")


def second_participations(table: pd.DataFrame, person: str, participation: str, on_list: str) -> pd.Series:
    """For each row, whether its person took its list in another participation, earlier in the table.

    An Ibex file has none, because different people on one network share its ids.
    """
    names = [person, participation, on_list]
    if (
        any(list(table.columns).count(name) != 1 for name in names)
        or person == participation
        or is_converted(table)
    ):
        return pd.Series(False, table.index)
    first = table.groupby([person, on_list], observed=True)[participation].transform("first")
    return first.notna() & table[participation].notna() & (table[participation] != first)


def without_second_participations(
    table: pd.DataFrame, named: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """Leave second participations out of a plain table, unless the caller has `named` their column.

    In an export, validation has marked them already, and a researcher may have overruled it.
    """
    if table.columns.has_duplicates:
        return table
    person, participation = (
        first_present(table, *PERSON_COLUMNS),
        first_present(table, *PARTICIPATION_COLUMNS),
    )
    if not (person and participation) or participation in named or is_judgments_table(table):
        return table
    if (again := second_participations(table, person, participation, "list")).any():
        notes.append(
            Message(
                "Left out {participations} in which a person took the same list again, first in row {row}. "
                "To count each participation as a person, name the column '{column}' as who judged.",
                code="second_participations",
                participations=counted(
                    len(table.loc[again, [person, participation]].drop_duplicates()), "participation"
                ),
                row=table.index[again][0],
                column=participation,
            )
        )
    return table[~again]
