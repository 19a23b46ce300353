"""What the columns of a table look like. A researcher sees each guess, and can change it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import repeat

Table = Mapping[str, Sequence[str]]
TEXT_WORDS = "sentence|text|stimulus|passage"
_ANSWER_WORDS = "answer|correct|right|key|expected|good|grammatical"
_CHOICE_WORDS = (
    "choice|option|alternative|target|competitor|distractor|foil|expected|other|good|bad|(un)?grammatical"
)


def named(table: Table, pattern: str) -> list[str]:
    """The columns with one of these words in their name."""
    return [name for name in table if re.search(rf"(?<![a-z])({pattern})(?![a-z])", name.lower())]


def named_like_answers(table: Table) -> list[str]:
    """If a column is named "left", then "right" is a side of the screen and not the right answer."""
    others = named(table, "wrong|incorrect|left|right" if named(table, "left") else "wrong|incorrect")
    return [name for name in named(table, _ANSWER_WORDS) if name not in others]


def holds_sentences(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    # Chinese and Japanese sentences have few characters.
    sentences = sum(len(cell) > 14 or "___" in cell or cell[-1] in "。？！" for cell in filled)
    return sentences > len(filled) / 2


def sentence_columns(table: Table) -> list[str]:
    return [name for name, cells in table.items() if any(cells) and holds_sentences(cells)]


def is_aside(name: str) -> bool:
    """Whether a column is named like one that researchers keep for themselves."""
    words = "translations?|gloss(es)?|notes?|comments?|sources?|remarks?|references?|weak_(distractor|foil)s?"
    return bool(named({name: ()}, words))


def texts_in(table: Table) -> dict[str, str]:
    """Guess the options `text` and `context`."""
    usable = {name: cells for name, cells in table.items() if not set(name) & set("{}")}
    sentences = {name: usable[name] for name in sentence_columns(usable)}
    contexts = named(sentences, "context|preamble")
    rest = {name: cells for name, cells in usable.items() if name not in contexts[:1]}
    likely, likeliest = named(sentences, TEXT_WORDS), named(sentences, "sentence")

    def likelihood(name: str) -> tuple[int, ...]:
        has_blanks = 2 * sum("___" in cell for cell in rest[name]) > len(rest[name])
        return (
            not is_aside(name),
            has_blanks,
            name in likeliest,
            name in likely,
            sum(map(len, set(rest[name]))),
        )

    text = max(rest, key=likelihood, default=None)
    contexts += [name for name in named(sentences, "passage|story|scenario") if name != text]
    names = {"text": text, "context": next(iter(contexts), None)}
    return {option: f"{{{name}}}" for option, name in names.items() if name}


def answer_in(table: Table, choices: Sequence[str], labels: Sequence[str] = ()) -> str | None:
    """Guess the column of right choices. A few wrong cells are allowed, and reported later as row faults."""

    def fits(name: str) -> bool:
        offered = zip(*(table[choice] for choice in choices), strict=True) if choices else repeat(labels)
        rows = [(cell, row) for cell, row in zip(table[name], offered, strict=False) if cell]
        found = sum(cell.casefold() in (each.casefold() for each in row) for cell, row in rows)
        return found > 0 and 2 * found >= len(rows)

    others = [name for name in table if name not in choices]
    by_name = named_like_answers(table)
    likely = [name for name in by_name if name in others] + others + by_name + named(table, "target")
    return next(filter(fits, likely), None)


def choices_in(table: Table) -> list[str]:
    """Columns that are numbered or lettered alike, such as verb1 and verb2, or are named like choices."""
    series = defaultdict(list)
    for name in table:
        if found := re.fullmatch(r"(.*?)[ _.-]?\d+|(?:(.*)[ _.-])?[a-h]", name.lower()):
            series[found[1] or found[2]].append(name)
    numbered = max(series.values(), key=len, default=[])
    # Numbered distractors are only the wrong choices.
    if set(numbered) <= set(named(table, "competitor|distractor|foil")):
        numbered = []
    return next((names for names in (numbered, named(table, _CHOICE_WORDS)) if len(names) > 1), [])
