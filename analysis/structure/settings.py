"""The analyses of how words lie in a space (White 2015, chapter 2), and their settings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field, field_validator

from analysis.base import PERSON_COLUMNS, Analysis, Context, Settings, TableName, Where
from analysis.errors import InvalidValue
from analysis.hsp.settings import Names

if TYPE_CHECKING:
    import pandas as pd

    from analysis.results import Result

ROW_COLUMNS = ("row", "verb", "predicate", "word")
COLUMN_COLUMNS = ("column", "frame", "construction")
PAIR_COLUMNS = ("first", "second")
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
    """Ratings that are words, from lowest to highest."""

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
    """The two columns of a rated pair, or the three of a triad. By default such as word1 and word2."""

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


class CompareSpacesSettings(JudgmentSettings):
    other: TableName | None = None
    """The space to compare with: saved pairs, a square matrix, features, judgments or a study."""
    other_where: Where = {}
    """The rows to keep in the other table, as COLUMN=VALUE."""
    other_order: Names = []
    """The other table's ratings from lowest to highest, where its scale differs from the first one's."""
    score: Score = "raw"
    """Where a table holds ratings, average them as they are, or as each rater's z-scores or ridits."""
    permutations: int = Field(default=9999, ge=99, le=1_000_000)
    """How many shuffles the Mantel test makes."""
    threshold: float = Field(default=2.5, gt=0)
    """The size of standardised residual from which a pair is listed as an outlier."""

    def columns(self) -> list[str]:
        judgments = [*StructureSettings().columns(), *SimilaritySettings().columns()]
        return list(dict.fromkeys([*super().columns(), *judgments, *MEASURES, *FEATURE_COLUMNS]))


class KernelsSettings(ComparisonSettings):
    features: TableName | None = None
    """Binary features: the table `features` of projection, or a row for each word with columns of 1 and 0."""
    loadings: TableName | None = None
    """The table `loadings` of projection, from which each frame's informativity is worked out."""

    def columns(self) -> list[str]:
        return list(dict.fromkeys([*super().columns(), *ROW_COLUMNS, *FEATURE_COLUMNS, *LOADING_COLUMNS]))


class Structure(Analysis[StructureSettings]):
    """Mean ratings of rows by columns, such as verbs by frames: a clustered heat map, trees and PCA."""

    settings = StructureSettings
    title = "Clusters and components"

    def run(self, table: pd.DataFrame, settings: StructureSettings, context: Context) -> Result:
        from analysis.structure.clusters.run import report

        return report(table, settings, context)


class Similarity(Analysis[SimilaritySettings]):
    """A similarity matrix from triads or from ratings of pairs, with a map by multidimensional scaling."""

    settings = SimilaritySettings
    title = "Similarity matrix and map"

    def run(self, table: pd.DataFrame, settings: SimilaritySettings, context: Context) -> Result:
        from analysis.structure.similarity.run import report

        return report(table, settings, context)


class CompareSpaces(Analysis[CompareSpacesSettings]):
    """How far two similarity matrices agree: a Mantel test, and the pairs on which they differ most."""

    settings = CompareSpacesSettings
    title = "Comparison of two spaces"
    hypothesis_test = True

    def run(self, table: pd.DataFrame, settings: CompareSpacesSettings, context: Context) -> Result:
        from analysis.structure.compare_spaces.run import report

        return report(table, settings, context)


class Kernels(Analysis[KernelsSettings]):
    """How well binary features predict triads or ratings of pairs, under four kernels of similarity."""

    settings = KernelsSettings
    title = "Features against similarity"
    hypothesis_test = True
    slow = True

    def run(self, table: pd.DataFrame, settings: KernelsSettings, context: Context) -> Result:
        from analysis.structure.kernels.run import report

        return report(table, settings, context)
