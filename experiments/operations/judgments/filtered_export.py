"""Writing the judgments table in a format, with only the rows that a filter keeps."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from analysis.errors import FlorpError, suggestion
from analysis.formats.writers import FORMATS
from analysis.ranges import filter_of
from experiments.models.participation import ABANDONED, Status
from experiments.models.study import Study
from experiments.operations.judgments.table import JudgmentsTable, Row

PARTICIPATIONS_PER_EXPORT_BATCH = 10
"""Batches are small because a paused download holds its batch in memory."""
Where = Mapping[str, Sequence[str]]
"""For each column, the values to keep. An empty text stands for an empty cell."""
KINDS = ("target", "filler", "check", "practice", "questionnaire")
# Filters on these columns are checked, since a typo would silently give an empty table.
VALUES = {"kind": KINDS, "status": (*Status.values, ABANDONED), "excluded": ("0", "1")}


def export_judgments(
    study: Study,
    format: str,
    *,
    sources: Collection[str] = (),
    where: Where | None = None,
    exact: bool = False,
    revisions: bool = False,
    extend: Callable[[JudgmentsTable], Any] = lambda table: table,
) -> Iterator[bytes]:
    """Return the export in pieces. A wrong filter raises at once, before any piece is read."""
    table = extend(JudgmentsTable(study, sources, revisions=revisions))
    batches: Iterable[Collection[Row]] = table.batches(PARTICIPATIONS_PER_EXPORT_BATCH)
    if wanted := _by_place(where or {}, [column.name for column in table.columns]):
        batches = ([row for row in batch if _fits(row, wanted)] for batch in batches)
    return FORMATS[format].write(table.columns, batches, exact)


def _by_place(where: Where, names: list[str]) -> list[tuple[int, Callable[[str], bool]]]:
    for column, values in where.items():
        if column not in names:
            raise FlorpError(
                "There is no column '{column}' to filter by. {hint}",
                code="no_such_column",
                column=column,
                hint=suggestion(column, names),
            )
        for value in values:
            if value not in VALUES.get(column, [value]):
                raise FlorpError(
                    "'{column}' is never '{value}'. {hint}",
                    code="no_such_value",
                    column=column,
                    value=value,
                    hint=suggestion(value, VALUES[column]),
                )
    return [(names.index(column), filter_of(values)) for column, values in where.items()]


def _fits(row: Row, wanted: list[tuple[int, Callable[[str], bool]]]) -> bool:
    return all(keeps("" if row[place] is None else str(row[place])) for place, keeps in wanted)
