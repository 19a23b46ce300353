"""Typing an answer: the next word of a sentence, or a reply of several lines."""

import random
import unicodedata
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from analysis.design import Scale
from analysis.formats.writers import Column
from analysis.language_models.prompting.parsing_replies import read_word
from analysis.language_models.requests import BLANK, Answer, OpenBlank, Request
from experiments.task_types.base import (
    MAX_TYPED_CHARACTERS,
    BadResponse,
    Cells,
    Inclination,
    Judgment,
    Layout,
    check_filled,
)
from experiments.task_types.guesses import Table, texts_in
from experiments.task_types.memory_questions import plain
from experiments.task_types.model_answers.guessed import GUESS_COLUMNS, judge_guesses
from experiments.task_types.model_answers.prompted import (
    SHORT_REPLY,
    Conversation,
    Interview,
    Prompted,
    paragraphs,
    unanswered,
)
from experiments.task_types.model_answers.scored import Scored
from experiments.task_types.templates import ColumnName, Template, columns_in, fill

COUNTS = (
    Column("input_events", "integer", meaning="How often the typed text changed. No keys are recorded."),
    Column("pasted_characters", "integer", meaning="How many characters were pasted or dragged in."),
)
MOST_COUNTED = 10**9
LONGEST_REPLY = 400
SIMULATED_WORDS = ("table", "window", "garden", "letter", "kettle", "ladder", "pocket", "river")


