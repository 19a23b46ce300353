"""A table of tagged sentences: a row for each token, or for each sentence with its words as word/TAG."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from analysis.fault_locations import file_fault
from analysis.formats.conllu.sentences import Sentence, Token
from analysis.formats.conllu.tags import PENN, UNIVERSAL, universal_tag
from analysis.lazy_imports import pd

SENTENCE_IDS = ("sentence_id", "sent_id", "sentence id", "sentence", "sent", "utterance_id", "utterance")
WORDS = ("word", "token", "form")
TAGS = ("upos", "pos", "tag", "xpos", "penn")
TEXTS = ("tagged", "sentence", "text", "utterance")
DOCUMENT, LEMMA, CONTEXT = "doc_id", "lemma", "context"
EXPECTED = tuple(dict.fromkeys([*SENTENCE_IDS, *WORDS, *TAGS, *TEXTS, DOCUMENT, LEMMA, CONTEXT]))
TAGGED_WORD = re.compile(r"(.+)[/_]([^/_]+)")

Rows = list[tuple[int, dict[str, str]]]


def tagged_sentences(table: pd.DataFrame, name: str) -> Iterator[Sentence]:
    """Read a table from `parse_table(expected=EXPECTED)`. `doc_id` and `context` become comments."""
    if table.empty:
        raise file_fault(name, "there is no sentence under the table's header.", code="no_sentences")
    word, tags = _first(table, WORDS), [column for column in TAGS if column in table]
    if word and tags:
        return _from_token_rows(table, name, word, tags)
    for column in dict.fromkeys([*(each for each in TEXTS if each in table), *table.columns]):
        if is_tagged(" ".join(table[column].head(50))):
            if is_tagged(column) and " " in column:
                raise file_fault(
                    name,
                    "the first sentence stands as the header. Write {key sentence} above it.",
                    code="sentence_as_header",
                )
            return _from_sentence_rows(table, name, column)
    raise file_fault(
        name,
        "this is neither CoNLL-U nor a table of tagged sentences. A table needs the columns "
        "sentence_id, word and tag, or a column {key sentence} with cells such as I/PRP "
        "think/VBP so/RB. This one has: {columns:.200}.",
        code="no_corpus",
        columns=", ".join(table.columns),
    )


def _first(table: pd.DataFrame, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if name in table), None)


def is_tagged(text: str) -> bool:
    words = text.split()
    tagged = [word for word in words if (at := TAGGED_WORD.fullmatch(word)) and universal_tag(at[2])]
    return 2 * len(tagged) > len(words)


def _rows(table: pd.DataFrame) -> Iterator[tuple[int, dict[str, str]]]:
    names = list(table.columns)
    for number, *cells in table.itertuples(name=None):
        composed = (unicodedata.normalize("NFC", cell) for cell in cells)
        yield number, dict(zip(names, composed, strict=True))


def _from_token_rows(table: pd.DataFrame, name: str, word: str, tags: list[str]) -> Iterator[Sentence]:
    key = _first(table, SENTENCE_IDS)
    if key is None:
        raise file_fault(
            name,
            "add a column sentence_id, which says which sentence each word belongs to.",
            code="no_sentence_ids",
        )
    keys = [column for column in (DOCUMENT, CONTEXT, key) if column in table]
    # People write an id beside a sentence's first word only, or merge its cells.
    table = table.assign(**{column: table[column].replace("", None).ffill().fillna("") for column in keys})
    seen = set()
    for ids, group in groupby(_rows(table), lambda row: tuple(row[1][column] for column in keys)):
        rows: Rows = list(group)
        if ids in seen:
            raise file_fault(
                name,
                "the sentence '{sentence:.40}' began earlier and was interrupted. Keep each sentence's "
                "words together and in order, under an id of its own.",
                code="sentence_interrupted",
                row=rows[0][0],
                sentence=ids[-1],
            )
        seen.add(ids)
        words = [
            _token(place, row[word], [row[tag] for tag in tags], row.get(LEMMA, ""), name, number)
            for place, (number, row) in enumerate(rows, 1)
        ]
        yield _sentence(*rows[0], words)


def _from_sentence_rows(table: pd.DataFrame, name: str, column: str) -> Iterator[Sentence]:
    for number, row in _rows(table):
        words = []
        for place, written in enumerate(row[column].split(), 1):
            if not (match := TAGGED_WORD.fullmatch(written)):
                raise file_fault(
                    name,
                    "'{written:.40}' has no tag. Write it as word/TAG.",
                    code="untagged_word",
                    row=number,
                    written=written,
                )
            words.append(_token(place, match[1].replace("\\/", "/"), [match[2]], "", name, number))
        if words:
            yield _sentence(number, row, words)


def _sentence(number: int, row: dict[str, str], words: list[Token]) -> Sentence:
    comments = {"newdoc id": DOCUMENT, CONTEXT: CONTEXT}
    return Sentence(number, [f"{key} = {row[name]}" for key, name in comments.items() if name in row], words)


def _token(place: int, form: str, tags: list[str], lemma: str, name: str, number: int) -> Token:
    if not form:
        raise file_fault(
            name, "the word is empty. Fill it in, or delete the row.", code="empty_word", row=number
        )
    tags = [tag.upper() for tag in tags]
    upos = next((UNIVERSAL[tag] for tag in tags if tag in UNIVERSAL), "")
    xpos = next((tag for tag in tags if tag in PENN), "")
    if not (upos or xpos):
        raise file_fault(
            name,
            "'{form:.40}' has the tag '{tag:.40}'. Use universal tags, such as NOUN and VERB, or "
            "Penn Treebank tags, such as NN and VBD.",
            code="unknown_tag",
            row=number,
            form=form,
            tag=tags[0],
        )
    return Token(str(place), form, "" if lemma == "_" else lemma, upos, xpos, line=number)
