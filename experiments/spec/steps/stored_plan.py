"""The compact, stored form of a plan. Every request reads it, and a corpus makes it long."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

from experiments.spec.steps.plan import PlannedStep

LENGTH, DRAWN = 4, 5
"""An entry has the block, stimulus, layout and step. Two more fields may follow, at these indices: how many
consecutive stimuli the entry stands for, and the drawn cells."""


def pack(plan: Sequence[PlannedStep]) -> list[list[Any]]:
    entries: list[list[Any]] = []
    for step in plan:
        last = entries[-1] if entries else None
        if last and _is_plain(last) and step == PlannedStep(last[0], last[1] + _length(last)):
            last[LENGTH:] = [_length(last) + 1]
        else:
            entries.append([*step[:LENGTH], *([1, step.drawn] if step.drawn else ())])
    return entries


def _is_plain(entry: Sequence[Any]) -> bool:
    return entry[1] is not None and not entry[2] and not entry[3] and len(entry) <= DRAWN


def _length(entry: Sequence[Any]) -> int:
    return entry[LENGTH] if len(entry) > LENGTH else 1


class StoredPlan:
    def __init__(self, entries: Sequence[Sequence[Any]]) -> None:
        self._entries = entries
        self._starts = list(accumulate(map(_length, entries), initial=1))

    def __len__(self) -> int:
        return self._starts[-1] - 1

    def at(self, position: int) -> PlannedStep:
        place = bisect_right(self._starts, position) - 1
        entry, further = self._entries[place], position - self._starts[place]
        step = PlannedStep(*entry[:LENGTH], *entry[DRAWN:])
        return step._replace(stimulus=(step.stimulus or 0) + further) if further else step

    def _spans(self) -> Iterator[tuple[Sequence[Any], range]]:
        return zip(self._entries, map(range, self._starts, self._starts[1:]), strict=True)

    def positions_in(self, blocks: Collection[str]) -> list[int]:
        return [position for entry, span in self._spans() if entry[0] in blocks for position in span]

    def asked(self, block: str | None = None) -> Iterator[int]:
        """The positions that need an answer, in one block or in all."""
        spans = (span for entry, span in self._spans() if entry[1] is not None and block in (None, entry[0]))
        return chain.from_iterable(spans)
