"""Checks finished lists against their design. It shares no logic with the code that makes them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from analysis.lazy_imports import pd
from experiments.lists.levels import cells
from experiments.lists.settings import ListDesign

Lists = Sequence[Sequence[int]]


def broken_constraints(
    table: pd.DataFrame, design: ListDesign, lists: Lists, word_columns: Sequence[str] = ()
) -> Iterator[str]:
    """Name each constraint that the lists break."""
    copies = table[design.copies] if isinstance(design.copies, str) else [design.copies] * len(table)
    if Counter(row for rows in lists for row in rows) != dict(enumerate(map(float, copies))):
        yield "copies"
    if any(not rows or list(rows) != sorted(set(rows)) for rows in lists):
        yield "rows in table order, once each"
    if design.design == "given" and design.column:
        names = [name.strip() for name in table[design.column].tolist()]
        if len(lists) != len(set(names)) or any(len({names[row] for row in rows}) > 1 for rows in lists):
            yield "column"
    if design.design == "latin_square" and design.item:
        items = table[design.item].tolist()
        if _repeats(items, lists) or {len(rows) for rows in lists} != {len(set(items))}:
            yield "every item once"
        if not _spread(cells(table, design.all_factors), lists):
            yield "factors"
    if design.design == "split":
        if len(lists) != design.count or not _spread([""] * len(table), lists):
            yield "count"
        yield from (f"balance: {g}" for g in design.balance if not _spread(cells(table, g), lists))
        yield from (f"never_repeat: {g}" for g in design.never_repeat if _repeats(cells(table, g), lists))
        if word_columns:
            yield from _broken_by_words(cells(table, word_columns), lists)


def _broken_by_words(words: Sequence[Sequence[str]], lists: Lists) -> Iterator[str]:
    if _repeats([tuple(sorted(row)) for row in words], lists):
        yield "one order of the same words"
    vocabulary = len({word for row in words for word in row})
    if not all(
        _even([*Counter(w for row in rows for w in words[row]).values()], vocabulary) for rows in lists
    ):
        yield "words equally often"


def _repeats(keys: Sequence[object], lists: Lists) -> bool:
    return any(len({keys[row] for row in rows}) < len(rows) for rows in lists)


def _spread(keys: Sequence[object], lists: Lists) -> bool:
    counts = defaultdict(list)
    for rows in lists:
        for key, times in Counter(keys[row] for row in rows).items():
            counts[key].append(times)
    return all(_even(times, len(lists)) for times in counts.values())


def _even(counts: Sequence[int], size: int) -> bool:
    """Whether `size` counts differ by one at most, given those that are not zero."""
    return max(counts, default=0) - (min(counts) if len(counts) == size else 0) <= 1
