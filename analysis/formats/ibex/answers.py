"""Telling an Ibex file's judgments from the other answers that it holds."""

import re

import pandas as pd

from analysis.columns import as_text
from analysis.messages import Message
from analysis.prose import counted


def is_converted(table: pd.DataFrame) -> bool:
    """Whether a table comes from an Ibex file, directly or through `florp convert`."""
    if table.empty or not {"participation", "controller", "type"} <= set(table.columns):
        return False
    # A study of control verbs has such columns too, but no time of receipt in its ids.
    return bool(re.match(r"\d{9,}-", str(table["participation"].iloc[0])))


def holds_ratings(table: pd.DataFrame) -> bool:
    """Whether an Ibex file's rows all come from a controller that shows a rating scale."""
    return is_converted(table) and bool(table["controller"].isin(["AcceptabilityJudgment", "Scale"]).all())


def form_fields(table: pd.DataFrame) -> pd.Series:
    """Mark the rows that are form fields, unless half or more are: then the forms are the task."""
    fields = is_field(table)
    return fields & (2 * fields.sum() < len(table))


def task_rows(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """An Ibex file's rows without its forms' fields, and a note that says so. Other tables are unchanged."""
    if not is_converted(table) or not (aside := form_fields(table)).any():
        return table, []
    note = Message(
        "Left out {fields}. For those, give {--where:controller={controller}}.",
        code="form_fields_left_out",
        severity="note",
        fields=counted(int(aside.sum()), "form field"),
        controller=table["controller"][aside].iloc[0],
    )
    return table[~aside], [note]


def is_practice(types: pd.Series) -> pd.Series:
    return as_text(types).fillna("").str.contains("practi[cs]e", case=False)


def is_field(table: pd.DataFrame) -> pd.Series:
    """Labs copy Form under names such as FormDE, and PCIbex calls it Html."""
    return as_text(table["controller"]).fillna("").str.contains("Form(?![a-z])|^Html$")