class Text(Scored, Prompted):
    """People type an answer, such as the next word of a sentence or a reply of several lines."""

    text: Template | None = None
    """What people respond to, such as "{sentence}". In a cloze task, ___ may mark the gap."""
    context: Template | None = None
    """A sentence that is shown above the text."""
    long: bool = False
    """Whether to give a box of several lines. Short answers get cloze probabilities, and can be coded."""
    min_length: int = Field(default=1, ge=1, le=MAX_TYPED_CHARACTERS)
    """The fewest characters that an answer may have."""
    answer: ColumnName | None = None
    """The column that holds the expected answer. Capitals and end punctuation do not count."""

    title = "Typed answer"
    shares_screen = True
    detail_columns = COUNTS
    score_columns = GUESS_COLUMNS

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        return texts_in(table)

    def columns(self) -> list[str]:
        return columns_in(self.text, self.prompt)

    def optional_columns(self) -> list[str]:
        return [*columns_in(self.context), *filter(None, [self.answer])]

    def shows_nothing(self) -> bool:
        return not (self.text or self.context or self.prompt)

    def check_item(self, cells: Cells) -> None:
        self.check_braces(cells, "text", "context", "prompt")
        check_filled(cells, columns_in(self.text), "respond to")

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        texts = {"text": fill(self.text, cells), "context": fill(self.context, cells)}
        return super().show(cells, layout) | texts | {"long": self.long, "min_length": self.min_length}

    def answer_key(self, cells: Cells) -> str:
        return cells.get(self.answer or "", "").strip()

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        """The response is the text, or an object with the `text` and the counts of how it was entered."""
        given = dict(response) if isinstance(response, dict) else {"text": response}
        typed = given.pop("text", None)
        if (
            not isinstance(typed, str)
            or len(typed.strip()) < self.min_length
            or len(typed) > MAX_TYPED_CHARACTERS
        ):
            raise BadResponse(
                "the answer is text of {least:,} to {limit:,} characters",
                code="bad_typed_text",
                least=self.min_length,
                limit=MAX_TYPED_CHARACTERS,
            )
        names = [column.name for column in COUNTS]
        if given.keys() - names or not all(type(n) is int and 0 <= n < MOST_COUNTED for n in given.values()):
            raise BadResponse(
                "beside 'text', '{names}' take whole numbers", code="bad_counts", names="' and '".join(names)
            )
        return [self._row(cells, typed)._replace(details=given or None)]

    def _row(self, cells: Cells, typed: str) -> Judgment:
        right = self.answer_key(cells)
        return Judgment(
            response=typed, correct=int(self.comparable(typed) == self.comparable(right)) if right else None
        )

    def read_response(self, cells: Cells, text: str) -> str:
        """An answer from elsewhere, or in `accept`, may be shorter than this study allows."""
        if text.strip() in ("", "NA") or len(text) > MAX_TYPED_CHARACTERS:
            raise BadResponse(
                "an answer has 1 to {limit:,} characters", code="bad_typed_text", limit=MAX_TYPED_CHARACTERS
            )
        return text

    def read_row(self, cells: Cells, question: str, row: Cells) -> tuple[Any, list[Judgment]]:
        typed = self.read_response(cells, row["response"])
        counts = {each.name: row.get(each.name, "").strip().removesuffix(".0") for each in COUNTS}
        details = {
            name: int(count) for name, count in counts.items() if count.isdecimal() and len(count) < 10
        }
        return typed, [self._row(cells, typed)._replace(details=details or None)]

    def comparable(self, response: Any) -> str:
        typed = " ".join(plain(response["text"] if isinstance(response, dict) else response).split())
        marks = "".join({each for each in typed if unicodedata.category(each) in ("Po", "Pi", "Pf")})
        return typed.strip(f"{marks} ") or typed

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        if self.long:
            typed = "This is a simulated answer."
        elif (right := self.answer_key(cells)) and inclination("the expected answer") > -0.3:
            typed = right
        else:
            words = random.Random(fill(self.text, cells)).sample(SIMULATED_WORDS, 4)
            typed = max(words, key=inclination)
        typed = " ".join([typed] * -(-self.min_length // len(typed)))[:MAX_TYPED_CHARACTERS]
        return {"text": typed, "input_events": len(typed), "pasted_characters": 0}

    @property
    def can_be_scored(self) -> bool:
        return not self.long

    def _around_the_gap(self, cells: Cells) -> tuple[str, str]:
        """Without a blank, the word goes at the end."""
        texts = (fill(each, cells).strip() for each in (self.context, self.text or self.prompt))
        passage = " ".join(filter(None, texts))
        if found := BLANK.search(passage):
            return passage[: found.start()], passage[found.end() :]
        return f"{passage.removesuffix('...').removesuffix('…').rstrip()} ", ""

    def requests(self, cells: Cells) -> list[Request]:
        return [OpenBlank(*self._around_the_gap(cells), self.answer_key(cells))]

    def judge_scores(self, cells: Cells, answers: Sequence[Answer]) -> Judgment:
        return judge_guesses(
            answers, lambda word: self._row(cells, word), has_key=bool(self.answer_key(cells))
        )

    def converse(self, interview: Interview) -> Conversation:
        cells = interview.cells
        shown, (before, after) = self.show(cells, ()), self._around_the_gap(cells)
        request = "" if self.long else "Give only your answer, with no explanation."
        text = paragraphs(shown["context"], shown["text"], shown["prompt"] or "Type your answer.", request)

        def read(said: str) -> str | None:
            return (
                said.strip() if self.long else read_word(said, before, after) or said.strip().splitlines()[0]
            )

        heard = yield from interview.ask(text, read, most_tokens=LONGEST_REPLY if self.long else SHORT_REPLY)
        row = (
            self._row(cells, heard.value) if heard.value else unanswered(has_key=bool(self.answer_key(cells)))
        )
        return [heard.onto(row)]

    def scale(self) -> Scale:
        return Scale("nominal", scored=self.answer is not None, typed=not self.long)

    def seconds_to_answer(self, cells: Cells) -> float:
        return max(30 if self.long else 5, self.min_length / 3)

    def procedure(self, *, past: bool) -> str:
        least = f" of at least {self.min_length:,} characters" if self.min_length > 1 else ""
        return f"{'typed' if past else 'type'} {'an answer' if self.long else 'a short answer'}{least}"

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        if self.long:
            return ["describe"]
        return ["describe", "agreement", "cloze", *(["mixed"] if has_factors and self.answer else [])]

    def further_analyses(self) -> list[str]:
        return []
