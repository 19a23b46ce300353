from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, field_validator, model_validator

from analysis.base import Declaration
from analysis.columns import fold
from analysis.errors import InvalidValue
from analysis.pydantic_faults import parse
from experiments.lists.settings import Generate, ListDesign, Order
from experiments.lists.table_file import Table, TableFile, shape_of
from experiments.spec.schema.language import Language
from experiments.spec.schema.questionnaire import Question
from experiments.task_types.base import TaskType
from experiments.task_types.capabilities import OwnFiles
from experiments.task_types.registry import get_task_type, task_names

Name = Annotated[str, Field(min_length=1, max_length=100)]
BlockName = Annotated[Name, Field(description="A unique name for the block. Exports show it as `block`.")]
YES = ("true", "yes", "on", "1", "t", "y")
TABLE_KEYS = {"target": "items", "filler": "fillers", "check": "checks", "practice": "practice"}
"""For each kind of stimulus, the block's key that names its table."""


class ConsentBlock(Declaration):
    name: BlockName
    consent: str
    """The Markdown file of the consent form. Participants must agree to it to go on."""


class PageBlock(Declaration):
    name: BlockName
    page: str
    """The Markdown file to show, such as the instructions."""


class QuestionnaireBlock(Declaration):
    name: BlockName
    questions: list[Question] = Field(min_length=1)
    """The questions, all on one screen."""

    @field_validator("questions")
    @classmethod
    def _names_differ(cls, questions: list[Question]) -> list[Question]:
        refuse_repeats([question.name for question in questions], "questions")
        return questions

    @property
    def screens(self) -> bool:
        return any(question.screens for question in self.questions)


class Asking(Declaration):
    """A task with its options."""

    name: BlockName
    task: str
    """The task, such as `likert` or `forced_choice`."""
    options: dict[str, Any] = {}
    """The task's settings. In a text, {column} is replaced by that column's cell in the current row."""

    @model_validator(mode="before")
    @classmethod
    def _empty_keys_are_absent(cls, data: Any) -> Any:
        return without_empty_keys(cls, data)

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
        return own


class FollowUp(Asking):
    """A second question about a trial, on the next screen, for the rows that fill its columns."""

    name: Name = "follow_up"
    """The follow-up's name. Exports show it as `question`."""

    def question_name(self, own: str) -> str:
        return f"{self.name}.{own}".rstrip(".")


