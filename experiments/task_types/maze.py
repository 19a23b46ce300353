"""The maze task (Forster, Guerrera and Elliot 2009)."""

import re
from typing import Any, Literal

from analysis.errors import fault_message
from analysis.formats.writers import Column
from analysis.messages import Message
from analysis.prose import counted
from experiments.task_types.base import (
    CHANCE,
    BadItem,
    BadResponse,
    Cells,
    Inclination,
    Judgment,
    Layout,
    Shuffle,
)
from experiments.task_types.chunked import ChunkedTask, is_time
from experiments.task_types.elements import ELEMENT, ELEMENT_TEXT, REGION, element_in
from experiments.task_types.guesses import Table, is_aside, named, texts_in
from experiments.task_types.markup import TAG, still_open
from experiments.task_types.templates import Template, columns_in, fill

RT_CORRECT = Column(
    "rt_correct_ms", "number", meaning="In a maze, the time until the right word was chosen, in milliseconds."
)
MOST_WORDS = 300
WAIT_MS = 500
SECONDS_PER_CHOICE = 0.6
ERRS_ABOVE = 1.9  # About 3% of a simulated reader's choices.
NO_DISTRACTORS = "Run `florp distractors` on the study's folder, or write your own."
_OPENING_TAGS = re.compile(rf"(?:{TAG.pattern})*", re.IGNORECASE)


