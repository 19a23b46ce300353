"""Reading tables as people save them."""

import io
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from analysis.columns import match_headers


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
    """A table whose cells are all text ("" where empty), indexed by their row numbers in the file."""
    compression = "gzip" if name.endswith(".gz") else None
    table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False, compression=compression)
    table.index += 2
    return match_headers(table, expected)


def read_table(
    path: str | Path, *, expected: Collection[str] = (), encoding: str | None = None, sheet: str | None = None
) -> pd.DataFrame:
    return parse_table(Path(path).read_bytes(), str(path), expected=expected, encoding=encoding, sheet=sheet)
