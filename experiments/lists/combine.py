"""A study's lists, from its blocks' lists and the orders of its blocks."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import gcd, lcm

from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import capitalised
from experiments.lists.settings import MAX_LISTS


@dataclass(frozen=True)
class StudyList:
    block_lists: dict[str, int]
    """The offset of each block's list."""
    swaps: dict[str, str]
    """For each counterbalanced block's place in the file, the block that runs there."""


@dataclass(frozen=True)
class Combination:
    lists: list[StudyList]
    warnings: list[str]


def combine(
    list_counts: Mapping[str, int], counterbalance: Sequence[Sequence[str]], given: Collection[str] = ()
) -> Combination:
    """Cycle through every block's lists and every group's orders together, until all end at once.

    The blocks in `given` name their own lists, so those with equally many lists are meant to be tied.
    """
    for block, times in Counter(block for group in counterbalance for block in group).items():
        if times > 1:
            raise FlorpError(
                "counterbalance: the block '{block}' is named more than once. Name it once.",
                code="block_twice",
                block=block,
            )
    groups = [(group, _balanced_orders(len(group))) for group in counterbalance if group]
    leaders = {list_counts[block]: block for block in reversed(list(given))}
    cycles = {
        f"the {count:,} lists of '{block}'": count
        for block, count in list_counts.items()
        if count > 1 and (block not in given or block == leaders[count])
    }
    for group, orders in groups:
        if len(orders) > 1:
            cycles[f"the {len(orders)} orders of [{', '.join(group)}]"] = len(orders)
    total = lcm(*cycles.values())
    if total > MAX_LISTS:
        raise FlorpError(
            "Combining {cycles} takes {total:,} lists, and the limit is {limit:,}. Choose numbers "
            "of lists that divide one another.",
            code="too_many_lists",
            cycles=" and ".join(cycles),
            total=total,
            limit=MAX_LISTS,
        )
    lists = [
        StudyList(
            {block: number % count for block, count in list_counts.items()},
            {
                place: group[runs]
                for group, orders in groups
                for place, runs in zip(group, orders[number % len(orders)], strict=True)
            },
        )
        for number in range(total)
    ]
    return Combination(lists, list(_tie_warnings(cycles)))


def _balanced_orders(size: int) -> list[list[int]]:
    """A balanced Latin square: each block is in each place, and directly after each other, equally often."""
    zigzag = [(step + 1) // 2 if step % 2 else -step // 2 % size for step in range(size)]
    label = {value: place for place, value in enumerate(zigzag)}  # So that list 1 keeps the file's order.
    orders = [[label[(value + shift) % size] for value in zigzag] for shift in range(size)]
    return orders + [order[::-1] for order in orders] if size % 2 and size > 1 else orders


def _tie_warnings(cycles: Mapping[str, int]) -> Iterator[str]:
    for (first, m), (second, n) in combinations(cycles.items(), 2):
        if gcd(m, n) > 1:
            yield Message(
                "{first} are tied to {second}: only {occur:,} of their {possible:,} combinations "
                "occur, so an effect of one can pass for an effect of the other. Numbers with no "
                "common factor cross fully.",
                code="lists_tied",
                first=capitalised(first),
                second=second,
                occur=lcm(m, n),
                possible=m * n,
            )
