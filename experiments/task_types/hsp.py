"""The Human Simulation Paradigm: typing the word that a sentence lacks."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

from pydantic import model_validator

from analysis.design import Scale
from analysis.errors import InvalidValue
from analysis.language_models.prompting.parsing_replies import read_word
from analysis.language_models.requests import BLANK, Answer, OpenBlank, Request
from analysis.messages import Message
from analysis.name_matching import fold
from analysis.pydantic_faults import key_named
from experiments.task_types.base import (
    MAX_TYPED_CHARACTERS,
    BadItem,
    BadResponse,
    Cells,
    Inclination,
    Judgment,
    Layout,
)
from experiments.task_types.guesses import Table, holds_sentences, named, texts_in
from experiments.task_types.memory_questions import MEMORY, RememberingTask, memory_column, plain
from experiments.task_types.model_answers.guessed import GUESS_COLUMNS, judge_guesses
from experiments.task_types.model_answers.prompted import (
    Conversation,
    Interview,
    Prompted,
    paragraphs,
    unanswered,
)
from experiments.task_types.model_answers.scored import Scored
from experiments.task_types.simulated_words import simulated_word
from experiments.task_types.templates import ColumnName, Template, columns_in, fill

WORD = "word"
SECONDS_TO_TYPE = 5


class Hsp(RememberingTask, Scored, Prompted):
    """People type the word that a sentence lacks, as in the Human Simulation Paradigm."""

    text: Template
    """The sentence, with ___ for the box in which people type, such as "{sentence}"."""
    placeholder: Template = "florp"
    """The nonce word that is shown in the empty box. For an inflected one, name a column: "{placeholder}"."""
    answer: ColumnName | None = None
    """The column that holds the true word. It is never sent to the browser."""

    title = "Guess the word (HSP)"
    score_columns = GUESS_COLUMNS

    @model_validator(mode="after")
    def _check_answer_is_hidden(self) -> Self:
        shown = {name: columns_in(getattr(self, name)) for name in ("text", "placeholder", "prompt")}
        shown |= {"memory_prompt": columns_in(self.memory_prompt), MEMORY: [self.memory or ""]}
        for option, columns in shown.items():
            if self.answer and fold(self.answer) in map(fold, columns):
                raise InvalidValue(
                    "{option} would send the answers in '{column}' to the browser. Change it.",
                    code="answer_shown",
                    option=key_named(option),
                    column=self.answer,
                )
        return self

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        memory = memory_column(table)
        blanked = {name: cells for name, cells in table.items() if any("___" in cell for cell in cells)}
        words = {
            name: cells for name, cells in table.items() if name != memory and not holds_sentences(cells)
        }
        placeholders = [
            name for name in named(words, "placeholder|nonce|nonword") if not set(name) & set("{}")
        ]
        answers = (
            name
            for pattern in ("true|answer|correct|missing", "target|key|word", "verb")
            for name in named(words, pattern)
            if name not in placeholders[:1]
        )
        guess = {
            "text": texts_in(blanked or table).get("text"),
            "placeholder": placeholders and f"{{{placeholders[0]}}}",
            "answer": next(answers, None),
            MEMORY: memory,
        }
        return {option: value for option, value in guess.items() if value}

    def optional_columns(self) -> list[str]:
        return [*columns_in(self.placeholder), *self.secret_columns(), *super().optional_columns()]

    def secret_columns(self) -> list[str]:
        return [self.answer] if self.answer else []

    def check_item(self, cells: Cells) -> None:
        super().check_item(cells)
        self.check_braces(cells, "placeholder")
        if (blanks := len(BLANK.findall(fill(self.text, cells)))) != 1:
            raise BadItem(
                "the sentence has {count} blanks. Write ___ once, for the missing word.",
                code="not_one_blank",
                count=blanks or "no",
            )

    def item_warnings(self, cells: Cells) -> Iterator[str]:
        if true_word := plain(self.answer_key(cells)):
            for word in self.memory_options(cells):
                if plain(word) == true_word:
                    yield Message(
                        "the memory option '{word}' is the true word, and so gives it away.",
                        code="true_word_shown",
                        word=word,
                    )
            if plain(fill(self.placeholder, cells)) == true_word:
                yield Message(
                    "the placeholder is the true word, and so gives it away.", code="true_word_shown"
                )
        yield from super().item_warnings(cells)

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        return super().show(cells, layout) | {"placeholder": fill(self.placeholder, cells).strip()}

    def answer_key(self, cells: Cells) -> str:
        return cells.get(self.answer or "", "").strip()

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        if not self.memory_options(cells):
            return [self._judge_word(cells, response)]
        if not isinstance(response, dict) or set(response) != {WORD, MEMORY}:
            raise BadResponse(
                "this trial takes an object with the keys '{word_key}' and '{memory_key}'",
                code="wrong_response_shape",
                word_key=WORD,
                memory_key=MEMORY,
            )
        return [self._judge_word(cells, response[WORD]), self.judge_memory(cells, layout, response[MEMORY])]

    def _judge_word(self, cells: Cells, typed: Any) -> Judgment:
        if not isinstance(typed, str) or not typed.strip() or len(typed) > MAX_TYPED_CHARACTERS:
            raise BadResponse(
                "the missing word is text of 1 to {limit:,} characters",
                code="bad_typed_word",
                limit=MAX_TYPED_CHARACTERS,
            )
        true_word = self.answer_key(cells)
        return Judgment(response=typed, correct=int(plain(typed) == plain(true_word)) if true_word else None)

    def read_response(self, cells: Cells, text: str) -> Any:
        word, options = self._judge_word(cells, text).response, self.memory_options(cells)
        return {WORD: word, MEMORY: options[0]} if options else word

    def read_answer(self, cells: Cells, question: str, text: str) -> tuple[Any, list[Judgment]]:
        if question == MEMORY:
            return self.read_memory(cells, text)
        return {WORD: text} if self.memory_options(cells) else text, [self._judge_word(cells, text)]

    def comparable(self, response: Any) -> str:
        return plain(response[WORD] if isinstance(response, dict) else response)

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        sentence, placeholder = fill(self.text, cells), fill(self.placeholder, cells).strip()
        word = simulated_word(sentence, placeholder, self.answer_key(cells), inclination)
        if not self.memory_options(cells):
            return word
        return {WORD: word, MEMORY: self.simulate_memory(cells, inclination)}

    def requests(self, cells: Cells) -> list[Request]:
        before, after = BLANK.split(fill(self.text, cells).strip())
        return [OpenBlank(before, after, self.answer_key(cells))]

    def judge_scores(self, cells: Cells, answers: Sequence[Answer]) -> Judgment:
        has_key = bool(self.answer_key(cells))
        return judge_guesses(answers, lambda word: self._judge_word(cells, word), has_key=has_key)

    def converse(self, interview: Interview) -> Conversation:
        """A model is not asked the memory question, since it can still read the sentence."""
        cells = interview.cells
        shown = self.show(cells, interview.layout)
        before, after = BLANK.split(shown["text"])
        # People see the made-up word too, and its inflection is a clue.
        clue = f"Made-up word: {shown['placeholder']}\n" if shown["placeholder"] else ""
        question = shown["prompt"] or "Which real word fills the blank?"
        text = paragraphs(f"{clue}Sentence: {shown['text']}", f"{question} Answer with only that one word.")
        heard = yield from interview.ask(text, lambda said: read_word(said, before, after))
        has_key = bool(self.answer_key(cells))
        return [
            heard.onto(self._judge_word(cells, heard.value) if heard.value else unanswered(has_key=has_key))
        ]

    def scale(self) -> Scale:
        return Scale("nominal", scored=self.answer is not None, typed=True)

    def questions(self) -> dict[str, Scale]:
        return super().questions() | self.memory_question()

    def seconds_to_answer(self, cells: Cells) -> float:
        return SECONDS_TO_TYPE + super().seconds_to_answer(cells)

    def procedure(self, *, past: bool) -> str:
        typed = "typed" if past else "type"
        return f"{typed} the word that was missing from a sentence{self.memory_clause(past=past)}"

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        return ["norming", "norming_models"]

    def further_analyses(self) -> list[str]:
        return ["coding", "informativity"]
