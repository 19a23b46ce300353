from analysis.base import Analysis, Settings
from analysis.coding.codes import NAMES


class ClozeSettings(Settings):
    value: str = "response"
    """The column that holds the typed words."""
    unit: str | None = None
    """The column that says which context was completed. By default stimulus, item or sentence."""

    def columns(self) -> list[str]:
        units = [self.unit] if self.unit else ["stimulus", "item", "sentence"]
        return [self.value, *units, "condition", "correct", *NAMES]


class Cloze(Analysis[ClozeSettings]):
    """Cloze probabilities of typed words, with each context's modal word, true word and entropy."""

    settings = ClozeSettings
    title = "Cloze probabilities"
    topic = "responses"
    works = ("taylor1953", "shannon1948")
