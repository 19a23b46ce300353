"""Reading the sentences and targets of a corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from analysis.columns import as_text, first_present, match_headers, require
from analysis.errors import FlorpError
from analysis.formats.conllu import sentences as conllu
from analysis.formats.conllu.lex import has_lexical_columns, lexical_cells, parse_labelled
from analysis.formats.conllu.word_table import is_conllu, is_word_table, table_sentences
from analysis.formats.packing import unpack
from analysis.formats.tables import PARQUET, ZIP, parse_table
from analysis.messages import Message
from analysis.prose import counted
from analysis.snacs.corpus_files.lex_columns import read_columns
from analysis.snacs.corpus_files.misc_column import read_misc
from analysis.snacs.inventory import Inventory
from analysis.snacs.sentences import COLUMNS, TEXT_COLUMNS, Sentence, sentence_from_cells
from analysis.snacs.units import Units, as_target

OTHER_NAMES = {"sent_id": ("sentence_id", "id", "item"), "document": ("doc_id", "doc", "chapter")}
EXPECTED = (*COLUMNS, "sentence", "form", *(name for names in OTHER_NAMES.values() for name in names))
MAX_WORDS = 2000
LISTED_LABELS = 20


@dataclass
class Corpus:
    sentences: list[Sentence]
    format: Literal["conllulex", "conllu", "table"]
    warnings: list[str]


def read_corpus(
    content: bytes,
    name: str,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    max_bytes: int | None = None,
) -> Corpus:
    """Each word's `line` is its line in the file, or its sentence's row in a table."""
    content = unpack(content, name, max_bytes)
    if is_corpus_file(content, name):
        parsed, warnings = parse_labelled(content, name, encoding=encoding, max_bytes=max_bytes)
        lexical = any(map(has_lexical_columns, parsed))
    else:
        table = parse_table(
            content, name, expected=EXPECTED, encoding=encoding, sheet=sheet, max_bytes=max_bytes
        )
        parsed, warnings, lexical = [], table.attrs["warnings"], False
    try:
        sentences = with_targets(parsed) if parsed else sentences_in_rows(table)
    except FlorpError as error:
        has_place = error.message.values.keys() & {"line", "row"}
        template = "{file}, {message}" if has_place else "{file}: {message}"
        raise FlorpError(error.message.within(template, file=name)) from None
    if long := next((each for each in sentences if len(each.words) > MAX_WORDS), None):
        raise FlorpError(
            "{name}: the sentence '{id:.40}' has {count:,} words, and the limit is {max_words:,}. Split it "
            "up.",
            code="sentence_too_long",
            name=name,
            id=long.id,
            count=len(long.words),
            max_words=MAX_WORDS,
        )
    if repeated := [id_ for id_, count in Counter(each.id for each in sentences).items() if count > 1]:
        warnings.append(
            Message(
                "{name}: several sentences have the id '{repeated:.40}'. All of them are kept.",
                code="repeated_id",
                name=name,
                repeated=repeated[0],
            )
        )
    return Corpus(sentences, "conllulex" if lexical else "conllu" if parsed else "table", warnings)


def is_corpus_file(content: bytes, name: str) -> bool:
    """Whether the file is CoNLL-U or CoNLL-U-Lex, and not a table."""
    return is_conllu(content, name) and not content.startswith((ZIP, PARQUET))


def units_of(sentence: conllu.Sentence, *, every_word: bool = True) -> Units:
    cells = lexical_cells(sentence) if has_lexical_columns(sentence) else []
    return read_columns(cells, every_word=every_word) if any(map(any, cells)) else read_misc(sentence.words)


def with_targets(parsed: Iterable[conllu.Sentence]) -> list[Sentence]:
    sentences = []
    for each, id_, document in conllu.placed(parsed):
        sentence = Sentence(id_, document, each.words, text=each.metadata.get("text") or each.text)
        for unit in sorted(units_of(each, every_word=False).strong):
            if target := as_target(unit, each.words):
                sentence.targets.append(target)
            elif unit.tokens[1:]:
                sentence.other_units.append(unit.tokens)
        sentences.append(sentence)
    return sentences


def sentences_in_rows(table: pd.DataFrame) -> list[Sentence]:
    """Read a table with a row for each word, or for each sentence."""
    table = match_headers(table, EXPECTED)
    if is_word_table(table) and not table.empty:
        return with_targets(table_sentences(table))
    if not first_present(table, *TEXT_COLUMNS):
        raise FlorpError(
            "This is neither CoNLL-U nor a table of sentences, which needs rows under a column text or "
            "tokens. Its columns are: {names:.200}.",
            code="not_a_corpus",
            names=", ".join(map(str, table.columns)),
        )
    sources = {
        name: first_present(table, name, *OTHER_NAMES.get(name, ())) for name in (*COLUMNS, "sentence")
    }
    present = {name: source for name, source in sources.items() if source}
    require(table, *present.values())
    columns = [as_text(table[source]).tolist() for source in present.values()]
    sentences = []
    for number, (row, *cells) in enumerate(zip(table.index, *columns, strict=True), 1):
        try:
            sentences.append(sentence_from_cells(dict(zip(present, cells, strict=True)), row))
        except FlorpError as error:
            raise FlorpError(error.message.within("row {row}: {message}", row=row)) from None
        sentences[-1].id = sentences[-1].id or str(number)
    return sentences


def label_warnings(sentences: Sequence[Sentence], inventory: Inventory) -> list[str]:
    """Warn of each label that the inventory lacks, and of each role-only label used as a function."""
    uses: dict[tuple[str, bool], list[str]] = {}
    for sentence in sentences:
        for target in sentence.targets:
            for label in {target.role, target.function} - {""}:
                if not (known := inventory.resolve(label)):
                    uses.setdefault((label, False), []).append(sentence.id)
                elif label == target.function and known in inventory and not inventory[known].can_be_function:
                    uses.setdefault((label, True), []).append(sentence.id)
    warnings: list[str] = []
    ordered = sorted(uses.items(), key=lambda use: (-len(use[1]), use[0]))
    for (label, is_known), ids in ordered[:LISTED_LABELS]:
        fault = "cannot be a function in" if is_known else "is not in"
        nearest = None if is_known else inventory.suggest(label)
        warnings.append(
            Message(
                "The label '{label:.40}' {fault} {title}, but is kept ({targets}, first in sentence "
                "'{ids:.40}').{which}",
                code="label_outside_inventory",
                label=label,
                fault=fault,
                title=inventory.title,
                targets=counted(len(ids), "target"),
                ids=ids[0],
                which=f" Did you mean '{nearest}'?" if nearest else "",
            )
        )
    if rest := ordered[LISTED_LABELS:]:
        listed = ", ".join(label for (label, _), _ in rest)
        warnings.append(
            Message(
                "{labels} that do not fit {title} are kept: {listed:.500}.",
                code="labels_outside_inventory",
                labels=counted(len(rest), "more label"),
                title=inventory.title,
                listed=listed,
            )
        )
    return warnings
