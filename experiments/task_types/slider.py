"""Rating on a line, with no starting mark."""

import math
import re
from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from analysis.design import Scale
from analysis.errors import InvalidValue
from analysis.language_models.prompting.parsing_replies import find_answer, read_number
from analysis.language_models.requests import Request, Sentence
from experiments.task_types.base import BadResponse, Cells, Inclination, Judgment, Layout
from experiments.task_types.markup import without_markup
from experiments.task_types.model_answers.prompted import Conversation, Interview, paragraphs
from experiments.task_types.rating import RatingTask
from experiments.task_types.templates import columns_in, fill

MOST_STEPS = 10_000
NUMBER = re.compile(r"[-+]?(\d{1,12}([.,]\d{0,20})?|[.,]\d{1,20})")


class Slider(RatingTask):
    """People set a mark on a line. The result is on an interval scale."""

    min: float = Field(default=0, ge=-1e9, le=1e9)
    """The value at the lower end."""
    max: float = Field(default=100, ge=-1e9, le=1e9)
    """The value at the upper end."""
    step: float | None = Field(default=None, ge=1e-6)
    """The distance between two values. By default 1, or a hundredth of a line shorter than 2."""
    number: bool = False
    """Whether to show the value as a number."""

    @model_validator(mode="after")
    def _steps_reach_the_end(self) -> Self:
        if self.min >= self.max:
            raise InvalidValue("{key min} must be below {key max}.", code="empty_range")
        steps = (self.max - self.min) / self._step
        if not (1 <= round(steps) <= MOST_STEPS and math.isclose(steps, round(steps))):
            raise InvalidValue(
                "from {key min} to {key max} must be a whole number of steps, and at most {most:,}. "
                "Set {key step}.",
                code="bad_step",
                most=MOST_STEPS,
            )
        return self

    @property
    def _step(self) -> float:
        return self.step or (1 if self.max - self.min >= 2 else (self.max - self.min) / 100)

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        line = {"min": self.min, "max": self.max, "step": self._step, "number": self.number}
        return super().show(cells, layout) | line

    def _nearest(self, value: float) -> float:
        inside = min(self.max, max(self.min, value))
        return round(self.min + round((inside - self.min) / self._step) * self._step, 9) + 0.0

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        is_number = type(response) in (int, float) and abs(response) < 1e12
        if not is_number or abs(self._nearest(response) - response) > 1e-8:
            raise BadResponse(
                "a rating is a number from {low:g} to {high:g}, in steps of {step:g}",
                code="not_on_scale",
                low=self.min,
                high=self.max,
                step=self._step,
            )
        return [Judgment(response=f"{self._nearest(response):.9f}".rstrip("0").removesuffix("."))]

    def read_response(self, cells: Cells, text: str) -> float:
        value = _number(text)
        return float(self.judge(cells, (), value)[0].response)

    def points(self) -> Sequence[float]:
        steps = round((self.max - self.min) / self._step)
        return [self._nearest(self.min + step * self._step) for step in range(steps + 1)]

    def simulate(self, cells: Cells, inclination: Inclination) -> float:
        return self._nearest((self.min + self.max) / 2 + inclination("high") * (self.max - self.min) / 5)

    def requests(self, cells: Cells) -> list[Request]:
        return [Sentence(fill(self.text or self.prompt, cells), fill(self.context, cells))]

    def converse(self, interview: Interview) -> Conversation:
        shown = self.show(interview.cells, ())
        low, high = (f" ({shown[end]})" if shown[end] else "" for end in ("low", "high"))
        scale = f"On a scale from {self.min:g}{low} to {self.max:g}{high}, which number do you give it?"
        texts = [f'{name.title()}: "{shown[name]}"' for name in ("context", "text") if shown[name]]
        text = paragraphs("\n".join(texts), f"{shown['prompt']}\n{scale} Answer with only the number.")
        heard = yield from interview.ask(text, self._read_reply)
        rows = [Judgment()] if heard.value is None else self.judge(interview.cells, (), heard.value)
        return [heard.onto(rows[0])]

    def _read_reply(self, said: str) -> float | None:
        value = find_answer(said, lambda words: _number(words.removesuffix(".")))
        if value is None and self._step >= 1:
            value = read_number(said, math.ceil(self.min), math.floor(self.max))
        return self._nearest(value) if value is not None and self.min <= value <= self.max else None

    def scale(self) -> Scale:
        return Scale("interval", bounds=(self.min, self.max))

    def seconds_to_answer(self, cells: Cells) -> float:
        return 4

    def procedure(self, *, past: bool) -> str:
        low, high = (
            f"{value:g} (“{without_markup(label)}”)" if label and not columns_in(label) else f"{value:g}"
            for value, label in [(self.min, self.low), (self.max, self.high)]
        )
        shown = "no starting mark" if self.number else "neither a starting mark nor a number"
        return f"set a slider from {low} to {high}, which {'showed' if past else 'shows'} {shown}"


def _number(text: str) -> float | None:
    text = text.strip().replace("−", "-")
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None
