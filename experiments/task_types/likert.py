"""Rating on a numbered scale."""

import re
from typing import Any

from pydantic import Field

from analysis.design import LONGEST_SCALE, MAX_POINTS, Scale
from analysis.language_models.prompting.reading import read_number
from analysis.language_models.requests import Request, Sentence
from experiments.task_types.base import BadResponse, Cells, Inclination, Judgment, Layout, check_filled
from experiments.task_types.guesses import Table, texts_in
from experiments.task_types.model_answers.prompted import Conversation, Interview, Prompted, paragraphs
from experiments.task_types.model_answers.scored import Scored
from experiments.task_types.templates import Template, columns_in, fill


class Likert(Scored, Prompted):
    """People rate a sentence, a word or a pair on a numbered scale."""

    text: Template
    """What is rated, such as "{sentence}"."""
    context: Template | None = None
    """A sentence that is shown above the text and is not rated."""
    points: int = Field(default=7, ge=2, le=LONGEST_SCALE)
    """The number of points on the scale, which runs from 1."""
    low: Template | None = None
    """The label of the lowest point."""
    high: Template | None = None
    """The label of the highest point."""

    title = "Rating scale"

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        return texts_in(table)

    def columns(self) -> list[str]:
        return columns_in(self.text, self.prompt, self.low, self.high)

    def optional_columns(self) -> list[str]:
        return columns_in(self.context)

    def check_item(self, cells: Cells) -> None:
        self.check_braces(cells, "text", "context", "prompt")
        check_filled(cells, columns_in(self.text), "rate")

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        texts = {name: fill(getattr(self, name), cells) for name in ("text", "context", "low", "high")}
        return super().show(cells, layout) | texts | {"points": self.points}

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        return [Judgment(response=str(self._rating(response)))]

    def read_response(self, cells: Cells, text: str) -> int:
        whole = re.fullmatch(r"(\d{1,3})([.,]0*)?", text.strip())
        return self._rating(whole and int(whole[1]))

    def _rating(self, response: Any) -> int:
        if type(response) is not int or not 1 <= response <= self.points:
            raise BadResponse(
                "a rating is a whole number from 1 to {points}", code="not_on_scale", points=self.points
            )
        return response

    def simulate(self, cells: Cells, inclination: Inclination) -> int:
        rating = (self.points + 1) / 2 + inclination("high") * self.points / 4
        return min(self.points, max(1, round(rating)))

    def requests(self, cells: Cells) -> list[Request]:
        return [Sentence(fill(self.text, cells), fill(self.context, cells))]

    def converse(self, interview: Interview) -> Conversation:
        shown, points = self.show(interview.cells, ()), self.scale().categories
        low, high = (f" ({shown[end]})" if shown[end] else "" for end in ("low", "high"))
        context = f'Context: "{shown["context"]}"\n' if shown["context"] else ""
        scale = f"On a scale from 1{low} to {self.points}{high}, which number do you give it?"
        request = f"{shown['prompt']}\n{scale} Answer with only the number."
        text = paragraphs(f'{context}Text: "{shown["text"]}"', request)
        heard = yield from interview.ask(text, lambda said: read_number(said, 1, self.points), labels=points)
        return [heard.onto(Judgment(response=str(heard.value or ""), details=heard.scores_of(points)))]

    def scale(self) -> Scale:
        points = tuple(str(point + 1) for point in range(self.points))
        return Scale("ordinal" if self.points <= MAX_POINTS else "interval", categories=points)

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        return super().default_analyses(has_factors=has_factors) + (["mixed"] if has_factors else [])
