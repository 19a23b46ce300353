"""Writing tables: result tables whole, and exports a batch at a time."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal, Protocol

from pydantic_core import to_json

from analysis.formats.spreadsheets.xlsx_writer import write_workbook

if TYPE_CHECKING:
    import pandas as pd

Row = Sequence[Any]
Batches = Iterable[Collection[Row]]

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
PARQUET_GROUP_ROWS = 50_000
MOST_REMEMBERED = 2000
"""How many SharedCells a CSV export keeps written from one batch to the next."""


@dataclass(frozen=True)
class Column:
    name: str
    type: Literal["text", "integer", "number"]
    typed: bool = False
    """Whether a participant may have typed the text."""
    meaning: str = field(default="", compare=False)
    """The column's description in a codebook."""


@dataclass(eq=False, slots=True)
class SharedCells:
    """Neighbouring cells that many rows may have in common, such as a person's or a stimulus's.

    The CSV writer writes them only once. `response` must be together with `option`.
    """

    cells: Row


@dataclass(frozen=True)
class ColumnBatch(Collection[tuple[Any, ...]]):
    """One or more rows, held by column to be quick to build and to write. It reads as a list of rows."""

    strips: Sequence[Sequence[Any]]
    """Each has an entry for every row: either SharedCells throughout, or cells that are numbers or times."""

    def columns(self) -> Iterator[Sequence[Any]]:
        for strip in self.strips:
            if isinstance(strip[0], SharedCells):
                yield from zip(*map(attrgetter("cells"), strip), strict=True)
            else:
                yield strip

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self.columns(), strict=True)

    def __len__(self) -> int:
        return len(self.strips[0])

    def __contains__(self, row: object) -> bool:
        return any(row == each for each in self)


class Writer(Protocol):
    def __call__(self, columns: Sequence[Column], batches: Batches, exact: bool = False) -> Iterator[bytes]:
        """The file in pieces. None is an empty cell; `exact` leaves would-be formulas in CSV as typed."""


@dataclass(frozen=True)
class Format:
    media_type: str
    write: Writer


def frame_to_csv(frame: pd.DataFrame) -> bytes:
    """A result table as CSV, in which no text runs as a formula."""
    cells = frame.astype(object).where(frame.notna(), None)
    rows = [frame.columns, *cells.itertuples(index=False, name=None)]
    return _csv_lines([defuse(cell) for cell in row] for row in rows)


def defuse(cell: object) -> object:
    if isinstance(cell, str) and FORMULA.match(cell) and not PLAIN_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def without_guard(text: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    return text[1:] if text.startswith("'") and FORMULA.match(text[1:]) else text


def _csv_texts(rows: Iterable[Iterable[object]]) -> list[str]:
    lines: list[str] = []
    # The csv module quotes a carriage return only if it ends lines with one, so that ending is cut off here.
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)
    return [line[:-2] for line in lines]


def _csv_lines(rows: Iterable[Iterable[object]]) -> bytes:
    return "\n".join([*_csv_texts(rows), ""]).encode()


def _defused(columns: Sequence[Column], rows: Iterable[Row]) -> Iterator[Row]:
    typed, names = (
        [place for place, each in enumerate(columns) if each.typed],
        [each.name for each in columns],
    )
    option = names.index("option") if "option" in names else None
    for row in rows:
        cells = list(row)
        for place in typed:
            # A choice such as -ed or +human is the researcher's text, and has to match the item's own cell.
            if option is None or row[option] is None or names[place] != "response":
                cells[place] = defuse(cells[place])
        yield cells


def _write_csv(columns: Sequence[Column], batches: Batches, exact: bool = False) -> Iterator[bytes]:
    def guarded(columns: Sequence[Column], rows: Iterable[Row]) -> Iterable[Row]:
        return _defused(columns, rows) if not exact and any(each.typed for each in columns) else rows

    written: dict[SharedCells, str] = {}

    def texts(batch: ColumnBatch) -> Iterator[Iterable[str]]:
        start = 0
        for strip in batch.strips:
            if not isinstance(strip[0], SharedCells):
                start += 1
                yield ["" if cell is None else f"{cell}" for cell in strip]
                continue
            new, end = list(set(strip).difference(written)), start + len(strip[0].cells)
            rows = guarded(columns[start:end], (each.cells for each in new))
            # The csv module writes a lone empty cell as "", so that its line is not blank.
            cells = ("" if text == '""' else text for text in _csv_texts(rows))
            written.update(zip(new, cells, strict=True))
            start = end
            yield map(written.__getitem__, strip)

    yield _csv_lines([[column.name for column in columns]])
    for batch in batches:
        if isinstance(batch, ColumnBatch):
            piece = "\n".join([*map(",".join, zip(*texts(batch), strict=True)), ""]).encode()
        else:
            piece = _csv_lines(guarded(columns, batch))
        if len(written) > MOST_REMEMBERED:
            written.clear()
        yield piece


def _write_jsonl(columns: Sequence[Column], batches: Batches, exact: bool = False) -> Iterator[bytes]:
    names = [column.name for column in columns]
    for batch in batches:
        records = (dict(zip(names, row, strict=True)) for row in batch)
        yield b"".join(to_json(record, inf_nan_mode="null") + b"\n" for record in records)


class _Spool(io.RawIOBase):
    """A write-only buffer, which `take` empties."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _write_xlsx(columns: Sequence[Column], batches: Batches, exact: bool = False) -> Iterator[bytes]:
    spool = _Spool()
    for _ in write_workbook(spool, [column.name for column in columns], batches):
        yield spool.take()
    yield spool.take()


def _write_parquet(columns: Sequence[Column], batches: Batches, exact: bool = False) -> Iterator[bytes]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {"text": pa.string(), "integer": pa.int64(), "number": pa.float64()}
    schema = pa.schema([(column.name, types[column.type]) for column in columns])
    spool, group = _Spool(), schema.empty_table()
    with ParquetWriter(spool, schema) as writer:
        for batch in filter(len, batches):
            group = pa.concat_tables([group, pa.table(list(zip(*batch, strict=True)), schema=schema)])
            if len(group) >= PARQUET_GROUP_ROWS:
                writer.write_table(group)
                group = schema.empty_table()
                yield spool.take()
        if len(group):
            writer.write_table(group)
    yield spool.take()


FORMATS = {
    "csv": Format("text/csv; charset=utf-8", _write_csv),
    "jsonl": Format("application/x-ndjson", _write_jsonl),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _write_xlsx),
    "parquet": Format("application/vnd.apache.parquet", _write_parquet),
}
