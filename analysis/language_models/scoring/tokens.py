"""Passages as tokens: which of them a choice became, and how much context fits around it."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from analysis.errors import FlorpError

Ids = tuple[int, ...]
SPACES = " \t\u00a0\u202f"


class CannotScore(FlorpError):
    """One request cannot be scored. The others are still answered."""


class Token(NamedTuple):
    """`start` and `end` are offsets in the text. `word` is the number of the word that holds the token."""

    id: int
    start: int
    end: int
    word: int


class Vocabulary(Protocol):
    unknown: int | None

    @property
    def word_starts(self) -> frozenset[int]:
        """The tokens that begin with a space. Empty where spaces are no part of any token."""
        ...

    def encode(self, text: str) -> list[Token]:
        """Tokenise without special tokens, even where the text spells one."""
        ...

    def words(self, lead: str) -> Mapping[int, str]:
        """The tokens that are a word by themselves when they follow `lead`."""
        ...


@dataclass(frozen=True)
class Filled:
    """A passage with one choice in its blank."""

    text: str
    left: list[Token]
    choice: list[Token]
    right: list[Token]
    cut: bool = False

    @property
    def tokens(self) -> list[Token]:
        return self.left + self.choice + self.right


def ids_of(tokens: Sequence[Token]) -> Ids:
    return tuple(token.id for token in tokens)


def is_word(text: str) -> bool:
    """Letters, with the marks that many scripts write on them."""
    return text[:1].isalpha() and all(unicodedata.category(character)[0] in "LM" for character in text)


def split_space(before: str) -> tuple[str, str]:
    """The left context, and the one space that belongs to the word after it."""
    context = before.lstrip().rstrip(SPACES)
    return context, " " if context != before.lstrip() else ""


def fill(vocabulary: Vocabulary, before: str, choices: Sequence[str], after: str) -> list[Filled]:
    """Each passage is tokenised whole, as the model would meet it, and all share their left and right.

    Where a token joins one choice to its context, as in `walk___`, that context counts in every choice.
    """
    if not choices or not all(choice.strip() for choice in choices):
        raise CannotScore("A choice is empty, and so has no probability.", code="empty_choice")
    context, space = split_space(before)
    after = after.rstrip()
    texts = [context + space + choice.strip() + after for choice in choices]
    encoded = [vocabulary.encode(text) for text in texts]
    left = _shared([[token for token in each if context and token.end <= len(context)] for each in encoded])
    right = _shared(
        [
            [token for token in reversed(each) if token.start >= len(text) - len(after)]
            for each, text in zip(encoded, texts, strict=True)
        ]
    )
    filled = [
        Filled(text, each[:left], each[left : len(each) - right], each[len(each) - right :])
        for each, text in zip(encoded, texts, strict=True)
    ]
    if not all(each.choice for each in filled):
        raise CannotScore("A choice holds nothing that the model can read.", code="unreadable_choice")
    return filled


def fill_with_any_word(vocabulary: Vocabulary, before: str, after: str) -> Filled:
    """Fill an open blank with a dummy word: a digit, if "the" would join the letters beside the blank."""
    tried = [fill(vocabulary, before, [word], after)[0] for word in ("the", "0")]
    return min(tried, key=lambda each: each.choice[-1].end - each.choice[0].start > len(" the"))


def cut_around(passages: list[Filled], room: int) -> list[Filled]:
    """Keep as much on each side of the blank as fits, and the same for every choice."""
    room -= max(len(each.choice) for each in passages)
    if room < 1:
        raise CannotScore("A choice is longer than the model can read at once.", code="choice_too_long")
    had_left, had_right = len(passages[0].left), len(passages[0].right)
    if had_left + had_right <= room:
        return passages
    right = min(had_right, max(room // 2, room - had_left))
    dropped = had_left - (room - right)
    return [replace(each, left=each.left[dropped:], right=each.right[:right], cut=True) for each in passages]


def _shared(rows: list[list[Token]]) -> int:
    """Count the tokens with which all the rows begin."""
    for count, column in enumerate(zip(*rows, strict=False)):
        if len({token.id for token in column}) > 1:
            return count
    return min(map(len, rows))
