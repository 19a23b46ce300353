"""Reading the table in an xlsx workbook."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any
from zipfile import ZipFile

import pandas as pd
from openpyxl import load_workbook
from openpyxl.utils import column_index_from_string, range_boundaries

from analysis.columns import fold
from analysis.errors import suggestion
from analysis.fault_locations import file_fault, in_file
from analysis.formats import grid
from analysis.formats.grid import HEAD_ROWS, MAX_COLUMNS, Row, filled, find_header, matches, too_many_rows
from analysis.formats.packing import check_size
from analysis.formats.spreadsheets.cell_formats import shown
from analysis.messages import Message
from analysis.prose import some

SHEET_FILE = re.compile(r"xl/worksheets/[^/]+\.xml")
# openpyxl's streaming reader reports none of these, so they are looked up in the sheet's XML.
ROW_WITH_VALUE = re.compile(rb"</(?:v|is)>.*?(?:</row>|\Z)", re.DOTALL)
ROW_NUMBER = re.compile(rb'<row [^>]*?\br="([0-9]+)"')
MERGED_RANGE = re.compile(rb'<mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
FILLED_COLUMN = re.compile(rb'<c r="([A-Z]+)[0-9]+"[^>]*>(?:<f[^<]*(?:</f>)?)?<(?:v|is)>')
UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+)([0-9]+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def parse_workbook(
    content: bytes,
    name: str,
    expected: Collection[str],
    sheet: str | None,
    max_rows: int | None,
    max_bytes: int | None,
) -> pd.DataFrame:
    with warnings.catch_warnings(), ZipFile(io.BytesIO(content)) as archive:
        warnings.filterwarnings("ignore", module="openpyxl")
        sheets = {path: archive.read(path) for path in archive.namelist() if SHEET_FILE.fullmatch(path)}
        # Merely opening a large workbook takes openpyxl many seconds.
        if (
            max_rows is not None
            and sheets
            and all(_has_more_rows(xml, max_rows + HEAD_ROWS) for xml in sheets.values())
        ):
            raise too_many_rows(name, max_rows)
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        worksheet, notes = _choose_sheet(book.worksheets, name, expected, sheet)
        xml = sheets.get(worksheet._worksheet_path) or archive.read(worksheet._worksheet_path)
        head = _head(worksheet)
        place = find_header(head, expected)
        if place is None:
            raise grid.no_table(name)
        # Cells to the right of the last name are a nameless column.
        columns = {column_index_from_string(each[1].decode()) for each in FILLED_COLUMN.finditer(xml)}
        header = [*head[place], *[""] * (min(max(columns, default=0), MAX_COLUMNS) - len(head[place]))]
        grid.check_width(header, name)
        if max_rows is not None and _has_more_rows(xml, max_rows + sum(map(any, head[: place + 1]))):
            raise too_many_rows(name, max_rows)
        if b"<f" in xml and (formula := UNCALCULATED.search(xml)):
            raise file_fault(
                name,
                "the formula in column {column} has never been calculated. Open the file in a "
                "spreadsheet, and save it.",
                code="uncalculated_formula",
                row=int(formula[2]),
                column=formula[1].decode(),
            )
        rows = _fill_merged(enumerate(_rows(worksheet, len(header), _last_row(xml)), 1), xml, place + 1)
        below = _within_size(islice(rows, place + 1, None), name, max_bytes)
        body = grid.collect(below, place + 2, len(header), name, max_rows, max_bytes)
    table = grid.tidy(header, place + 1, body, name, expected)
    table.attrs |= {"warnings": notes + table.attrs["warnings"], "sheet": worksheet.title}
    return table


def read_headers(content: bytes, expected: Collection[str]) -> dict[str, Row]:
    """The header of each visible sheet that holds a table, by the sheet's name."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        heads = {each.title: _head(each) for each in book.worksheets if each.sheet_state == "visible"}
    places = {title: find_header(head, expected) for title, head in heads.items()}
    return {
        title: heads[title][place]
        for title, place in places.items()
        if place is not None and any(map(filled, heads[title][place + 1 :]))
    }


def _has_more_rows(xml: bytes, rows: int) -> bool:
    return any(islice(ROW_WITH_VALUE.finditer(xml), rows, None))


def _last_row(xml: bytes) -> int | None:
    """The number of the last row with a value. Formatting often continues for a million rows."""
    end = max(xml.rfind(b"</v>"), xml.rfind(b"</is>"), 0)
    row = ROW_NUMBER.match(xml, xml.rfind(b"<row", 0, end))
    return int(row[1]) if row else None


def _choose_sheet(
    sheets: list[Any], name: str, expected: Collection[str], wanted: str | None
) -> tuple[Any, list[Message]]:
    if wanted is not None:
        for worksheet in sheets:
            if fold(worksheet.title) == fold(wanted):
                return worksheet, []
        titles = [worksheet.title for worksheet in sheets]
        raise file_fault(
            name,
            "there is no sheet '{wanted}'. {hint}",
            code="no_such_sheet",
            wanted=wanted,
            hint=suggestion(wanted, titles),
        )
    scores = {}
    for worksheet in sheets:
        head = _head(worksheet)
        if worksheet.sheet_state == "visible" and (place := find_header(head, expected)) is not None:
            is_table = any(map(filled, head[place + 1 :]))
            scores[worksheet] = (matches(head[place], expected), is_table, filled(head[place]) > 1)
    best = [worksheet for worksheet, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise grid.which_sheet(name, [worksheet.title for worksheet in best])
    chosen = (best or sheets)[0]
    # Another sheet with some of the same columns may be the one that was meant, or more of the table.
    others = [each.title for each, score in scores.items() if each is not chosen and all(score)]
    note = Message(
        "read the sheet '{sheet}', and not {others}.",
        code="sheet_chosen",
        severity="note",
        sheet=chosen.title,
        others=some(f"'{title}'" for title in others),
    )
    return chosen, [in_file(name, note)] if others else []


def _head(worksheet: Any) -> list[Row]:
    return list(islice(_rows(worksheet), HEAD_ROWS))


def _rows(worksheet: Any, width: int | None = None, last: int | None = None) -> Iterator[list[str]]:
    # Some programs record a wrong size for the sheet.
    worksheet.reset_dimensions()
    for cells in worksheet.iter_rows(max_col=width, max_row=last):
        row = ["" if cell.value is None else shown(cell.value, cell.number_format) for cell in cells]
        while width is None and row and not row[-1]:
            row.pop()
        yield row


def _fill_merged(rows: Iterator[tuple[int, list[str]]], xml: bytes, below: int) -> Iterator[Row]:
    """A cell that is merged down several rows belongs to each of them."""
    starts = defaultdict(list)
    for merged in MERGED_RANGE.findall(xml):
        column, top, _, bottom = range_boundaries(merged.decode())
        if top > below:
            starts[top].append((column - 1, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for number, row in rows:
        carried |= {
            place: (row[place], bottom) for place, bottom in starts.get(number, ()) if place < len(row)
        }
        for place, (cell, bottom) in carried.items():
            if number <= bottom and any(row):
                row[place] = cell
        yield row


def _within_size(rows: Iterator[Row], name: str, max_bytes: int | None) -> Iterator[Row]:
    """A workbook stores a repeated text once, so a small file can hold a very large table."""
    characters = 0
    for row in rows:
        characters += sum(map(len, row))
        check_size(characters, name, max_bytes)
        yield row
