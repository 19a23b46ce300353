"""The baselines' vocabulary: words in lower case, and marks of punctuation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import cache

import numpy as np

from analysis.language_models.scoring.tokens import Token, is_word

BOUNDARY, UNKNOWN = 0, 1
"""BOUNDARY comes before and after each line."""
RESERVED = ["<line>", "<unknown>"]
PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Kana and Han, of which each character counts as a word.


class Words:
    unknown: int | None = UNKNOWN
    word_starts: frozenset[int] = frozenset()

    def __init__(self, listed: list[str]) -> None:
        self.listed = listed
        self._ids = {word: at for at, word in enumerate(listed)}
        self._words = {at: word for at, word in enumerate(listed) if is_word(word)}

    def encode(self, text: str) -> list[Token]:
        return [
            Token(self._ids.get(_plain(found[0]), UNKNOWN), *found.span(), at)
            for at, found in enumerate(_pattern().finditer(text))
        ]

    def words(self, lead: str) -> Mapping[int, str]:
        return self._words


def number_words(text: str) -> tuple[list[str], np.ndarray]:
    """Return the vocabulary, commonest word first, and the text as indices into it."""
    lines = [_plain(line) for line in text.splitlines()]
    split = _pattern().findall
    counts = Counter(word for line in lines for word in split(line))
    listed = RESERVED + [word for word, _ in counts.most_common()]
    ids = {word: at for at, word in enumerate(listed)}
    numbered = (ids[word] for line in lines if (words := split(line)) for word in (*words, RESERVED[0]))
    return listed, np.insert(np.fromiter(numbered, np.int64), 0, BOUNDARY)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower()).translate(PLAIN_QUOTES)


@cache
def _pattern() -> re.Pattern[str]:
    """`\\w` alone would split a word at each combining mark."""
    marks = "".join(mark for mark in map(chr, range(0x10000)) if unicodedata.category(mark)[0] == "M")
    return re.compile(rf"(?:[^\W{UNSPACED}]|[{marks}])+|[^\s\ufeff\u200b][{marks}]*")