class Maze(ChunkedTask):
    """People read by choosing, at each step, which of two words continues the sentence.

    Each word gets a row with the first choice and its time. The keys are E and I, or the arrows, unless the
    screen has `keys`. The first is for the left word, in every script. A `timeout` is for the whole sentence.
    """

    distractors: Template = "{distractors}"
    """A wrong word for each word of the text, starting with x-x-x. `florp distractors` writes this column."""
    on_error: Literal["retry", "end"] = "retry"
    """After a wrong choice, whether the reader waits half a second and corrects it, or the sentence ends."""

    title = "Maze"
    scores_in_browser = True
    detail_columns = (ELEMENT, ELEMENT_TEXT, REGION, RT_CORRECT)

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        wrong = named(table, "distract[oe]rs?|foils?|alternatives?")
        usable = [name for name in wrong if not (is_aside(name) or set(name) & set("{}"))]
        texts = texts_in({name: cells for name, cells in table.items() if name not in wrong})
        return texts | ({"distractors": f"{{{usable[0]}}}"} if usable else {})

    def columns(self) -> list[str]:
        return columns_in(self.text, self.prompt, self.distractors)

    def missing_column(self, column: str) -> Message | None:
        if column in columns_in(self.text, self.prompt) or column not in columns_in(self.distractors):
            return None
        return fault_message(f"there are no distractors yet. {NO_DISTRACTORS}", code="no_distractors")

    def _wrong(self, cells: Cells) -> list[str]:
        return [chunk.text for chunk in self._divided(fill(self.distractors, cells))]

    def _pairs(self, cells: Cells) -> list[tuple[str, str]]:
        """Each step's right and wrong word, without tags."""
        return list(zip(self.texts(cells), map(self.plain, self._wrong(cells)), strict=True))

    def check_item(self, cells: Cells) -> None:
        super().check_item(cells)
        self.check_braces(cells, "distractors")
        count, wrong = self.row_count(cells), self._wrong(cells)
        if not 2 <= count <= MOST_WORDS:
            raise BadItem(
                "a maze has 2 to {most} steps, and this text gives {count:,}. In a script without spaces, "
                "put | between the words.",
                code="chunk_count",
                count=count,
                most=MOST_WORDS,
            )
        if not wrong:
            raise BadItem(f"this sentence has no distractors yet. {NO_DISTRACTORS}", code="no_distractors")
        if len(wrong) != count:
            raise BadItem(
                "there are {wrong} for {words}. Give each word one, starting with x-x-x.",
                code="distractor_count",
                wrong=counted(len(wrong), "distractor"),
                words=counted(count, "word"),
            )
        for number, (word, other) in enumerate(self._pairs(cells), 1):
            if other.casefold() in ("", word.casefold()):
                raise BadItem(
                    "word {number}, '{word}', needs a distractor that differs from it.",
                    code="same_distractor",
                    number=number,
                    word=word,
                )

    def shuffle(self, cells: Cells) -> Shuffle:
        count = self.row_count(cells)
        return Shuffle(count + count % 2)

    def _sides(self, count: int, layout: Layout) -> list[int]:
        """For each word, 0 if it is on the left and 1 if on the right.

        A word at an odd place of the layout is on the right, so half are. The next person's layout is turned
        by one place, and so every word changes sides.
        """
        places = {word: place for place, word in enumerate(layout)}
        return [places.get(word, 0) % 2 for word in range(count)]

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        words, wrong = [chunk.text for chunk in self.chunks(cells)], self._wrong(cells)
        if self._markup:
            words = [tags + word for tags, word in zip(still_open(words), words, strict=True)]
            # A distractor in plainer type would give the word away.
            tags = (found[0] if (found := _OPENING_TAGS.match(word)) else "" for word in words)
            wrong = [own + TAG.sub("", other) for own, other in zip(tags, wrong, strict=False)]
        sides = self._sides(len(words), layout)
        pairs = [
            [other, word] if side else [word, other]
            for word, other, side in zip(words, wrong, sides, strict=False)
        ]
        own = {"pairs": pairs, "sides": sides, "on_error": self.on_error, "wait_ms": WAIT_MS}
        return super().show(cells, layout) | own

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        """The response lists, for each step, the first `choice`, its `rt_ms`, and `rt_correct_ms`."""
        chunks, pairs = self.chunks(cells), self._pairs(cells)
        steps = response if isinstance(response, list) else []
        rows: list[Judgment] = []
        has_ended = False
        for step, (word, other), side in zip(steps, pairs, self._sides(len(pairs), layout), strict=False):
            if has_ended or not (isinstance(step, dict) and isinstance(step.get("choice"), str)):
                break
            choice, first = self.plain(step["choice"]), step.get("rt_ms")
            is_right = choice == word
            has_ended = not is_right and self.on_error == "end"
            last = first if is_right else None if has_ended else step.get("rt_correct_ms")
            if choice not in (word, other) or not is_time(first):
                break
            if not (has_ended or (is_time(last) and last >= first)):  # type: ignore[operator]
                break
            row = self.row(chunks, len(rows), rt_ms=first, **{RT_CORRECT.name: last})
            place = 1 + (side if is_right else 1 - side)
            rows.append(row._replace(response=choice, correct=int(is_right), response_position=place))
        if len(rows) != len(steps) or not (has_ended or len(rows) == len(pairs)):
            raise BadResponse(
                "the response lists a choice, rt_ms and rt_correct_ms for each step that was taken",
                code="not_a_path",
            )
        return rows

    def read_row(self, cells: Cells, question: str, row: Cells) -> tuple[Any, list[Judgment]]:
        offset = element_in(row, self.texts(cells))
        pair, text = self._pairs(cells)[offset], row["response"].strip()
        # A CSV export may put an apostrophe before the word. Ibex says only whether it was right.
        by_mark = {"1": pair[0], "0": pair[1]}.get(row.get("correct", "").strip()[:1])
        choice = next((each for each in (text, text.removeprefix("'")) if each in pair), None)
        if (choice := choice if text else by_mark) is None:
            raise BadResponse(
                "the choices here are '{word}' and '{other}'",
                code="not_a_choice",
                word=pair[0],
                other=pair[1],
            )
        last = _time_in(row.get(RT_CORRECT.name, ""))
        judged = self.row(self.chunks(cells), offset, rt_ms=None, **{RT_CORRECT.name: last})
        return {str(offset + 1): choice}, [judged._replace(response=choice, correct=int(choice == pair[0]))]

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        steps: list[dict[str, Any]] = []
        for (word, other), effort in zip(self._pairs(cells), self.effort(cells, inclination), strict=True):
            time, errs = round(380 + 420 * effort, 1), bool(steps) and inclination(CHANCE) > ERRS_ABOVE
            last = round(time + WAIT_MS + 250 * effort, 1) if errs else time
            steps.append({"choice": other if errs else word, "rt_ms": time, RT_CORRECT.name: last})
            if errs and self.on_error == "end":
                break
        return steps

    def key_count(self, cells: Cells) -> int:
        return 2

    def seconds_to_answer(self, cells: Cells) -> float:
        return SECONDS_PER_CHOICE * self.row_count(cells)

    def procedure(self, *, past: bool) -> str:
        then = f"had to be corrected after {WAIT_MS} ms" if past else f"must be corrected after {WAIT_MS} ms"
        if self.on_error == "end":
            then = f"{'ended' if past else 'ends'} the sentence"
        return (
            "read a sentence in a maze, choosing at each step between its next word and a distractor "
            f"(a wrong choice {then})"
        )


def _time_in(text: str) -> float | None:
    if text.strip() in ("", "NA", "NULL", "NaN", "nan", "None"):
        return None
    if not re.fullmatch(r"\d{1,12}([.,]\d*)?", text.strip()):
        raise BadResponse("'{column}' is no number", code="no_number", column=RT_CORRECT.name)
    return float(text.replace(",", "."))
