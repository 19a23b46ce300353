"""English words: their frequencies in film subtitles from pyspellchecker, and their forms from LemmInflect."""

from collections.abc import Mapping
from functools import cache

RAREST = 50
"""The count that pyspellchecker gives to every listed word that its subtitles hardly use."""


def is_english(language: str) -> bool:
    return language.lower().replace("_", "-").split("-")[0] in ("en", "eng")


@cache
def frequencies() -> Mapping[str, int]:
    from spellchecker import SpellChecker

    return dict(SpellChecker(language="en").word_frequency.dictionary)


def lemmas(word: str) -> Mapping[str, tuple[str, ...]]:
    """By universal part of speech. Function words and names have none."""
    from lemminflect import getAllLemmas

    return getAllLemmas(word)


def is_word(word: str) -> bool:
    """Whether either library lists it, however rare it is."""
    return word.lower() in frequencies() or bool(lemmas(word.lower()))
