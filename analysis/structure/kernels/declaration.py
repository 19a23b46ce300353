from analysis.base import Analysis, TableName
from analysis.structure.settings import (
    FEATURE_COLUMNS,
    LOADING_COLUMNS,
    PAIRS_OR_TRIADS,
    ROW_COLUMNS,
    ComparisonSettings,
)


class KernelsSettings(ComparisonSettings):
    features: TableName | None = None
    """Binary features: the table `features` of projection, or a row for each word with columns of 1 and 0."""
    loadings: TableName | None = None
    """The table `loadings` of projection. It is used to compute each frame's informativity."""

    def columns(self) -> list[str]:
        return list(dict.fromkeys([*super().columns(), *ROW_COLUMNS, *FEATURE_COLUMNS, *LOADING_COLUMNS]))


class Kernels(Analysis[KernelsSettings]):
    """How well binary features predict triads or ratings of pairs, under four kernels of similarity."""

    settings = KernelsSettings
    title = "Features against similarity"
    usual_columns = PAIRS_OR_TRIADS
    hypothesis_test = True
    slow = True
