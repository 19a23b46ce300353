"""The regions of each item's conditions side by side, and those that do not line up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from analysis.chunks import Chunk, plain_text
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import TaskBlock
from experiments.task_types.capabilities import DesignHelp

MOST_POSITIONS = 30


class ConditionText(NamedTuple):
    condition: str
    chunks: Sequence[Chunk]

    @property
    def sizes(self) -> Counter[str]:
        return Counter(chunk.region for chunk in self.chunks if chunk.region)


@dataclass(frozen=True)
class Alignment:
    """The texts that one question of a block shows in chunks."""

    question: str
    items: dict[str, list[ConditionText]]
    warnings: dict[str, Message]
    """By item, the first thing that does not line up."""

    def table(self, most_items: int) -> tuple[list[str], list[list[str]]]:
        """The headings and rows of the first items, with those that do not line up first."""
        shown = list(dict.fromkeys([*self.warnings, *self.items]))[:most_items]
        versions = [(item, each) for item in shown for each in self.items[item]]
        has_regions = any(each.sizes for _, each in versions)
        parts = [(_by_region if has_regions else _by_position)(each.chunks) for _, each in versions]
        names: list[str] = []
        for own in parts:
            place = 0
            for name in own:
                if name not in names:
                    names.insert(place, name)
                place = names.index(name) + 1
        rows = [
            [item, each.condition, *(own.get(name, "") for name in names)]
            for (item, each), own in zip(versions, parts, strict=True)
        ]
        return ["item", "condition", *names], rows


def _by_region(chunks: Sequence[Chunk]) -> dict[str, str]:
    parts, between = {}, "(start)"
    for region, own in groupby(chunks, lambda chunk: chunk.region):
        parts[f"[{region}]" if region else between] = plain_text(own).strip()
        between = f"(after {region})"
    return parts


def _by_position(chunks: Sequence[Chunk]) -> dict[str, str]:
    return {str(number): chunk.text for number, chunk in enumerate(chunks[:MOST_POSITIONS], 1)}


def alignments(block: TaskBlock, targets: Sequence[Stimulus]) -> Iterator[Alignment]:
    """A row whose text cannot be divided is passed over, since it has a fault of its own."""
    for screen in block.screens:
        for asking in (each for each in screen.askings if each.task_type.scale().elements == "chunks"):
            helper, items = DesignHelp(asking.task_type), defaultdict[str, list[ConditionText]](list)
            for stimulus in (each for each in targets if screen.comes_in(each.cells)):
                with suppress(FlorpError):
                    if chunks := helper.chunks(stimulus.cells):
                        items[stimulus.item].append(ConditionText(stimulus.condition, chunks))
            if items:
                yield Alignment(asking.name, dict(items), dict(_warnings(items)))


def _warnings(items: dict[str, list[ConditionText]]) -> Iterator[tuple[str, Message]]:
    counts = Counter(name for versions in items.values() for name in _regions_of(versions))
    usual = [name for name, count in counts.items() if 2 * count > len(items)]
    for item, versions in items.items():
        found = _unlike_regions(item, versions, usual) if counts else _unlike_lengths(item, versions)
        if message := next(found, None):
            yield item, message


def _regions_of(versions: Iterable[ConditionText]) -> list[str]:
    return list(dict.fromkeys(name for each in versions for name in each.sizes))


def _unlike_regions(item: str, versions: list[ConditionText], usual: list[str]) -> Iterator[Message]:
    own = _regions_of(versions)
    for region in (name for name in usual if name not in own):
        yield Message(
            "item '{item}' lacks the region '{region}', which most items have.",
            code="region_missing",
            item=item,
            region=region,
        )
    for region in own:
        sizes = sorted((each.sizes[region], each.condition) for each in versions)
        (least, one), (most, other) = sizes[0], sizes[-1]
        values = {"item": item, "region": region, "one": one, "other": other}
        if not least:
            template = "in item '{item}', the region '{region}' is in '{other}' but not in '{one}'."
            yield Message(template, code="region_missing", **values)  # type: ignore[arg-type]
        elif least != most:
            template = (
                "in item '{item}', the region '{region}' has {least} in '{one}' and {most} in '{other}'."
            )
            values |= {"least": counted(least, "chunk"), "most": str(most)}
            yield Message(template, code="region_sizes_differ", **values)  # type: ignore[arg-type]


def _unlike_lengths(item: str, versions: list[ConditionText]) -> Iterator[Message]:
    sizes = sorted((len(each.chunks), each.condition) for each in versions)
    if sizes[0][0] != sizes[-1][0]:
        yield Message(
            "item '{item}' has {least} in '{one}' and {most} in '{other}', so their positions do not line "
            "up. Name the regions to compare, as in [verb: sent].",
            code="positions_differ",
            item=item,
            least=counted(sizes[0][0], "chunk"),
            one=sizes[0][1],
            most=sizes[-1][0],
            other=sizes[-1][1],
        )
