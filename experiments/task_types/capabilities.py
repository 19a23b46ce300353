"""What a task type may do beyond the core in base.py.

Each `Ability` lists some optional methods, with their defaults. A task that needs another behaviour
defines a method of the same name. Callers go through the ability, as in `Importing(task).read_row(...)`.

`WritesCorpus` and `Proposes` have no defaults, so a task that has them inherits from them.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from analysis.base import Progress
from analysis.chunks import Chunk
from analysis.messages import Message
from experiments.task_types.base import Cells, File, Judgment, Layout, Read, TaskType
from experiments.task_types.guesses import Table
from experiments.task_types.parts import Partition, Parts

if TYPE_CHECKING:
    import pandas as pd

SECONDS_PER_ANSWER = 2.5


class Ability:
    """Some optional methods of one task: the task's own where it defines them, and otherwise the defaults."""

    def __init__(self, task: TaskType) -> None:
        self.task = task
        for name in vars(type(self)).keys() - vars(Ability).keys() - type(task).model_fields.keys():
            if callable(own := getattr(task, name, None)):
                setattr(self, name, own)


class Importing(Ability):
    """Reading responses from a table: imported judgments, and the column `accept`. Raises BadResponse."""

    def read_response(self, cells: Cells, text: str) -> Any:
        """The response that a cell stands for. By default the cell's text."""
        self.task.judge(cells, (), text.strip())
        return text.strip()

    def read_answer(self, cells: Cells, question: str, text: str) -> tuple[Any, list[Judgment]]:
        """Return what an imported row gives of the response (by default all of it), and its judgments."""
        response = self.read_response(cells, text)
        return response, self.task.judge(cells, (), response)

    def read_row(self, cells: Cells, question: str, row: Cells) -> tuple[Any, list[Judgment]]:
        """The same, for a task that also reads its `detail_columns` from the row."""
        return self.read_answer(cells, question, row["response"])


class Adjudication(Ability):
    """Deciding between annotators. By default a response is decided as a whole."""

    def partition(self, cells: Cells) -> Partition:
        """How responses to this item divide into parts that are decided one by one."""
        return Partition()

    def judge_part(self, cells: Cells, name: str, value: Any) -> list[Judgment]:
        """One part's rows in the judgments table."""
        return self.task.judge(cells, (), value)

    def check_decision(self, cells: Cells, response: Any) -> None:
        """Raise BadResponse for a decision that is not allowed. It may cover only the parts of one case."""
        self.task.judge(cells, (), response)


class OwnFiles(Ability):
    """Reading files that are not tables of items, such as a corpus or a list of labels."""

    def use_language(self, language: str) -> None:
        """Set the stimuli's language. Called before any file is read."""
        self.task._language = language

    def use_markup(self, markup: bool) -> None:
        """Say whether tags format the block's texts."""
        self.task._markup = markup

    def read_resources(self, read: Read) -> dict[str, Any]:
        """Read the files that the options name. The result must be JSON, since a version stores it."""
        return {}

    def use_resources(self, resources: Mapping[str, Any]) -> None:
        """Hand the task what `read_resources` gave."""
        self.task._resources = resources

    def read_rows(self, file: File) -> pd.DataFrame | None:
        """The items in a file of the task's own format, as text indexed by line number. None for a table."""
        return None

    def reference(self, earlier: Sequence[Judgment]) -> dict[str, Any]:
        """Data for all of an annotator's steps, which is sent once. `earlier` holds their own judgments."""
        return {}


class Feedback(Ability):
    """Practice trials and attention checks."""

    def show_practice(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        """What the browser may see of a practice trial."""
        return self.task.show(cells, layout)

    def explain(self, cells: Cells, response: Any) -> str:
        """Feedback on a practice trial, which is shown beside the researcher's own."""
        return ""

    def comparable(self, response: Any) -> Any:
        """The response without whatever a check ignores, such as capitals."""
        return response

    def accepts(self, accepted: Any, response: Any) -> bool:
        """Whether a response passes a check that accepts this one."""
        return self.comparable(accepted) == self.comparable(response)

    def points(self) -> Sequence[float]:
        """The numbers that a response on a scale can be, in order. `accept` may name a range of them."""
        return [float(each) for each in self.task.scale().categories]


class DesignHelp(Ability):
    """What the editor and `florp check` tell a researcher."""

    def guess_options(self, table: Table) -> dict[str, Any]:
        """Likely values for the options that name columns. `table` lacks the design's columns."""
        return {}

    def item_warnings(self, cells: Cells) -> Iterator[str]:
        """What looks wrong in a row that is valid."""
        return iter(())

    def missing_column(self, column: str) -> Message | None:
        """The fault of a table that lacks this column, if the task can say how to make it."""
        return None

    def chunks(self, cells: Cells) -> Sequence[Chunk]:
        """The chunks in which the text is read. Their regions are compared between an item's conditions."""
        return ()

    def as_whole(self, cells: Cells) -> Cells:
        """The cells that hold marks which only this task reads, as the trial's other screens show them."""
        return {}

    def shows_nothing(self) -> bool:
        """Whether the options name no stimulus, so that the screen's `show` must."""
        return False

    def key_count(self, cells: Cells) -> int:
        """How many `keys` the task takes: by default one for each choice or point."""
        return len(self.task.show(cells, ()).get("choices", self.task.scale().categories))

    def row_count(self, cells: Cells) -> int:
        """How many rows an answer gives, for the limit on a study's judgments."""
        return 1

    def seconds_to_answer(self, cells: Cells) -> float:
        """About how long a trial takes once it has been read."""
        return SECONDS_PER_ANSWER


class Reporting(Ability):
    """What analyses and the methods section need to know."""

    def procedure(self, *, past: bool) -> str:
        """What participants do, in words for a paper. By default that is worded from the scale."""
        return ""

    def option_count(self) -> int:
        """How many options have rows of their own, and so a default model each."""
        return 0

    def further_analyses(self) -> list[str]:
        """The analyses that suit the task but do not run by themselves. A form offers them first."""
        return ["mixed", "power"]

    def analysis_settings(self) -> dict[str, dict[str, Any]]:
        """For each analysis, the settings that follow from the task's options."""
        return {}


class WritesCorpus:
    """A task whose items come from a corpus, which it can write again with other labels."""

    corpus_formats: ClassVar[tuple[str, ...]]

    def write_corpus(self, file: File, format: str, parts: Mapping[int, Parts]) -> bytes:
        """`parts` holds all the current parts of each item, by the index of its row."""
        raise NotImplementedError


class Proposes:
    """A task that learns from annotators and proposes answers to them. A step gets its own as `proposal`."""

    def learns(self) -> bool:
        raise NotImplementedError

    def propose(
        self,
        file: File,
        labelled: Mapping[int, Parts],
        wanted: Sequence[int],
        practice: Sequence[Cells],
        *,
        read: Read,
        progress: Progress,
    ) -> dict[int, Any]:
        """Propose an answer for each wanted row, by index. Return {} if there is nothing to learn from."""
        raise NotImplementedError
