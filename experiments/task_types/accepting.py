"""The answers that pass a check, a practice trial or a screener."""

import math
import random
from collections.abc import Sequence
from typing import Any

from analysis.ranges import parse_range
from experiments.task_types.base import BadResponse, Cells, Judgment, TaskType
from experiments.task_types.capabilities import Feedback, Importing


class Accepted:
    """Reads answers as a researcher typed them. On a scale, `0..40` is a range. Raises BadResponse."""

    def __init__(self, task: TaskType, cells: Cells, texts: Sequence[str]) -> None:
        self._task, self.responses, self.ranges = task, list[Any](), list[tuple[float, float]]()
        for text in texts:
            ends = parse_range(text) if task.scale().level != "nominal" else None
            if ends is None:
                self.responses.append(Importing(task).read_response(cells, text))
                continue
            if ends[0] > ends[1]:
                raise BadResponse("a range runs from low to high", code="backward_range")
            self.ranges.append(ends := self._within(ends))
            self.responses += [Importing(task).read_response(cells, f"{end:.12g}") for end in ends]

    def _within(self, ends: tuple[float, float]) -> tuple[float, float]:
        """The lowest and highest of the scale's points in a range."""
        points = Feedback(self._task).points()
        if not (inside := [point for point in points if ends[0] <= point <= ends[1]]):
            raise BadResponse("no point of the scale lies in that range", code="empty_range")
        return inside[0], inside[-1]

    def __bool__(self) -> bool:
        return bool(self.responses)

    def passes(self, response: Any, row: Judgment) -> bool:
        number = float(row.response) if self.ranges else math.nan
        accepts = Feedback(self._task).accepts
        return any(low <= number <= high for low, high in self.ranges) or any(
            accepts(each, response) for each in self.responses
        )

    def example(self, rng: random.Random) -> Any:
        return rng.choice(self.responses)
