"""The judgments table with participants' variables as further columns, for an export."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from analysis.errors import FlorpError, suggestion
from analysis.formats.writers import Column, defuse
from analysis.prose import Z_ENDING
from experiments.models.study import Study
from experiments.operations.judgments.participant_variables import (
    participant_columns,
    questionnaire_frame,
)
from experiments.operations.judgments.table import JudgmentsTable, Row, judgments_frame
from experiments.operations.study_design import design_of

SAME_SCORE = ("participation", "block", "question", "kind", "excluded")
"""Rows that are alike in these columns and in their value have the same z-score."""


class WithParticipantColumns:
    """Reads the study once to work out the columns, and adds them as the rows go by."""

    def __init__(
        self,
        table: JudgmentsTable,
        study: Study,
        sources: Collection[str],
        names: Sequence[str],
        *,
        defused: bool,
    ) -> None:
        """With `defused`, a typed answer that a spreadsheet would run as a formula gets an apostrophe."""
        from analysis.participants.columns import with_participant_columns

        offered, own = participant_columns(study), [each.name for each in table.columns]
        for name in names:
            if name not in offered:
                raise FlorpError(
                    "There is no column '{column}' to add. {hint}",
                    code="no_such_column",
                    column=name,
                    hint=suggestion(name, offered),
                )
        is_scored = any(name.removesuffix(Z_ENDING) in own for name in names)
        frame = (judgments_frame if is_scored else questionnaire_frame)(study, sources)
        frame = with_participant_columns(frame, names, design_of(study) if is_scored else None, [])
        self._table, self._lookups = table, []
        self.columns = [*table.columns, *(Column(name, offered[name].type) for name in names)]
        for name in names:
            value = name.removesuffix(Z_ENDING)
            keys = [*SAME_SCORE, value] if value in own else ["participation"]
            known = frame.dropna(subset=name).drop_duplicates(keys) if name in frame else frame[:0]
            cells = (_cell(each, offered[name], defused) for each in known.get(name, ()))
            lookup = dict(zip(known[keys].fillna("").itertuples(index=False, name=None), cells, strict=True))
            self._lookups.append((list(map(own.index, keys)), lookup))

    def batches(self, most: int) -> Iterator[list[Row]]:
        for batch in self._table.batches(most):
            yield [(*row, *self._cells(row)) for row in batch]

    def _cells(self, row: Row) -> Iterator[Any]:
        for places, lookup in self._lookups:
            yield lookup.get(tuple("" if row[place] is None else str(row[place]) for place in places))


def _cell(value: Any, column: Column, defused: bool) -> Any:
    if column.type == "text":
        return defuse(value) if defused and column.typed else value
    return int(number) if (number := float(value)).is_integer() else number
