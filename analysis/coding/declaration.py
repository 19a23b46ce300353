from analysis.base import Analysis, Settings
from analysis.coding.codes import NAMES


class CodingSettings(Settings):
    value: str | None = None
    """The column that holds the typed answers. By default response."""
    sentence: str | None = None
    """The column with the sentence that was shown. By default a study's own text, or sentence."""
    placeholder: str | None = None
    """The column with the word that stood in the blank. By default a study's own, or placeholder."""
    language: str | None = None
    """The answers' language, such as en or de. By default a study's own, or en."""

    def columns(self) -> list[str]:
        named = [self.value or "response", self.sentence or "sentence", self.placeholder or "placeholder"]
        return [*named, *NAMES]


class Coding(Analysis[CodingSettings]):
    """Suggest a spelling, a lemma and nonword or nonverb marks for each distinct typed answer."""

    settings = CodingSettings
    sees_excluded = True
