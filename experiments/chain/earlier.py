"""What a next study is made from: an earlier study's judgments, and its design where that is known."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from analysis.design import StudyDesign
from analysis.runner import Selection, rows_to_analyse
from experiments.spec.folder import Files
from experiments.spec.schema import StudySpec


@dataclass(frozen=True)
class Earlier:
    """A plain table has only `judgments`."""

    judgments: pd.DataFrame | Path
    spec: StudySpec | None = None
    design: StudyDesign | None = None
    files: Files = field(default_factory=dict)
    selection: Selection = field(default_factory=Selection)

    def rows(self, expected: list[str], notes: list[str]) -> pd.DataFrame:
        """Those that count, of people who finished and were kept."""
        return rows_to_analyse(self.judgments, expected, self.selection, notes)


def is_simulated(*tables: pd.DataFrame) -> bool:
    return any("source" in table and (table["source"] == "simulated").any() for table in tables)
