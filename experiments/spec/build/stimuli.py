from dataclasses import dataclass

from experiments.task_types.base import Cells

ACCEPT, FEEDBACK = "accept", "feedback"


@dataclass(frozen=True, slots=True)
class Stimulus:
    """One row of an item table: one thing to show. `cells` holds the row's text, by column."""

    key: str
    """Unique in the study. It stays the same when the row moves within its table."""
    block: str
    kind: str
    """target, filler, check, practice or questionnaire."""
    item: str
    """Shared by the stimuli that are versions of each other."""
    condition: str
    """The levels of the block's factors, joined by /. Empty if the row lacks a level."""
    cells: Cells

    def accepted(self, question: str = "") -> list[str]:
        """The answers that pass a check or a practice trial, as typed: in `accept`, or a question's own."""
        column = f"{ACCEPT}_{question}" if question else ACCEPT
        cell = self.cells.get(column, "") if self.kind in ("check", "practice") else ""
        return [answer.strip() for answer in cell.split("|") if answer.strip()]

    def feedback(self) -> str:
        return self.cells.get(FEEDBACK, "").strip() if self.kind == "practice" else ""
