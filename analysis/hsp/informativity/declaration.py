from analysis.base import Analysis
from analysis.hsp.settings import InformativitySettings


class Informativity(Analysis[InformativitySettings]):
    """How near the guesses for each sentence came to its true verb, by a second study's ratings."""

    settings = InformativitySettings
    title = "Item informativity"
    hypothesis_test = True
    slow = True
