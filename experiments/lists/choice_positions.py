"""Counterbalances the screen positions of each choice trial's options."""

import random
from collections import defaultdict
from collections.abc import Sequence
from math import factorial
from typing import NamedTuple


class Choice(NamedTuple):
    """A choice trial: its number of options, the offset of the right one (else 0), and its condition."""

    count: int  # type: ignore[assignment]
    anchor: int
    condition: str


def choice_orders(choices: Sequence[Choice], *, turn: int, seed: str) -> list[list[int]]:
    """Each trial's options in screen order, for the participant numbered `turn` on this list.

    The options stand in a ring. A round of `count` participants turns it one place at a time, and
    each round takes the next ring, so `count!` participants see every permutation once.
    """
    rings = random.Random(f"{seed}/rings")
    starts = _anchor_starts(choices, turn, seed)
    orders = []
    for choice, start in zip(choices, starts, strict=True):
        others = [option for option in range(choice.count) if option != choice.anchor]
        number = rings.randrange(factorial(len(others))) + turn // choice.count
        ring = [choice.anchor, *_permutation(others, number)]
        orders.append([ring[(place - start - turn) % choice.count] for place in range(choice.count)])
    return orders


def _anchor_starts(choices: Sequence[Choice], turn: int, seed: str) -> list[int]:
    """Deal the right options' positions by condition, which balances them overall and within each."""
    trials: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for offset, choice in enumerate(choices):
        trials[choice.count][choice.condition].append(offset)
    starts = [0] * len(choices)
    for count, conditions in trials.items():
        rng = random.Random(f"{seed}/{count}/{turn // count}")
        positions = rng.sample(range(count), count)
        piles = [rng.sample(pile, len(pile)) for pile in conditions.values()]
        rng.shuffle(piles)
        for dealt, offset in enumerate(offset for pile in piles for offset in pile):
            starts[offset] = positions[dealt % count]
    return starts


def _permutation(options: list[int], number: int) -> list[int]:
    """Return the permutation with this number. Numbers wrap around."""
    left, chosen = list(options), []
    while left:
        number, pick = divmod(number, len(left))
        chosen.append(left.pop(pick))
    return chosen
