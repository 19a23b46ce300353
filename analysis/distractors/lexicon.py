"""The words that may serve as distractors, and those that are like a given word."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from analysis.coding.lexicon import lemmas
from analysis.errors import FlorpError
from analysis.language_models.scoring.tokens import is_word
from analysis.word_frequencies import zipf_frequencies

# The names of the lists of offensive words in the package glin-profanity.
OFFENSIVE_LISTS = {
    **{"ar": "arabic", "cs": "czech", "da": "danish", "de": "german", "en": "english", "es": "spanish"},
    **{"fa": "persian", "fi": "finnish", "fr": "french", "hi": "hindi", "hu": "hungarian", "it": "italian"},
    **{"ja": "japanese", "ko": "korean", "nb": "norwegian", "nl": "dutch", "pl": "polish"},
    **{"pt": "portuguese", "ru": "russian", "sv": "swedish", "tr": "turkish", "zh": "chinese"},
}
OTHER_ALPHABETS = {"ar", "bg", "bn", "el", "fa", "he", "hi", "ja", "ko", "mk", "ru", "ta", "uk", "ur", "zh"}
RAREST_KNOWN = 3.0
"""A Zipf frequency, like the next ones: once in a million words. Rarer ones may be unknown to a reader."""
RAREST_SHORT = {1: 9.0, 2: 5.3, 3: 3.7}
"""The least frequency for words of 1, 2 and 3 Latin letters. Rarer ones are mostly abbreviations."""
FUNCTION_WORDS = 5.7
"""English words this common are real, although they have no lemma. Rarer ones without a lemma are names."""
NOT_PROSE = {
    *("yes", "yea", "yep", "yup", "aye", "nay", "wow", "okay", "hello", "boo", "woo", "dude", "sir", "mum"),
    *("thy", "thee", "thou", "hath", "wan", "wee", "ups", "don", "dis", "rev", "ref", "mil", "chi", "mid"),
}
"""Interjections, old forms and clippings surprise a model anywhere, but a reader would soon know them."""
COMMON = 5.0
"""Few words are commoner than this, so each may be matched with any word down to this frequency."""
ZIPF_REACH = 0.75
FEWEST_ALIKE, MOST_ALIKE = 60, 600


class Lexicon:
    def __init__(self, language: str, avoid: Collection[str]) -> None:
        if language not in OFFENSIVE_LISTS and not avoid:
            raise FlorpError(
                "Florp knows no offensive words of the language '{language}'. List the words to keep out "
                "with {--avoid}.",
                code="no_offensive_words",
                language=language,
            )
        avoided = {word.casefold() for word in avoid}
        self.words = [word for word in _usable_words(language) if word.casefold() not in avoided]
        self._zipfs = np.array([zipf_frequencies(language)[word] for word in self.words])
        self._lengths = np.array([len(word) for word in self.words])

    def drop(self, unwanted: np.ndarray) -> None:
        """Leave out the marked `words`."""
        self.words = [word for word, is_dropped in zip(self.words, unwanted, strict=True) if not is_dropped]
        self._zipfs, self._lengths = self._zipfs[~unwanted], self._lengths[~unwanted]

    def alike(self, lengths: Sequence[int], zipfs: Sequence[float]) -> dict[str, float]:
        """The words that are like those of these lengths and frequencies, each with its distance.

        They are within a letter and `ZIPF_REACH`, and both limits widen until there are enough words.
        """
        length, zipf = np.mean(lengths), max(np.mean(zipfs), RAREST_KNOWN)
        longer = np.maximum(self._lengths - max(*lengths, 3), min(lengths) - self._lengths)
        rarer = np.maximum(self._zipfs - zipf, min(zipf, COMMON) - self._zipfs)
        reach = np.maximum(longer, rarer / ZIPF_REACH)
        within = np.flatnonzero(reach <= max(1, np.sort(reach)[:FEWEST_ALIKE].max(initial=0)))
        distance = np.abs(self._lengths - length) / 2 + np.abs(self._zipfs - zipf)
        nearest = within[np.argsort(distance[within], kind="stable")[:MOST_ALIKE]]
        return {self.words[at]: float(distance[at]) for at in nearest}


@cache
def _usable_words(language: str) -> list[str]:
    """Frequency lists hold slips and foreign words too, so a dictionary checks them if there is one."""
    from spellchecker import SpellChecker

    is_latin, offensive = language not in OTHER_ALPHABETS, _offensive_words(language)
    words = [
        word
        for word, zipf in zipf_frequencies(language).items()
        if zipf >= RAREST_KNOWN and is_word(word) and word not in offensive
        if (zipf >= RAREST_SHORT.get(len(word), 0) if is_latin else min(word) > "\u024f")
    ]
    if language in SpellChecker.languages():
        listed = SpellChecker(language=language).word_frequency.dictionary
        words = [word for word in words if word in listed]
    if language == "en":
        words = [word for word in words if word not in NOT_PROSE and _is_plain_english(word, offensive)]
    return words


def _is_plain_english(word: str, offensive: set[str]) -> bool:
    bases = {base for each in lemmas(word).values() for base in each}
    return offensive.isdisjoint(bases) if bases else zipf_frequencies("en")[word] >= FUNCTION_WORDS


def _offensive_words(language: str) -> set[str]:
    from glin_profanity.data.dictionary import dictionary

    name = OFFENSIVE_LISTS.get(language)
    words = dictionary.get_words(name) if name else []
    if language == "en":
        words = [*words, *Path(__file__).with_name("upsetting_english.txt").read_text("utf-8").split()]
    return {word.casefold() for word in words}
