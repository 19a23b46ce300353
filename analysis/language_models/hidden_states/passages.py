"""Passages and their choices, from a table of items or of judgments."""

import re
from collections.abc import Mapping

import pandas as pd

from analysis.coding.lexicon import lemmas
from analysis.columns import as_text, first_present, fold, require
from analysis.errors import FlorpError
from analysis.language_models.hidden_states.declaration import HiddenStatesSettings
from analysis.language_models.requests import BLANK, around_blank
from analysis.messages import Message
from analysis.passages import Blank, Passage
from analysis.prose import counted

USUAL_CHOICES = (r"form[_ ].+", r"target|competitor[_ ]?\d*", r"(choice|option|verb|word)[_ ]?\w")
NO_PASSAGE = Passage("", Blank("", "", ()), (), "")


def read_passages(
    table: pd.DataFrame, settings: HiddenStatesSettings, warnings: list[str], asked: Mapping[str, Passage]
) -> list[Passage]:
    """`asked` holds a study's passages by stimulus. They supply whatever the settings do not name."""
    if asked and not settings.text:
        table = table[table["stimulus"].isin(list(asked))]
    if table.empty:
        raise FlorpError("There are no passages to analyse.", code="no_passages")
    own = [asked.get(each, NO_PASSAGE) for each in table["stimulus"]] if asked else []
    answer = settings.answer or first_present(table, "target", "answer")
    item = first_present(table, "item", "item_id", "stimulus")
    require(table, *filter(None, [answer, item]))
    rows = zip(
        _cells(table, item),
        _contexts(table, settings.text, own),
        _choices(table, settings.choices, own),
        [each.answer for each in own] if own and not settings.answer else _cells(table, answer),
        strict=True,
    )
    passages, unusable = [], 0
    # A judgments table has each passage once for every participant.
    for number, (name, around, choices, right) in enumerate(dict.fromkeys(rows), 1):
        offered = {word: column for word, column in choices if word}
        if around and len(offered) > 1:
            blank = Blank(*around, tuple(offered))
            passages.append(Passage(name or str(number), blank, tuple(offered.values()), right))
        else:
            unusable += 1
    if not passages:
        raise FlorpError(
            "No passage has one blank, written ___, and two different choices for it.",
            code="no_usable_passage",
        )
    if unusable:
        warnings.append(
            Message(
                "Left out {passages} without one blank and two choices.",
                code="passages_left_out",
                severity="note",
                passages=counted(unusable, "passage"),
            )
        )
    return passages


def label_words(words: pd.Series, columns: pd.Series) -> pd.Series:
    """Label each word by its column if no two columns share a word, and otherwise by its English lemma."""
    if columns.groupby(words).nunique().max() == 1:
        return columns.str.replace(r"(?i)^form[_ ]", "", regex=True)
    return words.str.lower().map(lambda word: lemmas(word).get("VERB", (word,))[0])


def _cells(table: pd.DataFrame, name: str | None) -> list[str]:
    return list(as_text(table[name]).fillna("").str.strip()) if name else [""] * len(table)


def _choices(table: pd.DataFrame, names: list[str], own: list[Passage]) -> list[tuple[tuple[str, str], ...]]:
    """Return each row's (word, column) pairs. Columns of verb forms win over a study's own choices."""
    for pattern in USUAL_CHOICES[: 1 if own else None]:
        found = [name for name in table.columns if re.fullmatch(pattern, fold(name))]
        if not names and len(found) > 1:
            names = found
    if names:
        require(table, *names)
        return list(zip(*([(word, name) for word in _cells(table, name)] for name in names), strict=True))
    if not own:
        raise FlorpError(
            "Name the columns that hold the words for the blank, with 'choices'.", code="no_choices"
        )
    return [tuple(zip(each.blank.choices, each.columns, strict=True)) for each in own]


def _contexts(table: pd.DataFrame, text: str | None, own: list[Passage]) -> list[tuple[str, str] | None]:
    if own and not text:
        return [(each.blank.before, each.blank.after) for each in own]
    if not text and {"prefix", "suffix"} <= set(table.columns):
        require(table, "prefix", "suffix")
        pairs = zip(_cells(table, "prefix"), _cells(table, "suffix"), strict=True)
        return [(f"{before} ", f" {after}") for before, after in pairs]
    if not text:
        blanked = [name for name, cells in table.items() if as_text(cells).str.contains(BLANK.pattern).any()]
        if len(blanked) != 1:
            found = f"{len(blanked)} columns have" if blanked else "No column has"
            raise FlorpError(
                "{found} a blank, written ___. Name the column of passages with 'text'.",
                code="no_blank",
                found=found,
            )
        text = blanked[0]
    require(table, text)
    return list(map(around_blank, _cells(table, text)))
