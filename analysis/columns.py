"""Reading a table's columns, whether they came from a file (all text) or from a caller's DataFrame."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis.errors import FlorpError, suggestion


def fold(header: object) -> str:
    """A header as it is compared: case and stray spaces do not count."""
    return " ".join(str(header).split()).casefold()


def match_headers(table: pd.DataFrame, expected: Iterable[str]) -> pd.DataFrame:
    """Respell the headers that differ from an expected name only by case or spaces."""
    expected = list(expected)
    renamed = {}
    for name in expected:
        alike = [header for header in table.columns if fold(header) == fold(name) and header not in expected]
        if name not in table.columns and len(alike) == 1:
            renamed[alike[0]] = name
    return table.rename(columns=renamed)


def require(table: pd.DataFrame, *names: str) -> None:
    for name in names:
        if name not in table.columns:
            raise FlorpError(f"The table has no column '{name}'. {suggestion(name, map(str, table.columns))}")


def as_text(column: pd.Series) -> pd.Series:
    """The column as text, with NA kept. A whole number reads 3, never 3.0."""
    if pd.api.types.is_float_dtype(column):
        column = column.map(lambda value: repr(float(value)).removesuffix(".0"), na_action="ignore")
    return column.astype("str")


def as_numbers(column: pd.Series) -> pd.Series:
    """The column as floats, or an error that names the first cell that is no number."""
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    wrong = column[column.notna() & ~np.isfinite(numbers)]
    if len(wrong):
        raise FlorpError(
            f"Column '{column.name}' needs numbers, but row {wrong.index[0]} holds '{wrong.iloc[0]}'. "
            "Correct it, or leave the cell empty."
        )
    return numbers


def is_numeric(column: pd.Series) -> bool:
    """Whether every value that is present is a number."""
    try:
        as_numbers(column)
    except FlorpError:
        return False
    return True
