"""Reading codings from a table: a sheet of distinct answers, or judgments that carry the four columns."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analysis.coding.codes import NAMES, BadCode, Code, checked_code, distinct_form
from analysis.coding.sheet import SUGGESTED, SUGGESTED_NAMES
from analysis.columns import as_text, fold
from analysis.formats.writers import without_guard
from analysis.lazy_imports import pd
from analysis.messages import Message

READ_COLUMNS = ("response", *NAMES, "state", *SUGGESTED_NAMES, "revision")
# Florp writes its own words in lower case, so these come from R, pandas or a spreadsheet.
MISSING = ("NA", "N/A", "NaN", "NULL", "#N/A", "<NA>")
YES = ("1", "true", "yes", "y", "x", "✓", "wahr", "vrai", "verdadero")
NO = ("", "0", "false", "no", "n", "-", "falsch", "faux", "falso", "nan", "n/a", "na", "null", "none", ".")


class CodedRow(NamedTuple):
    number: Any
    """Of the first row that says this."""
    times: int
    answer: str
    code: Code
    is_as_suggested: bool
    revision: int | None


def has_codings(table: pd.DataFrame) -> bool:
    return "response_lemma" in table.columns


def with_usual_headers(table: pd.DataFrame) -> pd.DataFrame:
    """Reads `Response Corrected` and `non-word` as ours, or what they hold would be lost unnoticed."""
    absent = {_letters(name): name for name in READ_COLUMNS if name not in table.columns}
    return table.rename(columns=lambda header: absent.pop(_letters(header), header))


def _letters(header: object) -> str:
    return "".join(filter(str.isalnum, fold(header)))


def read_rows(table: pd.DataFrame) -> tuple[list[CodedRow], list[Message]]:
    """Each different row that holds a coding, and a fault for each that cannot be read."""
    present = [name for name in READ_COLUMNS if name in table.columns]
    firsts: dict[tuple[str, ...], Any] = {}
    rows = list(zip(*(as_text(table[name]).fillna("").tolist() for name in present), strict=True))
    for number, cells in zip(table.index, rows, strict=True):
        firsts.setdefault(cells, number)
    found, faults, times = [], [], Counter(rows)
    for cells, number in firsts.items():
        row = dict(zip(present, cells, strict=True))
        answer = distinct_form(row["response"])
        try:
            if code := _code_in(row, answer, NAMES):
                if not answer:
                    raise BadCode("'response' is empty", code="no_response")
                is_as_suggested = _is_as_suggested(row, answer, code)
                found.append(CodedRow(number, times[cells], answer, code, is_as_suggested, _revision(row)))
        except BadCode as fault:
            faults.append(in_row(fault.message, number, row["response"]))
    return found, faults


def in_row(fault: Message, number: Any, response: str) -> Message:
    return fault.within("row {row} ('{response}'): {message}.", row=number, response=response[:40])


def commonest_codes(rows: Sequence[CodedRow]) -> tuple[dict[str, Code], list[str]]:
    """One coding for each answer, and a warning if the rows give any answer several."""
    votes = defaultdict[str, Counter[Code]](Counter)
    for row in rows:
        votes[row.answer][row.code] += row.times
    split = [answer for answer, codes in votes.items() if len(codes) > 1]
    warnings: list[str] = [
        Message(
            "The table codes {count:,} of its distinct answers in several ways, such as '{first:.40}'. The "
            "commonest way stands for each.",
            code="split_codings",
            count=len(split),
            first=first,
        )
        for first in split[:1]
    ]
    return {answer: codes.most_common(1)[0][0] for answer, codes in votes.items()}, warnings


def _code_in(row: Mapping[str, str], answer: str, names: Sequence[str]) -> Code | None:
    corrected, lemma, nonword, nonverb = (
        "" if row.get(name) in MISSING else row.get(name, "") for name in names
    )
    corrected, lemma = distinct_form(corrected), without_guard(distinct_form(lemma))
    corrected = corrected if corrected == answer else without_guard(corrected)
    if names[3] in row:
        marks = _mark(nonword, names[2]), _mark(nonverb, names[3])
        return checked_code(answer, corrected, lemma, *marks) if corrected or lemma or any(marks) else None
    # With no column for nonverbs, `nonword` may say why, and a word without a lemma is no verb.
    if _plain_mark(nonword) not in NO:
        return checked_code(answer, corrected, "", True, False)
    return checked_code(answer, corrected, lemma, False, not lemma) if corrected or lemma else None


def _plain_mark(cell: str) -> str:
    mark = distinct_form(cell)
    return mark[0] if mark[1:2] in (".", ",") and not mark[2:].strip("0") else mark


def _mark(cell: str, name: str) -> bool:
    if (mark := _plain_mark(cell)) not in YES + NO:
        raise BadCode("'{column}' holds '{cell}'. Write 1 or 0", code="bad_mark", column=name, cell=cell[:40])
    return mark in YES


def _is_as_suggested(row: Mapping[str, str], answer: str, code: Code) -> bool:
    try:
        return distinct_form(row.get("state", "")) == SUGGESTED and code == _code_in(
            row, answer, SUGGESTED_NAMES
        )
    except BadCode:
        return False


def _revision(row: Mapping[str, str]) -> int | None:
    whole = distinct_form(row.get("revision", "")).replace(",", ".").partition(".")[0]
    return int(whole) if whole.isdecimal() and len(whole) < 10 else None
