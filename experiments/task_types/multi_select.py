"""Ticking any number of options."""

import re
from typing import Any, Self

from pydantic import Field, model_validator

from analysis.design import Scale
from analysis.errors import InvalidValue
from experiments.task_types.base import (
    BadItem,
    BadResponse,
    Cells,
    Inclination,
    Judgment,
    Layout,
    Shuffle,
    check_filled,
)
from experiments.task_types.choosing import ChoiceTask, check_choices
from experiments.task_types.elements import ELEMENT, ELEMENT_TEXT, element_in
from experiments.task_types.guesses import Table, choices_in, texts_in
from experiments.task_types.model_answers.prompted import Conversation, Interview, paragraphs
from experiments.task_types.templates import ColumnName, Template, columns_in, fill

TICKED = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}


class MultiSelect(ChoiceTask):
    """People tick all the options that apply. Each option gets a row, with 1 or 0."""

    text: Template | None = None
    """A sentence or passage that is shown above the options."""
    context: Template | None = None
    """A sentence that is shown above the text."""
    choices: list[ColumnName] = Field(default=[], max_length=26)
    """The columns that hold the options, whose order is counterbalanced. An empty cell is one fewer."""
    labels: list[str] = Field(default=[], max_length=26)
    """Instead of `choices`: the same options on every trial, in this order."""
    min: int = Field(default=0, ge=0)
    """The fewest options that must be ticked."""
    max: int | None = Field(default=None, ge=1)
    """The most options that may be ticked."""

    title = "Choose all that apply"
    detail_columns = (ELEMENT, ELEMENT_TEXT)

    @model_validator(mode="after")
    def _has_choices(self) -> Self:
        check_choices(self.choices, self.labels)
        if self.min > (self.max or self.min):
            raise InvalidValue("{key min} is above {key max}. Correct one.", code="empty_range")
        return self

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        choices = choices_in(table)
        texts = texts_in({name: cells for name, cells in table.items() if name not in choices})
        return texts | ({"choices": choices} if choices else {})

    def columns(self) -> list[str]:
        return [*columns_in(self.text, self.prompt), *self.choices]

    def optional_columns(self) -> list[str]:
        return columns_in(self.context)

    def shows_nothing(self) -> bool:
        return bool(self.labels) and not (self.text or self.context or self.prompt)

    def offered(self, cells: Cells) -> list[str]:
        return [choice.strip() for choice in self.labels or (cells[column] for column in self.choices)]

    def check_item(self, cells: Cells) -> None:
        self.check_braces(cells, "text", "context")
        check_filled(cells, columns_in(self.text) if self.labels else (), "judge")
        super().check_item(cells)
        if (count := self.row_count(cells)) < self.min:
            raise BadItem(
                "there are {count} options, fewer than {key min:{least}}.",
                code="too_few_choices",
                count=count,
                least=self.min,
            )

    def shuffle(self, cells: Cells) -> Shuffle | None:
        return None if self.labels else super().shuffle(cells)

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        texts = {"text": fill(self.text, cells), "context": fill(self.context, cells)}
        return super().show(cells, layout) | texts | {"min": self.min, "max": self.max}

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        """The response is a list of the ticked options."""
        shown = self._on_screen(cells, layout)
        ticked = [each for each in shown if isinstance(response, list) and each in response]
        if (
            not isinstance(response, list)
            or len(ticked) != len(response)
            or not self._is_allowed(len(ticked))
        ):
            raise BadResponse(
                "the response is a list of {least} to {most} of {choices}",
                code="not_a_choice",
                least=self.min,
                most=self.max or len(shown),
                choices=", ".join(map(repr, shown)),
            )
        return [
            self._row(offset, text, text in ticked)._replace(response_position=shown.index(text) + 1)
            for offset, text in enumerate(self.offered(cells))
            if text
        ]

    def _is_allowed(self, count: int) -> bool:
        return self.min <= count <= (self.max or count)

    def _row(self, offset: int, text: str, is_ticked: bool) -> Judgment:
        return Judgment(
            response=str(int(is_ticked)), details={ELEMENT.name: offset + 1, ELEMENT_TEXT.name: text}
        )

    def read_response(self, cells: Cells, text: str) -> Any:
        """In `accept`, the options to tick are separated by semicolons."""
        by_folded = {choice.casefold(): choice for choice in self._present(cells)}
        parts = [text] if text.strip().casefold() in by_folded else text.split(";")
        response = [by_folded.get(part.strip().casefold(), part) for part in parts if part.strip()]
        self.judge(cells, (), response)
        return response

    def read_row(self, cells: Cells, question: str, row: Cells) -> tuple[Any, list[Judgment]]:
        offset = element_in(row, offered := self.offered(cells))
        if (is_ticked := TICKED.get(row["response"].strip().lower())) is None:
            raise BadResponse("an option's response is 1 or 0", code="not_one_or_zero")
        return {offered[offset]: is_ticked}, [self._row(offset, offered[offset], is_ticked)]

    def comparable(self, response: Any) -> Any:
        """An imported row tells of one option only, and so never equals a whole answer."""
        return sorted(response) if isinstance(response, list) else response

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        appeal = {text: inclination(f"option {n}") for n, text in enumerate(self.offered(cells)) if text}
        count = sum(value > 0 for value in appeal.values())
        count = max(self.min, min(count, self.max or count))
        return sorted(appeal, key=appeal.__getitem__, reverse=True)[:count]

    def converse(self, interview: Interview) -> Conversation:
        cells, layout = interview.cells, interview.layout
        shown = self.show(cells, layout)
        choices, most = shown["choices"], self.max or len(shown["choices"])
        listed = "\n".join(f"{number}. {choice}" for number, choice in enumerate(choices, 1))
        limits = f" Choose from {self.min} to {most}." if self.min or self.max else ""
        request = f"Answer with only the numbers of your choices, or with the word none.{limits}"
        question = shown["prompt"] or "Choose all that apply."

        def read(said: str) -> list[str] | None:
            line = said.strip().splitlines()[0].strip(" .*").lower()
            if not re.fullmatch(r"none|\d{1,2}((,? and |, ?| )\d{1,2})*", line):
                return None
            numbers = set(map(int, re.findall(r"\d+", line)))
            ticked = [choice for number, choice in enumerate(choices, 1) if number in numbers]
            return ticked if len(ticked) == len(numbers) and self._is_allowed(len(ticked)) else None

        heard = yield from interview.ask(
            paragraphs(shown["context"], shown["text"], question, listed, request), read
        )
        if heard.value is None:
            return [heard.onto(Judgment())]
        interview.response = heard.value
        return [heard.onto(row) for row in self.judge(cells, layout, heard.value)]

    def scale(self) -> Scale:
        return Scale("nominal", categories=("0", "1"), elements="options")

    def option_count(self) -> int:
        return len(self.labels or self.choices)

    def row_count(self, cells: Cells) -> int:
        return len(self._present(cells))

    def seconds_to_answer(self, cells: Cells) -> float:
        return 2 + 0.75 * self.row_count(cells)

    def procedure(self, *, past: bool) -> str:
        options = ", ".join(f"“{label}”" for label in self.labels) or "the options"
        limits = [f"at least {self.min}" if self.min else "", f"at most {self.max}" if self.max else ""]
        stated = " and ".join(filter(None, limits))
        return f"{'ticked' if past else 'tick'} {stated or 'any number'} of {options}"
