"""What a task type may be able to do besides. Whoever needs one asks `isinstance`, never the task's name."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from analysis.base import Progress
from experiments.task_types.base import Cells, File, Read
from experiments.task_types.parts import Parts


class WritesCorpus:
    """Its items come from a corpus, which it can write again with other labels."""

    corpus_formats: ClassVar[tuple[str, ...]]

    def write_corpus(self, file: File, format: str, parts: Mapping[int, Parts]) -> bytes:
        """`parts` has, by the row's offset, all of the parts that an item now has."""
        raise NotImplementedError


class Proposes:
    """It can learn from annotators, and propose answers to them. A step gets its own as `proposal`."""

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
        """A proposal for each wanted row of the items' file, by offset. With nothing to learn from, none."""
        raise NotImplementedError
