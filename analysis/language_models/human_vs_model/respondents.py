"""Who answered each row of a table, and whether rightly."""

import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import as_labels, as_numbers, as_text, first_present, fold, require
from analysis.errors import FlorpError, suggestion
from analysis.language_models.human_vs_model.declaration import USUAL_COLUMNS

PEOPLE = "people"
MOST_MODELS = 40
TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def is_models_row(table: pd.DataFrame) -> pd.Series:
    if "source" in table and (marked := as_text(table["source"]).str.strip().str.lower() == "model").any():
        return marked
    if "model" not in table:
        return pd.Series(False, table.index)
    # R writes an empty cell as NA.
    names = as_text(table["model"]).fillna("na").str.strip().str.lower()
    return ~names.isin(["na", "human", "humans", "person", PEOPLE])


def identities(table: pd.DataFrame) -> pd.DataFrame:
    """Who answered each row, and about what."""
    require(table, *(name for name in (*USUAL_COLUMNS, *PERSON_COLUMNS) if name in table))
    is_model, who = is_models_row(table), first_present(table, *PERSON_COLUMNS)
    if not (key := first_present(table, "stimulus", "item")):
        raise FlorpError(
            "The table needs a column 'item' or 'stimulus', which says what each row is about.",
            code="no_item_column",
        )
    if not who and not is_model.all():
        raise FlorpError(
            "The table needs a column 'participant', which says who gave each answer.",
            code="no_participant_column",
        )
    stimulus = _filled(table[key])
    if key == "item" and first_present(table, "condition"):
        stimulus = (stimulus + ":" + as_labels(table["condition"]).fillna("")).str.removesuffix(":")
    person = _filled(table.loc[~is_model, who or key]).reindex(table.index)
    named = first_present(table[is_model], "model", *PERSON_COLUMNS)
    model = as_text(table[named]).fillna("model") if named else "model"
    item = as_labels(table["item"]).fillna(stimulus) if "item" in table else stimulus
    respondent = pd.Series(PEOPLE, table.index, dtype="str").mask(is_model, model)
    return pd.DataFrame({"respondent": respondent, "person": person, "stimulus": stimulus, "item": item})


def _filled(column: pd.Series) -> pd.Series:
    if (labels := as_labels(column).str.strip()).isna().any():
        raise FlorpError(
            "Column '{name}' is empty in row {row}. Fill it in.",
            code="empty_cell",
            name=column.name,
            row=labels.isna().idxmax(),
        )
    return labels


def choose_models(present: list[str], wanted: list[str]) -> list[str]:
    """Match by part of a name. An exact name matches only that model, even if other names contain it."""
    chosen = [] if wanted else present
    for text in wanted:
        fitting = [text] if text in present else [name for name in present if fold(text) in fold(name)]
        if not fitting:
            raise FlorpError(
                "No model's name holds '{part}'. {hint}",
                code="no_such_model",
                part=text,
                hint=suggestion(text, present) if present else "",
            )
        chosen += fitting
    if len(chosen := list(dict.fromkeys(chosen))) > MOST_MODELS:
        raise FlorpError(
            "There are {count} models, and the limit is {most_models}. Choose with {--models}.",
            code="too_many_models",
            count=len(chosen),
            most_models=MOST_MODELS,
        )
    return chosen


def correctness(column: pd.Series, notes: list[str]) -> pd.Series:
    spelt = as_text(column).str.strip().str.lower()
    values = as_numbers(as_text(column).mask(spelt.isin(TRUTH), spelt.map(TRUTH)), notes)
    if len(odd := column[values.notna() & ~values.isin([0, 1])]):
        raise FlorpError(
            "Column 'correct' needs 1 or 0, but row {row} holds '{odd}'.",
            code="not_one_or_zero",
            row=odd.index[0],
            odd=odd.iloc[0],
        )
    return values
