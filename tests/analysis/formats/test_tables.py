import csv
import gzip
import io
import zipfile
from datetime import datetime, time

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from analysis.errors import FlorpError
from analysis.formats import grid
from analysis.formats.tables import parse_table, read_table
from analysis.formats.text import decode

HEADER = ["item", "kind", "sentence"]
ROWS = [["007", "NA", "Zoë left, didn’t she?"], ["2", "TRUE", 'He said "no"; I didn\'t.'], ["3", "", "Café"]]


def written(rows, delimiter=",", ending="\n", **options):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator=ending, **options).writerows(rows)
    return buffer.getvalue()


def workbook(*sheets, change=lambda book: None):
    book = Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    change(book)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def read(content, name="t.csv", **options):
    return parse_table(content.encode() if isinstance(content, str) else content, name, **options)


def cells(content, name="t.csv", **options):
    table = read(content, name, **options)
    return [list(table.columns), *table.to_numpy().tolist()]


CLEAN = written([HEADER, *ROWS])
SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": written([HEADER, *ROWS], "\t", "\r\n").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "windows-1252 with semicolons": written([HEADER, *ROWS], ";", "\r\n").encode("cp1252"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "python on windows": CLEAN.replace("\n", "\r\r\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "no last newline": CLEAN.rstrip(),
    "all quoted": written([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "bare tabs": "".join("\t".join(row) + "\n" for row in [HEADER, *ROWS]),
    "sep line": "sep=;\n" + written([HEADER, *ROWS], ";"),
    "title": "Stimuli\n" + CLEAN,
    "title with a comma": "Stimuli, second try\n\n" + CLEAN,
    "title with a comma over semicolons": "Stimuli, second try\n" + written([HEADER, *ROWS], ";"),
    "padded titles": "Stimuli,,\nMade,2026-01-01,\n,,\n" + CLEAN,
    "comment": "# made by hand, in May, twice\n" + CLEAN,
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "spare columns": written([["", *row, "", ""] for row in [HEADER, *ROWS]]),
    "row names from R": written([[number or "", *row] for number, row in enumerate([HEADER, *ROWS])]),
    "trailing commas": written([HEADER, *[[*row, ""] for row in ROWS]]),
    "spaces in the header": written([[" item", "kind\xa0", "sentence "], *ROWS]),
    "spaces after commas": 'item, kind, sentence\n007, NA, "Zoë left, didn’t she?"\n'
    '2, TRUE, He said "no"; I didn\'t.\n3, , Café\n',
    "files joined": written([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "a column twice": written([[*row, row[0]] for row in [HEADER, *ROWS]]),
    "xlsx": workbook([HEADER, *ROWS]),
    "xlsx with a title and notes": workbook([["Read me"]], [["Stimuli"], [], HEADER, *ROWS], []),
}


@pytest.mark.parametrize("expected", [(), ("sentence", "absent"), HEADER], ids=["none", "one", "all"])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way, expected):
    assert cells(SAVED[way], expected=expected) == [HEADER, *ROWS]


def test_expected_headers_are_respelled():
    assert cells("ITEM ,Gap  Site,Other\n1,2,3", expected=["item", "gap site"])[0] == [
        "item",
        "gap site",
        "Other",
    ]


@pytest.mark.parametrize("last", ["3,z", "3"], ids=["regular", "ragged"])
def test_the_index_is_the_row_that_a_spreadsheet_shows(last):
    table = read(f'"A\ntitle"\n\nid,text\n1,"two\nlines"\n\n2,y\n{last}\n')
    assert list(table.index) == [4, 6, 7]
    assert table.loc[4, "text"] == "two\nlines"


@pytest.mark.parametrize("expected", [(), ("sentence",)])
@pytest.mark.parametrize(
    "sentences",
    [
        ["Well, he left.", "No, she did."],
        ["He left.", "Well, no; he stayed.", "Fine."],
        ['"Go," she said.', "sentence", "NA"],
        ["Hello"],
        [],
    ],
)
def test_one_column_keeps_its_sentences_whole(sentences, expected):
    rows = [["sentence"], *[[sentence] for sentence in sentences]]
    assert cells("\n".join(["sentence", *sentences]), expected=expected) == rows
    assert cells(written(rows), expected=expected) == rows


@pytest.mark.parametrize(
    "sentences",
    [['"Go," she said.', '"Stay"'], ['"Go on', "and on", 'and stop"'], ['"never closed', "a, b, c"]],
)
def test_quote_marks_in_a_bare_tsv_are_text(sentences):
    rows = [["id", "text"], *[[str(number), text] for number, text in enumerate(sentences)]]
    assert cells("".join("\t".join(row) + "\n" for row in rows), "t.tsv") == rows


def test_decimal_commas_do_not_pass_for_the_delimiter():
    assert cells("a;b\n1,5;2,5\n3,5;4,5\n") == [["a", "b"], ["1,5", "2,5"], ["3,5", "4,5"]]


def test_a_value_that_spells_an_expected_name_is_not_the_header():
    assert cells("id,kind\n1,target\n2,filler\n", expected=["target"])[0] == ["id", "kind"]


def test_labels_lose_stray_spaces_and_running_text_keeps_them():
    passage = " A passage that is long enough to be no mere label. "
    assert cells(f"kind,text\nisland ,{passage}\n")[1] == ["island", passage]


def test_cells_that_look_the_same_take_one_spelling_and_others_stay_as_typed():
    labels = ["caf\xe9 noir", "cafe\u0301 noir", "caf\xe9\xa0noir", "caf\xe9 noir", "e\u0303"]
    assert list(read(written([["label"], *zip(labels)]))["label"]) == ["caf\xe9 noir"] * 4 + ["e\u0303"]


@pytest.mark.parametrize(
    ("last", "kept"), [("Total;4,5", False), ("Total;3", True), ("total;", True), ("cat;4,5", True)]
)
def test_a_last_row_is_left_out_only_if_it_says_total_and_adds_up(last, kept):
    table = read(f"word;rating\na;1,5\nb;3\n{last}\n")
    assert len(table) == 2 + kept
    assert table.attrs["warnings"] == ["t.csv, row 4: this row holds totals, so it was left out."] * (
        not kept
    )


def test_ibex_results_are_a_table_too_and_bring_their_warnings():
    line = "1700000000," + "d" * 32 + ",Question,{},0,test,NULL,Is it?,{},NULL,900\n"
    content = line.format(1, "Yes") + "stray words\n" + line.format(2, "No")
    table = read(gzip.compress(content.encode()), expected=["Response"])
    assert table["Response"].to_dict() == {1: "Yes", 3: "No"}
    (warning,) = table.attrs["warnings"]
    assert warning.startswith("t.csv, line 2")


def test_a_doubled_column_that_nobody_reads_is_kept_under_another_name():
    assert cells("id,note,note\n1,a,b\n", expected=["id"])[0] == ["id", "note", "note (column 3)"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,a\n2,b, c\n3,d\n", "row 3: this row has 3 cells, but the header in row 1 has 2"),
        ("id,text\n1,a, b\n2,b, c\n", "row 2: this row has 3 cells"),
        ('id,text\n1,a\n2,"open\n3,c\n', "row 3: a cell opens with a quote mark"),
        ('id,text\n1,"open\n2,"b"\n', "row 2: a cell opens with a quote mark"),
        pytest.param('id,text\n1,"open\n' + "2,b\n" * 50_000, "row 2: a cell opens", id="long and unclosed"),
        ("id,text,text\n1,a,b\n", "row 1: two columns are called 'text'"),
        ("id,Text,TEXT\n1,a,b\n", "row 1: two columns are called 'TEXT'"),
        ("id,text\n1,a\0\n", "row 2: there is a NUL byte"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Excel workbook"),
        (b"\x01\x02\x81\x03", "line 1: this is not utf-8 text"),
        (b"", "there is no table"),
        pytest.param(gzip.compress(CLEAN.encode())[:-9], "gzip file is damaged", id="cut gzip"),
        pytest.param(SAVED["xlsx"][:900], "workbook is damaged", id="cut xlsx"),
        pytest.param(workbook([["text"], ["=1+1"]]), "row 2: the formula in column A", id="formula"),
        pytest.param(workbook([["text"], [1]], [["text"], [2]]), "sheets 'S1' and 'S2'", id="two sheets"),
    ],
)
def test_a_faulty_file_is_refused_with_its_row_and_cause(content, message):
    with pytest.raises(FlorpError, match=rf"^t\.csv.*{message}"):
        read(content, expected=["text"])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FlorpError, match=r"nothing\.csv: this file cannot be read"):
        read_table(tmp_path / "nothing.csv")


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (3.0, "General", "3"),
        (0.1 + 0.2, "General", "0.3"),
        (7, "000", "007"),
        (2.675, "0.00", "2.68"),
        (-1.5, "0.0#", "-1.5"),
        (0.25, "0%", "25%"),
        (1234, "#,##0", "1234"),
        (5, '"$"0.00', "$5.00"),
        (1.5, "# ?/?", "1 1/2"),
        (True, "General", "TRUE"),
        (datetime(2026, 3, 1), "mm-dd-yy", "2026-03-01"),
        (datetime(2026, 3, 1), "d-mmm", "1-Mar"),
        (datetime(2026, 3, 1, 14, 5), "dd/mm/yyyy hh:mm", "01/03/2026 14:05"),
        (time(14, 5), "h:mm AM/PM", "2:05 PM"),
    ],
)
def test_a_workbook_cell_reads_as_the_sheet_shows_it(value, number_format, text):
    def set_format(book):
        book["S1"]["A2"].number_format = number_format

    assert cells(workbook([["value"], [value]], change=set_format)) == [["value"], [text]]


