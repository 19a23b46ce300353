"""Writing columns into a table's file, and leaving the rest of the file as its author had it."""

from __future__ import annotations

import codecs
import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from analysis.columns import fold
from analysis.errors import FlorpError
from analysis.fault_locations import file_fault
from analysis.formats.spreadsheets.delimited import DELIMITERS
from analysis.formats.tables import ZIP, parse_table
from analysis.formats.text import decode
from analysis.lazy_imports import pd

SetCell = Callable[[int, int, str], object]
"""Takes a row and a column, both from 1, and the text."""


def with_columns(
    content: bytes,
    name: str,
    table: pd.DataFrame,
    columns: pd.DataFrame,
    encoding: str | None = None,
    sheet: str | None = None,
) -> bytes:
    """The file with `columns` added, or replaced if it has them. `table` is the file as it was read.

    The new file is read back, and refused unless it holds exactly the old table and the new columns.
    """
    if table.empty:
        raise file_fault(name, "there are no rows below the header. Add them.", code="no_rows")
    wanted = table.assign(**{str(key): cells for key, cells in columns.items()})
    if content.startswith(ZIP):
        candidates = _workbooks(content, name, table, columns, sheet)
    else:
        candidates = _delimited(content, name, table, columns, encoding)
    for candidate in candidates:
        with suppress(FlorpError):
            found = parse_table(
                candidate, name, expected=list(wanted.columns), encoding=encoding, sheet=sheet
            )
            if found.to_dict("list") == wanted.to_dict("list"):
                return candidate
    raise file_fault(
        name,
        "columns cannot be added to this file without changing others. Save the table as CSV in UTF-8.",
        code="columns_not_added",
    )


def _delimited(
    content: bytes, name: str, table: pd.DataFrame, columns: pd.DataFrame, encoding: str | None
) -> Iterator[bytes]:
    """A candidate for each delimiter that the file may have. It is in UTF-8 unless its encoding was named."""
    with suppress(FlorpError, csv.Error, UnicodeError):
        text = decode(content, name, encoding)
        # Excel reads UTF-8 rightly only after a byte order mark.
        is_plain_utf8 = text.encode() == content and not content.startswith(codecs.BOM_UTF8)
        for delimiter in DELIMITERS:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))

            def set_cell(row: int, column: int, cell: str, rows: list[list[str]] = rows) -> None:
                rows[row - 1] += [""] * (column - len(rows[row - 1]))
                rows[row - 1][column - 1] = cell

            if _write(rows, set_cell, table, columns) and (
                len(table.columns) > 1 or delimiter == _usual(name)
            ):
                ending = "\r\n" if "\r\n" in text else "\n"
                csv.writer(out := io.StringIO(), delimiter=delimiter, lineterminator=ending).writerows(rows)
                yield out.getvalue().encode(encoding or ("utf-8" if is_plain_utf8 else "utf-8-sig"))


def _usual(name: str) -> str:
    return "," if name.lower().endswith(".csv") else "\t"


def _workbooks(
    content: bytes, name: str, table: pd.DataFrame, columns: pd.DataFrame, sheet: str | None
) -> Iterator[bytes]:
    """A candidate for each sheet that the table may be on."""
    from zipfile import ZipFile

    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(content), rich_text=True)
    has_formulas = any(cell.data_type == "f" for each in book for row in each.iter_rows() for cell in row)
    if has_formulas or any("/drawings/drawing" in path for path in ZipFile(io.BytesIO(content)).namelist()):
        raise file_fault(
            name,
            "this workbook has formulas, charts or pictures, which adding a column would damage. Save the "
            "table as CSV.",
            code="workbook_not_plain",
        )
    for title in [each.title for each in book if sheet is None or fold(each.title) == fold(sheet)]:
        book = load_workbook(io.BytesIO(content), rich_text=True)
        if _write(list(book[title].values), book[title].cell, table, columns):
            book.save(out := io.BytesIO())
            yield out.getvalue()


def _write(rows: list[Any], set_cell: SetCell, table: pd.DataFrame, columns: pd.DataFrame) -> bool:
    """Write the columns beside the table's. Return False if these rows do not hold the table."""
    if table.index[-1] > len(rows):
        return False
    names = set(map(fold, table.columns))
    above = [[fold("" if cell is None else cell) for cell in row] for row in rows[: table.index[0] - 1]]
    top = max(range(len(above)), key=lambda at: len(names.intersection(above[at])), default=None)
    if top is None or names.isdisjoint(header := above[top]):
        return False
    filled = (at for row in rows[top:] for at, cell in enumerate(row, 1) if cell not in (None, ""))
    width = max(filled)
    for key, cells in columns.items():
        if fold(key) in header:
            column = header.index(fold(key)) + 1
        else:
            column = width = width + 1
            set_cell(top + 1, column, str(key))
        for row, cell in cells.items():
            set_cell(int(row), column, cell)
    return True
