"""CoNLL-U, with any further columns, as in CoNLL-U Plus and CoNLL-U-Lex.

The `conllu` library names no line in its faults, and accepts lines with columns missing.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from analysis.errors import FlorpError
from analysis.fault_locations import file_fault, in_file
from analysis.formats.packing import unpack
from analysis.formats.text import decode
from analysis.messages import Message

COLUMNS: tuple[str, ...] = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
LEX_COLUMNS = ("SMWE", "LEXCAT", "LEXLEMMA", "SS", "SS2", "WMWE", "WCAT", "WLEMMA", "LEXTAG")
BLANK = " \t\xa0\u3000\ufeff\x1a"
LINE = re.compile(r"([^\r\n]*)(?:\r*\n|\r|\Z)")
BEFORE_THE_FIRST = ("1-", "0.", "0\t", "1\t")
ID = re.compile(r"([0-9]{1,6})(?:([-.])([0-9]{1,6}))?")
NEEDS_TIDYING = re.compile('[ "\xa0\u3000\ufeff\x1a]')
QUOTED = re.compile(r'"((?:[^"]|"")*(?:""|[,;])(?:[^"]|"")*)"')
"""A cell as a spreadsheet saves one that holds a quote mark or a comma."""
FROM_ZERO = Message("the words are numbered from 0, and count from 1 here.", code="words_from_zero")
HEAD_IGNORED = Message(
    "the head is no other word of the sentence, which may be cut short, so it is ignored.",
    code="head_ignored",
)


class Token(NamedTuple):
    """A line of a sentence. A column that holds `_` is empty here, unless the word itself is `_`."""

    id: str
    """Such as 3 for a word, 3-4 for a multiword token, and 3.1 for an empty node."""
    form: str
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: str = ""
    head: str = ""
    deprel: str = ""
    deps: str = ""
    misc: str = ""
    extra: tuple[str, ...] = ()
    """The columns beyond the standard ten."""
    line: int = 0

    @property
    def features(self) -> dict[str, str]:
        return _pairs(self.feats)

    @property
    def notes(self) -> dict[str, str]:
        return _pairs(self.misc)

    @property
    def space_after(self) -> bool:
        return self.notes.get("SpaceAfter", "").lower() != "no"

    @property
    def span(self) -> range:
        """The places in its sentence's `words` that a word or a multiword token covers."""
        first, _, last = self.id.partition("-")
        return range(int(first) - 1, int(last or first))


@dataclass
class Sentence:
    line: int
    """The line at which the sentence begins in its file."""
    comments: list[str] = field(default_factory=list)
    """The comment lines in order, without their #."""
    words: list[Token] = field(default_factory=list)
    multiword_tokens: list[Token] = field(default_factory=list)
    empty_nodes: list[Token] = field(default_factory=list)
    extra_columns: tuple[str, ...] = ()
    """The names of each token's `extra`, where the file has a `global.columns` line."""

    @property
    def metadata(self) -> dict[str, str]:
        """The comments of the form `key = value`, such as `sent_id` and `text`."""
        split = (comment.partition("=") for comment in self.comments)
        return {key.strip(): value.strip() for key, equals, value in split if equals}

    @property
    def surface(self) -> list[Token]:
        """The tokens as written, with each multiword token in place of its words."""
        tokens = dict(enumerate(self.words))
        for multiword in self.multiword_tokens:
            for place in multiword.span:
                del tokens[place]
            tokens[multiword.span.start] = multiword
        return [tokens[place] for place in sorted(tokens)]

    @property
    def text(self) -> str:
        """The sentence's text, rebuilt from its tokens."""
        return "".join(f"{each.form} " if each.space_after else each.form for each in self.surface).rstrip(
            " "
        )


def _pairs(cell: str) -> dict[str, str]:
    return {key: value for key, _, value in (pair.partition("=") for pair in cell.split("|") if pair)}


