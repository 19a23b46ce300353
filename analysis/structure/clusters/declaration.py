from analysis.base import Analysis
from analysis.structure.settings import StructureSettings


class Structure(Analysis[StructureSettings]):
    """Mean ratings of rows by columns, such as verbs by frames: a clustered heat map, trees and PCA."""

    settings = StructureSettings
    title = "Clusters and components"
