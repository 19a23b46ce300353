"""When a participant's request last failed in the database, which is therefore no place to note it.

It is a file's time, since that can be set on a disk that is full.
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
    """While there is room for it."""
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
