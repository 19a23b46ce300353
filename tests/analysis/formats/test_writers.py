import csv
import io
import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from analysis.formats import writers
from analysis.formats.spreadsheets import xlsx_writer
from analysis.formats.tables import parse_table
from analysis.formats.writers import FORMATS, Column, ColumnBatch, SharedCells, frame_to_csv

COLUMNS = [
    Column("item", "text"),
    Column("response", "text", True),
    Column("n", "integer"),
    Column("x", "number"),
]
ROWS = [("-ed", "=1+1", 1, -0.5), ("007", "-3", None, None), ("שלום", 'a, "b"\n<c> & \x07 _x0007_', 2, 1e-7)]


def export(format, batches, **options):
    return b"".join(FORMATS[format].write(COLUMNS, batches, **options))


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_reads_back_as_it_was(format):
    table = parse_table(export(format, [ROWS[:1], [], ROWS[1:]], exact=True), f"t.{format}")
    assert list(table) == [column.name for column in COLUMNS]
    assert table.to_numpy().tolist() == [["" if cell is None else str(cell) for cell in row] for row in ROWS]


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
def test_an_empty_export_is_a_header(format):
    assert parse_table(export(format, []), f"t.{format}").shape == (0, 4)


@pytest.mark.parametrize("format", FORMATS)
def test_bytes_leave_before_the_last_batch_is_read(format, monkeypatch):
    monkeypatch.setattr(writers, "PARQUET_GROUP_ROWS", 3000)
    batches = iter([ROWS * 1000] * 50)
    pieces = FORMATS[format].write(COLUMNS, batches)
    assert next(pieces) + next(pieces)
    assert len(list(batches)) > 45


@pytest.mark.parametrize("text", ["=1+1", "+a", "-2+3", "@x", "\tx", "\rx", "  =x", "＝x"])
def test_typed_formulas_are_defused_in_csv(text):
    assert csv_rows(export("csv", [[("-ed", text, -1, None)]]))[1] == ["-ed", f"'{text}", "-1", ""]


@pytest.mark.parametrize("text", ["-3", "+2.5", "-1e3", "a=b", "a\rb"])
def test_other_typed_text_is_left_alone(text):
    assert csv_rows(export("csv", [[("a", text, 1, 1)]]))[1][1] == text


def test_types_survive_where_the_format_has_them():
    sheet = load_workbook(io.BytesIO(export("xlsx", [ROWS]))).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == list(zip(ROWS[0], "ssnn", strict=True))
    records = [json.loads(line) for line in export("jsonl", [ROWS]).splitlines()]
    assert [tuple(record.values()) for record in records] == ROWS
    assert pq.read_table(io.BytesIO(export("parquet", [ROWS]))).to_pylist() == records


def test_a_full_sheet_continues_on_the_next(monkeypatch):
    monkeypatch.setattr(xlsx_writer, "SHEET_ROWS", 3)
    book = load_workbook(io.BytesIO(export("xlsx", [ROWS])))
    assert [[cell.value for cell in sheet["A"]] for sheet in book] == [
        ["item", "-ed", "007"],
        ["item", "שלום"],
    ]


def test_a_result_table_keeps_numbers_and_defuses_text():
    frame = pd.DataFrame({"=name": ["=x", None], "n": [-1, 2], "mean": [-0.25, np.nan]})
    assert frame_to_csv(frame) == b"'=name,n,mean\n'=x,-1,-0.25\n,2,\n"


def test_a_chosen_suffix_is_not_typed_text():
    columns = [Column("response", "text", typed=True), Column("option", "integer")]
    content = b"".join(FORMATS["csv"].write(columns, [[("-ed", 2), ("-ed", None)]]))
    assert csv_rows(content)[1:] == [["-ed", "2"], ["'-ed", ""]]


CELL = st.sampled_from([None, "", "=x", "-ed", 'a "b", c', "line\r\nend", "\r", 1, 1.0, 0])
PAIRS = st.lists(st.tuples(CELL, CELL), min_size=1, max_size=3)


@given(PAIRS, st.lists(st.tuples(CELL), min_size=1, max_size=3), st.randoms(), st.booleans())
def test_batches_by_column_are_written_like_whole_rows(pairs, singles, random, exact):
    columns = [
        Column(name, "text", typed=name in ("response", "note"))
        for name in ("response", "option", "n", "note")
    ]
    drawn_from = [*map(SharedCells, pairs)], [None, 0, 1.0, -2.5e-7], [*map(SharedCells, singles)]
    batches = [ColumnBatch([random.choices(each, k=rows) for each in drawn_from]) for rows in (1, 7, 3)]
    by_column, whole = (
        b"".join(FORMATS["csv"].write(columns, each, exact)) for each in (batches, map(list, batches))
    )
    assert by_column == whole and len(csv_rows(whole)) == 1 + 11


def test_a_reply_that_led_to_a_choice_is_still_typed_text():
    columns = [Column("option", "integer"), Column("model_reply", "text", typed=True)]
    assert csv_rows(b"".join(FORMATS["csv"].write(columns, [[(2, "=2")]])))[1] == ["2", "'=2"]
