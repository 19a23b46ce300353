"""The kinds of block. Each that asks something is read into `steps`: lists of screens."""

from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, field_validator, model_validator

from analysis.base import Declaration
from analysis.errors import InvalidValue
from analysis.name_matching import fold
from analysis.pydantic_faults import key_named, parse
from experiments.lists.settings import Generate, Groups, ListDesign, Order
from experiments.lists.table_file import Table, TableFile, shape_of
from experiments.spec.schema.language import Language
from experiments.spec.schema.questionnaire import AnyQuestion
from experiments.spec.schema.screens import Responding, Screen, screen_of
from experiments.spec.schema.task_question import Asking, Lenient, Name, refuse_repeats
from experiments.task_types.base import TaskType
from experiments.task_types.capabilities import DesignHelp, OwnFiles
from experiments.task_types.registry import get_task_type, is_task

BlockName = Annotated[Name, Field(description="A unique name for the block. Exports show it as `block`.")]
YES = ("true", "yes", "on", "1", "t", "y")
TABLE_KEYS = {"target": "items", "filler": "fillers", "check": "checks", "practice": "practice"}
"""For each kind of stimulus, the block's key that names its table."""
MOST_SCREENS = 100


class ConsentBlock(Declaration):
    name: BlockName
    consent: str
    """The Markdown file of the consent form. Participants must agree to it to go on."""


class PageBlock(Declaration):
    name: BlockName
    page: str
    """The Markdown file to show, such as the instructions."""


class AskingBlock(Lenient):
    """A block that asks something."""

    name: BlockName

    @cached_property
    def steps(self) -> list[list[Screen]]:
        """The screens of a trial, grouped into the steps that are stored whole. A follow-up is the second."""
        raise NotImplementedError

    @cached_property
    def screens(self) -> list[Screen]:
        return [screen for step in self.steps for screen in step]

    @cached_property
    def askings(self) -> list[Asking]:
        return [asking for screen in self.screens for asking in screen.askings]

    @cached_property
    def chunked_askings(self) -> list[Asking]:
        """Those whose text is read in chunks."""
        return [each for each in self.askings if each.task_type.scale().elements == "chunks"]


class QuestionnaireBlock(AskingBlock):
    questions: list[AnyQuestion] = Field(min_length=1)
    """The questions, all on one screen."""

    @field_validator("questions")
    @classmethod
    def _names_differ(cls, questions: list[AnyQuestion]) -> list[AnyQuestion]:
        refuse_repeats([question.name for question in questions], "questions")
        return questions

    @cached_property
    def steps(self) -> list[list[Screen]]:
        return [[screen_of([question.asking for question in self.questions])]]

    @property
    def screens_out(self) -> bool:
        return any(question.screens_out for question in self.questions)


class FollowUp(Asking):
    """A second question about a trial, on the next screen, for the rows that fill its columns."""

    name: Name = "follow_up"
    """The follow-up's name. Exports show it as `question`."""

    @model_validator(mode="after")
    def _fits_a_screen(self) -> Self:
        parse(Screen, self.model_dump())
        return self


