"""A CoNLL-U file as a table with a row for each word, and such a table as sentences again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from analysis.columns import as_text, require
from analysis.errors import FlorpError
from analysis.formats.conllu.sentences import COLUMNS, LEX_COLUMNS, Sentence, Token, check_references, placed
from analysis.formats.grid import too_many_rows
from analysis.lazy_imports import pd

PLACE = ("sent_id", "document")
STANDARD = tuple(column.lower() for column in COLUMNS)
LEXICAL = tuple(column.lower() for column in LEX_COLUMNS)
NAMED_CONLLU = re.compile(r"\.conllu\w*(\.gz)?$", re.IGNORECASE)
# Comments, and then a first word whose seventh column is a head.
BEGINS_AS_CONLLU = re.compile(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(?:#[^\r\n]*[\r\n]\s*)*"
    rb"[01](?:-\d+)?(?:\t[^\t\r\n]+){5}\t(?:\d+|_)(?:\t[^\t\r\n]+){3}"
)


def is_conllu(content: bytes, name: str) -> bool:
    return bool(NAMED_CONLLU.search(name) or BEGINS_AS_CONLLU.match(content[:20_000].replace(b"\0", b"")))


def word_table(sentences: Iterable[Sentence], name: str = "", max_rows: int | None = None) -> pd.DataFrame:
    """Indexed by line. Multiword tokens and empty nodes are no words, and get no row."""
    rows, lines, declared = list[tuple[str, ...]](), [], tuple[str, ...]()
    for sentence, sent_id, document in placed(sentences):
        declared = declared or sentence.extra_columns
        rows += [(sent_id, document, *word[:10], *word.extra) for word in sentence.words]
        lines += [word.line for word in sentence.words]
        if max_rows is not None and len(rows) > max_rows:
            raise too_many_rows(name, max_rows)
    width = max(map(len, rows), default=12)
    lexical = LEXICAL[: width - 12] if width - 12 > LEXICAL.index("ss") else ()
    names = [*PLACE, *STANDARD, *map(str.lower, declared or lexical)]
    names += [f"column_{place - 1}" for place in range(len(names), width)]
    padded = [row + ("",) * (len(names) - len(row)) for row in rows]
    return pd.DataFrame(padded, index=lines, columns=names, dtype="str")


def is_word_table(table: pd.DataFrame) -> bool:
    return {"sent_id", "id", "form"} <= set(table.columns)


def table_sentences(table: pd.DataFrame) -> Iterator[Sentence]:
    """The inverse of `word_table`. Only sent_id, id and form have to be there."""
    further = [name for name in table.columns if name not in (*PLACE, *STANDARD)]
    require(table, "sent_id", "id", "form", *table.columns)
    columns = [
        as_text(table[name]).fillna("").tolist() if name in table else [""] * len(table)
        for name in (*PLACE, *STANDARD, *further)
    ]
    extra_columns = tuple(str(name).upper() for name in further)
    sentence, current, last_document = None, "", ""
    for line, sent_id, document, *cells in zip(table.index, *columns, strict=True):
        if sentence is None or cells[0] == "1" or sent_id not in ("", current):
            if sentence:
                yield _checked(sentence)
            sentence, current = Sentence(line, [f"sent_id = {sent_id}"], extra_columns=extra_columns), sent_id
            if document not in ("", last_document):
                sentence.comments.insert(0, f"newdoc id = {document}")
                last_document = document
        if cells[0] == str(len(sentence.words) + 1) and cells[1]:
            cells[2:] = ["" if cell == "_" != cells[1] else cell for cell in cells[2:]]
            sentence.words.append(Token._make([*cells[:10], tuple(cells[10:]), line]))
        elif not re.fullmatch(r"\d+[-.]\d+", cells[0]):
            raise FlorpError(
                "Row {line} should hold word {expected} of the sentence '{current:.40}'. Give every "
                "word a row with its id and form, in order, and filter by whole sentences only.",
                code="word_out_of_order",
                line=line,
                expected=len(sentence.words) + 1,
                current=current,
            )
    if sentence:
        yield _checked(sentence)


def _checked(sentence: Sentence) -> Sentence:
    check_references(sentence, "The table")
    return sentence
