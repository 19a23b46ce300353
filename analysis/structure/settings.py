"""Settings of the analyses of word similarity and clustering (White 2015, chapter 2)."""

from typing import Literal

from pydantic import Field, field_validator

from analysis.base import PERSON_COLUMNS, Names, Settings
from analysis.errors import InvalidValue

ROW_COLUMNS = ("row", "verb", "predicate", "word")
COLUMN_COLUMNS = ("column", "frame", "construction")
PAIR_COLUMNS = ("first", "second")
PAIRS_OR_TRIADS = (PAIR_COLUMNS, ("word1", "word2"), ("verb1", "verb2"))
ROWS_BY_COLUMNS = tuple((row, column, "response") for row in ROW_COLUMNS for column in COLUMN_COLUMNS)
MEASURES = ("similarity", "distance", "dissimilarity")
FEATURE_COLUMNS = ("row", "feature", "present")
LOADING_COLUMNS = ("feature", "column", "loading")

Score = Literal["raw", "z", "ridit"]


class JudgmentSettings(Settings):
    rater: str | None = None
    """The column that says who judged. By default participant, rater, annotator or subject."""
    value: str = "response"
    """The column of answers."""
    order: Names = []
    """If the ratings are words, list them from lowest to highest."""

    def columns(self) -> list[str]:
        return [*([self.rater] if self.rater else PERSON_COLUMNS), self.value]


class StructureSettings(JudgmentSettings):
    row: str | None = None
    """The column that names the matrix's rows. By default verb, predicate or word, or the first factor."""
    column: str | None = None
    """The column that names the matrix's columns. By default frame or construction, or the second factor."""
    score: Score = "raw"
    """Average the ratings as they are, or as each rater's z-scores or ridits."""
    clusters: int = Field(default=3, ge=1)
    """How many groups to cut each tree into."""
    linkage: Literal["complete", "average", "single", "ward"] = "complete"
    """How the distance between two clusters is measured."""

    def columns(self) -> list[str]:
        rows = [self.row] if self.row else ROW_COLUMNS
        return [*super().columns(), *rows, *([self.column] if self.column else COLUMN_COLUMNS)]


class ComparisonSettings(JudgmentSettings):
    compared: Names = []
    """The two columns of a rated pair, or the three of a triad. By default names such as word1 and word2."""

    @field_validator("compared")
    @classmethod
    def _two_or_three(cls, names: list[str]) -> list[str]:
        if len(names) not in (0, 2, 3) or len(set(names)) < len(names):
            raise InvalidValue(
                "name two different columns for rated pairs, or three for triads.", code="not_two_or_three"
            )
        return names

    def columns(self) -> list[str]:
        return [*super().columns(), *(self.compared or PAIR_COLUMNS), "response_position"]


class SimilaritySettings(ComparisonSettings):
    score: Score = "raw"
    """Average ratings of pairs as they are, or as each rater's z-scores or ridits."""
    dimensions: int = Field(default=2, ge=2, le=10)
    """How many dimensions the map has. The figure shows the first two."""
