"""Typed answers as the words that they stand for."""

import unicodedata
from dataclasses import replace

import pandas as pd

from analysis.coding.codes import distinct_form
from analysis.coding.from_table import commonest_codes, has_codings, read_rows
from analysis.columns import as_text
from analysis.formats.writers import without_guard
from analysis.messages import Message
from analysis.rows.subsets import Subset


def plain_word(text: str) -> str:
    """The answer without its case, its extra spaces and the punctuation at its ends."""
    form = distinct_form(without_guard(text))
    marks = "".join(each for each in set(form) if unicodedata.category(each).startswith("P"))
    return form.strip(f"{marks} ") or form


def typed_words(rows: pd.DataFrame, warnings: list[str]) -> tuple[pd.Series, pd.Series]:
    """Each row's word, and whether a confirmed coding gave its spelling."""
    coded, faults = read_rows(rows) if has_codings(rows) else ([], [])
    codes, split = commonest_codes(coded)
    warnings += split
    if faults:
        template = "Some codings could not be read, so those answers count as typed. The first is {fault}"
        warnings.append(Message(template, code="unreadable_codings", fault=faults[0]))
    answers = as_text(rows["response"])
    found = {answer: codes.get(distinct_form(answer)) for answer in answers.dropna().unique()}
    words = {answer: plain_word(code.corrected if code else answer) or None for answer, code in found.items()}
    return answers.map(words).astype("str"), answers.isin([answer for answer in found if found[answer]])


def with_plain_words(subset: Subset, warnings: list[str]) -> Subset:
    """The subset with `Dog.` and `dog` as one response, if it holds the short answers of a text box."""
    if not subset.is_short_text:
        return subset
    return replace(subset, rows=subset.rows.assign(response=typed_words(subset.rows, warnings)[0]))
