"""What self-paced reading and the maze share: a text in chunks, with a row and a time for each."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, ClassVar

from analysis.chunks import Chunk, has_bars, parse_chunks, plain_text
from analysis.design import Scale
from analysis.errors import InvalidValue
from analysis.formats.writers import Column
from analysis.language_models.requests import Answer, ChunkedText, ChunkScores, Request
from analysis.messages import Message
from experiments.task_types.base import (
    CHANCE,
    OWN_PACE,
    BadItem,
    BadResponse,
    Cells,
    Inclination,
    Judgment,
    Layout,
    check_filled,
)
from experiments.task_types.elements import ELEMENT, ELEMENT_TEXT, REGION
from experiments.task_types.guesses import Table, texts_in
from experiments.task_types.markup import without_markup
from experiments.task_types.model_answers.scored import CUT, UNKNOWN, Scored
from experiments.task_types.templates import Template, columns_in, fill

SURPRISAL = Column("surprisal", "number", meaning="A language model's surprisal at the chunk, in bits.")
MOST_CHUNKS = 2000
LONGEST_MS = 1e12
_BREAK = re.compile(r"\s*<br ?/?>\s*", re.IGNORECASE)
_DIVISION = re.compile(r"[\[\]|｜]")
_JOINED_WORDS = re.compile(r"\b[^\W\d]+[\xa0\u202f][^\W\d]+")
_parsed = lru_cache(maxsize=2048)(parse_chunks)


class ChunkedTask(Scored):
    """A task in which a text is read one chunk at a time."""

    text: Template = "{sentence}"
    """What is read. A chunk is a word, or what stands between bars: |. [verb: sent] names a region."""
    context: Template | None = None
    """A sentence that is shown whole, above the text."""

    detail_columns: ClassVar[tuple[Column, ...]] = (ELEMENT, ELEMENT_TEXT, REGION)
    score_columns = (SURPRISAL, CUT, UNKNOWN)

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        return texts_in(table)

    def columns(self) -> list[str]:
        return columns_in(self.text, self.prompt)

    def optional_columns(self) -> list[str]:
        return columns_in(self.context)

    def chunks(self, cells: Cells) -> Sequence[Chunk]:
        return self._divided(fill(self.text, cells))

    def _divided(self, text: str) -> Sequence[Chunk]:
        try:
            # A line break ends a word, and goes with the next.
            return _parsed(_BREAK.sub(" <br>", text).removesuffix(" <br>") if self._markup else text)
        except InvalidValue as fault:
            raise BadItem(fault.message) from None

    def as_whole(self, cells: Cells) -> Cells:
        """The cells that are read, without their bars and regions, for other screens to show."""
        whole = {}
        for column in columns_in(self.text):
            with suppress(InvalidValue):
                if _DIVISION.search(cell := cells.get(column, "")):
                    whole[column] = plain_text(_parsed(cell))
        return whole

    def plain(self, text: str) -> str:
        """A chunk as it is read, which is how exports have it."""
        return without_markup(text).strip() if self._markup else text

    def texts(self, cells: Cells) -> list[str]:
        return [self.plain(chunk.text) for chunk in self.chunks(cells)]

    def check_item(self, cells: Cells) -> None:
        self.check_braces(cells, "text", "context", "prompt")
        check_filled(cells, columns_in(self.text), "read")
        if not 0 < len(texts := self.texts(cells)) <= MOST_CHUNKS:
            raise BadItem(
                "the text has {count:,} chunks, and needs 1 to {most:,}.",
                code="chunk_count",
                count=len(texts),
                most=MOST_CHUNKS,
            )
        if "" in texts:
            raise BadItem(
                "chunk {number} is only a tag. Join the tag to a word.",
                code="empty_chunk",
                number=texts.index("") + 1,
            )

    def item_warnings(self, cells: Cells) -> Iterator[str]:
        # Text from a web page or a word processor can hold such spaces unseen.
        if (found := _JOINED_WORDS.search(text := fill(self.text, cells))) and not has_bars(text):
            yield Message(
                "a no-break space makes '{words}' one chunk. Type a plain space, or divide the text with |.",
                code="words_joined",
                words=found[0],
            )

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        return super().show(cells, layout) | {"context": fill(self.context, cells)}

    def row(self, chunks: Sequence[Chunk], offset: int, **details: Any) -> Judgment:
        chunk = chunks[offset]
        own = {ELEMENT.name: offset + 1, ELEMENT_TEXT.name: self.plain(chunk.text), REGION.name: chunk.region}
        return Judgment(details=own | details)

    def read_response(self, cells: Cells, text: str) -> Any:
        raise BadResponse("reading has no answer to accept. Add a question after it", code="only_read")

    def effort(self, cells: Cells, inclination: Inclination) -> Iterator[float]:
        """For a simulated reader, each chunk's time as a multiple of a usual one.

        Conditions differ at the named regions, and half as much at the chunk after one.
        """
        chunks, pace, spillover = self.chunks(cells), inclination(OWN_PACE), 0.0
        for number, chunk in enumerate(chunks, 1):
            own = 0.3 * inclination(f"region {chunk.region}") if chunk.region else 0
            length = 0.15 * math.log(max(len(self.plain(chunk.text)), 1) / 4)
            wrap_up = 0.25 if number == len(chunks) else 0
            yield math.exp(0.3 * pace + length + wrap_up + own + spillover + 0.4 * inclination(CHANCE))
            spillover = own / 2

    def requests(self, cells: Cells) -> list[Request]:
        return [ChunkedText(tuple(self.chunks(cells)), fill(self.context, cells))]

    def judge_scores(self, cells: Cells, answers: Sequence[Answer]) -> list[Judgment]:
        (answer,), chunks = answers, self.chunks(cells)
        assert isinstance(answer, ChunkScores)
        rows = []
        for offset, score in enumerate(answer.scores):
            marks = {
                SURPRISAL.name: score.surprisal,
                CUT.name: int(score.cut),
                UNKNOWN.name: int(score.unknown),
            }
            rows.append(self.row(chunks, offset, **marks)._replace(score=score.log_probability))
        return rows

    def scale(self) -> Scale:
        return Scale("nominal", elements="chunks")

    def row_count(self, cells: Cells) -> int:
        return len(self.chunks(cells))

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        return ["reading_times"]

    def further_analyses(self) -> list[str]:
        return ["reading_times"]


def is_time(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= LONGEST_MS
