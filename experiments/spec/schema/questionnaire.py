"""Questions about the participant, some of which may screen people out."""

import math
import random
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from analysis.base import Declaration
from analysis.design import Scale
from analysis.errors import InvalidValue
from analysis.pydantic_faults import key_named
from analysis.ranges import parse_range
from experiments.spec.schema.task_question import Asking, Name, refuse_unless_it_shares
from experiments.task_types.accepting import Accepted
from experiments.task_types.base import (
    MAX_TYPED_CHARACTERS,
    BadItem,
    BadResponse,
    Cells,
    Inclination,
    Judgment,
    Layout,
    TaskType,
)

KEYS_OF_TYPE = {
    "choice": {"choices", "accept"},
    "number": {"min", "max", "whole", "accept", "accept_min", "accept_max"},
    "text": {"long"},
}
SECONDS_TO_TYPE, SECONDS_TO_CHOOSE = 15, 2.5


class Question(Declaration):
    """A question in the short form: a choice, a number or a text."""

    name: str = Field(min_length=1, max_length=100)
    """The question's name in the `question` column of the export."""
    text: str = Field(min_length=1)
    """The question as people read it."""
    type: Literal["choice", "number", "text"] = "choice"
    """The kind of answer."""
    required: bool = True
    """Whether the question must be answered."""
    choices: list[str] = []
    """For a choice: the answers to choose from."""
    accept: list[str] = []
    """The choices, or the ranges such as 18..65, that let a person go on. Others are screened out."""
    min: float | None = None
    """For a number: the lowest value allowed."""
    max: float | None = None
    """For a number: the highest value allowed."""
    whole: bool = False
    """For a number: whether it must be whole."""
    accept_min: float | None = None
    """For a number: anything lower screens the person out."""
    accept_max: float | None = None
    """For a number: anything higher screens the person out."""
    long: bool = False
    """For text: whether to give a box of several lines."""

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True))
        for other, keys in KEYS_OF_TYPE.items():
            if other != self.type and (strays := sorted(given & keys - KEYS_OF_TYPE[self.type])):
                raise InvalidValue(
                    "{key} belongs to a question with {key type:{other}}.",
                    code="key_of_other_type",
                    key=key_named(strays[0]),
                    other=other,
                )
        if self.type == "choice" and len(set(self.choices) - {""}) < max(2, len(self.choices)):
            raise InvalidValue(
                "give two or more different {key choices}, or write {key type:number} or {key type:text}.",
                code="too_few_choices",
            )
        if self.type == "number" and (strays := [each for each in self.accept if not _range_in(each)]):
            raise InvalidValue(
                "{key accept} has '{answer}'. Write a number, or a range such as 18..65.",
                code="accept_no_number",
                answer=strays[0],
            )
        if self.type == "choice" and (strays := [each for each in self.accept if each not in self.choices]):
            raise InvalidValue(
                "{key accept} has '{answer}', which is none of the choices.",
                code="accept_no_choice",
                answer=strays[0],
            )
        if self.screens_out and not self.required:
            raise InvalidValue(
                "a question that screens people out must be required.", code="optional_screener"
            )
        for low, high in self._accepted_ranges():
            if low > high or (self.whole and math.isfinite(low) and math.ceil(low) > high):
                raise InvalidValue(
                    "no number lies between its least and its most. Correct the limits.", code="empty_range"
                )
        return self

    @property
    def screens_out(self) -> bool:
        return bool(self.accept) or self.accept_min is not None or self.accept_max is not None

    @property
    def is_typed(self) -> bool:
        return self.type == "text"

    @cached_property
    def asking(self) -> Asking:
        asking = Asking.model_construct(name=self.name, task="questionnaire", required=self.required)
        vars(asking)["task_type"] = FormField(question=self)
        return asking

    def _accepted_ranges(self) -> list[tuple[float, float]]:
        lows = [limit for limit in (self.min, self.accept_min) if limit is not None]
        highs = [limit for limit in (self.max, self.accept_max) if limit is not None]
        named = [ends for each in self.accept if self.type == "number" and (ends := _range_in(each))]
        return [(max([low, *lows]), min([high, *highs])) for low, high in named or [(-math.inf, math.inf)]]

    def show(self) -> dict[str, Any]:
        shown = self.model_dump(exclude={"accept", "accept_min", "accept_max"}, exclude_defaults=True)
        return shown | {"type": self.type, "required": self.required}

    def judge(self, answer: Any) -> Judgment:
        """Return the answer's row. For a screening question, `correct` says whether it was passed."""
        return {"choice": self._choice, "number": self._number, "text": self._text}[self.type](answer)

    def _choice(self, answer: Any) -> Judgment:
        if answer not in self.choices:
            raise BadResponse(
                "'{name}' takes one of {choices}",
                code="no_such_choice",
                name=self.name,
                choices=", ".join(map(repr, self.choices)),
            )
        place = self.choices.index(answer) + 1
        return Judgment("", answer, place, place, int(answer in self.accept) if self.screens_out else None)

    def _number(self, answer: Any) -> Judgment:
        if type(answer) not in (int, float) or not abs(answer) < 1e15 or (self.whole and answer % 1):
            raise BadResponse(
                "'{name}' takes a {kind}number",
                code="no_number",
                name=self.name,
                kind="whole " if self.whole else "",
            )
        if self.min is not None and answer < self.min:
            raise BadResponse(
                "'{name}' is at least {min:g}", code="number_too_low", name=self.name, min=self.min
            )
        if self.max is not None and answer > self.max:
            raise BadResponse(
                "'{name}' is at most {max:g}", code="number_too_high", name=self.name, max=self.max
            )
        passed = int(any(low <= answer <= high for low, high in self._accepted_ranges()))
        return Judgment("", str(answer).removesuffix(".0"), correct=passed if self.screens_out else None)

    def _text(self, answer: Any) -> Judgment:
        if not isinstance(answer, str) or len(answer) > MAX_TYPED_CHARACTERS:
            raise BadResponse(
                "'{name}' takes text of at most {limit:,} characters",
                code="text_too_long",
                name=self.name,
                limit=MAX_TYPED_CHARACTERS,
            )
        return Judgment("", answer)

    def read_response(self, text: str) -> Any:
        """Read an answer from a cell of an imported table."""
        if self.type != "number" or not text.strip():
            return text
        try:
            return float(text)
        except ValueError:
            raise BadResponse("'{name}' takes a number", code="no_number", name=self.name) from None

    def simulate(self, rng: random.Random) -> Any:
        """An answer that passes the screener."""
        if self.type == "choice":
            return rng.choice(self.accept or self.choices)
        if self.type == "text":
            return "simulated answer"
        low, high = self._accepted_ranges()[0]
        low = low if math.isfinite(low) else min(0, high)
        high = min(high, low + 50)
        return rng.randint(math.ceil(low), math.floor(high)) if math.ceil(low) <= high else low