def test_a_merged_cell_fills_its_rows():
    rows = [["item", "text"], [1, "a"], [None, "b"], [None, "c"]]
    content = workbook(rows, change=lambda book: book["S1"].merge_cells("A2:A3"))
    assert read(content)["item"].to_dict() == {2: "1", 3: "1", 4: ""}


def test_a_sheet_is_chosen_by_name_or_by_its_columns():
    content = workbook([["a", "b"], [1, 2]], [["c", "d"], [3, 4]])
    assert cells(content, sheet="s2") == cells(content, expected=["d"]) == [["c", "d"], ["3", "4"]]
    with pytest.raises(FlorpError, match="no sheet 'items'"):
        read(content, sheet="items")


@pytest.mark.parametrize("save", [written, workbook])
@pytest.mark.parametrize("count", [11, 200])
def test_the_row_limit_counts_rows_of_data(save, count):
    rows = [["a", "b"], [], *[[number, "x"] for number in range(count)]]
    assert len(read(save(rows), max_rows=count)) == count
    with pytest.raises(FlorpError, match="more than 10 rows"):
        read(save(rows), max_rows=10)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n" + "\n" * 500 + "3,4\n", "more than 100 blank rows"),
        (",".join(f"c{number}" for number in range(300)) + "\n1,2" * 5, "more than 1,000 cells"),
        ("a," * 1_000_000, "row 1: .* more than 1,000,000 characters"),
    ],
    ids=["blank", "wide", "one line"],
)
def test_a_small_file_that_would_be_much_work_is_refused(content, message, monkeypatch):
    monkeypatch.setattr(grid, "SHEET_ROWS", 100)
    with pytest.raises(FlorpError, match=message):
        read(content, max_rows=10)