class TaskBlock(AskingBlock):
    """A block with a trial for each row of its tables."""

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
    lists: ListDesign = ListDesign()
    """How the items are distributed over lists, such as by a Latin square."""
    order: Order = Order()
    """Constraints on each participant's trial order."""
    markup: bool | None = None
    """Whether <b>, <i>, <u>, <mark>, <sub>, <sup>, <br> and &amp; format the texts, or are shown as typed."""
    draw: dict[Name, Table] = {}
    """For each {name} in the texts, a table to draw it from on each trial, with no repeats for a person."""
    shuffle: Groups = []
    """Groups of columns whose cells change places at random on each trial, as in [[first, second]]."""
    language: Language | None = None
    """The language of the stimuli, if it differs from the study's."""
    encoding: str | None = None
    """The text encoding of this block's tables, such as `cp1252`. Set it if Florp guesses wrong."""
    sheet: str | None = None
    """The sheet that holds the items, in a workbook with several."""
    undecided: list[str] = Field(default=[], exclude=True)
    """Columns whose role the editor could only guess. The study cannot open while any is listed."""

    def table(self, kind: str) -> TableFile | None:
        """Return the table for this kind of stimulus. For generated items, that is the table of words."""
        source = getattr(self, TABLE_KEYS[kind])
        source = source.words if isinstance(source, Generate) else source
        if not isinstance(source, str | TableFile):
            return None
        source = self.with_encoding(source)
        return source.model_copy(update={"sheet": source.sheet or (self.sheet if kind == "target" else None)})

    def with_encoding(self, source: str | TableFile) -> TableFile:
        source = TableFile(file=source) if isinstance(source, str) else source
        return source.model_copy(update={"encoding": source.encoding or self.encoding})

    @cached_property
    def main(self) -> Asking:
        """The question that has no name, or else the first. Screens that ask nothing count as reading."""
        unnamed = [each for each in self.askings if not each.name]
        return (unnamed or self.askings or [Asking(task="reading", options={"text": ""})])[0]

    @property
    def task_type(self) -> TaskType:
        return self.main.task_type

    @property
    def is_annotation(self) -> bool:
        return False

    def columns(self) -> list[str]:
        """The columns that every table of the block must have."""
        always = (column for screen in self.steps[0] if not screen.when for column in screen.columns())
        return self._not_drawn([*always])

    def all_columns(self) -> list[str]:
        """Every column of the tables that some screen reads."""
        named = (
            each for one in self.screens for each in (*one.columns(), *one.optional_columns(), *one.when)
        )
        return self._not_drawn([*named, *(column for group in self.shuffle for column in group)])

    def item_columns(self) -> list[str]:
        """The columns that the items must have, but that fillers, checks and practice may lack."""
        always = (
            column for screen in self.screens if not screen.when for column in screen.optional_columns()
        )
        return self._not_drawn([*always, *(column for group in self.shuffle for column in group)])

    def is_drawn(self, column: str) -> bool:
        return column in self.draw or column.partition(".")[0] in self.draw

    def _not_drawn(self, columns: list[str]) -> list[str]:
        return [column for column in dict.fromkeys(columns) if not self.is_drawn(column)]

    @model_validator(mode="after")
    def _trial_is_sound(self) -> Self:
        self._check_names()
        self._check_secrets()
        tasks = [asking.task_type for screen in self.steps[0] for asking in screen.askings]
        if not any(each.show for each in self.screens) and all(DesignHelp(t).shows_nothing() for t in tasks):
            raise InvalidValue(
                'only the answers would be shown. Fill in {key text}, as in "{{sentence}}".',
                code="nothing_shown",
            )
        for asking in self.askings:
            OwnFiles(asking.task_type).use_markup(bool(self.markup))
            if OwnFiles(asking.task_type).reference([]) and not self.is_annotation:
                raise InvalidValue(
                    "the task '{task}' is always annotation, in a block of its own. For an open link, "
                    "give {key recruitment} the {key platform:link}.",
                    code="always_annotation",
                    task=asking.task,
                )
            if self.markup and asking.task_type.annotates:
                raise InvalidValue(
                    "the task '{task}' shows its words as typed. Remove {key markup}.",
                    code="no_markup",
                    task=asking.task,
                )
        for asking in (each for screen in self.screens if screen.feedback for each in screen.askings):
            if not (asking.task_type.scale().scored or self.practice):
                raise InvalidValue(
                    "the task '{task}' has no right answer here, so {key feedback} could say nothing. Name "
                    "its column in {key answer}, or remove {key feedback}.",
                    code="nothing_to_tell",
                    task=asking.task,
                )
        shuffled = [column for group in self.shuffle for column in group]
        if len(set(shuffled)) < len(shuffled) or any(len(group) < 2 for group in self.shuffle):
            raise InvalidValue(
                "each group of {key shuffle} needs two or more columns, as in [[first, second]], and a "
                "column can be in one group only.",
                code="bad_group",
            )
        return self

    def _check_names(self) -> None:
        if sum(not each.name for each in self.askings) > 1:
            raise InvalidValue(
                "the trial has several questions, so give each a {key name}.", code="unnamed_questions"
            )
        names = [name for each in self.askings for name in each.question_names()]
        refuse_repeats(
            names + [each.name for each in self.screens if each.name and not each.askings], "questions"
        )

    def _check_secrets(self) -> None:
        secrets: set[str] = set()
        for screen in self.screens:
            own = {fold(name) for each in screen.askings for name in each.task_type.secret_columns()}
            sent = [name for name in (*screen.columns(), *screen.optional_columns()) if fold(name) not in own]
            secrets |= own
            for name in [*sent, *(screen.show.columns() if screen.show else ())]:
                if fold(name) in secrets:
                    raise InvalidValue(
                        "this would send the answers in '{column}' to the browser, before they are asked "
                        "for. Use another column.",
                        code="answer_shown",
                        column=name,
                    )


