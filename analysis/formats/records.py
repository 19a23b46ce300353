"""Reading JSON Lines and Parquet, so that an export can be analysed in whichever format it was made."""

from __future__ import annotations

import io
from typing import Any

from pydantic_core import from_json, to_json

from analysis.columns import as_text
from analysis.fault_locations import file_fault
from analysis.formats.grid import too_many_rows
from analysis.formats.packing import check_cells, check_size
from analysis.lazy_imports import pd


def parse_json_lines(text: str, name: str, max_rows: int | None, max_bytes: int | None) -> pd.DataFrame:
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
            raise file_fault(
                name,
                "this is no JSON object. Put one object on each line.",
                code="no_json_object",
                row=number,
            )
        for key, value in records[number].items():
            if isinstance(value, list | dict):
                records[number][key] = to_json(value).decode()
    check_cells(len(records) * len(set().union(*records.values())), name, max_rows, max_bytes)
    return _all_text(pd.DataFrame(list(records.values()), index=list(records), dtype=object), name)


def parse_parquet(content: bytes, name: str, max_rows: int | None, max_bytes: int | None) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(content))
    if max_rows is not None and file.metadata.num_rows > max_rows:
        raise too_many_rows(name, max_rows)
    _check_parquet(content, file.metadata, name, max_rows, max_bytes)
    table = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
    return _all_text(table.set_axis(table.index + 1), name)


def _check_parquet(
    content: bytes, metadata: Any, name: str, max_rows: int | None, max_bytes: int | None
) -> None:
    """Check the unpacked size first. Parquet stores repeated values once, so a small file can be huge."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow.parquet import ParquetFile

    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    chunks = [
        (n, group.column(place)) for n, group in enumerate(groups) for place in range(group.num_columns)
    ]
    check_cells(sum(chunk.num_values for _, chunk in chunks), name, max_rows, max_bytes)
    check_size(sum(group.total_byte_size for group in groups), name, max_bytes)
    size = 0
    for group, chunk in chunks:
        if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
            column = [chunk.path_in_schema]
            file = ParquetFile(io.BytesIO(content), metadata=metadata, read_dictionary=column)
            read = file.read_row_group(group, column)
            for texts in (piece for cells in read.columns for piece in cells.chunks):
                if pa.types.is_dictionary(texts.type):
                    size += pc.sum(pc.binary_length(texts.dictionary).take(texts.indices)).as_py() or 0
            check_size(size, name, max_bytes)


def _all_text(table: pd.DataFrame, name: str) -> pd.DataFrame:
    texts = pd.DataFrame({header: as_text(cells).fillna("") for header, cells in table.items()})
    for header, cells in texts.items():
        if len(rows := cells.index[cells.str.contains("\0", regex=False) | ("\0" in str(header))]):
            raise file_fault(
                name,
                "{header!r:.60} holds a NUL character. Remove it.",
                code="nul_character",
                row=rows[0],
                header=header,
            )
    return texts
