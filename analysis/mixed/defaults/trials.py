"""Which of a question's rows a model may read: no misses, no repeated displays and no pool of options."""

from collections.abc import Collection, Sequence

import pandas as pd

from analysis.columns import as_text, first_present
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.rows.misses import count_misses, kept_as_wrong, miss_sentences, without_misses
from analysis.rows.trials import (
    ELEMENT_COLUMNS,
    MISSES,
    TIME,
    TIMES_SHOWN,
    is_option,
    reads_first_times,
    without_repeats,
)

Filters = dict[str, list[str]]


def answers_to_model(
    rows: pd.DataFrame, columns: Sequence[str], where: Collection[str]
) -> tuple[pd.DataFrame, Filters, list[str]]:
    """The rows for a model of these columns, filters that choose them, and sentences on what was left out."""
    whole, said = rows, list[str]()
    if not set(MISSES) & set(columns):
        as_wrong = kept_as_wrong(columns, where)
        said += miss_sentences(
            count_misses(rows, [*filter(None, [first_present(rows, "condition")])]), as_wrong
        )
        rows = without_misses(rows, as_wrong)
    if reads_first_times([*columns, *where]) and TIME in columns:
        rows = without_repeats(rows, said)
    if (options := is_option(rows)).any():
        rows = _one_row_of_options(rows, rows[options], columns, options)
        said += _said_of_option(rows) if "response" in columns and options.all() else []
    filters = {}
    for name in (name for name in (*MISSES, TIMES_SHOWN, "element") if name in rows):
        if len(kept := _values(rows, name)) < len(_values(whole, name)):
            filters[name] = kept
    return rows, filters, said


def _said_of_option(rows: pd.DataFrame) -> list[Message]:
    numbers, texts = (_values(rows, name) for name in ELEMENT_COLUMNS)
    if numbers[1:] and texts[1:]:
        return []
    option = f"option {numbers[0]}" if texts[1:] else f"“{texts[0]}”"
    template = "The response “1” means that {option} was ticked."
    return [Message(template, code="option_modelled", severity="note", option=option)]


def _values(rows: pd.DataFrame, name: str) -> list[str]:
    return list(as_text(rows[name]).fillna("").unique())


def _one_row_of_options(
    rows: pd.DataFrame, options: pd.DataFrame, columns: Sequence[str], is_an_option: pd.Series
) -> pd.DataFrame:
    """An answer's time and correctness count once. Its ticks need the option in the model."""
    if set(ELEMENT_COLUMNS) & set(columns) or any(options[name].nunique() == 1 for name in ELEMENT_COLUMNS):
        return rows
    if "response" in columns:
        raise FlorpError(
            "Each option of this question has its own row, and a model must not pool them. Model one option, "
            "as in {--where:element={element}} for “{text}”, or {advice}.",
            code="which_option",
            element=as_text(options["element"]).iloc[0],
            text=options["element_text"].iloc[0],
            advice=Message("name 'element' in {--factors} or in the {--formula}", code="setting"),
        )
    return rows[~is_an_option | (rows["element"] == options["element"].iloc[0])]
