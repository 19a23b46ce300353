"""Which lists share an item. Fillers, checks and practice are on every list, and so do not count."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, reduce
from operator import or_

from experiments.models.participation import Participation
from experiments.models.version import Stimulus, StimulusList, Version
from experiments.operations.version_content import loaded_list

Item = tuple[str, str]
"""The names of a block and of an item in it."""


@dataclass(frozen=True)
class _Overlaps:
    items_on: dict[int, list[Item]]
    lists_with: dict[Item, int]
    """For each item, its lists' numbers as a bit set, which is quick even for 10,000 lists."""

    def sharing(self, items: Iterable[Item]) -> int:
        return reduce(or_, (self.lists_with.get(item, 0) for item in items), 0)


# The time is part of the cache key because a restored database reuses ids.
@lru_cache(maxsize=8)
def _overlaps(version_id: int, created_at: datetime) -> _Overlaps:
    targets = Stimulus.objects.filter(version_id=version_id, kind="target")
    items = {number: (block, item) for number, block, item in targets.values_list("number", "block", "item")}
    items_on, lists_with = {}, defaultdict[Item, int](int)
    for number, contents in StimulusList.objects.filter(version_id=version_id).values_list(
        "number", "contents"
    ):
        items_on[number] = [items[each] for _, stimuli in contents for each in stimuli if each in items]
        for item in items_on[number]:
            lists_with[item] |= 1 << number
    return _Overlaps(items_on, dict(lists_with))


def has_disjoint_lists(version: Version) -> bool:
    overlaps = _overlaps(version.pk, version.created_at)
    return any(
        (overlaps.sharing(items) | 1 << number).bit_count() < len(overlaps.items_on)
        for number, items in overlaps.items_on.items()
    )


def lists_left(version: Version, taken: Iterable[Participation]) -> set[int]:
    """Return the lists that share no item with these participations, which may be of older versions."""
    overlaps = _overlaps(version.pk, version.created_at)
    barred = overlaps.sharing(
        (stimulus.block, stimulus.item)
        for each in taken
        for stimulus in loaded_list(each.version, each.stimulus_list_id or 0).stimuli.values()
        if stimulus.kind == "target"
    )
    return {number for number in overlaps.items_on if not barred >> number & 1}
