"""Choosing one of several words or sentences, with or without a blank to fill."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from operator import not_
from typing import Any, Self

from pydantic import Field, model_validator

from analysis.design import Scale
from analysis.errors import InvalidValue
from analysis.language_models.requests import BLANK, Answer, Choice, Request, Sentence, around_blank
from analysis.messages import Message
from analysis.passages import Blank, Passage
from experiments.task_types.base import Cells, ClipName, Judgment, Layout, MediaName, Shuffle, check_filled
from experiments.task_types.choosing import ChoiceTask, check_choices
from experiments.task_types.guesses import Table, answer_in, choices_in, sentence_columns, texts_in
from experiments.task_types.model_answers.columns import OUTCOME, option_scores
from experiments.task_types.model_answers.prompted import unanswered
from experiments.task_types.model_answers.scored import CUT, UNKNOWN, Scored, scores_in, text_details
from experiments.task_types.templates import ColumnName, Template, columns_in, fill

MEANT_AS_A_BLANK = re.compile(r"(?i)(?<!\w)__?(?!\w)|[\[<](mask|blank)[\]>]")


class ForcedChoice(ChoiceTask, Scored):
    """People choose one of several words or sentences, or answer yes or no."""

    text: Template | None = None
    """A sentence or passage that is shown above the choices, with ___ for a blank."""
    context: Template | None = None
    """A sentence that is shown above the text."""
    choices: list[ColumnName] = Field(default=[], max_length=26)
    """The columns that hold the choices. An empty cell is one choice fewer."""
    labels: list[str] = Field(default=[], max_length=26)
    """Instead of `choices`: the same choices on every trial, such as [Yes, No]."""
    answer: ColumnName | None = None
    """The column that holds the right choice. An empty cell means that none is right."""
    pictures: bool = Field(default=False, exclude_if=not_)
    """Whether the choices name image files, which are shown instead."""
    clips: bool = Field(default=False, exclude_if=not_)
    """Whether the choices name audio or video files, which people play before they choose."""
    counterbalance: bool | None = None
    """Whether to counterbalance the order on the screen. By default yes for `choices`, no for `labels`."""

    @model_validator(mode="after")
    def _has_choices(self) -> Self:
        check_choices(self.choices, self.labels)
        if self.pictures and self.clips:
            raise InvalidValue("the choices are {key pictures} or {key clips}, not both.", code="two_media")
        return self

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        choices = choices_in(table)
        rest = {name: cells for name, cells in table.items() if name not in choices}
        if not choices:
            guess: dict[str, Any] = texts_in(table) | {"labels": ["Yes", "No"]}
        else:
            guess = {"choices": choices}
        answer = answer_in(table, choices, guess.get("labels", ()))
        if choices:
            guess |= texts_in({name: rest[name] for name in sentence_columns(rest) if name != answer})
        return guess | ({"answer": answer} if answer else {})

    @property
    def shows_media(self) -> type[MediaName] | None:
        return ClipName if self.clips else MediaName if self.pictures else None

    def columns(self) -> list[str]:
        return [*columns_in(self.text, self.prompt), *self.choices]

    def optional_columns(self) -> list[str]:
        return [*columns_in(self.context), *filter(None, [self.answer])]

    def check_item(self, cells: Cells) -> None:
        self.check_braces(cells, "text", "context")
        if self.labels:
            check_filled(cells, columns_in(self.text, self.context, self.prompt), "judge")
        super().check_item(cells)

    def shows_nothing(self) -> bool:
        return bool(self.labels) and not (self.text or self.context or self.prompt or self.shows_media)

    def item_warnings(self, cells: Cells) -> Iterator[str]:
        text = fill(self.text, cells)
        if not BLANK.search(text) and (found := MEANT_AS_A_BLANK.search(text)):
            yield Message(
                "'{blank}' is shown and scored as text. For a blank, write ___.",
                code="blank_as_text",
                blank=found[0],
            )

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
        shown = super().show(cells, layout) | texts
        if self.shows_media:
            shown["choices"] = list(map(self.shows_media, shown["choices"]))
        return shown

    def usual_question(self, cells: Cells) -> str:
        has_blank = BLANK.search(fill(self.text, cells))
        return "Which best fills the blank?" if has_blank else super().usual_question(cells)

    def requests(self, cells: Cells) -> list[Request]:
        choices = tuple(self._present(cells))
        context, text, prompt = (fill(each, cells).strip() for each in (self.context, self.text, self.prompt))
        # Text that is the same on every trial is a question to people, so it is not scored.
        own_text = text if columns_in(self.text) else ""
        own_prompt = prompt if columns_in(self.prompt) else ""
        if BLANK.search(text):
            lead, passage = context, text
        else:
            lead, passage = "", " ".join(filter(None, [context, own_text, own_prompt]))
        if sides := around_blank(passage):
            return [Blank(f"{lead} {sides[0]}" if lead else sides[0], sides[1], choices)]
        if BLANK.search(passage):
            return [Sentence(choice.join(BLANK.split(passage)), lead) for choice in choices]
        if self.labels:
            # Yes and No are not continuations, so the sentence itself is scored, as for a rating.
            return [Sentence(text, context) if text else Sentence(context or prompt)]
        if own_text or own_prompt:
            return [Blank(f"{passage} ", "", choices)]
        return [Sentence(choice, context) for choice in choices]

    def passage(self, item: str, cells: Cells) -> Passage | None:
        if not isinstance(blank := self.requests(cells)[0], Blank):
            return None
        columns = compress(self.choices or self.labels, self.offered(cells))
        return Passage(item, blank, tuple(columns), self.answer_key(cells))

    def judge_scores(self, cells: Cells, answers: Sequence[Answer]) -> Judgment | list[Judgment]:
        if len(scores := scores_in(answers)) == 1:
            return super().judge_scores(cells, answers)
        choices, choice = self._present(cells), Choice(tuple(scores))
        by_choice = {text: each.log_probability for text, each in zip(choices, scores, strict=True)}
        best = choice.best[0]
        details: dict[str, Any] = text_details(scores[best]) | option_scores(
            map(by_choice.get, self.offered(cells))
        )
        details |= {CUT.name: int(choice.cut), UNKNOWN.name: int(any(each.unknown for each in scores))}
        row = self.judge(cells, (), choices[best])[0]
        if choice.tie:
            row, details[OUTCOME.name] = unanswered(has_key=bool(self.answer_key(cells))), "tie"
        return row._replace(response_position=None, score=scores[best].log_probability, details=details)

    def scale(self) -> Scale:
        labels = tuple(label.strip() for label in self.labels)
        return Scale("nominal", value="option", categories=labels, scored=self.answer is not None)

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        binary = self.answer is not None or len(self.choices or self.labels) == 2
        return super().default_analyses(has_factors=has_factors) + (
            ["mixed"] if has_factors and binary else []
        )
