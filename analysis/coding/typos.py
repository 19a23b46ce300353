"""Slips of typing: which words lie near a string, and how easily one turns into it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from analysis.coding.lexicon import RAREST, frequencies

KEYBOARD = ("1234567890", "qwertyuiop[", "asdfghjkl;'", "zxcvbnm,./")
SOUND_ALIKE = ("aeiouy", "csz", "ckq")
EASY, ODD, DOUBLE = 1.0, 0.1, 0.01
"""The relative chances of a common slip (see `ease`), of any other slip, and of two slips in one word."""


class WordIndex:
    """Finds near words among those that share a string's first or last letter, as one slip always does."""

    def __init__(self, words: Iterable[str]) -> None:
        self._by_length_and_end: dict[tuple[int, int, str], list[str]] = defaultdict(list)
        for word in words:
            for end in (0, -1):
                self._by_length_and_end[len(word), end, word[end]].append(word)

    def near(self, typed: str, slips: int) -> set[str]:
        lengths = range(len(typed) - slips, len(typed) + slips + 1)
        groups = (
            self._by_length_and_end.get((length, end, typed[end]), ())
            for length in lengths
            for end in (0, -1)
        )
        return {word for group in groups for word in _within(typed, group, slips)} - {typed}


def _within(typed: str, words: Collection[str], slips: int) -> list[str]:
    return [
        hit[0] for hit in process.extract(typed, words, scorer=OSA.distance, score_cutoff=slips, limit=None)
    ]


@cache
def english_index() -> WordIndex:
    return WordIndex(word for word, count in frequencies().items() if count > RAREST)


def is_one_slip(word: str, typed: str) -> bool:
    return OSA.distance(word, typed, score_cutoff=1) == 1


def ease(word: str, typed: str) -> float:
    """The relative chance that someone who meant `word` types `typed`.

    Common slips are a missing letter, swapped letters, a neighbouring key, or a letter that sounds alike.
    """
    if not is_one_slip(word, typed):
        return DOUBLE
    if len(typed) < len(word) or sorted(word) == sorted(typed):
        return EASY
    at = next(
        (place for place, pair in enumerate(zip(word, typed, strict=False)) if pair[0] != pair[1]), len(word)
    )
    meant = word[at] if len(typed) == len(word) else word[max(at - 1, 0) : at + 1]
    return EASY if any(typed[at] in _mistaken_for(letter) for letter in meant) else ODD


@cache
def _mistaken_for(letter: str) -> str:
    """The letter, the keys around it, and the letters that spell like sounds."""
    alike = [letter, *(group for group in SOUND_ALIKE if letter in group)]
    for row, keys in enumerate(KEYBOARD):
        if (column := keys.find(letter)) >= 0:
            # Each row stands half a key to the right of the one above.
            for other, first, last in ((row - 1, 0, 1), (row, -1, 1), (row + 1, -1, 0)):
                if 0 <= other < len(KEYBOARD):
                    alike.append(KEYBOARD[other][max(column + first, 0) : column + last + 1])
    return "".join(alike)
