"""CSV and TSV, with whatever delimiter and quoting the file turns out to have."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from analysis.fault_locations import file_fault
from analysis.formats import grid
from analysis.formats.grid import HEAD_ROWS, Row, filled, find_header, matches
from analysis.lazy_imports import pa, pc, pd

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
"""Of two that suit a file equally well, the earlier is chosen."""
# A text with this character is refused, so that splitting at it keeps each line whole.
ONE_COLUMN = "\0"
SAMPLE_CHARACTERS = 1_000_000
SEPARATOR_LINE = re.compile(r'"?sep=([^\n"])"?[\t;,]*\n', re.IGNORECASE)
# A cell may hold a whole document, and the default limit is 131,072 characters.
csv.field_size_limit(max(csv.field_size_limit(), SAMPLE_CHARACTERS))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True
    """False where quote marks are ordinary characters."""

    def rows(self, text: str, strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            map(re.Match.group, re.finditer(r".*\n", text)),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.quoted and f'{self.delimiter} "' in text and not self.is_standard(text),
            strict=strict,
        )

    def head(self, text: str) -> list[Row]:
        head: list[Row] = []
        try:
            for row in islice(self.rows(_sample(text)), HEAD_ROWS):
                head.append(row)
        except csv.Error:
            pass  # Reading the whole file meets the fault again, and reports it with its row.
        return head

    def is_standard(self, text: str) -> bool:
        """Whether quote marks only enclose cells, and are doubled inside them, as spreadsheets write them."""
        end = f"\\x{{{ord(self.delimiter):x}}}\\n"
        pattern = f'^(?:(?:"(?:[^"]|"")*"|[^"{end}]*)[{end}])*$'
        return (
            '"' not in text or pc.match_substring_regex(pa.scalar(text, pa.large_string()), pattern).as_py()
        )


def parse_delimited(
    text: str, name: str, expected: Collection[str], max_rows: int | None, max_bytes: int | None
) -> pd.DataFrame:
    if "\r" in text:
        text = re.sub(r"\r+\n|\r", "\n", text) if "\r\r\n" in text else text.replace("\r\n", "\n")
        text = text.replace("\r", "\n")
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise file_fault(
            name,
            "there is a NUL byte, so the file is damaged or is no table. Save it again as CSV in UTF-8.",
            code="nul_character",
            row=line,
        )
    text = text.rstrip("\n\x1a") + "\n"
    if text.startswith("```"):  # Pasted from Markdown.
        text = text[text.index("\n") :].removesuffix("```\n")
    if declared := SEPARATOR_LINE.match(text):
        text = text[declared.end() - 1 :]
    dialect = _choose_quoting(text, declared[1] if declared else _choose_delimiter(text, expected))
    head = dialect.head(text)
    place = find_header(head, expected)
    if place is None:
        # An unclosed quote mark can hide the header. Reading the first rows strictly reports that cause.
        next(islice(_numbered_rows(text, dialect, name), HEAD_ROWS, None), None)
        raise grid.no_table(name)
    header = head[place]
    grid.check_width(header, name)
    rows = _rows_below(text, dialect, name, place + 1, len(header))
    body = grid.collect(rows, place + 2, len(header), name, max_rows, max_bytes)
    return grid.tidy(header, place + 1, body, name, expected)


def _sample(text: str) -> str:
    """The first lines, each of them whole."""
    return text[: text.rfind("\n", 0, SAMPLE_CHARACTERS) + 1]


def _choose_delimiter(text: str, expected: Collection[str]) -> str:
    """The delimiter that shows most of the expected names, and then the most regular table."""
    sample = _sample(text)
    scores: dict[str, tuple[int, int, int]] = {}
    for delimiter in DELIMITERS:
        head = _choose_quoting(sample, delimiter).head(sample)
        place = find_header(head, expected)
        if place is None or len(head[place]) < 2:
            continue
        header, rows = head[place], [row for row in head[place:] if filled(row)]
        split = sum(len(row) > 1 for row in rows)
        if place and not matches(header, expected) and _is_list_entry(head, place, split / len(rows)):
            continue
        regular = sum(len(row) == len(header) for row in rows)
        scores[delimiter] = (matches(header, expected), split, regular)
    best = max(scores, key=scores.__getitem__, default=ONE_COLUMN)
    # A list of sentences under one expected name may have a comma in every line.
    whole_lines = Dialect(ONE_COLUMN).head(sample)
    if best != ONE_COLUMN and not scores[best][0] and any(matches(row, expected) for row in whole_lines):
        return ONE_COLUMN
    return best


def _is_list_entry(head: list[Row], place: int, share_split: float) -> bool:
    """Whether what looks like a header under a title is a sentence under the header of a single column."""
    return filled(head[place - 1]) > 0 and (
        share_split < 0.8 or (all(cell.startswith(" ") for cell in head[place][1:]) and len(head[0]) == 1)
    )


def _choose_quoting(text: str, delimiter: str) -> Dialect:
    """Decide whether quote marks enclose cells. In TSV and plain lists, many programs write them as text."""
    quoted = Dialect(delimiter)
    if delimiter not in ("\t", ONE_COLUMN) or '"' not in text:
        return quoted
    bare = replace(quoted, quoted=False)
    rows = [row for row in bare.head(text) if row]
    if not quoted.is_standard(text):
        # A program that quotes every column's name, as R does, quotes its cells too.
        names = [cell for cell in rows[0] if cell] if rows else []
        return quoted if names and all(re.fullmatch('".*"', cell) for cell in names) else bare
    # A quotation that runs over several rows looks like one quoted cell, but each line has all its tabs.
    tabs = rows[0:1] and len(rows[0]) - 1
    lines = [line for line in text.split("\n") if line] if tabs else []
    if any(line.count('"') % 2 for line in lines) and all(line.count("\t") == tabs for line in lines):
        return bare
    return quoted


def _numbered_rows(text: str, dialect: Dialect, name: str) -> Iterator[tuple[int, Row]]:
    number = 0
    try:
        for number, row in enumerate(dialect.rows(text, strict=True), 1):
            yield number, row
    except csv.Error as error:
        cause = "a cell opens with a quote mark and does not end with one"
        if "field limit" in str(error):
            cause += f", or holds more than {csv.field_size_limit():,} characters"
        raise file_fault(
            name,
            '{cause}. Put the whole cell in quote marks and double those inside it ("She said '
            '""no""."), or save the file from a spreadsheet.',
            code="unclosed_quote",
            row=number + 1,
            cause=cause,
        ) from None


def _rows_below(text: str, dialect: Dialect, name: str, skip: int, width: int) -> Iterator[Row]:
    """The rows after the first `skip`, each padded or cut to `width` cells."""
    for number, row in islice(_numbered_rows(text, dialect, name), skip, None):
        if len(row) > width and filled(row[width:]):
            mark = DELIMITERS.get(dialect.delimiter, f"'{dialect.delimiter}'")
            raise file_fault(
                name,
                "this row has {cells} cells, but the header in row {skip} has {width}. Put quote marks "
                "around a cell that holds a {mark}, or give every column a name.",
                code="row_too_wide",
                row=number,
                cells=len(row),
                skip=skip,
                width=width,
                mark=mark,
            )
        yield row if len(row) == width else [*row[:width], *[""] * (width - len(row))]
