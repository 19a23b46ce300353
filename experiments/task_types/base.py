"""The extension point for tasks.

A task type is a module of this package that holds one subclass of `TaskType`, and the ES module of the
same name in static/florp/tasks. Its example study, which `florp new` copies, is experiments/examples/NAME.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from pydantic import PrivateAttr

from analysis.base import Declaration
from analysis.design import Scale
from analysis.errors import InvalidValue
from analysis.formats.writers import Column
from analysis.pydantic_faults import key_named
from experiments.task_types.column_guesses import Table
from experiments.task_types.parts import Partition
from experiments.task_types.templates import Template, columns_in, fill

if TYPE_CHECKING:
    import pandas as pd

MAX_TYPED_CHARACTERS = 10_000
MAX_FILE_BYTES = 100_000_000
SECONDS_PER_ANSWER = 2.5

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


class TaskType(Declaration):
    """The fields are the block's `options`, and their docstrings are the help."""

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
    _language: str = PrivateAttr(default="en")

    def read_resources(self, read: Read) -> dict[str, Any]:
        """What it needs from the files that its options name, as JSON. A version freezes it."""
        return {}

    def use_resources(self, resources: Mapping[str, Any]) -> None:
        self._resources = resources

    def use_language(self, language: str) -> None:
        """That of the block's stimuli, before its tables are read."""
        self._language = language

    def read_rows(self, file: File) -> pd.DataFrame | None:
        """For items that come in a format of the task's own: a table of texts, indexed by line number."""
        return None

    @classmethod
    def guess_options(cls, table: Table) -> dict[str, Any]:
        """The options that name columns, as they look likely for a table without its design's columns."""
        return {}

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

    def item_warnings(self, cells: Cells) -> Iterator[str]:
        """What is doubtful about a row that does make a trial."""
        return iter(())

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
        return None

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        """What the browser may see: never a condition, or which answer is right."""
        return {"prompt": fill(self.prompt, cells)}

    def reference(self, earlier: Sequence[Judgment]) -> dict[str, Any]:
        """What every step has as `reference`, sent once. `earlier` are this annotator's own judgments."""
        return {}

    def show_practice(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        return self.show(cells, layout)

    def explain(self, cells: Cells, response: Any) -> str:
        """Feedback on a practice trial, beside the researcher's own."""
        return ""

    def answer_key(self, cells: Cells) -> str:
        """The right answer as text, or nothing where there is none."""
        return ""

    @abstractmethod
    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        """The response's rows in the judgments table. Raises BadResponse."""

    @abstractmethod
    def read_response(self, cells: Cells, text: str) -> Any:
        """A response from a cell of a table, such as `accept` or an import. Raises BadResponse."""

    def read_answer(self, cells: Cells, question: str, text: str) -> tuple[Any, list[Judgment]]:
        """One row of an import, as its part of the response and its judgments. Raises BadResponse."""
        response = self.read_response(cells, text)
        return response, self.judge(cells, (), response)

    def read_row(self, cells: Cells, question: str, row: Cells) -> tuple[Any, list[Judgment]]:
        """The same, for a task that also reads its `detail_columns` from the row."""
        return self.read_answer(cells, question, row["response"])

    def check_decision(self, cells: Cells, response: Any) -> None:
        """Raise BadResponse for what an adjudicator cannot give. It may cover only the parts of one case."""
        self.judge(cells, (), response)

    def partition(self, cells: Cells) -> Partition:
        """How its responses to this item are adjudicated."""
        return Partition()

    def judge_part(self, cells: Cells, name: str, value: Any) -> list[Judgment]:
        """The rows for one part of a response."""
        return self.judge(cells, (), value)

    def comparable(self, response: Any) -> Any:
        """What must be equal for a response to be the one that a check accepts."""
        return response

    def accepts(self, accepted: Any, response: Any) -> bool:
        """Whether a response passes a check, for a task in which equality is too much to ask."""
        return self.comparable(accepted) == self.comparable(response)

    @abstractmethod
    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        """A plausible response."""

    @abstractmethod
    def scale(self) -> Scale: ...

    def questions(self) -> dict[str, Scale]:
        """The scale of each `question` that the task's rows can have."""
        return {"": self.scale()}

    def seconds_to_answer(self, cells: Cells) -> float:
        """About how long a trial takes once it has been read."""
        return SECONDS_PER_ANSWER

    def procedure(self, *, past: bool) -> str:
        """What participants do, for a paper, where the scale does not say it."""
        return ""

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        return ["describe", "agreement"]

    def analysis_settings(self) -> dict[str, dict[str, Any]]:
        """By analysis, the settings that follow from the task's options."""
        return {}
