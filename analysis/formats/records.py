"""Reading JSON Lines and Parquet, so that an export can be analysed in whichever format it was made."""

import io
from typing import Any

import pandas as pd
from pydantic_core import from_json, to_json

from analysis.columns import as_text
from analysis.errors import FlorpError
from analysis.formats.grid import too_many_rows


def parse_json_lines(text: str, name: str, max_rows: int | None) -> pd.DataFrame:
    records: dict[int, Any] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        if len(records) == max_rows:
            raise too_many_rows(name, max_rows)
        try:
            records[number] = from_json(line)
        except ValueError:
            records[number] = None
        if not isinstance(records[number], dict):
            raise FlorpError(f"{name}, row {number}: this is no JSON object. Put one object on each line.")
        for key, value in records[number].items():
            if isinstance(value, list | dict):
                records[number][key] = to_json(value).decode()
    return _all_text(pd.DataFrame(list(records.values()), index=list(records), dtype=object))


def parse_parquet(content: bytes, name: str, max_rows: int | None) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(content))
    if max_rows is not None and file.metadata.num_rows > max_rows:
        raise too_many_rows(name, max_rows)
    table = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
    return _all_text(table.set_axis(table.index + 1))


def _all_text(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: as_text(cells).fillna("") for name, cells in table.items()})
