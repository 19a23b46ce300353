"""One row of an item table, as a thing to show."""

from dataclasses import dataclass

from experiments.spec.schema.blocks import TaskBlock
from experiments.task_types.base import Cells

ACCEPT, FEEDBACK = "accept", "feedback"


@dataclass(frozen=True, slots=True)
class Stimulus:
    key: str
    """Unique in its design, and the same wherever the row moves in its table."""
    block: str
    kind: str
    """target, filler, check, practice or questionnaire."""
    item: str
    condition: str
    cells: Cells

    def accepted(self) -> list[str]:
        """The answers that pass a check or a practice trial, as typed."""
        cell = self.cells.get(ACCEPT, "") if self.kind in ("check", "practice") else ""
        return [answer.strip() for answer in cell.split("|") if answer.strip()]

    def feedback(self) -> str:
        return self.cells.get(FEEDBACK, "").strip() if self.kind == "practice" else ""


def is_followed_up(block: TaskBlock, cells: Cells) -> bool:
    """It follows the rows that fill any column that only it uses, or every row if it has none."""
    if block.follow_up is None:
        return False
    own = set(block.follow_up.task_type.columns()) - set(block.task_type.columns())
    return any(cells.get(column, "").strip() for column in own) if own else True
