"""Passages and their choices, from a table of items or of judgments."""

import re
from typing import NamedTuple

import pandas as pd

from analysis.coding.lexicon import lemmas
from analysis.columns import as_text, first_present, fold, require
from analysis.errors import FlorpError
from analysis.language_models.requests import BLANK, Blank, around_blank
from analysis.language_models.states.declaration import HiddenStatesSettings
from analysis.prose import counted

USUAL_CHOICES = (r"form[_ ].+", r"target|competitor[_ ]?\d*", r"(choice|option|verb|word)[_ ]?\w")


class Passage(NamedTuple):
    item: str
    blank: Blank
    columns: tuple[str, ...]
    """Where each choice came from."""
    answer: str


def read_passages(table: pd.DataFrame, settings: HiddenStatesSettings, warnings: list[str]) -> list[Passage]:
    if table.empty:
        raise FlorpError("There are no passages to analyse.")
    choices = settings.choices or _choice_columns(table)
    answer = settings.answer or first_present(table, "target", "answer")
    item = first_present(table, "item", "item_id", "stimulus")
    require(table, *choices, *filter(None, [answer, item]))
    rows = zip(
        _cells(table, item),
        _contexts(table, settings.text),
        zip(*(_cells(table, name) for name in choices), strict=True),
        _cells(table, answer),
        strict=True,
    )
    passages, unusable = [], 0
    # A judgments table has each passage once for every participant.
    for number, (name, around, words, right) in enumerate(dict.fromkeys(rows), 1):
        offered = {word: column for word, column in zip(words, choices, strict=True) if word}
        if around and len(offered) > 1:
            blank = Blank(*around, tuple(offered))
            passages.append(Passage(name or str(number), blank, tuple(offered.values()), right))
        else:
            unusable += 1
    if not passages:
        raise FlorpError("No passage has one blank, written ___, and two different choices for it.")
    if unusable:
        warnings.append(f"Left out {counted(unusable, 'passage')} without one blank and two choices.")
    return passages


def label_words(words: pd.Series, columns: pd.Series) -> pd.Series:
    """By column where no two columns share a word, and otherwise by English lemma."""
    if columns.groupby(words).nunique().max() == 1:
        return columns.str.replace(r"(?i)^form[_ ]", "", regex=True)
    return words.str.lower().map(lambda word: lemmas(word).get("VERB", (word,))[0])


def _cells(table: pd.DataFrame, name: str | None) -> list[str]:
    return list(as_text(table[name]).fillna("").str.strip()) if name else [""] * len(table)


def _choice_columns(table: pd.DataFrame) -> list[str]:
    for pattern in USUAL_CHOICES:
        if len(found := [name for name in table.columns if re.fullmatch(pattern, fold(name))]) > 1:
            return found
    raise FlorpError("Name the columns that hold the words for the blank, with 'choices'.")


def _contexts(table: pd.DataFrame, text: str | None) -> list[tuple[str, str] | None]:
    if not text and {"prefix", "suffix"} <= set(table.columns):
        require(table, "prefix", "suffix")
        pairs = zip(_cells(table, "prefix"), _cells(table, "suffix"), strict=True)
        return [(f"{before} ", f" {after}") for before, after in pairs]
    if not text:
        blanked = [name for name, cells in table.items() if as_text(cells).str.contains(BLANK.pattern).any()]
        if len(blanked) != 1:
            found = f"{len(blanked)} columns have" if blanked else "No column has"
            raise FlorpError(f"{found} a blank, written ___. Name the column of passages with 'text'.")
        text = blanked[0]
    require(table, text)
    return list(map(around_blank, _cells(table, text)))
