"""Telling an Ibex file's judgments from the other answers that it holds."""

import re

import pandas as pd

from analysis.columns import as_text
from analysis.prose import counted, listed

MOST_NAMED = 4


def is_converted(table: pd.DataFrame) -> bool:
    """Whether a table comes from an Ibex file, directly or through `florp convert`."""
    if table.empty or not {"participation", "controller", "type"} <= set(table.columns):
        return False
    # A study of control verbs has such columns too, but no time of receipt in its ids.
    return bool(re.match(r"\d{9,}-", str(table["participation"].iloc[0])))


def form_fields(table: pd.DataFrame) -> pd.Series:
    """The fields of forms that stand beside the task. Where most rows are fields, they are the task."""
    fields = _is_field(table)
    return fields & (2 * fields.sum() < len(table))


def task_rows(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows to analyse, and warnings where they still pool different answers. Other tables pass whole."""
    if not is_converted(table):
        return table, []
    warnings = []
    if (aside := form_fields(table)).any():
        warnings.append(
            f"Left out {counted(int(aside.sum()), 'form field')}. "
            f"For those, give --where controller={table['controller'][aside].iloc[0]}."
        )
        table = table[~aside]
    pooled = {"controller": table["controller"]}
    if "field" in table.columns:
        pooled["field"] = table["field"][~_is_field(table)]
    for column, cells in pooled.items():
        if len(sizes := cells.value_counts()) > 1:
            named = [f"{name} ({size:,})" for name, size in sizes.head(MOST_NAMED).items()]
            named += ["more"] * (len(sizes) > MOST_NAMED)
            warnings.append(
                f"This pools the rows of {listed(named)}. To choose, give --where {column}={sizes.index[0]}."
            )
            break
    if 0 < (practice := is_practice(table["type"])).sum() < len(table):
        warnings.append(
            f"This includes {counted(int(practice.sum()), 'row')} that may be practice, such as of the type "
            f"'{table['type'][practice].iloc[0]}'. To choose types, give --where type=… for each."
        )
    return table, warnings


def is_practice(types: pd.Series) -> pd.Series:
    return as_text(types).fillna("").str.contains("practi[cs]e", case=False)


def _is_field(table: pd.DataFrame) -> pd.Series:
    """Labs copy Form under names such as FormDE, and PCIbex calls it Html."""
    return as_text(table["controller"]).fillna("").str.contains("Form(?![a-z])|^Html$")
