"""The extension point for tasks.

A task type is a module of this package that holds one subclass of `TaskType`, and the ES module of the
same name in static/florp/tasks. Its example study, which `florp new` copies, is experiments/examples/NAME.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

from pydantic import PrivateAttr

from analysis.base import Declaration
from analysis.design import Scale
from analysis.errors import InvalidValue
from analysis.formats.writers import Column
from analysis.pydantic_faults import key_named
from experiments.task_types.templates import Template, columns_in, fill

MAX_TYPED_CHARACTERS = 10_000
MAX_FILE_BYTES = 100_000_000

Cells = Mapping[str, str]
Layout = Sequence[int]
"""For a task with choices, their offsets in the order of the screen. Empty where they stand as written."""
Inclination = Callable[[str], float]
"""How strongly a simulated person leans towards the named thing on this trial: about N(0, 1), and partly
shared with other people."""


class Judgment(NamedTuple):
    """One answer to one question. Answers store these fields in this order, so add new ones at the end."""

    question: str = ""
    response: str = ""
    option: int | None = None
    response_position: int | None = None
    correct: int | None = None
    score: float | None = None
    details: Mapping[str, Any] | None = None
    """Its cells in the task's `detail_columns`."""


class File(NamedTuple):
    """One of the study's files."""

    content: bytes
    name: str
    encoding: str | None = None
    sheet: str | None = None


class Read(Protocol):
    def __call__(self, name: str, *, folder_of: str = "") -> File:
        """With `folder_of`, an ending such as .xml, it may name a folder: those files come as one zip."""


class Shuffle(NamedTuple):
    """A trial's choices, to be counterbalanced over the positions of the screen."""

    size: int
    anchor: int = 0
    """The choice that must fall on each position equally often."""
    each_trial: bool = True
    """False where one order should hold for all of a person's trials."""


class BadResponse(InvalidValue):
    """A response that the step does not allow. The message says what it does allow."""


class BadItem(InvalidValue):
    """A row that cannot be shown. The message says why, and how to mend it."""


def check_filled(cells: Cells, columns: Sequence[str], verb: str) -> None:
    """Raise BadItem if the row is empty in all of these columns."""
    if columns and not any(cells.get(name, "").strip() for name in columns):
        raise BadItem(
            "'{column}' is empty, so there is nothing to {verb}. Fill it, or delete the row.",
            code="empty_cell",
            column=columns[0],
            verb=verb,
        )


class TaskType(Declaration):
    """What every task needs. Its fields are the block's `options`, and their docstrings are the help.

    A task must define `check_item`, `judge`, `simulate` and `scale`. What else it may define, such as
    importing or adjudication, is in capabilities.py.
    """

    prompt: Template | None = None
    """The question that stands with each trial."""

    title: ClassVar[str] = ""
    """What forms call it, where its name would not do."""
    items_help: ClassVar[str] = ""
    """What the editor says of its items, where their columns have fixed names."""
    annotates: ClassVar[bool] = False
    """Whether its blocks are annotation unless they say otherwise."""
    detail_columns: ClassVar[tuple[Column, ...]] = ()
    """The columns that it adds to the judgments table."""
    document_columns: ClassVar[tuple[str, str] | None] = None
    """The columns with a row's document and its text. A step then has its neighbours as `before`, `after`."""

    _resources: Mapping[str, Any] = PrivateAttr(default={})
    """What `OwnFiles.read_resources` gave, as the study's version froze it."""
    _language: str = PrivateAttr(default="en")
    """The language of the block's stimuli."""

    def columns(self) -> list[str]:
        """The columns that every table of the block must have."""
        return columns_in(self.prompt)

    def optional_columns(self) -> list[str]:
        """The columns that the items must have, but that fillers, checks and practice may lack."""
        return []

    def secret_columns(self) -> list[str]:
        """The columns that nothing in the block may send to the browser."""
        return []

    @abstractmethod
    def check_item(self, cells: Cells) -> None:
        """Raise BadItem for a row that would not make a trial."""

    def check_braces(self, cells: Cells, *options: str) -> None:
        """Raise BadItem where a text is a column's bare name, which every trial would show as it stands."""
        for option in options:
            if (name := getattr(self, option)) in cells:
                raise BadItem(
                    "{option} would show the word '{name}'. For the cell, write \"{{{name}}}\".",
                    code="missing_braces",
                    option=key_named(option),
                    name=name,
                )

    def shuffle(self, cells: Cells) -> Shuffle | None:
        """The choices whose order on the screen is counterbalanced, if there are any."""
        return None

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        """What the browser may see: never a condition, or which answer is right."""
        return {"prompt": fill(self.prompt, cells)}

    def answer_key(self, cells: Cells) -> str:
        """The right answer as text, or nothing where there is none."""
        return ""

    @abstractmethod
    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        """The response's rows in the judgments table. Raises BadResponse."""

    @abstractmethod
    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        """A plausible response."""

    @abstractmethod
    def scale(self) -> Scale:
        """How its responses are measured, which decides how they are described and modelled."""

    def questions(self) -> dict[str, Scale]:
        """The scale of each `question` that the task's rows can have."""
        return {"": self.scale()}

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        """The analyses that run where the study file names none."""
        return ["describe", "agreement"]
