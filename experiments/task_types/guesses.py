"""What the columns of a table look like. A researcher sees each guess, and can change it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

Table = Mapping[str, Sequence[str]]
_CHOICE_WORDS = (
    "choice|option|alternative|target|competitor|distractor|foil|expected|other|good|bad|(un)?grammatical"
)


def named(table: Table, pattern: str) -> list[str]:
    """The columns with one of these words in their name."""
    return [name for name in table if re.search(rf"(?<![a-z])({pattern})(?![a-z])", name.lower())]


def holds_sentences(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return sum(len(cell) > 14 or "___" in cell for cell in filled) > len(filled) / 2


def texts_in(table: Table) -> dict[str, str]:
    """The options `text` and `context`."""
    usable = {name: cells for name, cells in table.items() if not set(name) & set("{}")}
    contexts = [name for name in named(usable, "context|preamble") if holds_sentences(usable[name])]
    rest = {name: cells for name, cells in usable.items() if name not in contexts[:1]}
    likely = named(rest, "sentence|text|stimulus|passage")

    def promise(name: str) -> tuple[bool, int]:
        return name in likely and holds_sentences(rest[name]), sum(map(len, set(rest[name])))

    names = {"text": max(rest, key=promise, default=None), "context": next(iter(contexts), None)}
    return {option: f"{{{name}}}" for option, name in names.items() if name}


def choices_in(table: Table) -> list[str]:
    """Columns that are numbered or lettered alike, such as verb1 and verb2, or are named like choices."""
    series = defaultdict(list)
    for name in table:
        if found := re.fullmatch(r"(.*?)[ _.-]?\d+|(?:(.*)[ _.-])?[a-h]", name.lower()):
            series[found[1] or found[2]].append(name)
    candidates = [max(series.values(), key=len, default=[]), named(table, _CHOICE_WORDS)]
    return next((names for names in candidates if len(names) > 1), [])
