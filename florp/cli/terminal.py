"""Showing things in a terminal. Data goes to standard output, and messages to standard error."""

from __future__ import annotations

import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from analysis.display import as_cell
from analysis.formats.whole_file import whole_file
from analysis.prose import counted

if TYPE_CHECKING:
    from analysis.base import Progress

WIDEST_COLUMN, WIDEST_TABLE = 60, 200
_RANGE = re.compile(r"\d+–\d+")


def tell(message: str) -> None:
    click.echo(message, err=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"{click.style('Warning:', fg='yellow')} {warning}")


def write(pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        sys.stdout.buffer.write(piece)
    sys.stdout.buffer.flush()


def deliver(pieces: Iterable[bytes], out: Path | None) -> None:
    if out is None:
        write(pieces)
    else:
        with whole_file(out) as file:
            file.writelines(pieces)
        tell(f"Wrote {out}.")


def show_rows(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        numeric = any(isinstance(row[place], Real) or _RANGE.fullmatch(str(row[place])) for row in rows)
        justify: Literal["left", "right"] = "right" if numeric else "left"
        table.add_column(str(heading), justify=justify, max_width=WIDEST_COLUMN, overflow="fold")
    for row in rows:
        table.add_row(*map(as_cell, row))
    # A number that is cut short or folded misleads, so a wide table runs past the edge instead.
    width = max(shutil.get_terminal_size().columns, 400)
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def show_table(records: Sequence[dict[str, Any]], most_rows: int, hint: str) -> None:
    """Show the first rows and columns. The hint says where to find the others."""
    headings = list(records[0])
    shown = _first_columns(headings, records[:most_rows])
    show_rows(shown, ([record[heading] for heading in shown] for record in records[:most_rows]))
    hidden = {"row": len(records) - most_rows, "column": len(headings) - len(shown)}
    if more := [counted(count, f"more {what}") for what, count in hidden.items() if count > 0]:
        click.echo(f"… and {' and '.join(more)}. {hint}")


def _first_columns(headings: list[str], records: Sequence[dict[str, Any]]) -> list[str]:
    """Return the headings that fit the terminal, or WIDEST_TABLE characters if that is more."""
    from rich.cells import cell_len

    room = max(shutil.get_terminal_size().columns, WIDEST_TABLE)
    for place, heading in enumerate(headings):
        cells = [str(heading), *(as_cell(record[heading]) for record in records)]
        room -= min(max(map(cell_len, cells)), WIDEST_COLUMN) + 2
        if room < 0:
            return headings[:place]
    return headings


@contextmanager
def progress_bar() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("Working", total=1)
        yield lambda fraction, message: bar.update(task, completed=fraction, description=message)
