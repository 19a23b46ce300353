"""Limits on what a file unpacks to, and unpacking a gzipped one within them."""

import gzip
import io
import zlib

from analysis.fault_locations import file_fault

MAX_BYTES = 4_000_000_000
"""The size after unpacking, where the caller sets no limit of its own."""
BYTES_PER_CELL, CELLS_PER_ROW = 5, 100
"""The limit on cells is derived from these, because a very wide header makes even short rows large."""

GZIP = b"\x1f\x8b"


def unpack(content: bytes, name: str, max_bytes: int | None = None) -> bytes:
    """The content, unzipped if it is gzipped, or an error as soon as it passes the limit."""
    check_size(len(content), name, max_bytes)
    if not content.startswith(GZIP):
        return content
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(content)) as file:
            while piece := file.read(1 << 22):
                unpacked.write(piece)
                check_size(unpacked.tell(), name, max_bytes)
    except (OSError, EOFError, zlib.error):
        raise file_fault(
            name, "this gzip file is damaged or cut short. Pack or copy it again.", code="damaged_gzip"
        ) from None
    return unpacked.getvalue()


def check_size(size: int, name: str, max_bytes: int | None) -> None:
    limit = MAX_BYTES if max_bytes is None else max_bytes
    if size > limit:
        raise file_fault(
            name,
            "unpacked, this is more than {megabytes:,g} MB, which is the limit. Split it up.",
            code="file_too_large",
            megabytes=limit / 1000000.0,
        )


def check_cells(cells: int, name: str, max_rows: int | None, max_bytes: int | None) -> None:
    limit = max_rows * CELLS_PER_ROW if max_rows else (max_bytes or MAX_BYTES) // BYTES_PER_CELL
    if cells > limit:
        raise file_fault(
            name,
            "the table has more than {limit:,} cells, which is the limit. Delete the columns that "
            "you do not need.",
            code="too_many_cells",
            limit=limit,
        )