def parse_conllu(
    content: bytes,
    name: str,
    *,
    encoding: str | None = None,
    max_bytes: int | None = None,
    mended: dict[Message, list[int]] | None = None,
) -> Iterator[Sentence]:
    """The sentences of the file called `name`, one at a time, in Unicode's composed form.

    With `mended`, words numbered from 0 and invalid heads are repaired, and their lines are noted in it.
    """
    text = unicodedata.normalize("NFC", decode(unpack(content, name, max_bytes), name, encoding))
    columns, found = COLUMNS, False
    tokens = _TokenFactory()
    for number, comments, rows in _blocks(text):
        sentence = Sentence(number, comments)
        if "global.columns" in "".join(comments) and (declared := sentence.metadata.get("global.columns")):
            columns = _declared_columns(declared, name, number)
        sentence.extra_columns = () if columns is COLUMNS else tuple(c for c in columns if c not in COLUMNS)
        if mended is not None and rows[0][1].startswith("0\t"):
            mended.setdefault(FROM_ZERO, []).append(rows[0][0])
            rows = [
                (line, re.sub(r"^[0-9]{1,6}(?=\t)", lambda id_: str(int(id_[0]) + 1), row))
                for line, row in rows
            ]
        for line, row in rows:
            try:
                _add(sentence, tokens.make(row, line, columns))
            except FlorpError as error:
                raise FlorpError(in_file(name, error, line=line)) from None
        check_references(sentence, name, mended)
        found = True
        yield sentence
    if not found:
        raise file_fault(
            name, "there is no sentence in it. CoNLL-U has a line for each word.", code="no_sentences"
        )


def placed(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, str, str]]:
    """Each sentence with its id, or else its number, and the id of its document, if the file has any."""
    document, documents = "", 0
    for number, sentence in enumerate(sentences, 1):
        metadata = sentence.metadata
        named = metadata.get("newdoc id") or metadata.get("newdoc_id") or metadata.get("newdoc")
        if named or "newdoc" in sentence.comments:
            documents += 1
            document = named or str(documents)
        yield sentence, metadata.get("sent_id") or str(number), document


def _blocks(text: str) -> Iterator[tuple[int, list[str], list[tuple[int, str]]]]:
    """Each sentence's first line number, comments and numbered rows, even where a blank line is lost."""
    start, comments, rows = 0, list[str](), list[tuple[int, str]]()
    for number, written in enumerate(LINE.findall(text) if "\r" in text else text.split("\n"), 1):
        line = written.strip(BLANK)
        if rows and "2" <= line[:1] <= "9":
            rows.append((number, written.lstrip(BLANK)))
            continue
        if line.startswith('"#') and (quoted := QUOTED.fullmatch(line)):
            line = quoted[1].replace('""', '"')
        if line.startswith("```"):  # Pasted from Markdown.
            continue
        starts_again = line.startswith(("1\t", "1-")) and rows and rows[-1][1][:2] not in BEFORE_THE_FIRST
        if rows and (not line or line[0] == "#" or starts_again):
            yield start, comments, rows
            start, comments, rows = 0, [], []
        if line:
            start = start or number
            if line[0] == "#":
                comments.append(line[1:].strip(BLANK))
            else:
                rows.append((number, written.lstrip(BLANK)))
    if rows:
        yield start, comments, rows


def _declared_columns(declared: str, name: str, line: int) -> tuple[str, ...]:
    columns = tuple(declared.split())
    if not {"ID", "FORM"} <= set(columns) or len(set(columns)) < len(columns):
        raise file_fault(
            name, "global.columns needs ID and FORM, and no name twice.", code="bad_columns", line=line
        )
    return columns


