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
"""For a task with choices, their indices in screen order. Empty if they are shown as written."""
Inclination = Callable[[str], float]
"""How strongly a simulated person favours the named thing on this trial. The value is about N(0, 1), and is
partly shared with other people."""
OWN_PACE, CHANCE = "own pace", "chance"
"""Two inclinations that no stimulus affects: one that is the same on all of a person's trials, and a new
draw each time."""


class Judgment(NamedTuple):
    """One row of the judgments table. Answers store these fields in this order."""

    question: str = ""
    """Which of the trial's questions was answered. Empty for the main one."""
    response: str = ""
    option: int | None = None
    """The number of the chosen option in the order in which the item lists them, from 1."""
    response_position: int | None = None
    """The position of the chosen option on the screen, from 1."""
    correct: int | None = None
    """1 or 0, or None where no answer is right."""
    score: float | None = None
    """A language model's log-probability for the response or the text."""
    details: Mapping[str, Any] | None = None
    """The judgment's further cells, by column: those of the task's `detail_columns`, and `rt_ms` where the
    row has a time of its own."""

    def with_details(self, **details: Any) -> Judgment:
        return self._replace(details={**(self.details or {}), **details})


class MediaName(str):
    """The name of a picture or a clip, among what a task shows. The browser gets a name that says nothing."""

    kind: ClassVar[tuple[str, ...]] = ("picture",)
    """What the file may be."""


class ClipName(MediaName):
    kind = ("audio", "video")


class File(NamedTuple):
    """One of the study's files."""

    content: bytes
    name: str
    encoding: str | None = None
    sheet: str | None = None


class Read(Protocol):
    def __call__(self, name: str, *, folder_of: str = "") -> File:
        """Read a file. With `folder_of`, a suffix such as .xml, a folder's matching files come as a zip."""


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

    A task must define `check_item`, `judge`, `simulate` and `scale`. The optional methods, such as
    those for importing or adjudication, are in capabilities.py.
    """

    prompt: Template | None = None
    """The question that is shown with each trial."""

    title: ClassVar[str] = ""
    """The task's name in forms, if its module's name would not do."""
    items_help: ClassVar[str] = ""
    """The editor's help for the item table, if its columns have fixed names."""
    annotates: ClassVar[bool] = False
    """Whether the task's blocks are annotation by default."""
    shares_screen: ClassVar[bool] = False
    """Whether it can be one of several questions on a screen. Its script then asks once, and either replies
    with a button or uses `ui.confirm`."""
    scores_in_browser: ClassVar[bool] = False
    """Whether the page must know the right answers to run a trial. `judge` still scores the response."""
    detail_columns: ClassVar[tuple[Column, ...]] = ()
    """The columns that the task adds to the judgments table."""
    document_columns: ClassVar[tuple[str, str] | None] = None
    """The columns with a row's document and text. If set, a step gets its neighbours as `before`, `after`."""

    _resources: Mapping[str, Any] = PrivateAttr(default={})
    """The result of `OwnFiles.read_resources`, as stored with the study's version."""
    _language: str = PrivateAttr(default="en")
    """The language of the block's stimuli."""
    _markup: bool = PrivateAttr(default=False)
    """Whether tags format the block's texts."""

    @property
    def shows_media(self) -> type[MediaName] | None:
        """The kind of file name that `show` gives, if it gives any."""
        return None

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
        """Raise BadItem if an option is a column's name without braces, which trials would show as is."""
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
        """What the browser may see: never a condition, nor the right answer unless `scores_in_browser`."""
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
        """How the responses are measured, which decides how they are described and modelled."""

    def questions(self) -> dict[str, Scale]:
        """The scale of each `question` that the task's rows can have."""
        return {"": self.scale()}

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        """The analyses that run where the study file names none."""
        return ["describe", "agreement"]
