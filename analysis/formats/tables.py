"""Reading tables as people save them."""

from __future__ import annotations

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

from analysis.columns import match_headers
from analysis.errors import FlorpError
from analysis.fault_locations import file_fault, in_file
from analysis.formats.conllu.lex import parse_labelled
from analysis.formats.conllu.word_table import is_conllu, word_table
from analysis.formats.grid import Row, ends_in_totals, qualtrics_label_rows, too_many_rows
from analysis.formats.ibex.results import is_ibex, parse_ibex
from analysis.formats.packing import check_size, unpack
from analysis.formats.records import parse_json_lines, parse_parquet
from analysis.formats.spreadsheets.delimited import parse_delimited
from analysis.formats.text import decode, encoding_notes, encoding_of
from analysis.lazy_imports import pd
from analysis.messages import Message

ZIP, PARQUET = b"PK\x03\x04", b"PAR1"
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel workbook (.xls), or one with a password",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b"<?xml": "XML",
}


def parse_table(
    content: bytes,
    name: str,
    *,
    expected: Collection[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    max_rows: int | None = None,
    max_bytes: int | None = None,
) -> pd.DataFrame:
    """A table whose cells are all text ("" where empty), indexed by their row numbers in the file.

    `expected` names columns that the caller will look for. They help to find the header and the delimiter,
    and are respelled where they differ by case or spaces; none has to be there. What was doubtful in the
    file is in the table's `attrs["warnings"]`, and a text's encoding in `attrs["encoding"]`. CoNLL-U gives a
    row for each word.
    """
    content = unpack(content, name, max_bytes)
    warnings: list[str] = []
    if content.startswith(ZIP):
        from analysis.formats.spreadsheets.workbook import parse_workbook

        with _reporting_damage(name, "xlsx workbook"):
            _check_workbook(content, name, max_bytes)
            table = parse_workbook(content, name, expected, sheet, max_rows, max_bytes)
    elif content.startswith(PARQUET) and content.endswith(PARQUET):
        with _reporting_damage(name, "Parquet file"):
            table = match_headers(parse_parquet(content, name, max_rows, max_bytes), expected)
    elif is_conllu(content, name):
        sentences, warnings = parse_labelled(content, name, encoding=encoding, max_bytes=max_bytes)
        words = match_headers(word_table(sentences, name, max_rows), expected)
        words.attrs["warnings"] = warnings
        return words
    elif is_ibex(content):
        table, warnings = parse_ibex(content, name, encoding=encoding)
        table = match_headers(table, expected)
    else:
        for start, kind in OTHER_FORMATS.items():
            if content.startswith(start):
                raise file_fault(
                    name,
                    "this is {kind}. Save the table as plain .xlsx or as CSV.",
                    code="other_format",
                    kind=kind,
                )
        used = encoding or encoding_of(content)
        text = decode(content, name, used)
        if name.lower().removesuffix(".gz").endswith(".jsonl"):
            table = match_headers(parse_json_lines(text, name, max_rows, max_bytes), expected)
        else:
            table = parse_delimited(text, name, expected, max_rows, max_bytes)
        table.attrs["encoding"] = "UTF-8" if content.isascii() and text.encode() == content else used
        if not encoding:
            warnings += encoding_notes(text, name, used)
    warnings += table.attrs.pop("warnings", [])
    if labels := qualtrics_label_rows(table):
        note = Message(
            "Qualtrics' own rows under the header hold no answers, so they were left out.",
            code="qualtrics_header",
            severity="note",
        )
        warnings.append(in_file(name, note, row=table.index[0]))
        table = table.iloc[labels:]
    if ends_in_totals(table):
        note = Message("this row holds totals, so it was left out.", code="totals_row", severity="note")
        warnings.append(in_file(name, note, row=table.index[-1]))
        table = table.iloc[:-1]
    if max_rows is not None and len(table) > max_rows:
        raise too_many_rows(name, max_rows)
    table.attrs["warnings"] = warnings
    return table


def read_table(
    path: str | Path, *, expected: Collection[str] = (), encoding: str | None = None, sheet: str | None = None
) -> pd.DataFrame:
    try:
        check_size(Path(path).stat().st_size, str(path), None)
        content = Path(path).read_bytes()
    except OSError as error:
        raise FlorpError(
            "{file}: this file cannot be read ({strerror}). Check the path.",
            code="unreadable_file",
            strerror=error.strerror,
            file=path,
        ) from None
    return parse_table(content, str(path), expected=expected, encoding=encoding, sheet=sheet)


def sheet_headers(
    content: bytes, name: str, expected: Collection[str] = (), max_bytes: int | None = None
) -> dict[str, Row]:
    """The header of each sheet that holds a table, by the sheet's name. Empty for other kinds of file."""
    if not content.startswith(ZIP):
        return {}
    from analysis.formats.spreadsheets.workbook import read_headers

    # Faults are ignored here, because a task may have its own zip format. `parse_table` reports them.
    with suppress(FlorpError), _reporting_damage(name, "xlsx workbook"):
        _check_workbook(content, name, max_bytes)
        return read_headers(content, expected)
    return {}


def _check_workbook(content: bytes, name: str, max_bytes: int | None) -> None:
    with ZipFile(io.BytesIO(content)) as archive:
        # zipfile never unpacks more than the sizes that the archive declares.
        check_size(sum(entry.file_size for entry in archive.infolist()), name, max_bytes)
        if "xl/workbook.xml" not in archive.namelist():
            raise file_fault(
                name,
                "this is no xlsx workbook, but a zip archive or another program's own format (such as "
                ".ods or .numbers). Save the table as .xlsx or as CSV.",
                code="no_workbook",
            )


@contextmanager
def _reporting_damage(name: str, kind: str) -> Iterator[None]:
    """Report any exception as a damaged file, because the libraries raise many different kinds."""
    try:
        yield
    except (FlorpError, MemoryError):
        raise
    except Exception as error:
        raise file_fault(
            name,
            "this {kind} is damaged or cut short. Save or copy it again.",
            code="damaged_file",
            kind=kind,
        ) from error
