"""Rating on a scale of numbered or labelled points."""

import re
from operator import not_
from typing import Any, Self

from pydantic import Field, model_validator

from analysis.design import LONGEST_SCALE, MAX_POINTS, Scale
from analysis.errors import InvalidValue
from analysis.formats.writers import Column
from analysis.language_models.prompting.parsing_replies import read_number
from analysis.language_models.requests import Request, Sentence
from experiments.task_types.base import BadResponse, Cells, Inclination, Judgment, Layout
from experiments.task_types.markup import without_markup
from experiments.task_types.model_answers.prompted import Conversation, Interview, paragraphs
from experiments.task_types.rating import RatingTask
from experiments.task_types.templates import fill

LABEL = Column("response_label", "text", meaning="The label of the chosen point, where a scale has labels.")


class Likert(RatingTask):
    """People rate a sentence, a word or a pair on a numbered scale."""

    points: int = Field(default=7, ge=2, le=LONGEST_SCALE)
    """The number of points on the scale, which runs from 1."""
    labels: list[str] = Field(default=[], max_length=MAX_POINTS, exclude_if=not_)
    """A label for each point, from lowest to highest. Exports have its number and `response_label`."""

    title = "Rating scale"

    @model_validator(mode="after")
    def _has_a_label_for_each_point(self) -> Self:
        if not self.labels:
            return self
        if len({label.strip() for label in self.labels} - {""}) < max(2, len(self.labels)):
            raise InvalidValue("give two or more {key labels}, all different.", code="too_few_labels")
        if "points" in self.model_fields_set and self.points != len(self.labels):
            raise InvalidValue(
                "there are {count} {key labels} for {points} points. Give one for each point, or label only "
                "the ends with {key low} and {key high}.",
                code="labels_for_points",
                count=len(self.labels),
                points=self.points,
            )
        vars(self)["points"] = len(self.labels)
        return self

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        labels = {"labels": self.labels} if self.labels else {}
        return super().show(cells, layout) | {"points": self.points} | labels

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        return [self._labelled(Judgment(response=str(self._rating(response))))]

    def _labelled(self, row: Judgment) -> Judgment:
        if not (self.labels and row.response):
            return row
        label = self.labels[int(row.response) - 1]
        return row.with_details(**{LABEL.name: without_markup(label) if self._markup else label})

    def read_response(self, cells: Cells, text: str) -> int:
        whole = re.fullmatch(r"(\d{1,3})([.,]0*)?", text.strip())
        labels = [without_markup(label).strip().casefold() for label in self.labels]
        if not whole and text.strip().casefold() in labels:
            return labels.index(text.strip().casefold()) + 1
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
        if self.labels:
            named = ", ".join(f"{point} ({label})" for point, label in zip(points, self.labels, strict=True))
            scale = f"On the scale {named}, which number do you give it?"
        request = f"{shown['prompt']}\n{scale} Answer with only the number."
        text = paragraphs(context + (f'Text: "{shown["text"]}"' if shown["text"] else ""), request)
        heard = yield from interview.ask(text, lambda said: read_number(said, 1, self.points), labels=points)
        row = Judgment(response=str(heard.value or ""), details=heard.scores_of(points))
        return [heard.onto(self._labelled(row))]

    def scale(self) -> Scale:
        points = tuple(str(point + 1) for point in range(self.points))
        labels = tuple(map(without_markup, self.labels))
        return Scale("ordinal" if self.points <= MAX_POINTS else "interval", categories=points, labels=labels)
