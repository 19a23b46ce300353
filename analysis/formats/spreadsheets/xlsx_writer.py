"""Writing an xlsx workbook as a stream.

XlsxWriter and openpyxl give no bytes until the last row is written. For a full sheet that takes minutes,
and proxies commonly drop a download that is silent for one.
"""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZipFile

SHEET_ROWS = 1_048_576
# Under the size at which a zip entry needs the 64-bit format, which some spreadsheets cannot open.
SHEET_BYTES = 1_500_000_000
ROWS_PER_PIECE = 2_000

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml"
PROLOGUE = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SHEET_START = (
    f'{PROLOGUE}<worksheet xmlns="{MAIN}"><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews><sheetData>"
)
# XML cannot hold control characters. The format spells them _x0007_, so text of that shape is escaped too.
SPECIAL = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}


def write_workbook(
    file: io.RawIOBase, header: Sequence[str], batches: Iterable[Iterable[Sequence[object]]]
) -> Iterator[None]:
    """Write the rows, pausing whenever there are bytes to send. A full sheet continues on the next."""
    from openpyxl.utils import get_column_letter

    letters = [get_column_letter(place + 1) for place in range(len(header))]
    rows = chain.from_iterable(batches)
    row, sheets = next(rows, None), 0
    with ZipFile(cast(IO[bytes], file), "w", ZIP_DEFLATED, compresslevel=3) as archive:
        while row is not None or not sheets:
            sheets += 1
            with archive.open(f"xl/worksheets/sheet{sheets}.xml", "w") as sheet:
                number, size = 1, sheet.write(SHEET_START.encode() + _row(1, letters, header))
                while row is not None and number < SHEET_ROWS and size < SHEET_BYTES:
                    number += 1
                    size += sheet.write(_row(number, letters, row))
                    if number % ROWS_PER_PIECE == 0:
                        yield
                    row = next(rows, None)
                sheet.write(b"</sheetData></worksheet>")
        for name, xml in _package_files(range(1, sheets + 1)).items():
            with archive.open(name, "w") as entry:
                entry.write((PROLOGUE + xml).encode())


def _row(number: int, letters: Sequence[str], values: Sequence[object]) -> bytes:
    cells = []
    for letter, value in zip(letters, values, strict=True):
        if isinstance(value, str):
            text = f'<t xml:space="preserve">{SPECIAL.sub(_escape, value)}</t>'
            cells.append(f'<c r="{letter}{number}" t="inlineStr"><is>{text}</is></c>')
        elif isinstance(value, int | float) and math.isfinite(value):
            cells.append(f'<c r="{letter}{number}"><v>{+value}</v></c>')
    return f'<row r="{number}">{"".join(cells)}</row>'.encode()


def _escape(match: re.Match[str]) -> str:
    return ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"


def _package_files(sheets: range) -> dict[str, str]:
    def each(template: str) -> str:
        return "".join(template.replace("#", str(number)) for number in sheets)

    relationships = f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{{}}</Relationships>'
    return {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{CONTENT}.sheet.main+xml"/>'
        + each(f'<Override PartName="/xl/worksheets/sheet#.xml" ContentType="{CONTENT}.worksheet+xml"/>')
        + "</Types>",
        "_rels/.rels": relationships.format(
            f'<Relationship Id="rId1" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
        ),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">'
        "<bookViews><workbookView/></bookViews><sheets>"
        + each('<sheet name="Sheet#" sheetId="#" r:id="rId#"/>')
        + "</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": relationships.format(
            each(f'<Relationship Id="rId#" Type="{RELATIONS}/worksheet" Target="worksheets/sheet#.xml"/>')
        ),
    }
