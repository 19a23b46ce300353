"""Unpacking a gzipped file, within a limit on its size."""

import gzip
import io
import zlib

from analysis.errors import FlorpError

MAX_BYTES = 4_000_000_000
"""The size after unpacking, where the caller sets no limit of its own."""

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
        raise FlorpError(f"{name}: this gzip file is damaged or cut short. Pack or copy it again.") from None
    return unpacked.getvalue()


def check_size(size: int, name: str, max_bytes: int | None) -> None:
    limit = MAX_BYTES if max_bytes is None else max_bytes
    if size > limit:
        raise FlorpError(
            f"{name}: unpacked, this is more than {limit / 1e6:,g} MB, which is the limit. Split it up."
        )
