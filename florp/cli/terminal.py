"""Showing things in a terminal. Data goes to standard output, and messages to standard error."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

    from analysis.base import Progress


def tell(message: str) -> None:
    click.echo(message, err=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"{click.style('Warning:', fg='yellow')} {warning}")


def write(pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        sys.stdout.buffer.write(piece)
    sys.stdout.buffer.flush()


def as_cell(value: Any) -> str:
    import pandas as pd

    if isinstance(value, dict):
        return ", ".join(f"{key} {as_cell(inner)}" for key, inner in value.items())
    if pd.api.types.is_list_like(value):
        return ", ".join(map(as_cell, value))
    if pd.isna(value):
        return "–"
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{value:.2f}" if abs(float(value)) >= 100 else f"{value:.4g}"
    return "".join(each if each.isprintable() else " " for each in str(value))


def show_rows(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        numeric = any(isinstance(row[place], Real) and row[place] == row[place] for row in rows)
        table.add_column(str(heading), justify="right" if numeric else "left", max_width=60, overflow="fold")
    for row in rows:
        table.add_row(*map(as_cell, row))
    # A number that is cut short or folded misleads, so a wide table runs past the edge instead.
    width = max(shutil.get_terminal_size().columns, 400)
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def show_table(table: pd.DataFrame, most_rows: int, hint: str) -> None:
    show_rows(list(table.columns), table.head(most_rows).itertuples(index=False, name=None))
    if len(table) > most_rows:
        click.echo(f"… and {len(table) - most_rows:,} more rows. {hint}")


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
