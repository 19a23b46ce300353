"""One question: a task with its options."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from analysis.base import Declaration
from analysis.errors import InvalidValue
from analysis.pydantic_faults import parse
from experiments.task_types.base import TaskType
from experiments.task_types.registry import get_task_type

Name = Annotated[str, Field(min_length=1, max_length=100)]


class Lenient(Declaration):
    """Drops keys with nothing after them, such as `options:`, so that their defaults apply."""

    @model_validator(mode="before")
    @classmethod
    def _empty_keys_are_absent(cls, data: Any) -> Any:
        return without_empty_keys(cls, data)


class Asking(Lenient):
    """A task with its options."""

    name: str = Field(default="", max_length=100)
    """The question's name. Exports show it as `question`. A trial's main question needs none."""
    task: str
    """The task, such as `likert` or `forced_choice`."""
    options: dict[str, Any] = {}
    """The task's settings. In a text, {column} is replaced by that column's cell in the current row."""
    required: bool = True
    """Whether the question must be answered."""

    @field_validator("task")
    @classmethod
    def _task_exists(cls, task: str) -> str:
        get_task_type(task)
        return task

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        self.task_type  # noqa: B018
        return self

    @cached_property
    def task_type(self) -> TaskType:
        return parse(get_task_type(self.task), self.options, at=("options",))

    def question_name(self, own: str) -> str:
        """Return the name that one of the task's questions has in the judgments table."""
        return ".".join(filter(None, [self.name, own]))

    def question_names(self) -> dict[str, str]:
        """By its name in the judgments table, the task's own name for each question that it can have."""
        return {self.question_name(own): own for own in ["", *self.task_type.questions()]}


def without_empty_keys(model: type[Declaration], data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return {key: value for key, value in data.items() if value is not None or key not in model.model_fields}


def refuse_repeats(names: list[str], things: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise InvalidValue(
                "two {things} are named '{name}'. Rename one.", code="name_twice", things=things, name=name
            )


def refuse_unless_it_shares(asking: Asking) -> None:
    if not asking.task_type.shares_screen:
        raise InvalidValue(
            "the task '{task}' needs a screen to itself, and is always required.",
            code="needs_own_screen",
            task=asking.task,
        )
