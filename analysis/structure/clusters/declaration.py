from analysis.base import Analysis
from analysis.structure.settings import ROWS_BY_COLUMNS, StructureSettings


class Structure(Analysis[StructureSettings]):
    """Mean ratings of rows by columns, such as verbs by frames: a clustered heat map, trees and PCA."""

    settings = StructureSettings
    title = "Clusters and components"
    usual_columns = ROWS_BY_COLUMNS
