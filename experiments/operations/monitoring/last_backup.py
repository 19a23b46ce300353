"""When the latest backup was taken. The record is outside the database, so that no restore replaces it."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from pydantic import BaseModel, ValidationError

from analysis.formats.whole_file import whole_file


class LastBackup(BaseModel):
    path: Path
    taken_at: datetime
    is_checked: bool
    lost_media: int

    @property
    def is_readable(self) -> bool:
        """The file may have been moved away since, or be out of the server's reach."""
        return os.access(self.path, os.R_OK) and self.path.is_file()


def _record() -> Path:
    return settings.FLORP_HOME / "last_backup"


def record_backup(path: Path, *, is_checked: bool, lost_media: int) -> None:
    """A full disk is ignored, since that is a reason to take a backup elsewhere."""
    backup = LastBackup(
        path=path.resolve(), taken_at=timezone.now(), is_checked=is_checked, lost_media=lost_media
    )
    with suppress(OSError, ValueError), whole_file(_record()) as file:
        file.write(backup.model_dump_json().encode())


def last_backup() -> LastBackup | None:
    with suppress(OSError, ValidationError):
        return LastBackup.model_validate_json(_record().read_bytes())
    return None
