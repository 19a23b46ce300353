"""From a file's rows of cells to a table: finding the header, and dropping what is not data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import compress, count, islice

from analysis.columns import as_numbers, fold, match_headers
from analysis.errors import FlorpError
from analysis.fault_locations import file_fault, in_file
from analysis.formats.packing import check_cells
from analysis.lazy_imports import np, pa, pd
from analysis.messages import Message
from analysis.prose import counted, some

Row = Sequence[str]

HEAD_ROWS = 60
"""The header must be among this many first rows."""
MAX_COLUMNS = 5_000
LABEL_LENGTH = 40
"""Cells up to this length are labels, ids or numbers, so spaces around them are trimmed."""
SPACES = " \t\n\xa0\u3000\ufeff"
BLOCK_CELLS = 10_000
SHEET_ROWS = 1_048_576
"""The most blank rows that a spreadsheet can leave in a file."""
TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totaal|totale|итого|合計|合计):?", re.IGNORECASE)
QUALTRICS_LABELS = {("responseid", "Response ID"), ("startdate", "Start Date"), ("v1", "ResponseID")}


def filled(row: Row) -> int:
    return sum(bool(cell.strip(SPACES)) for cell in row)


def matches(row: Row, expected: Collection[str]) -> int:
    return len({fold(cell) for cell in row} & {fold(name) for name in expected})


def find_header(head: Sequence[Row], expected: Collection[str]) -> int | None:
    """Which of a file's first rows is its header, or None if all are blank."""
    places = [place for place, row in enumerate(head) if filled(row)]
    if not places:
        return None
    by_shape = _first_below_titles(head, places)
    by_name = max(places, key=lambda place: (matches(head[place], expected), filled(head[place]), -place))
    found = matches(head[by_name], expected)
    if found <= matches(head[by_shape], expected):
        return by_shape
    # One cell may be a value that happens to spell a column's name, as `target` does under `kind`.
    if found == 1 and by_name > by_shape and not _could_be_header(head[by_name], head[by_name + 1 :]):
        return by_shape
    return by_name


def _first_below_titles(head: Sequence[Row], places: list[int]) -> int:
    """Find the header by the rows' widths: skip comments, and narrow rows above the table's usual width."""
    places = [place for place in places if not head[place][0].startswith("# ")] or places
    widths = Counter(filled(head[place]) for place in places)
    usual = max(widths, key=lambda width: (widths[width] * width, width))
    full = next(place for place in places if filled(head[place]) >= usual)
    for place in places[: places.index(full)]:
        width = filled(head[place])
        if width == 1:
            # A one-column list keeps its header, although some rows have a note or a comma.
            if not _could_be_header(head[full], head[full + 1 :]) and widths[1] * 2 > len(places):
                return place
            continue
        is_title = width < usual - 1 or not filled(head[place + 1])
        if not (is_title and _could_be_header(head[full], head[full + 1 :])):
            return place
    return full


