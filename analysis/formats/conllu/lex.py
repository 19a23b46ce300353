"""CoNLL-U with supersenses, in further columns or in MISC, as the teams who annotate it really write it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from analysis.fault_locations import file_fault, in_file
from analysis.formats.conllu.sentences import BLANK, COLUMNS, LEX_COLUMNS, LINE, Sentence, Token, parse_conllu
from analysis.formats.packing import unpack
from analysis.formats.text import decode
from analysis.messages import Message

WIDTH = len(COLUMNS + LEX_COLUMNS)
SS = LEX_COLUMNS.index("SS")
OF_NOUN_OR_VERB = ("n.", "v.")
ROLE_KEYS, FUNCTION_KEYS = ("Supersense[scene]", "Supersense", "Scene"), ("Supersense[coding]", "Funct")
"""Where MISC holds labels: STREUSLE's keys, and those of the Korean corpus."""
LABEL_IN_MISC = re.compile(r"(?:^|\|)(?:Supersense(?:\[scene\])?|Scene|Funct)=(?![nv]\.)")
LIKE_A_LABEL = re.compile(r"p\.[A-Z][A-Za-z]+")
LIKE_A_LABELS_KEY = re.compile(r"(?i)ss[12]?|.*(supersense|snacs|construal|scene|funct).*")
NODES_AS_WORDS = Message(
    "the labels are on empty nodes, so those count as words here.", code="nodes_as_words", severity="note"
)
LABEL_ON_NODE = Message(
    "an empty node has a label, which stays in the file but is no target.", code="labels_not_read"
)
LABEL_ON_MULTIWORD = Message(
    "a multiword token has a label, which is no target. Put it on one of its words.", code="labels_not_read"
)


def parse_labelled(
    content: bytes, name: str, *, encoding: str | None = None, max_bytes: int | None = None
) -> tuple[list[Sentence], list[str]]:
    """The sentences, and warnings. Labels do not depend on syntax, so faulty syntax is only a warning."""
    mended: dict[Message, list[int]] = {}
    sentences = list(parse_conllu(content, name, encoding=encoding, max_bytes=max_bytes, mended=mended))
    if odd := _of_odd_width(sentences):
        lines = LINE.findall(decode(unpack(content, name, max_bytes), name, encoding))
        for line in odd:
            if 1 < (width := lines[line - 1].count("\t") + 1) < WIDTH:
                raise file_fault(
                    name,
                    "this word has {width} columns where the others have {other_width}. Write _ in an "
                    "empty column, or see whether the file is cut short.",
                    code="too_few_columns",
                    line=line,
                    width=width,
                    other_width=WIDTH,
                )
            if len(lines[line - 1].strip(BLANK).split("\t")) > WIDTH:
                message = Message(
                    "there are more than {width} columns, so check the labels' places.",
                    code="too_many_columns",
                    width=WIDTH,
                )
                mended.setdefault(message, []).append(line)
    if nodes := _labelled(node for each in sentences for node in each.empty_nodes):
        if len(nodes) > len(_labelled(word for each in sentences for word in each.words)):
            mended[NODES_AS_WORDS] = nodes
            for sentence in sentences:
                _count_nodes_as_words(sentence)
        else:
            mended[LABEL_ON_NODE] = nodes
    if multiwords := _labelled(token for each in sentences for token in each.multiword_tokens):
        mended[LABEL_ON_MULTIWORD] = multiwords
    for where, lines in _unread_labels(sentences).items():
        message = Message(
            "the labels in {where} were not read. Florp reads the columns SS and SS2 of CoNLL-U-Lex, or in "
            "MISC the keys Supersense[scene] and Supersense[coding].",
            code="labels_not_read",
            where=where,
        )
        mended[message] = lines
    return sentences, [_at_lines(name, lines, message) for message, lines in mended.items()]


def _at_lines(name: str, lines: Sequence[int], message: Message) -> Message:
    if not lines[1:]:
        return in_file(name, message, line=lines[0])
    template = "{file}, line {line} and {more:,} more: {message}"
    return message.within(template, file=name, line=lines[0], more=len(lines) - 1)


def _unread_labels(sentences: list[Sentence]) -> dict[str, list[int]]:
    """The lines that seem to have a supersense in a column or key that is not read, by that place."""
    found = defaultdict(list)
    for sentence in sentences:
        is_lexical = has_lexical_columns(sentence)
        for token in (*sentence.words, *sentence.empty_nodes, *sentence.multiword_tokens):
            for key, label in token.notes.items() if token.misc not in ("", "SpaceAfter=No") else ():
                is_label = LIKE_A_LABEL.match(label or key) or (label and LIKE_A_LABELS_KEY.fullmatch(key))
                if is_label and key not in ROLE_KEYS + FUNCTION_KEYS:
                    found[f"the key '{key:.40}' of MISC" if label else "MISC"].append(token.line)
            cells = {5: token.xpos, 6: token.feats, 9: token.deps}
            cells |= {} if is_lexical else dict(enumerate(token.extra, len(COLUMNS) + 1))
            for column, cell in cells.items():
                if "p." in cell and LIKE_A_LABEL.search(cell):
                    found[f"column {column}"].append(token.line)
            for name, cell in zip(sentence.extra_columns, token.extra, strict=False):
                is_named_like_one = not is_lexical and LIKE_A_LABELS_KEY.fullmatch(name)
                if cell and is_named_like_one and not LIKE_A_LABEL.search(cell):
                    found[f"the column {name:.40}"].append(token.line)
    return found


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
    """The lines of the words without CoNLL-U-Lex's number of columns, unless most words are such."""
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
