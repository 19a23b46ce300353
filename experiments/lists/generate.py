"""Item tables made from a list of words."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from itertools import combinations, permutations
from math import comb, perm

from analysis.fault_locations import file_fault
from analysis.lazy_imports import pd
from experiments.lists.settings import Generate

MAX_ROWS = 200_000


def generate_items(words: Sequence[str], settings: Generate) -> pd.DataFrame:
    """Every pair or triad of the words, with the columns `item`, `word1`, `word2` and perhaps `word3`."""
    width = 2 if settings.generate == "pairs" else 3
    words = [word.strip() for word in words]
    _check_words(words, width, settings)
    if settings.ordered:
        rows = list(permutations(words, width))
    else:
        rows = [tuple(words[i] for i in _rotated(row)) for row in combinations(range(len(words)), width)]
    index = pd.RangeIndex(1, len(rows) + 1)
    table = pd.DataFrame(rows, index=index, columns=[f"word{i + 1}" for i in range(width)], dtype=str)
    table.insert(0, "item", index.astype(str))
    return table


def _rotated(row: tuple[int, ...]) -> tuple[int, ...]:
    """Vary which word comes first. Otherwise the first word of the list would always come first."""
    start = sum(row) % len(row)
    return row[start:] + row[:start]


def _check_words(words: Sequence[str], width: int, settings: Generate) -> None:
    named = settings.words
    source = "words" if isinstance(named, list) else named if isinstance(named, str) else named.file
    seen: dict[str, int] = {}
    for number, word in enumerate(words, 1):
        if not word:
            raise file_fault(
                source, "word {number} is empty. Fill it in or remove it.", code="empty_word", number=number
            )
        first = seen.setdefault(unicodedata.normalize("NFC", word), number)
        if first != number:
            raise file_fault(
                source,
                "'{word}' is there twice (words {first} and {number}). Remove one.",
                code="word_twice",
                word=word,
                first=first,
                number=number,
            )
    if len(words) < width:
        raise file_fault(
            source,
            "{generate} need at least {width} words, not {count}.",
            code="too_few_words",
            generate=settings.generate,
            width=width,
            count=len(words),
        )
    rows_for = perm if settings.ordered else comb
    if (rows := rows_for(len(words), width)) > MAX_ROWS:
        most = next(n for n in range(len(words)) if rows_for(n + 1, width) > MAX_ROWS)
        raise file_fault(
            source,
            "{count:,} words make {rows:,} {generate}, and the limit is {limit:,}. Use at most {most} words.",
            code="too_many_items",
            count=len(words),
            rows=rows,
            generate=settings.generate,
            limit=MAX_ROWS,
            most=most,
        )
