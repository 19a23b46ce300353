"""Predicates from a table: Florp's own columns, or JSON Lines with a list of `tokens`."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json

from analysis.columns import as_text, require
from analysis.errors import FlorpError
from analysis.roles.predicates import (
    Argument,
    Predicate,
    Span,
    check_apart,
    predicate_from_cells,
    spelled_role,
)
from analysis.roles.properties import POINTS, Rating

SENTENCE_IDS = ("sent_id", "spr2_sentence_id", "ud_sent_id")
Cells = dict[str, str]


class _Argument(BaseModel):
    start: int
    end: int
    text: str | None = None
    role: str | None = None
    spr2: dict[str, list[tuple[int | None, bool]] | None] | None = None


class _Record(BaseModel):
    tokens: list[str]
    predicate: int
    arguments: list[_Argument] = []


def predicates_in(table: pd.DataFrame) -> Iterator[tuple[int, Cells, Predicate]]:
    """Each row's number, cells and predicate. A fault in a row has the value `row`."""
    require(table, "tokens", "predicate")
    for number, cells in text_rows(table):
        cells["sent_id"] = next(filter(None, map(cells.get, SENTENCE_IDS)), "")
        try:
            is_record = listed_tokens(cells["tokens"]) is not None
            yield number, cells, _from_record(cells) if is_record else predicate_from_cells(cells)
        except FlorpError as error:
            raise FlorpError(error.message.within("row {row}: {message}", row=number)) from None


def text_rows(table: pd.DataFrame) -> Iterator[tuple[Any, Cells]]:
    def text(cells: pd.Series) -> list[str]:
        if cells.dtype == object:
            cells = cells.map(lambda cell: to_json(cell).decode() if isinstance(cell, list) else cell)
        return as_text(cells).fillna("").tolist()

    for number, *values in zip(table.index, *(text(cells) for _, cells in table.items()), strict=True):
        yield number, dict(zip(map(str, table.columns), values, strict=True))


def listed_tokens(cell: str) -> list[str] | None:
    """Parse a JSON list of words. Spaces in a word become _, so that it stays one word."""
    try:
        tokens = from_json(cell) if cell.startswith('["') else None
    except ValueError:
        return None
    return tokens and ["_".join(str(token).replace("\0", "").split()) or "_" for token in tokens]


def _from_record(cells: Mapping[str, str]) -> Predicate:
    """Here words count from 0, and `end` is the first word after an argument."""
    tokens = listed_tokens(cells["tokens"]) or []
    try:
        arguments = from_json(cells.get("arguments") or "[]")
        record = _Record.model_validate(
            {"tokens": tokens, "predicate": cells["predicate"], "arguments": arguments}
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise FlorpError(
            "at '{names:.60}': {msg}.",
            code="bad_record",
            names=".".join(map(str, fault["loc"])),
            msg=fault["msg"].lower(),
        ) from None
    except ValueError:
        raise FlorpError(
            "'arguments' must be a list of objects with start, end and role.", code="bad_arguments"
        ) from None
    if not 0 <= record.predicate < len(tokens):
        raise FlorpError(
            "the predicate is {predicate}, but the tokens run from 0 to {count}.",
            code="word_out_of_range",
            predicate=record.predicate,
            count=len(tokens) - 1,
        )
    found = sorted((_argument(each, tokens) for each in record.arguments), key=lambda each: each.span)
    check_apart([each.span for each in found])
    return Predicate(tokens, record.predicate + 1, cells.get("roleset", ""), found, cells.get("lemma", ""))


def _argument(given: _Argument, tokens: list[str]) -> Argument:
    words = "".join(tokens[given.start : given.end]).replace("_", "")
    is_other_text = given.text and "".join(given.text.split()).replace("_", "") != words
    if not 0 <= given.start < given.end <= len(tokens) or is_other_text:
        what = f"is not its text '{given.text:.40}'" if is_other_text else "holds no words of the sentence"
        raise FlorpError(
            "the argument from {start} to {end} {what}. Tokens count from 0, and `end` is the first one "
            "after the argument.",
            code="bad_argument",
            start=given.start,
            end=given.end,
            what=what,
        )
    ratings = {
        name: [Rating(value, applies) for value, applies in each if value is not None]
        for name, each in (given.spr2 or {}).items()
        if each
    }
    if any(not 1 <= rating.value <= POINTS for each in ratings.values() for rating in each):
        raise FlorpError(
            "the argument from {start} to {end} has a rating outside 1 to {points}.",
            code="rating_out_of_range",
            start=given.start,
            end=given.end,
            points=POINTS,
        )
    return Argument(Span(given.start + 1, given.end), spelled_role(given.role or ""), ratings)
