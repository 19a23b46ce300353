"""Memory questions: which of five words was in the sentence?"""

import random
import re
from collections.abc import Iterable, Sequence

from analysis.coding.lexicon import is_familiar
from experiments.materials.inflection import verb_forms
from experiments.materials.sampling import Use
from experiments.materials.words import Word

FOILS = 4
CANDIDATES = 200
SHORTEST = 3


class MemoryQuestions:
    """Foils come from the other sentences. No option is a form of any of the study's verbs."""

    def __init__(self, uses: Sequence[Use], verbs: Iterable[str], rng: random.Random) -> None:
        self.rng = rng
        self.barred = {form for verb in verbs for form in verb_forms(verb)}
        offered = {word.text.lower(): word for use in uses for word in self._askable(use)}
        self.pool = [offered[text] for text in sorted(offered)]

    def _askable(self, use: Use) -> list[Word]:
        """List whole, familiar words. A capital or a misspelling would make an option stand out."""
        whole = set(re.findall(r"[\w'’-]+", use.blanked(word.text for word in use.words)))
        return [
            word
            for word in use.words
            if word.text in whole
            and word.text.isalpha()
            and len(word.text) >= SHORTEST
            and word.upos != "PROPN"
            and word.text.lower() not in self.barred
            and is_familiar(word.text.lower())
        ]

    def options(self, use: Use) -> list[str]:
        """Return the options with the right one first, or none if there is no word to ask about."""
        askable = self._askable(use)
        if not askable:
            return []
        right = self.rng.choice([word for word in askable if word.is_content] or askable)
        present = {word.lemma for word in use.words}
        present |= set(re.findall(r"\w+", " ".join(word.text.lower() for word in use.words)))
        present |= set(re.findall(r"\w+", use.blanked(word.text for word in use.words).lower()))
        drawn = self.rng.sample(self.pool, min(CANDIDATES, len(self.pool)))
        absent = [word for word in drawn if not {word.lemma, word.text.lower()} & present]
        alike = [word for word in absent if word.is_content == right.is_content]
        foils = (alike if len(alike) >= FOILS else absent)[:FOILS]
        return [word.text.lower() for word in (right, *foils)] if foils else []