class TrialBlock(TaskBlock):
    """A block whose trials are made of screens."""

    trial: list[Screen] = Field(min_length=1, max_length=MOST_SCREENS)
    """The screens of each trial, in order."""

    @cached_property
    def steps(self) -> list[list[Screen]]:
        return [self.trial]


class OneTaskBlock(Responding, TaskBlock):
    """The short form of a block: each trial is one screen with one task, and perhaps a follow-up."""

    task: str
    """The task, such as `likert` or `forced_choice`."""
    options: dict[str, Any] = {}
    """The task's settings. In a text, {column} is replaced by that column's cell in the current row."""
    follow_up: FollowUp | None = None
    """A question that follows a trial."""
    annotation: bool | None = None
    """Whether answers can be revised, and are then adjudicated. The default depends on the task."""

    @cached_property
    def steps(self) -> list[list[Screen]]:
        keys = self.model_dump(include={"task", "options", *Responding.model_fields}, exclude_defaults=True)
        first = parse(Screen, keys)
        if not self.follow_up:
            return [[first]]
        # It follows the rows that fill a column which only it uses, or all if there is no such column.
        own = [
            name
            for name in self._not_drawn(self.follow_up.task_type.columns())
            if name not in first.columns()
        ]
        return [[first], [screen_of([self.follow_up], when=own)]]

    def item_columns(self) -> list[str]:
        return self.all_columns()

    @field_validator("task")
    @classmethod
    def _task_exists(cls, task: str) -> str:
        get_task_type(task)
        return task

    @model_validator(mode="before")
    @classmethod
    def _annotation_keeps_the_tables_order(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not is_task(data.get("task")):
            return data
        stated, order = data.get("annotation"), data.get("order") or {}
        annotates = get_task_type(data["task"]).annotates if stated is None else str(stated).lower() in YES
        return data | {"order": {"fixed": True} | order} if annotates and isinstance(order, dict) else data

    @property
    def is_annotation(self) -> bool:
        return self.task_type.annotates if self.annotation is None else self.annotation

    @model_validator(mode="after")
    def _annotation_is_unhurried(self) -> Self:
        if self.is_annotation and self.follow_up:
            raise InvalidValue(
                "an annotation block has no follow-up. Ask that in a block of its own.",
                code="annotation_with_follow_up",
            )
        for key in ("timeout", "draw", "shuffle") if self.is_annotation else ():
            if getattr(self, key):
                raise InvalidValue(
                    "annotators come back to an item, so their block takes no {key}.",
                    code="not_for_annotation",
                    key=key_named(key),
                )
        return self


BLOCK_KINDS: dict[str, type[Declaration]] = {
    "trial": TrialBlock,
    "task": OneTaskBlock,
    "consent": ConsentBlock,
    "page": PageBlock,
    "questions": QuestionnaireBlock,
}


def _kind_of_block(block: Any) -> str:
    if not isinstance(block, dict):
        return type(block).__name__ if type(block) in BLOCK_KINDS.values() else "OneTaskBlock"
    # If the marking key is misspelt, choose the kind with the closest key, so the fault suggests it.
    keys = [key for key in BLOCK_KINDS if key in block] or [
        mark for key in block for mark in get_close_matches(str(key), BLOCK_KINDS, cutoff=0.75)
    ]
    return BLOCK_KINDS[keys[0] if keys else "task"].__name__


Block = Annotated[
    Annotated[OneTaskBlock, Tag("OneTaskBlock")]
    | Annotated[TrialBlock, Tag("TrialBlock")]
    | Annotated[ConsentBlock, Tag("ConsentBlock")]
    | Annotated[PageBlock, Tag("PageBlock")]
    | Annotated[QuestionnaireBlock, Tag("QuestionnaireBlock")],
    Discriminator(_kind_of_block),
]


def parse_task_block(data: dict[str, Any]) -> TaskBlock:
    return parse(TrialBlock, data) if "trial" in data else parse(OneTaskBlock, data)
