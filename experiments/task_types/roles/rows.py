"""A block's table of items: a row for each predicate, or for each argument."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from analysis.errors import FlorpError, fault_message
from analysis.roles.predicates import COLUMNS, Argument, Predicate, locate
from analysis.roles.properties import Rating
from experiments.task_types.base import MAX_FILE_BYTES, File

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[int, dict[str, str]]


def table_in(file: File, *expected: str) -> pd.DataFrame:
    from analysis.formats.tables import parse_table

    content, name, encoding, sheet = file
    return parse_table(
        content, name, expected=expected, encoding=encoding, sheet=sheet, max_bytes=MAX_FILE_BYTES
    )


def predicate_rows(file: File, lemma_of: Callable[[Predicate], str], *, spans: bool = True) -> pd.DataFrame:
    def rows(table: pd.DataFrame) -> Iterator[Row]:
        if spans and "arguments" not in table:
            raise FlorpError(
                "There is no column 'arguments'. Add it, or have them found: {key spans:marked}.",
                code="no_arguments",
            )
        for number, cells, predicate in _predicates(table):
            lemma = predicate.lemma or lemma_of(predicate)
            yield number, cells | predicate.cells() | {"lemma": lemma, "argument": "", "role": ""}

    return _frame(file, rows, ["tokens", "predicate", "lemma", "roleset", "arguments"])


def argument_rows(file: File, sentences: Mapping[str, str], *, rated_only: bool) -> pd.DataFrame:
    from analysis.roles.protorole_tables import is_spr

    def rows(table: pd.DataFrame) -> Iterator[Row]:
        if "argument" not in table and "arguments" not in table and not is_spr(table):
            raise FlorpError(
                "There is no column 'argument'. Add one, with each argument's words.", code="no_column"
            )
        for number, cells, predicate in _from_spr(table, sentences) if is_spr(table) else _predicates(table):
            if not predicate.arguments and "arguments" not in table:
                raise _row_fault(
                    number, "'argument' is empty. Write its words, or their numbers.", code="empty_cell"
                )
            for argument in predicate.arguments:
                own = cells | predicate.argument_cells(argument) | {"arguments": ""}
                if "arguments" in table and cells.get("item"):
                    own["item"] += f":{argument.span}"
                if argument.ratings or not rated_only:
                    yield number, own

    frame = _frame(file, rows, ["tokens", "predicate", "argument"])
    if frame.empty and rated_only:
        raise FlorpError(
            "{file} has no argument with ratings. Add some, or turn off {key rated_only}.",
            code="no_rated_arguments",
            file=file.name,
        )
    return frame


def _row_fault(row: int, template: str, /, **values: Any) -> FlorpError:
    return FlorpError(fault_message(template, **values).within("row {row}: {message}", row=row))


def _predicates(table: pd.DataFrame) -> Iterator[tuple[int, dict[str, str], Predicate]]:
    from analysis.roles.predicates_from_table import predicates_in

    if "tokens" not in table:
        table = table.rename(columns={"sentence": "tokens"})
    if "item" not in table and "id" in table and table["id"].is_unique and table["id"].ne("").all():
        table = table.rename(columns={"id": "item"})
    return predicates_in(table)


def _from_spr(
    table: pd.DataFrame, sentences: Mapping[str, str]
) -> Iterator[tuple[int, dict[str, str], Predicate]]:
    """Each argument keeps the table's own keys, by which an import of that table finds it."""
    from analysis.roles.protorole_tables import BEGIN, END, KEYS, read_spr

    if BEGIN not in table:
        raise FlorpError(
            "SPR1 has neither its sentences nor their spans, so it cannot be shown. Analyses read it.",
            code="spr1_not_shown",
        )
    if not sentences:
        raise FlorpError(
            "An SPR table has no sentences. Name their file with the option {key sentences}.",
            code="no_sentences",
        )
    arguments: dict[tuple[str, int, str], tuple[int, dict[str, list[Rating]]]] = {}
    for row in read_spr(table).dropna(subset="rating").itertuples():
        _, ratings = arguments.setdefault((row.sentence, row.predicate, row.span), (row.Index, {}))
        ratings.setdefault(row.question, []).append(Rating(int(row.rating), row.applicable))
    for (sentence, position, span), (number, ratings) in sorted(arguments.items()):
        if sentence not in sentences:
            raise _row_fault(
                number,
                "the file of sentences has no '{id:.60}'. Add it.",
                code="no_such_sentence",
                id=sentence,
            )
        tokens = sentences[sentence].split()
        try:
            argument = Argument(locate(span, tokens), ratings=ratings)
            predicate = Predicate(tokens, locate(str(position), tokens).first, arguments=[argument])
        except FlorpError:
            raise _row_fault(
                number,
                "'{id:.60}' is too short for these token numbers.",
                code="sentence_too_short",
                id=sentence,
            ) from None
        cells = {name: table.at[number, name] for name in (*KEYS, BEGIN, END)}
        yield number, cells | {"item": sentence, "sent_id": sentence}, predicate


def sentences_in(file: File) -> dict[str, str]:
    from analysis.roles.predicates_from_table import listed_tokens

    table = table_in(file, "sentence_id", "tokens")
    if not {"sentence_id", "tokens"} <= set(table.columns):
        raise FlorpError("{name} needs the columns sentence_id and tokens.", code="no_column", name=file.name)
    pairs = zip(table["sentence_id"], table["tokens"], strict=True)
    return {name.strip(): " ".join(listed_tokens(cell) or cell.split()) for name, cell in pairs}


def _frame(file: File, rows: Callable[[pd.DataFrame], Iterator[Row]], always: list[str]) -> pd.DataFrame:
    import pandas as pd

    from analysis.roles import protorole_tables

    table = table_in(file, *COLUMNS, "item", "sentence", *protorole_tables.COLUMNS)
    try:
        found = list(rows(table)) if len(table) else []
    except FlorpError as error:
        template = (
            "{file}, {message}" if error.message.values.keys() >= {"row", "message"} else "{file}: {message}"
        )
        raise FlorpError(error.message.within(template, file=file.name)) from None
    frame = pd.DataFrame([cells for _, cells in found], index=[number for number, _ in found], dtype="str")
    unused = [name for name in COLUMNS if name in frame and name not in always and frame[name].eq("").all()]
    frame = frame.drop(columns=unused)
    frame.attrs["warnings"] = table.attrs.get("warnings", [])
    return frame
