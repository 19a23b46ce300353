"""Picking the odd one out of three."""

from pydantic import Field

from experiments.task_types.base import BadItem, Cells
from experiments.task_types.choosing import ChoiceTask


class Triad(ChoiceTask):
    choices: list[str] = Field(default=["word1", "word2", "word3"], min_length=3, max_length=3)
    """The three columns that hold the words."""

    def columns(self) -> list[str]:
        return [*super().columns(), *self.choices]

    def offered(self, cells: Cells) -> list[str]:
        return [cells[column].strip() for column in self.choices]

    def check_item(self, cells: Cells) -> None:
        for column in self.choices:
            if not cells[column].strip():
                raise BadItem(f"'{column}' is empty, but a triad needs three words. Fill it.")
        super().check_item(cells)
