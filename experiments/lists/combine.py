"""A study's lists, from its blocks' lists and the orders of its blocks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import gcd, lcm

from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import capitalised
from experiments.lists.between import Group
from experiments.lists.settings import MAX_LISTS
from experiments.lists.wording import cell_named

Levels = frozenset[tuple[str, str]]
"""A group of participants, as pairs of a factor and its level."""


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
    list_counts: Mapping[str, int],
    counterbalance: Sequence[Sequence[str]],
    given: Collection[str] = (),
    between: Mapping[str, Sequence[Group]] | None = None,
) -> Combination:
    """Cycle through every block's lists and every group's orders together, until all end at once.

    The blocks in `given` name their own lists, so those with equally many lists are meant to be tied.
    `between` says, by block, which group of participants each list is for. Every group goes through the
    cycles by itself, so that no other block's list or order can pass for an effect of the group.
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
    grouped = {block: lists for block, lists in (between or {}).items() if any(lists)}
    for named in [block for block in given if block in grouped]:
        tied = (block for block in given if list_counts[block] == list_counts[named])
        grouped = dict.fromkeys(tied, grouped[named]) | grouped
    turns = _turns(grouped, given)
    shares = Counter(turns)
    offsets = {block: _offsets(grouped.get(block), count, shares) for block, count in list_counts.items()}
    sizes = {block: lcm(*map(len, own.values())) for block, own in offsets.items()}
    cycles = {
        f"the {sizes[block]:,} lists of '{block}'": sizes[block]
        for block, count in list_counts.items()
        if sizes[block] > 1 and (block not in given or block == leaders[count])
    }
    for group, orders in groups:
        if len(orders) > 1:
            cycles[f"the {len(orders)} orders of [{', '.join(group)}]"] = len(orders)
    rounds = 1
    for people, share in shares.items():
        cycle = lcm(*(len(own[people]) for own in offsets.values()), *(len(orders) for _, orders in groups))
        rounds = lcm(rounds, cycle // gcd(cycle, share))
    total = rounds * len(turns)
    if total > MAX_LISTS:
        raise FlorpError(
            "Combining {cycles} takes {total:,} lists, and the limit is {limit:,}. Choose numbers "
            "of lists that divide one another.",
            code="too_many_lists",
            cycles=" and ".join([*cycles, f"the {len(shares):,} groups"] if grouped else cycles),
            total=total,
            limit=MAX_LISTS,
        )
    lists, taken = [], Counter[Levels]()
    for people in turns * rounds:
        number = taken[people]
        taken[people] += 1
        swaps = {
            place: group[runs]
            for group, orders in groups
            for place, runs in zip(group, orders[number % len(orders)], strict=True)
        }
        chosen = {block: own[people][number % len(own[people])] for block, own in offsets.items()}
        lists.append(StudyList(chosen, swaps))
    return Combination(lists, list(_tie_warnings(cycles)))


def _turns(grouped: Mapping[str, Sequence[Group]], given: Collection[str]) -> list[Levels]:
    """The study's groups, in the order in which they take their lists. Blocks agree on a shared factor."""
    found: list[Group] = [{}]
    for place, (block, lists) in enumerate(grouped.items()):
        own = list({frozenset(each.items()): each for each in lists}.values())
        shared = [factor for factor in own[0] if factor in found[0]]
        earlier = defaultdict(list)
        for each in found:
            earlier[tuple(each[factor] for factor in shared)].append(each)
        keys = [tuple(each[factor] for factor in shared) for each in own]
        if lacking := sorted(set(keys) ^ set(earlier)):
            other = next(name for name in list(grouped)[:place] if grouped[name][0].keys() & set(shared))
            has, lacks = (other, block) if lacking[0] in earlier else (block, other)
            raise FlorpError(
                "The block '{has}' has rows for {level}, and '{lacks}' has none. A person keeps one level in "
                "all blocks that name the factor in {key between_participants}, so their levels must match.",
                code="levels_differ_by_block",
                has=has,
                level=cell_named(shared, lacking[0]),
                lacks=lacks,
            )
        if (count := sum(len(earlier[key]) for key in keys)) > MAX_LISTS:
            raise FlorpError(
                "The factors between participants make {count:,} groups, and the limit is {limit:,} lists.",
                code="too_many_lists",
                count=count,
                limit=MAX_LISTS,
            )
        found = [before | each for each, key in zip(own, keys, strict=True) for before in earlier[key]]
    # Given lists keep their numbers, and their shares of the participants.
    named = (lists for block, lists in grouped.items() if block in given and len(lists[0]) == len(found[0]))
    return [frozenset(each.items()) for each in next(named, found)]


def _offsets(
    lists: Sequence[Group] | None, count: int, groups: Collection[Levels]
) -> dict[Levels, Sequence[int]]:
    """For each of the study's groups, the block's lists that it may get."""
    if not lists:
        return dict.fromkeys(groups, range(count))
    own = defaultdict(list)
    for offset, each in enumerate(lists):
        own[frozenset(each.items())].append(offset)
    return {people: own[frozenset(pair for pair in people if pair[0] in lists[0])] for people in groups}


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
