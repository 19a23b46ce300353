"""CoNLL-U with supersenses, in further columns or in MISC, as the teams who annotate it really write it."""

import re
from collections.abc import Iterable, Sequence

from analysis.errors import FlorpError
from analysis.formats.conllu import BLANK, COLUMNS, LEX_COLUMNS, LINE, Sentence, Token, parse_conllu
from analysis.formats.packing import unpack
from analysis.formats.text import decode

WIDTH = len(COLUMNS + LEX_COLUMNS)
SS = LEX_COLUMNS.index("SS")
OF_NOUN_OR_VERB = ("n.", "v.")
LABEL_IN_MISC = re.compile(r"(?:^|\|)Supersense(?:\[scene\])?=(?![nv]\.)")


def parse_labelled(
    content: bytes, name: str, *, encoding: str | None = None, max_bytes: int | None = None
) -> tuple[list[Sentence], list[str]]:
    """The sentences, and warnings. Labels do not depend on syntax, so a fault in that is no error."""
    mended: dict[str, list[int]] = {}
    sentences = list(parse_conllu(content, name, encoding=encoding, max_bytes=max_bytes, mended=mended))
    if odd := _of_odd_width(sentences):
        lines = LINE.findall(decode(unpack(content, name, max_bytes), name, encoding))
        for line in odd:
            if 1 < (width := lines[line - 1].count("\t") + 1) < WIDTH:
                raise FlorpError(
                    f"{name}, line {line}: this word has {width} columns where the others have {WIDTH}. "
                    "Write _ in an empty column, or see whether the file is cut short."
                )
            if len(lines[line - 1].strip(BLANK).split("\t")) > WIDTH:
                mended.setdefault(
                    f"there are more than {WIDTH} columns, so check the labels' places", []
                ).append(line)
    if nodes := _labelled(node for each in sentences for node in each.empty_nodes):
        if len(nodes) > len(_labelled(word for each in sentences for word in each.words)):
            mended["the labels are on empty nodes, so those count as words here"] = nodes
            for sentence in sentences:
                _count_nodes_as_words(sentence)
        else:
            mended["an empty node has a label, which stays in the file but is no target"] = nodes
    return sentences, [f"{_at_lines(name, lines)}: {fault}." for fault, lines in mended.items()]


def _at_lines(name: str, lines: Sequence[int]) -> str:
    return f"{name}, line {lines[0]}" + (f" and {len(lines) - 1:,} more" if lines[1:] else "")


def has_lexical_columns(sentence: Sentence) -> bool:
    if sentence.extra_columns:
        return "SS" in sentence.extra_columns
    return any(len(word.extra) > SS for word in sentence.words)


def lexical_cells(sentence: Sentence) -> list[tuple[str, ...]]:
    """For each word, its cells in the order of LEX_COLUMNS."""
    names, width = sentence.extra_columns, len(LEX_COLUMNS)
    if names in ((), LEX_COLUMNS):
        return [
            w.extra if len(w.extra) == width else (w.extra + ("",) * width)[:width] for w in sentence.words
        ]
    named = (dict(zip(names, word.extra, strict=False)) for word in sentence.words)
    return [tuple(cells.get(column, "") for column in LEX_COLUMNS) for cells in named]


def _of_odd_width(sentences: list[Sentence]) -> list[int]:
    """The lines of the few words, if there are but few, that lack the usual columns."""
    words = [word for each in sentences if not each.extra_columns for word in each.words]
    odd = [word.line for word in words if len(word.extra) != len(LEX_COLUMNS)]
    return odd if 2 * len(odd) <= len(words) else []


def _labelled(tokens: Iterable[Token]) -> list[int]:
    return [
        token.line
        for token in tokens
        if any(label and not label.startswith(OF_NOUN_OR_VERB) for label in token.extra[SS : SS + 1])
        or LABEL_IN_MISC.search(token.misc)
    ]


def _count_nodes_as_words(sentence: Sentence) -> None:
    """Korean postpositions are part of a word, so their corpus gives each an empty node to label."""
    tokens = sorted([*sentence.words, *sentence.empty_nodes], key=lambda token: token.line)
    ids = {"0": "0"} | {token.id: str(number) for number, token in enumerate(tokens, 1)}
    sentence.words = [token._replace(id=ids[token.id], head=ids.get(token.head, "")) for token in tokens]
    sentence.multiword_tokens, sentence.empty_nodes = [], []
