"""The base of the tasks that show a sentence, and may then ask which word was in it."""

import random
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from analysis.design import Scale
from analysis.messages import Message
from experiments.task_types.base import (
    BadItem,
    BadResponse,
    Cells,
    Inclination,
    Judgment,
    Layout,
    Shuffle,
    TaskType,
    check_filled,
)
from experiments.task_types.capabilities import SECONDS_PER_ANSWER
from experiments.task_types.guesses import Table, named
from experiments.task_types.templates import ColumnName, Template, columns_in, fill

MEMORY = "memory"
MOST_OPTIONS = 26
SIMULATED_RECALL = 0.96


def plain(word: str) -> str:
    """Normalise a word for comparison. Phones type a curly apostrophe."""
    return unicodedata.normalize("NFC", word).strip().casefold().replace("’", "'")


def memory_column(table: Table) -> str | None:
    barred = [name for name, cells in table.items() if any("|" in cell for cell in cells)]
    return next(iter([name for name in named(table, "memory") if name in barred] or barred), None)


class RememberingTask(TaskType):
    text: Template
    """The sentence, such as "{sentence}"."""
    memory: ColumnName | None = None
    """The column for a memory question: words separated by |, the one from the sentence first. A row with
    an empty cell has no such question."""
    memory_prompt: Template | None = None
    """The memory question, instead of "Which word was in the previous sentence?"."""

    def columns(self) -> list[str]:
        return columns_in(self.text, self.prompt)

    def optional_columns(self) -> list[str]:
        return [*filter(None, [self.memory]), *columns_in(self.memory_prompt)]

    def memory_options(self, cells: Cells) -> list[str]:
        """List the options, the right one first. A repeated word is offered once."""
        words = (word.strip() for word in cells.get(self.memory or "", "").split("|"))
        return list(dict.fromkeys(filter(None, words)))

    def check_item(self, cells: Cells) -> None:
        self.check_braces(cells, "text", "prompt", "memory_prompt")
        check_filled(cells, columns_in(self.text), "read")
        cell = cells.get(self.memory or "", "").strip()
        if cell and (cell.startswith("|") or not 2 <= len(self.memory_options(cells)) <= MOST_OPTIONS):
            raise BadItem(
                "'{column}' needs 2 to {most_options} different words separated by |, the one from the "
                "sentence first. Leave it empty for no memory question.",
                code="bad_memory_options",
                column=self.memory,
                most_options=MOST_OPTIONS,
            )

    def item_warnings(self, cells: Cells) -> Iterator[str]:
        if not (options := self.memory_options(cells)):
            return
        text = re.sub("_{3,}", "…", plain(fill(self.text, cells)))
        if not _is_in(options[0], text, within=r"\w"):
            yield Message(
                "the first memory option, '{option}', counts as right but is not in the sentence.",
                code="memory_answer_not_in_sentence",
                option=options[0],
            )
        for word in options[1:]:
            if _is_in(word, text, within=r"[\w'-]"):
                yield Message(
                    "the memory option '{word}' counts as wrong but is in the sentence.",
                    code="memory_foil_in_sentence",
                    word=word,
                )

    def shuffle(self, cells: Cells) -> Shuffle | None:
        return Shuffle(len(options)) if (options := self.memory_options(cells)) else None

    def _on_screen(self, cells: Cells, layout: Layout) -> list[str]:
        options = self.memory_options(cells)
        return [options[offset] for offset in layout] if layout else options

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        shown = super().show(cells, layout) | {"text": fill(self.text, cells)}
        if options := self._on_screen(cells, layout):
            shown |= {MEMORY: options, "memory_prompt": fill(self.memory_prompt, cells)}
        return shown

    def judge_memory(self, cells: Cells, layout: Layout, chosen: Any) -> Judgment:
        options, shown = self.memory_options(cells), self._on_screen(cells, layout)
        if not options:
            raise BadResponse("this trial has no memory question", code="no_memory_question")
        if chosen not in shown:
            raise BadResponse(
                "the memory options are {choices}", code="not_a_choice", choices=", ".join(map(repr, shown))
            )
        place = options.index(chosen)
        # The row has a time of its own, which is not known here.
        row = Judgment(MEMORY, chosen, place + 1, shown.index(chosen) + 1, int(place == 0))
        return row.with_details(rt_ms=None)

    def read_memory(self, cells: Cells, text: str) -> tuple[Any, list[Judgment]]:
        alike = [word for word in self.memory_options(cells) if plain(word) == plain(text)]
        judgment = self.judge_memory(cells, (), alike[0] if len(alike) == 1 else text.strip())
        return {MEMORY: judgment.response}, [judgment]

    def simulate_memory(self, cells: Cells, inclination: Inclination) -> str:
        right, *wrong = self.memory_options(cells)
        chance = random.Random(inclination("remembering"))
        return right if chance.random() < SIMULATED_RECALL else chance.choice(wrong)

    def memory_question(self) -> dict[str, Scale]:
        return {MEMORY: Scale("nominal", value="option", scored=True)} if self.memory else {}

    def seconds_to_answer(self, cells: Cells) -> float:
        return SECONDS_PER_ANSWER if self.memory_options(cells) else 0

    def memory_clause(self, *, past: bool) -> str:
        chose = "chose" if past else "choose"
        clause = f", and after some sentences {chose} which of several words had been in it"
        return clause if self.memory else ""


def _is_in(word: str, text: str, *, within: str) -> bool:
    """`within` matches what would make the word part of a longer one."""
    word = plain(word)
    if any(_is_unspaced(character) for character in word):
        return word in text
    return re.search(f"(?<!{within}){re.escape(word)}(?!{within})", text) is not None


def _is_unspaced(character: str) -> bool:
    scripts = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
    return not character.isascii() and unicodedata.name(character, "").startswith(scripts)
