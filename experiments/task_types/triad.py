"""Picking the odd one out of three."""

from typing import Any

from pydantic import Field

from experiments.task_types.base import BadItem, Cells
from experiments.task_types.choosing import ChoiceTask
from experiments.task_types.guesses import Table, choices_in
from experiments.task_types.templates import ColumnName


class Triad(ChoiceTask):
    """People pick the odd one out of three words, which shows what they find alike."""

    choices: list[ColumnName] = Field(default=["word1", "word2", "word3"], min_length=3, max_length=3)
    """The three columns that hold the words."""

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        alike = choices_in(table)
        return {"choices": alike if len(alike) == 3 else list(table)[-3:]}

    def columns(self) -> list[str]:
        return [*super().columns(), *self.choices]

    def offered(self, cells: Cells) -> list[str]:
        return [cells[column].strip() for column in self.choices]

    def usual_question(self, cells: Cells) -> str:
        return "Which is the odd one out?"

    def check_item(self, cells: Cells) -> None:
        for column in self.choices:
            if not cells[column].strip():
                raise BadItem(
                    "'{column}' is empty, but a triad needs three words. Fill it.",
                    code="empty_cell",
                    column=column,
                )
        super().check_item(cells)

    def further_analyses(self) -> list[str]:
        return ["similarity", "compare_spaces", "kernels"]
