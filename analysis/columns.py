"""Reading a table's columns, whether they came from a file (all text) or from a caller's DataFrame."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from analysis.errors import FlorpError, suggestion
from analysis.lazy_imports import np, pd
from analysis.messages import Message, setting
from analysis.name_matching import fold

# How R, pandas, spreadsheets, SPSS and Stata write a missing number.
MISSING_NUMBERS = ("NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", ".")
# In a column of numbers these count as missing, in upper or lower case. In a factor they are levels.
PERHAPS_MISSING = {
    *map(str.lower, MISSING_NUMBERS),
    "null",
    "none",
    "nil",
    "missing",
    "undefined",
    *"-–—?",
    "--",
}
DECIMAL_COMMA = r"[+-]?([0-9]*|[0-9]{1,3}(\.[0-9]{3})+),[0-9]+([eE][+-]?[0-9]+)?"
THOUSANDS_COMMA = r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?"
THOUSANDS_POINT = r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}"
# Full-width digits, the minus sign, and the unbreakable spaces that set thousands apart.
TYPOGRAPHIC = str.maketrans("０１２３４５６７８９．－−", "0123456789.--", "\xa0\u202f")


def match_headers(table: pd.DataFrame, expected: Iterable[str]) -> pd.DataFrame:
    """Respell the headers that differ from an expected name only by case or spaces, or a space for its _."""
    expected, headers = list(expected), table.columns.tolist()
    renamed: dict[str, str] = {}
    for gap in "_ ":
        for name in [name for name in expected if name not in {*headers, *renamed.values()}]:
            spare = (header for header in headers if header not in expected and header not in renamed)
            alike = [header for header in spare if fold(header) == fold(name.replace("_", gap))]
            if len(alike) == 1:
                renamed[alike[0]] = name
    return table.rename(columns=renamed)


def require(table: pd.DataFrame, *names: str) -> None:
    for name in names:
        if name not in table.columns:
            hint = suggestion(name, map(str, table.columns))
            raise FlorpError(
                "The table has no column '{column}'. {hint}", code="no_column", column=name, hint=hint
            )
        if list(table.columns).count(name) > 1:
            raise FlorpError(
                "The table has several columns called '{column}'. Rename all but one.",
                code="repeated_column",
                column=name,
            )


def find_column(table: pd.DataFrame, named: str | None, *usual: str) -> str | None:
    """The column that a setting names, or else the first usual one that holds anything."""
    found = named or first_present(table, *usual)
    if found:
        require(table, found)
    return found


def need_column(table: pd.DataFrame, named: str | None, usual: Sequence[str], what: str, key: str) -> str:
    """Like `find_column`, but raise an error that asks for the setting `key`. `what` names the contents."""
    found = named or first_present(table, *usual)
    if found and found in table.columns:
        require(table, found)
        return found
    if not found and (empty := [name for name in usual if name in table.columns]):
        raise FlorpError(
            "The column '{column}' is empty. Fill it, or name another for {what} with {setting}.",
            code="empty_column",
            column=empty[0],
            what=what,
            setting=setting(key),
        )
    raise FlorpError(
        "The table has no column '{column}' for {what}. Name one with {setting}. {hint}",
        code="no_column",
        column=found or usual[0],
        what=what,
        setting=setting(key),
        hint=suggestion(found or usual[0], map(str, table.columns)),
    )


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
    place = "Column '{column}' needs numbers, but row {row} holds '{cell}'. "
    for cells, code, fix in (
        (column[wrong], "not_a_number", "Correct it, or leave the cell empty."),
        (
            column[ambiguous],
            "ambiguous_number",
            "That can be read in two ways: write decimals with a point, and thousands bare.",
        ),
    ):
        if len(cells):
            raise FlorpError(
                place + fix, code=code, column=column.name, row=cells.index[0], cell=cells.iloc[0]
            )
    marked = column[column.notna() & numbers.isna()]
    if warnings is not None and len(marked):
        warnings.append(
            Message(
                "In column '{column}', '{mark}' counts as a missing number "
                "({count:,} of {total:,} rows, first in row {row}).",
                code="missing_mark",
                column=column.name,
                mark=marked.iloc[0],
                count=len(marked),
                total=len(column),
                row=marked.index[0],
            )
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


def numbers_with_a_unit(column: pd.Series) -> list[str]:
    """A warning if the cells are labels only because each has the same unit, as in `812 ms`."""
    cells = pd.Series(column.dropna().unique(), dtype="str")
    units = cells.str.replace(r"[+-]?[0-9]([0-9.,]*[0-9])?", "0", n=1, regex=True)
    if (
        len(cells) < 2
        or units.nunique() > 1
        or not re.fullmatch(r"[$€£] ?0|0 ?[^0-9\s]{1,12}", units.iloc[0])
    ):
        return []
    return [
        Message(
            "In column '{column}', cells such as '{cell}' count as labels. For numbers, take out their unit.",
            code="numbers_with_unit",
            column=column.name,
            cell=cells.iloc[0],
        )
    ]


def _merged_spellings(column: pd.Series, numbers: pd.Series) -> list[str]:
    """A warning if two cells are one number, as the verb classes 9.1 and 9.10 are."""
    first = (~column.duplicated() & numbers.notna()).to_numpy()
    # 9 and 9.0 are not different labels.
    spellings = as_text(column[first]).str.strip().str.replace(r"[.,]0+$", "", regex=True)
    for _, alike in spellings[numbers[first].duplicated(keep=False)].groupby(numbers[first]).unique().items():
        if len(alike) > 1:
            return [
                Message(
                    "In column '{column}', '{one}' and '{other}' count as the same number. "
                    "If they are different labels, put a letter before each label.",
                    code="labels_are_one_number",
                    column=column.name,
                    one=alike[0],
                    other=alike[1],
                )
            ]
    return []


def as_labels(column: pd.Series) -> pd.Series:
    """Ids or levels as text, so that 007 is not 7 and é has one spelling."""
    labels = as_text(column)
    return labels if labels.dropna().str.isascii().all() else labels.str.normalize("NFC")


def as_ranks(column: pd.Series, order: Sequence[str]) -> pd.Series:
    """Each cell's place in `order`, from 1, or an error that names the first cell that is not in it."""
    scale = as_labels(pd.Series(order, dtype="str"))
    if not scale.is_unique:
        raise FlorpError(
            "{--order} names a category twice. List each once, from lowest to highest.",
            code="repeated_in_order",
        )
    if pd.api.types.is_bool_dtype(column) and is_numeric(scale):
        column = column.astype(float)
    labels, places = as_labels(column), np.arange(1.0, len(scale) + 1)
    ranks = labels.map(dict(zip(scale, places, strict=True))).astype(float)
    unlisted = labels.notna() & ranks.isna()
    if unlisted.any() and is_numeric(labels[unlisted | labels.str.contains("[0-9]")]):
        # By value, 3 and 3.0 are one rating, and a mark such as null is missing.
        numbers, points = _read_numbers(labels)[0], _read_numbers(scale)[0]
        ranks = ranks.fillna(numbers.map(dict(zip(points.dropna(), places[points.notna()], strict=True))))
        unlisted = numbers.notna() & ranks.isna()
    if len(wrong := labels[unlisted]):
        raise FlorpError(
            "Row {row} of '{column}' holds '{cell}', which is not on the scale ({scale}). "
            "Correct it, or list it in {--order}.",
            code="not_on_scale",
            row=wrong.index[0],
            column=column.name,
            cell=wrong.iloc[0],
            scale=", ".join(order),
        )
    return ranks


