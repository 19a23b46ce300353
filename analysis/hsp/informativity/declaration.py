from analysis.base import Analysis
from analysis.hsp.settings import InformativitySettings


class Informativity(Analysis[InformativitySettings]):
    """How similar the guesses for each sentence were to its true verb, by a second study's ratings."""

    settings = InformativitySettings
    title = "Item informativity"
    hypothesis_test = True
    slow = True