class TaskBlock(Asking):
    items: Annotated[
        Annotated[str, Tag("path")]
        | Annotated[TableFile, Tag("TableFile")]
        | Annotated[Generate, Tag("Generate")],
        Discriminator(shape_of),
    ]
    """The table of stimuli, or how to generate them from words."""
    fillers: Table | None = None
    """A table of stimuli that go on every list."""
    checks: Table | None = None
    """A table of attention checks, mixed in unmarked, with the passing answers in `accept`."""
    practice: Table | None = None
    """A table of trials that come first, with optional columns `accept` and `feedback`."""
    follow_up: FollowUp | None = None
    """A question that follows a trial."""
    lists: ListDesign = ListDesign()
    """How the items are distributed over lists, such as by a Latin square."""
    order: Order = Order()
    """Constraints on each participant's trial order."""
    language: Language | None = None
    """The language of the stimuli, if it differs from the study's."""
    encoding: str | None = None
    """The text encoding of this block's tables, such as `cp1252`. Set it if Florp guesses wrong."""
    sheet: str | None = None
    """The sheet that holds the items, in a workbook with several."""
    annotation: bool | None = None
    """Whether answers can be revised, and are then adjudicated. The default depends on the task."""
    undecided: list[str] = Field(default=[], exclude=True)
    """Columns whose role the editor could only guess. The study cannot open while any is listed."""

    def table(self, kind: str) -> TableFile | None:
        """Return the table for this kind of stimulus. For generated items, that is the table of words."""
        source = getattr(self, TABLE_KEYS[kind])
        source = source.words if isinstance(source, Generate) else source
        if not isinstance(source, str | TableFile):
            return None
        source = TableFile(file=source) if isinstance(source, str) else source
        sheet = source.sheet or (self.sheet if kind == "target" else None)
        return source.model_copy(update={"sheet": sheet, "encoding": source.encoding or self.encoding})

    @model_validator(mode="before")
    @classmethod
    def _annotation_keeps_the_tables_order(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("task") not in task_names():
            return data
        stated, order = data.get("annotation"), data.get("order") or {}
        annotates = get_task_type(data["task"]).annotates if stated is None else str(stated).lower() in YES
        return data | {"order": {"fixed": True} | order} if annotates and isinstance(order, dict) else data

    @property
    def is_annotation(self) -> bool:
        return self.task_type.annotates if self.annotation is None else self.annotation

    @model_validator(mode="after")
    def _editors_are_for_annotation(self) -> Self:
        """Refuse a task that needs a `reference` outside annotation. Only annotators are sent one."""
        for asking in filter(None, [self.follow_up, None if self.is_annotation else self]):
            if OwnFiles(asking.task_type).reference([]):
                raise InvalidValue(
                    "the task '{task}' is always annotation, in a block of its own. For an open link, "
                    "give {key recruitment} the {key platform:link}.",
                    code="always_annotation",
                    task=asking.task,
                )
        return self

    @model_validator(mode="after")
    def _follow_up_fits(self) -> Self:
        if self.follow_up:
            if self.is_annotation:
                raise InvalidValue(
                    "an annotation block has no follow-up. Ask that in a block of its own.",
                    code="annotation_with_follow_up",
                )
            task = self.follow_up.task_type
            used = {*map(fold, [*task.columns(), *task.optional_columns()])}
            shown = used - {*map(fold, task.secret_columns())}
            if secrets := [name for name in self.task_type.secret_columns() if fold(name) in shown]:
                raise InvalidValue(
                    "the follow-up would send the answers in '{column}' to the browser, before they are "
                    "asked for. Use another column.",
                    code="answer_shown",
                    column=secrets[0],
                )
            if self.follow_up.name in self.task_type.questions():
                raise InvalidValue(
                    "the task has a question '{name}'. Rename the follow-up.",
                    code="follow_up_name_taken",
                    name=self.follow_up.name,
                )
        return self


BLOCK_KINDS: dict[str, type[Declaration]] = {
    "task": TaskBlock,
    "consent": ConsentBlock,
    "page": PageBlock,
    "questions": QuestionnaireBlock,
}


def _kind_of_block(block: Any) -> str:
    if not isinstance(block, dict):
        return type(block).__name__ if type(block) in BLOCK_KINDS.values() else "TaskBlock"
    # If the marking key is misspelt, choose the kind with the closest key, so the fault suggests it.
    keys = [key for key in BLOCK_KINDS if key in block] or [
        mark for key in block for mark in get_close_matches(str(key), BLOCK_KINDS, cutoff=0.75)
    ]
    return BLOCK_KINDS[keys[0] if keys else "task"].__name__


Block = Annotated[
    Annotated[TaskBlock, Tag("TaskBlock")]
    | Annotated[ConsentBlock, Tag("ConsentBlock")]
    | Annotated[PageBlock, Tag("PageBlock")]
    | Annotated[QuestionnaireBlock, Tag("QuestionnaireBlock")],
    Discriminator(_kind_of_block),
]


def without_empty_keys(model: type[Declaration], data: Any) -> Any:
    """Drop keys with nothing after them, such as `validation:`, so that their defaults apply."""
    if not isinstance(data, dict):
        return data
    return {key: value for key, value in data.items() if value is not None or key not in model.model_fields}


def refuse_repeats(names: list[str], things: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise InvalidValue(
                "two {things} are named '{name}'. Rename one.", code="name_twice", things=things, name=name
            )