def _range_in(text: str) -> tuple[float, float] | None:
    return parse_range(text) or parse_range(f"{text}..{text}")


class FormField(TaskType):
    """A question in the short form, as a task."""

    question: Question

    shares_screen = True

    def check_item(self, cells: Cells) -> None:
        """A questionnaire has no items."""

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        return self.question.show()

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        return [self.question.judge(response)]

    def read_response(self, cells: Cells, text: str) -> Any:
        self.question.judge(response := self.question.read_response(text))
        return response

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        return self.question.simulate(random.Random(inclination("answer")))

    def seconds_to_answer(self, cells: Cells) -> float:
        return SECONDS_TO_TYPE if self.question.is_typed else SECONDS_TO_CHOOSE

    def scale(self) -> Scale:
        level: Literal["interval", "nominal"] = "interval" if self.question.type == "number" else "nominal"
        return Scale(level, categories=tuple(self.question.choices))


class TaskQuestion(Asking):
    """A question with one of the tasks, such as a slider."""

    name: Name
    """The question's name in the `question` column of the export."""
    accept: list[str] = []
    """The answers, or the ranges such as 0..40, that let a person go on. Others are screened out."""

    @model_validator(mode="after")
    def _needs_no_table(self) -> Self:
        refuse_unless_it_shares(self)
        task = self.task_type
        if columns := [*task.columns(), *task.optional_columns()]:
            raise InvalidValue(
                "a questionnaire has no table, and so no column '{column}'. Write the text itself, and give "
                "choices as {key labels}.",
                code="column_in_questionnaire",
                column=columns[0],
            )
        if self.accept and not self.required:
            raise InvalidValue(
                "a question that screens people out must be required.", code="optional_screener"
            )
        try:
            task.check_item({})
            Accepted(task, {}, self.accept)
        except (BadItem, BadResponse) as fault:
            raise InvalidValue(fault.message) from None
        return self

    @property
    def asking(self) -> Asking:
        return self

    @property
    def text(self) -> str:
        shown = self.task_type.show({}, ())
        return " ".join(filter(None, [shown.get("text"), shown.get("prompt")])) or self.name

    @property
    def is_typed(self) -> bool:
        return self.task_type.scale().is_words

    @property
    def screens_out(self) -> bool:
        return bool(self.accept)


def _kind_of_question(question: Any) -> str:
    has_task = "task" in question if isinstance(question, dict) else isinstance(question, TaskQuestion)
    return "TaskQuestion" if has_task else "Question"


AnyQuestion = Annotated[
    Annotated[Question, Tag("Question")] | Annotated[TaskQuestion, Tag("TaskQuestion")],
    Discriminator(_kind_of_question),
]
