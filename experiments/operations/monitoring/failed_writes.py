"""When a participant's request last failed in the database.

It is kept as a file's modification time, since that can be set when the database fails or the disk is full.
"""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

WORTH_TELLING = timedelta(days=1)


def _mark() -> Path:
    return settings.FLORP_HOME / "failed-write"


def prepare_mark() -> None:
    """Create the file at start-up, while the disk has room for it."""
    with suppress(OSError):
        _mark().touch(exist_ok=False)
        os.utime(_mark(), (0, 0))


def note_failed_write() -> None:
    with suppress(OSError):
        _mark().touch()


def last_failed_write() -> datetime | None:
    with suppress(OSError):
        when = datetime.fromtimestamp(_mark().stat().st_mtime, UTC)
        return when if when > timezone.now() - WORTH_TELLING else None
    return None
