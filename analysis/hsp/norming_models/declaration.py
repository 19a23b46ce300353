from analysis.base import Analysis
from analysis.hsp.settings import NormingModelsSettings


class NormingModels(Analysis[NormingModelsSettings]):
    """What predicts a right guess: logistic mixed models, and item features by random forest."""

    settings = NormingModelsSettings
    title = "HSP norming models"
    hypothesis_test = True
    slow = True
