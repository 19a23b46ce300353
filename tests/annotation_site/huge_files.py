"""Small files that stand for gigabytes."""

import gzip
import io
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
from openpyxl import Workbook
from pyarrow.parquet import write_table

LONG_TEXT = "x" * 32_000


def zipped(files):
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def nested_aliases():
    levels = (f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 10)}]\n" for n in range(10))
    return "l0: &l0 word\n" + "".join(levels)


def aliases_of_a_long_text():
    return f"title: &t {'x' * 200_000}\nrow: &r [{'*t, ' * 200}]\nrows: [{'*r, ' * 200}]\n"


def gzip_of_5_gb():
    return gzip.compress(b"sentence\n") + gzip.compress(b"A sentence.\n" * 850_000) * 500


def _workbook(sheet, after=""):
    """With this after a header and a row that holds LONG_TEXT."""
    book, saved = Workbook(), io.BytesIO()
    book.active.append(["sentence", "number"])
    book.active.append([LONG_TEXT, 1])
    book.save(saved)
    with ZipFile(saved) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    part = "xl/worksheets/sheet1.xml"
    return zipped(parts | {part: parts[part].replace("</sheetData>", f"{sheet}</sheetData>{after}")})


def workbook_of_padding():
    return _workbook(" " * 101_000_000)


def workbook_of_one_merged_cell():
    rows = "".join(f'<row r="{n}"><c r="B{n}"><v>1</v></c></row>' for n in range(3, 100_000))
    return _workbook(rows, '<mergeCells><mergeCell ref="A2:A99999"/></mergeCells>')


def _parquet(cells):
    saved = io.BytesIO()
    write_table(pa.table({"sentence": cells}), saved, store_schema=False)
    return saved.getvalue()


def parquet_of_one_text():
    return _parquet(pa.DictionaryArray.from_arrays(pa.repeat(0, 190_000), [LONG_TEXT]))


def parquet_of_empty_rows():
    return _parquet(pa.chunked_array([pa.nulls(1_000_000, pa.int64())] * 60))


def short_rows_under_a_wide_header():
    header = ",".join(["sentence", *(f"c{n}" for n in range(4999))])
    return header + "\n" + (",".join("a" * 5000) + "\n") * 60 + "A sentence.\n" * 190_000


def a_new_key_on_each_line():
    return "".join(f'{{"key{n}": 1}}\n' for n in range(40_000))