def _could_be_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row holds only words that do not come again in their columns."""
    return all(
        any(map(str.isalpha, cell)) and not any(list(other[place : place + 1]) == [cell] for other in below)
        for place, cell in enumerate(row)
        if cell.strip(SPACES)
    )


def no_table(name: str) -> FlorpError:
    return file_fault(
        name, "there is no table in it. Put the columns' names in the first row.", code="no_table"
    )


def too_many_rows(name: str, max_rows: int) -> FlorpError:
    return file_fault(
        name,
        "the table has more than {max_rows:,} rows, which is the limit. Split it up.",
        code="too_many_rows",
        max_rows=max_rows,
    )


def which_sheet(name: str, titles: list[str]) -> FlorpError:
    return file_fault(
        name,
        "the sheets {sheets} could each be the table. Name the sheet to read, or hide the others.",
        code="which_sheet",
        sheets=some(f"'{title}'" for title in titles),
    )


def check_width(row: Row, name: str) -> None:
    if len(row) > MAX_COLUMNS:
        raise file_fault(
            name,
            "the table has more than {limit:,} columns, which is the limit. Delete those that you "
            "do not need.",
            code="too_many_columns",
            limit=MAX_COLUMNS,
        )


def collect(
    rows: Iterator[Row], first: int, width: int, name: str, max_rows: int | None, max_bytes: int | None
) -> pd.DataFrame:
    """Make a frame of rows that have `width` cells each, numbered from `first`. Empty rows are left out.

    The rows are converted a block at a time, so that few cells are Python strings at once.
    """
    blocks, numbers, seen = [pa.array([], pa.large_string())], list[int](), 0
    while block := list(islice(rows, BLOCK_CELLS // width)):
        has_text = list(map(any, block))
        numbers += compress(count(first + seen), has_text)
        seen += len(block)
        if max_rows is not None and len(numbers) > max_rows + HEAD_ROWS:
            raise too_many_rows(name, max_rows)
        check_cells(len(numbers) * width, name, max_rows, max_bytes)
        if seen - len(numbers) > SHEET_ROWS:
            raise file_fault(
                name,
                "the table has more than {sheet_rows:,} blank rows. Delete them.",
                code="too_many_blank_rows",
                sheet_rows=SHEET_ROWS,
            )
        blocks.append(pa.array(list(compress(block, has_text)), pa.list_(pa.large_string())).flatten())
    cells = pa.concat_arrays(blocks)
    del blocks
    columns = {place: pd.array(cells[place::width], dtype="str") for place in range(width)}
    return pd.DataFrame(columns, index=pd.Index(numbers, dtype="int64"))


def tidy(header: Row, number: int, body: pd.DataFrame, name: str, expected: Collection[str]) -> pd.DataFrame:
    """The table under the header in row `number`, without nameless columns, blank rows or repeated headers.

    `attrs["warnings"]` reports each nameless column that held anything.
    """
    names = [cell.strip(SPACES) for cell in header]
    padded = all(cell != cell.strip(" ") for cell in header[1:]) and len(header) > 1
    columns: dict[str, pd.Series] = {}
    blank = pd.Series(True, index=body.index)
    repeated = pd.Series(filled(header) > 1, index=body.index)
    nameless = {}
    for place, title in enumerate(names):
        if not title:
            nameless[place] = body[place][body[place].str.strip(SPACES) != ""]
            continue
        cells = _one_spelling(_trim(body[place], padded))
        blank &= cells == ""
        repeated &= cells == title
        earlier = _same_named_column(title, columns, expected)
        if earlier is None:
            columns[title] = cells
        elif not (cells.equals(columns[earlier]) or (cells == "").all()):
            if not expected or matches([title], expected):
                raise file_fault(
                    name,
                    "two columns are called '{title}', and they differ. Rename or delete one.",
                    code="column_twice",
                    row=number,
                    title=title,
                )
            columns[f"{title} (column {place + 1})"] = cells
    table = match_headers(pd.DataFrame(columns)[~blank & ~repeated], expected)
    table.attrs["warnings"] = [
        _nameless_column(name, place, cells) for place, cells in nameless.items() if len(cells)
    ]
    return table


def _nameless_column(name: str, place: int, cells: pd.Series) -> Message:
    # R and pandas number the rows in such a column.
    is_numbering = place == 0 and cells.is_unique and cells.str.strip().str.isdecimal().all()
    message = Message(
        "column {column} has no name, so it was left out, with {cells} such as '{cell:.40}'. "
        "To keep it, write a name above it.",
        code="nameless_column",
        severity="note" if is_numbering else "warning",
        column=place + 1,
        cells=counted(len(cells), "filled cell"),
        cell=cells.iloc[0],
    )
    return in_file(name, message, row=cells.index[0])


def qualtrics_label_rows(table: pd.DataFrame) -> int:
    """How many rows under the header Qualtrics has filled with the questions' texts and their ids."""
    top = table.head(2).to_numpy().tolist()
    for number, row in enumerate(top, 1):
        if any(cell.startswith('{"ImportId":') for cell in row):
            return number
    # Its workbooks, and its older CSV files, have only the texts.
    labels = {(fold(name), cell) for row in top[:1] for name, cell in zip(table.columns, row, strict=True)}
    return int(not labels.isdisjoint(QUALTRICS_LABELS))


def _trim(cells: pd.Series, padded: bool) -> pd.Series:
    trimmed = cells.str.strip(SPACES)
    if padded or trimmed.equals(cells):
        return trimmed
    return trimmed.where(trimmed.str.len() <= LABEL_LENGTH, cells)


def _one_spelling(cells: pd.Series) -> pd.Series:
    """Cells that look the same (é as one character or two, a no-break space) take their commonest form."""
    if cells.str.isascii().all():
        return cells
    forms = cells.value_counts().index.to_series()
    looks = forms.str.normalize("NFC").str.replace("\xa0", " ")
    return cells if looks.is_unique else cells.map(forms.groupby(looks).transform("first"))


def ends_in_totals(table: pd.DataFrame) -> bool:
    """Whether the last row says that it is a total, and its numbers do add up their columns."""
    if len(table) < 3:
        return False
    label, *others = [name for name, cell in table.iloc[-1].items() if cell] or [None]
    if not others or not TOTAL.fullmatch(table[label].iloc[-1]):
        return False
    try:
        numbers = np.array([as_numbers(table[name]) for name in others])
    except FlorpError:
        return False
    return bool(np.allclose(np.nansum(numbers[:, :-1], axis=1), numbers[:, -1], rtol=1e-3))


def _same_named_column(title: str, earlier: Collection[str], expected: Collection[str]) -> str | None:
    """The earlier column with this title or, for an expected name, with this title in another case."""
    if title in earlier:
        return title
    if title in expected or not matches([title], expected):
        return None
    return next((other for other in earlier if fold(other) == fold(title) and other not in expected), None)
