"""Reading a table's columns, whether they came from a file (all text) or from a caller's DataFrame."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis.errors import FlorpError, suggestion

# How R, pandas, spreadsheets, SPSS and Stata write a missing number. Among words, these are words.
MISSING_NUMBERS = ("NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", ".")
# These may as well be a category, such as "none of these".
PERHAPS_MISSING = {*map(str.lower, MISSING_NUMBERS), "null", "none", "missing", "-", "--", "–", "?"}
DECIMAL_COMMA = r"[+-]?([0-9]*|[0-9]{1,3}(\.[0-9]{3})+),[0-9]+([eE][+-]?[0-9]+)?"
THOUSANDS_COMMA = r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?"
THOUSANDS_POINT = r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}"
# Full-width digits, the minus sign, and the unbreakable spaces that set thousands apart.
TYPOGRAPHIC = str.maketrans("０１２３４５６７８９．－−", "0123456789.--", "\xa0\u202f")


def fold(header: object) -> str:
    """A header as it is compared: case and stray spaces do not count."""
    return " ".join(unicodedata.normalize("NFC", str(header)).split()).casefold()


def match_headers(table: pd.DataFrame, expected: Iterable[str]) -> pd.DataFrame:
    """Respell the headers that differ from an expected name only by case or spaces, or a space for its _."""
    expected = list(expected)
    renamed: dict[str, str] = {}
    for gap in "_ ":
        for name in [name for name in expected if name not in {*table.columns, *renamed.values()}]:
            spare = (header for header in table.columns if header not in expected and header not in renamed)
            if (
                len(alike := [header for header in spare if fold(header) == fold(name.replace("_", gap))])
                == 1
            ):
                renamed[alike[0]] = name
    return table.rename(columns=renamed)


def require(table: pd.DataFrame, *names: str) -> None:
    for name in names:
        if name not in table.columns:
            raise FlorpError(f"The table has no column '{name}'. {suggestion(name, map(str, table.columns))}")
        if list(table.columns).count(name) > 1:
            raise FlorpError(f"The table has several columns called '{name}'. Rename all but one.")


def first_present(table: pd.DataFrame, *names: str) -> str | None:
    """The first of these columns that the table has, with something in it."""
    return next((name for name in names if name in table.columns and table[name].notna().any()), None)


def as_text(column: pd.Series) -> pd.Series:
    """The column as text, with NA kept. A whole number reads 3, never 3.0."""
    if pd.api.types.is_float_dtype(column):
        column = column.map(lambda value: repr(float(value)).removesuffix(".0"), na_action="ignore")
    return column.astype("str")


def as_numbers(column: pd.Series, warnings: list[str] | None = None) -> pd.Series:
    """The column as floats, or an error that names the first cell that is no number.

    Decimal commas are read, and cells such as `NA` are missing, which is noted in `warnings`.
    """
    numbers, wrong, ambiguous = _read_numbers(column)
    for cells, fix in (
        (column[wrong], "Correct it, or leave the cell empty."),
        (column[ambiguous], "That can be read in two ways: write decimals with a point, and thousands bare."),
    ):
        if len(cells):
            raise FlorpError(
                f"Column '{column.name}' needs numbers, but row {cells.index[0]} holds '{cells.iloc[0]}'. "
                + fix
            )
    marked = column[column.notna() & numbers.isna()]
    if warnings is not None and len(marked):
        warnings.append(
            f"In column '{column.name}', '{marked.iloc[0]}' counts as a missing number "
            f"({len(marked):,} of {len(column):,} rows, first in row {marked.index[0]})."
        )
    return numbers


def is_numeric(column: pd.Series) -> bool:
    """Whether every value that is present is a number, or a mark such as `NA` for a missing one."""
    return not _read_numbers(column)[1].any()


def as_values(column: pd.Series, warnings: list[str] | None = None) -> pd.Series:
    """The column as floats if every value is a number, and otherwise as text."""
    if not is_numeric(column):
        return as_labels(column)
    numbers = as_numbers(column, warnings)
    if warnings is not None:
        warnings += _merged_spellings(column, numbers)
    return numbers


def _merged_spellings(column: pd.Series, numbers: pd.Series) -> list[str]:
    """A warning if two cells are one number, as the verb classes 9.1 and 9.10 are."""
    first = (~column.duplicated() & numbers.notna()).to_numpy()
    # A whole number with or without its .0 is no class of its own.
    spellings = as_text(column[first]).str.strip().str.replace(r"[.,]0+$", "", regex=True)
    for _, alike in spellings[numbers[first].duplicated(keep=False)].groupby(numbers[first]).unique().items():
        if len(alike) > 1:
            return [
                f"In column '{column.name}', '{alike[0]}' and '{alike[1]}' count as the same number. "
                "If they are different labels, put a letter before each label."
            ]
    return []


def as_labels(column: pd.Series) -> pd.Series:
    """Ids or levels as text, so that 007 is not 7 and é has one spelling. Among numbers, `NA` is missing."""
    labels = as_text(column)
    if not labels.dropna().str.isascii().all():
        labels = labels.str.normalize("NFC")
    marked = labels.isin(MISSING_NUMBERS)
    return labels.mask(marked) if marked.any() and is_numeric(labels) else labels


def lookalikes(labels: pd.Series) -> list[str]:
    """A warning if two labels differ only as a slip makes them: in case, spacing, or a final `.` or `.0`."""
    distinct = pd.Series(labels.dropna().unique(), dtype="str")
    plain = distinct.str.normalize("NFKC").str.lower().str.replace(r"\s+|\.0*$", "", regex=True)
    if plain.is_unique:
        return []
    one, other, *_ = distinct[plain == plain[plain.duplicated()].iloc[0]]
    return [
        f"In column '{labels.name}', '{one}' and '{other}' count as different. "
        "If they mean the same, spell them alike."
    ]


def perhaps_missing(labels: pd.Series) -> list[str]:
    """A warning for each category that is spelled as some people spell a missing value."""
    distinct = pd.Series(labels.dropna().unique(), dtype="str")
    doubtful = distinct.str.lower().isin(PERHAPS_MISSING)
    among = "numbers" if is_numeric(distinct[~doubtful]) and not doubtful.all() else "words"
    return [
        f"'{label}' stands among {among} in '{labels.name}', so it is a category. "
        "Empty those cells if it means missing."
        for label in distinct[doubtful]
    ]


def natural_order(labels: Iterable[str]) -> list[str]:
    """The labels sorted by value if all are numbers, and otherwise by their characters."""
    ordered = pd.Series(sorted(labels), dtype="str")
    numbers, wrong, _ = _read_numbers(ordered)
    return list(ordered if wrong.any() else ordered.iloc[np.argsort(numbers.to_numpy(), kind="stable")])


def _read_numbers(column: pd.Series) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    """The numbers, the cells that hold something else, and those that could be either of two numbers."""
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.astype(float)
        return numbers, np.isinf(numbers.to_numpy()), np.zeros(len(column), dtype=bool)
    if column.dtype == object:
        column = column.map(lambda cell: int(cell) if isinstance(cell, bool | np.bool_) else cell)
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    cells = pd.Series(distinct).astype("str").fillna("").str.strip()
    if not cells.str.isascii().all():
        cells = cells.str.translate(TYPOGRAPHIC)
    cells, ambiguous = _with_decimal_points(cells)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float)
    wrong = ~np.isfinite(values) & ~cells.isin(["", *MISSING_NUMBERS]).to_numpy()
    return pd.Series(values[codes], index=column.index, name=column.name), wrong[codes], ambiguous[codes]


def _with_decimal_points(cells: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """Respell commas. The column's other cells say whether 1,234 is about one or about a thousand."""
    if not cells.str.contains(",", regex=False).any():
        return cells, np.zeros(len(cells), dtype=bool)
    decimal, thousands = cells.str.fullmatch(DECIMAL_COMMA), cells.str.fullmatch(THOUSANDS_COMMA)
    if (decimal & ~thousands).any():
        respelled = cells.str.replace(".", "").str.replace(",", ".")
        return cells.mask(decimal, respelled), cells.str.fullmatch(THOUSANDS_POINT).to_numpy()
    settled = (thousands & ~decimal).any()
    return cells.mask(thousands, cells.str.replace(",", "")), (thousands & (not settled)).to_numpy()
