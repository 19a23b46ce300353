"""What a next study is made from: an earlier study's judgments, and its design where that is known."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import first_present
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.hsp.settings import PAIRS
from analysis.rows.rows_to_analyse import Selection, rows_to_analyse
from experiments.spec.files.folder import Files
from experiments.spec.files.media import MediaFiles
from experiments.spec.schema.study import StudySpec


@dataclass(frozen=True)
class Earlier:
    """An earlier study. If the source is a plain table, it has no `spec`, `design` or `files`."""

    judgments: pd.DataFrame | Path
    spec: StudySpec | None = None
    design: StudyDesign | None = None
    files: Files = field(default_factory=dict)
    selection: Selection = field(default_factory=Selection)
    media: MediaFiles = field(default_factory=dict)

    def rows(self, expected: list[str], notes: list[str]) -> pd.DataFrame:
        """Return the rows of people who finished and were not excluded."""
        return rows_to_analyse(self.judgments, expected, self.selection, notes)


def is_simulated(*tables: pd.DataFrame) -> bool:
    return any("source" in table and (table["source"] == "simulated").any() for table in tables)


def require_answers(table: pd.DataFrame) -> None:
    """Check the columns first, since the analyses' own messages suggest settings that do not apply here."""
    _require(table, "Typed answers", ["item", "response"])


def require_ratings(table: pd.DataFrame) -> None:
    _require(table, "Ratings", ["response"])
    if not any(all(first_present(table, name) for name in pair) for pair in PAIRS):
        usual = ", or ".join(f"'{first}' and '{second}'" for first, second in PAIRS)
        raise FlorpError(
            "No two columns hold the verbs that were compared. They must be called {usual}.",
            code="no_pair_columns",
            usual=usual,
        )


def _require(table: pd.DataFrame, what: str, names: list[str]) -> None:
    for usual in (PERSON_COLUMNS, *([name] for name in names)):
        if not first_present(table, *usual):
            raise FlorpError(
                "{what} need a column '{usual}', and here it is missing or empty.",
                code="no_column",
                what=what,
                usual=usual[0],
            )
