"""Choosing one of several words or sentences, with or without a blank to fill."""

from typing import Any, Self

from pydantic import Field, model_validator

from analysis.design import Scale
from experiments.task_types.base import Cells, Layout, Shuffle
from experiments.task_types.choosing import ChoiceTask
from experiments.task_types.templates import Template, columns_in, fill


class ForcedChoice(ChoiceTask):
    text: Template | None = None
    """A sentence or passage that stands above the choices, with ___ for a blank."""
    context: Template | None = None
    """A sentence that stands above the text."""
    choices: list[str] = Field(default=[], max_length=26)
    """The columns that hold the choices. An empty cell is one choice fewer."""
    labels: list[str] = Field(default=[], max_length=26)
    """Instead of `choices`: the same choices on every trial, such as [Yes, No]."""
    answer: str | None = None
    """The column that holds the right choice. An empty cell means that none is right."""
    counterbalance: bool | None = None
    """Whether the choices change places. By default `choices` do, and `labels` stand as written."""

    @model_validator(mode="after")
    def _has_choices(self) -> Self:
        given = self.choices or self.labels
        if bool(self.choices) == bool(self.labels):
            raise ValueError("give either `choices` (columns of the table) or `labels` (such as [Yes, No]).")
        if len({name.strip() for name in given} - {""}) < max(2, len(given)):
            raise ValueError("give two or more choices, all different.")
        return self

    def columns(self) -> list[str]:
        return [*columns_in(self.text, self.prompt), *self.choices]

    def optional_columns(self) -> list[str]:
        return [*columns_in(self.context), *filter(None, [self.answer])]

    def offered(self, cells: Cells) -> list[str]:
        return [choice.strip() for choice in self.labels or (cells[column] for column in self.choices)]

    def answer_key(self, cells: Cells) -> str:
        return cells.get(self.answer or "", "").strip()

    def shuffle(self, cells: Cells) -> Shuffle | None:
        if self.labels:
            return Shuffle(len(self.labels), each_trial=False) if self.counterbalance else None
        return None if self.counterbalance is False else super().shuffle(cells)

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        texts = {"text": fill(self.text, cells), "context": fill(self.context, cells)}
        return super().show(cells, layout) | texts

    def scale(self) -> Scale:
        labels = tuple(label.strip() for label in self.labels)
        return Scale("nominal", value="option", categories=labels, scored=self.answer is not None)

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        binary = self.answer is not None or len(self.choices or self.labels) == 2
        return super().default_analyses(has_factors=has_factors) + ["mixed"] * (has_factors and binary)