class _TokenFactory:
    """Makes tokens that share their equal cells, which saves a large corpus much time and memory."""

    def __init__(self) -> None:
        self._cells = {"_": ""}
        self._extras: dict[str, tuple[str, ...]] = {}

    def make(self, row: str, line: int, columns: tuple[str, ...]) -> Token:
        cells = row.split("\t", 10)
        further = cells.pop() if len(cells) > 10 else ""
        extra = self._extras.get(further)
        is_tidy = len(cells) == 10 and not NEEDS_TIDYING.search(row, 0, len(row) - len(further))
        if extra is None or columns is not COLUMNS or not is_tidy:
            cells = _tidied(row, columns)
            cells, extra = cells[:10], tuple(map(self._cells.setdefault, cells[10:], cells[10:]))
            if is_tidy and columns is COLUMNS:
                self._extras[further] = extra
        if not cells[1]:
            raise FlorpError(
                "the word's form is empty. Fill it in, or remove the tab that is too many.", code="empty_word"
            )
        read: list[object] = [*map(self._cells.setdefault, cells, cells), extra, line]
        if cells[1] == "_":
            read[1:3] = cells[1:3]
        return tuple.__new__(Token, read)


def _tidied(row: str, columns: tuple[str, ...]) -> list[str]:
    """The standard ten cells, and then any others."""
    cells = [cell.strip(BLANK) for cell in row.split("\t")]
    if len(cells) == 1 and len(row.split()) == len(columns):
        cells = row.split()
    while len(cells) > len(columns) and not cells[-1]:
        cells.pop()
    if len(cells) < len(columns):
        raise FlorpError(
            "a word's line needs {needed} columns with tabs between them, but '{row:.60}' has "
            "{found}. Write _ in an empty column, and # before a comment.",
            code="too_few_columns",
            needed=len(columns),
            row=row,
            found=len(cells),
        )
    if '\t"' in row:
        cells = [cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell for cell in cells]
    if columns != COLUMNS:
        named: Mapping[str, str] = dict(zip(columns, cells, strict=False))
        further = [named[column] for column in columns if column not in COLUMNS] + cells[len(columns) :]
        cells = [named.get(column, "_") for column in COLUMNS] + further
    return cells


def _add(sentence: Sentence, token: Token) -> None:
    following = len(sentence.words) + 1
    if token.id == str(following):
        sentence.words.append(token)
        return
    match = ID.fullmatch(token.id)
    if not match:
        raise FlorpError(
            "'{id:.40}' is no id. Write 3 for a word, 3-4 for a multiword token (which "
            "spreadsheets turn into a date), or 3.1 for an empty node.",
            code="bad_word_id",
            id=token.id,
        )
    first, mark, last = int(match[1]), match[2], int(match[3] or 0)
    overlaps = sentence.multiword_tokens and sentence.multiword_tokens[-1].span.stop >= first
    if mark == "-" and following == first < last and not overlaps:
        sentence.multiword_tokens.append(token)
    elif mark == "." and first == following - 1 and last:
        sentence.empty_nodes.append(token)
    else:
        raise FlorpError(
            "the id {id} is out of order, since word {following} comes next. Number each "
            "sentence's words from 1, with a blank line between sentences and none inside one.",
            code="word_out_of_order",
            id=token.id,
            following=following,
        )


def check_references(sentence: Sentence, name: str, mended: dict[Message, list[int]] | None = None) -> None:
    count = len(sentence.words)
    heads = {"", "0", *(word.id for word in sentence.words)}
    for word in sentence.words:
        if word.head in heads and word.head != word.id:
            continue
        if mended is None:
            raise file_fault(
                name,
                "the head '{head:.40}' is neither 0 nor another of this sentence's {count} words. "
                "Correct it, or see whether the sentence is cut short.",
                code="bad_head",
                line=word.line,
                head=word.head,
                count=count,
            )
        mended.setdefault(HEAD_IGNORED, []).append(word.line)
        sentence.words[int(word.id) - 1] = word._replace(head="")
    for token in sentence.multiword_tokens:
        if token.span.stop > count:
            raise file_fault(
                name,
                "the multiword token {id} runs past the sentence's {count} words. Correct it, or see "
                "whether the sentence is cut short.",
                code="token_past_end",
                line=token.line,
                id=token.id,
                count=count,
            )
