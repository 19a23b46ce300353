from analysis.base import Analysis
from analysis.structure.settings import PAIRS_OR_TRIADS, SimilaritySettings


class Similarity(Analysis[SimilaritySettings]):
    """A similarity matrix from triads or from ratings of pairs, with a map by multidimensional scaling."""

    settings = SimilaritySettings
    title = "Similarity matrix and map"
    usual_columns = PAIRS_OR_TRIADS
