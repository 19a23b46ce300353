from pydantic import Field

from analysis.base import Analysis, Names, TableName, Where
from analysis.structure.settings import (
    FEATURE_COLUMNS,
    MEASURES,
    PAIRS_OR_TRIADS,
    JudgmentSettings,
    Score,
    SimilaritySettings,
    StructureSettings,
)


class CompareSpacesSettings(JudgmentSettings):
    other: TableName | None = None
    """The similarities to compare with: saved pairs, a square matrix, features, judgments or a study."""
    other_where: Where = {}
    """The rows to keep in the other table, as COLUMN=VALUE."""
    other_order: Names = []
    """The other table's ratings from lowest to highest, where its scale differs from the first one's."""
    score: Score = "raw"
    """If a table holds ratings, average them raw, or as each rater's z-scores or ridits."""
    permutations: int = Field(default=9999, ge=99, le=1_000_000)
    """The number of permutations in the Mantel test."""
    threshold: float = Field(default=2.5, gt=0)
    """A pair is listed as an outlier if its standardised residual is at least this far from zero."""

    def columns(self) -> list[str]:
        judgments = [*StructureSettings().columns(), *SimilaritySettings().columns()]
        return list(dict.fromkeys([*super().columns(), *judgments, *MEASURES, *FEATURE_COLUMNS]))


class CompareSpaces(Analysis[CompareSpacesSettings]):
    """How far two similarity matrices agree: a Mantel test, and the pairs on which they differ most."""

    settings = CompareSpacesSettings
    title = "Comparison of two spaces"
    usual_columns = PAIRS_OR_TRIADS
    hypothesis_test = True
