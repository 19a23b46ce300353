"""Self-paced reading."""

from typing import Any, Literal

from experiments.task_types.base import BadResponse, Cells, Inclination, Judgment, Layout
from experiments.task_types.chunked import ChunkedTask, is_time
from experiments.task_types.elements import element_in
from experiments.task_types.markup import still_open

SECONDS_TO_BEGIN, SECONDS_PER_PRESS = 1, 0.15


class SelfPaced(ChunkedTask):
    """People read a word or a phrase at a time, by key or tap. Each gets a row with its time.

    A chunk's time runs from the press that shows it to the next. The key is the space bar, unless the screen
    has `keys`. A `timeout` is for the whole text.
    """

    window: Literal["moving", "in_place"] = "moving"
    """Whether each chunk appears at its place in the text, with lines for the others, or all in one place."""

    title = "Self-paced reading"

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        chunks = self.chunks(cells)
        texts = [chunk.text for chunk in chunks]
        if self._markup:
            texts = [tags + text for tags, text in zip(still_open(texts), texts, strict=True)]
        spaces = [chunk.space_before for chunk in chunks]
        return super().show(cells, layout) | {"chunks": texts, "spaces": spaces, "window": self.window}

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        """The response is a list of the chunks' times."""
        chunks = self.chunks(cells)
        if not (isinstance(response, list) and len(response) == len(chunks) and all(map(is_time, response))):
            raise BadResponse(
                "the response is a list of {count} times in milliseconds", code="not_times", count=len(chunks)
            )
        return [self.row(chunks, offset, rt_ms=time) for offset, time in enumerate(response)]

    def read_row(self, cells: Cells, question: str, row: Cells) -> tuple[Any, list[Judgment]]:
        offset = element_in(row, self.texts(cells))
        return {str(offset + 1): ""}, [self.row(self.chunks(cells), offset, rt_ms=None)]

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        return [round(140 + 210 * effort, 1) for effort in self.effort(cells, inclination)]

    def key_count(self, cells: Cells) -> int:
        return 1

    def seconds_to_answer(self, cells: Cells) -> float:
        return SECONDS_TO_BEGIN + SECONDS_PER_PRESS * self.row_count(cells)

    def procedure(self, *, past: bool) -> str:
        where = "in a moving window" if self.window == "moving" else "each in the same place"
        return f"read a text at their own pace, one word or phrase at a time, {where}"
