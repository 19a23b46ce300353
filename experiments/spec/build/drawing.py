"""What varies at random between people within a trial: drawn names, and shuffled cells."""

import random
import re
from collections.abc import Iterator, Mapping
from itertools import product

from analysis.errors import FlorpError
from analysis.name_matching import fold
from experiments.spec.schema.blocks import TaskBlock
from experiments.spec.schema.columns import SHUFFLED
from experiments.task_types.base import Cells

Deck = list[dict[str, str]]
"""The rows to draw from. The key "" has the drawn text, and `.gender` a further column of that name."""
Decks = Mapping[str, Deck]
"""A block's decks, by the names that are drawn from them."""
MOST_COMBINATIONS = 100_000
_NAME = re.compile(r"\{\s*([^{}]*?)\s*\}")


def drawn_columns(decks: Decks) -> list[str]:
    return [name + ending for name, deck in decks.items() for ending in (deck[0] if deck else [""])]


def deck_name(deck: Deck) -> tuple[str, ...]:
    """Decks with the same entries are one, so that two names or blocks never draw the same entry."""
    return tuple(row[""] for row in deck)


class Dealer:
    """Draws for one person's trials."""

    def __init__(self, rng: random.Random) -> None:
        self._rng, self._left = rng, dict[tuple[str, ...], list[int]]()
        self._piles: dict[int, list[int]] = {}

    def deal(self, block: TaskBlock, decks: Decks, cells: Cells) -> dict[str, str]:
        drawn: dict[str, str] = {}
        for name in names_used(block, cells):
            drawn |= {name + ending: cell for ending, cell in decks[name][self._next(decks[name])].items()}
        if groups := [[each for each in group if cells.get(each, "").strip()] for group in block.shuffle]:
            drawn[SHUFFLED.name] = "|".join(
                each for one in groups for each in self._rng.sample(one, len(one))
            )
        return drawn

    def _next(self, deck: Deck) -> int:
        if id(deck) not in self._piles:
            self._piles[id(deck)] = self._left.setdefault(deck_name(deck), [])
        # A study's decks are large enough for any list. Only a model, which gets every stimulus, runs out.
        if not (pile := self._piles[id(deck)]):
            pile += self._rng.sample(range(len(deck)), len(deck))
        return pile.pop()


def names_used(block: TaskBlock, cells: Cells) -> list[str]:
    """The names that a row's trial draws: those in its screens' options, and those in its own cells."""
    if not block.draw:
        return []
    screens = [screen for screen in block.screens if screen.comes_in(cells)]
    named = [column for screen in screens for column in (*screen.columns(), *screen.optional_columns())]
    named += [name for cell in cells.values() for name in _NAME.findall(cell)]
    return [name for name in block.draw if any(name in (each, each.partition(".")[0]) for each in named)]


def misnamed_draws(text: str, decks: Decks) -> Iterator[str]:
    """Each {name} or {name.column} of a text that is meant to be drawn, but is spelt as no table has it."""
    for found in _NAME.findall(text):
        if fold(found.partition(".")[0]) in map(fold, decks) and found not in drawn_columns(decks):
            yield found


def fill_drawn(text: str, drawn: Cells) -> str:
    return _NAME.sub(lambda found: drawn.get(found[1], found[0]), text)


def with_drawn(block: TaskBlock, cells: Cells, drawn: Cells) -> Cells:
    """The row as one person gets it. Its own cells may hold a {name} too."""
    if not drawn:
        return cells
    filled = {column: fill_drawn(cell, drawn) for column, cell in cells.items()}
    places = [each for group in block.shuffle for each in group if cells.get(each, "").strip()]
    order = filter(None, drawn.get(SHUFFLED.name, "").split("|"))
    return (
        filled | {place: filled[source] for place, source in zip(places, order, strict=False)} | dict(drawn)
    )


def undrawn(cells: Cells, decks: Decks) -> Cells:
    """The row with each drawn column standing for itself, as {name}."""
    return {**cells, **{column: f"{{{column}}}" for column in drawn_columns(decks)}} if decks else cells


def unlike_draws(decks: Decks) -> Iterator[dict[str, str]]:
    """One draw for each pattern of words and punctuation that a deck's rows have."""
    for name, deck in decks.items():
        for row in {re.sub(r"\w+", "a", "\n".join(row.values())): row for row in deck}.values():
            yield {name + ending: cell for ending, cell in sorted(row.items())}


def every_filling(text: str, decks: Decks) -> list[str]:
    """All that a text with a {name} can become."""
    found = {each.partition(".")[0] for each in _NAME.findall(text)} if decks else ()
    names, count = [name for name in decks if name in found], 1
    for name in names:
        count *= len(decks[name])
    if count > MOST_COMBINATIONS:
        raise FlorpError(
            "'{text}' can be drawn in {count:,} ways. Draw it whole, from one table.",
            code="too_many_draws",
            text=text,
            count=count,
        )
    texts = []
    for rows in product(*(decks[name] for name in names)):
        drawn = {
            name + ending: cell for name, row in zip(names, rows, strict=True) for ending, cell in row.items()
        }
        texts.append(fill_drawn(text, drawn))
    return list(dict.fromkeys(texts))
