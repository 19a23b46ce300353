from analysis.base import Analysis
from analysis.snacs.settings import InventorySettings


class SnacsCorpus(Analysis[InventorySettings]):
    """What a SNACS corpus holds: sentences, targets of each kind, and how often each label is used."""

    settings = InventorySettings
    title = "SNACS corpus statistics"
    reads_corpus = True
    sees_adjudication = True
    works = ("schneider2018",)