def unknown_order(column: pd.Series) -> FlorpError:
    """The error for ratings that are words, where nobody has said how they are ordered."""
    words = column[_read_numbers(column)[1]]
    return FlorpError(
        "Column '{column}' needs numbers, but row {row} holds '{cell}'. If the ratings are words, list them "
        "from lowest to highest with {--order}. If not, correct the cell.",
        code="unknown_order",
        column=column.name,
        cell=words.iloc[0],
        row=words.index[0],
    )


def lookalikes(labels: pd.Series) -> list[str]:
    """A warning if two labels differ only in case, spacing, or a final `.` or `.0`, as typos do."""
    distinct = pd.Series(labels.dropna().unique(), dtype="str")
    plain = distinct.str.normalize("NFKC").str.lower().str.replace(r"\s+|\.0*$", "", regex=True)
    if plain.is_unique:
        return []
    one, other, *_ = distinct[plain == plain[plain.duplicated()].iloc[0]]
    return [
        Message(
            "In column '{column}', '{one}' and '{other}' count as different. "
            "If they mean the same, spell them alike.",
            code="lookalike_labels",
            column=labels.name,
            one=one,
            other=other,
        )
    ]


def perhaps_missing(labels: pd.Series) -> list[str]:
    """A warning for each label, such as `none`, that may have been meant as a missing value."""
    distinct = pd.Series(labels.dropna().unique(), dtype="str")
    return [
        Message(
            "'{label}' stands among words in '{column}', so it is a category. "
            "Empty those cells if it means missing.",
            code="perhaps_missing",
            label=label,
            column=labels.name,
        )
        for label in distinct[distinct.str.lower().isin(PERHAPS_MISSING)]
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
    missing = cells.isin(["", *MISSING_NUMBERS])
    if np.isfinite(values).any():
        missing |= cells.str.lower().isin(PERHAPS_MISSING)
    wrong = ~np.isfinite(values) & ~missing.to_numpy()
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