def test_formatting_below_a_sheets_values_is_not_read(monkeypatch):
    def format_far_down(book):
        book["S1"]["A500"].number_format = "0.00"

    monkeypatch.setattr(grid, "SHEET_ROWS", 100)
    assert cells(workbook([HEADER, *ROWS], change=format_far_down)) == [HEADER, *ROWS]


def test_the_size_limit_holds_after_unpacking():
    padded = io.BytesIO(SAVED["xlsx"])
    with zipfile.ZipFile(padded, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2_000_000)
    for content in (gzip.compress(b"a,b\n" * 250_000) * 100, padded.getvalue()):
        assert len(content) < 1_000_000
        with pytest.raises(FlorpError, match="more than 1 MB"):
            read(content, max_bytes=1_000_000)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(
    texts=st.lists(st.text('ab ,;\t"\n|é', max_size=8).map(str.strip), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
    ragged=st.booleans(),
)
def test_whatever_a_spreadsheet_writes_comes_back(texts, delimiter, ragged):
    rows = [["id", "text", "end"], *[[str(number), text, "x"] for number, text in enumerate(texts)]]
    assert cells(written(rows, delimiter) + "9\n" * ragged) == rows + [["9", "", ""]] * ragged


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("ʃʷɪ̃ʔ ǂʼ ⟦λx⟧", "utf-8"),
        ("é", "utf-8"),
        ("Ça coûte “£5” – déjà l’été", "cp1252"),
        ("שלום", "utf-16"),
        ("", "utf-8"),
    ],
)
def test_short_and_odd_texts_decode(text, encoding):
    assert decode(text.encode(encoding), "t") == text


def test_another_encoding_can_be_named():
    assert decode("кот".encode("cp1251"), "t", "cp1251") == "кот"
    with pytest.raises(FlorpError, match="t: there is no encoding 'klingon'"):
        decode(b"a", "t", "klingon")
    with pytest.raises(FlorpError, match="t, line 2: this is not utf-8"):
        decode(b"a\n\xe9\n", "t", "utf-8")


@pytest.mark.parametrize("name", ["items.jsonl", "items.parquet"])
def test_a_nul_is_refused_in_the_formats_that_can_spell_one(name):
    table = pd.DataFrame({"sentence": ["Fine.", "a\0b"]})
    content = table.to_json(orient="records", lines=True).encode() if "json" in name else table.to_parquet()
    with pytest.raises(FlorpError, match="row 2: 'sentence' holds a NUL"):
        parse_table(content, name)


@pytest.mark.parametrize("save", [written, workbook])
def test_rows_keep_their_numbers_and_cells_across_blocks(save, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_CELLS", 4)
    table = read(save([["id", "text"], [1, "a"], [], [], [], [2], [3, "c"], [4, "d"]]))
    assert table.to_dict("split")["index"] == [2, 6, 7, 8]
    assert table.to_numpy().tolist() == [["1", "a"], ["2", ""], ["3", "c"], ["4", "d"]]


def test_a_cell_can_hold_a_whole_document():
    document = "word " * 100_000 + "end"
    assert list(read(f"item,text\n1,short\n2,{document}\n")["text"]) == ["short", document]
