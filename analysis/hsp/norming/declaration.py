from analysis.base import Analysis
from analysis.hsp.settings import NormingSettings


class Norming(Analysis[NormingSettings]):
    """Guesses at a missing word: accuracy, nonverbs and commonest answers, by verb, condition and item."""

    settings = NormingSettings
    title = "HSP norming"
    usual_columns = (("true_word", "response"),)
