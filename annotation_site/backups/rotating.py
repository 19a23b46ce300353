"""A folder of regular backups: each new one is checked, and only then are old ones deleted."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import Sum
from django.utils import timezone

from analysis.base import Progress
from analysis.errors import FlorpError
from analysis.formats.whole_file import TEMPORARY_PREFIX
from annotation_site.backups.contents import Manifest
from annotation_site.backups.restoring import why_unrestorable
from annotation_site.backups.writing import write_backup
from experiments.models.media import StoredMedium

KEPT_FREE = 500 * 2**20
"""Bytes that a backup leaves for new answers."""
ABANDONED_AFTER_SECONDS = 12 * 3600


def rotate(path: Path, days: int, progress: Progress, tell: Callable[[str], None]) -> Manifest:
    """Write the backup at `path`, and delete those beside it that are more than `days` old."""
    _clear_leftovers(path.parent)
    earlier = _dated_backups(path.parent)
    _make_room(path.parent, list(earlier), tell)
    manifest = write_backup(path, progress)
    progress(1, "Checking the backup")
    if reason := why_unrestorable(path):
        path.unlink()
        raise FlorpError(
            "The new backup did not restore, so it is deleted and the earlier ones are kept. {reason}",
            code="backup_failed_check",
            reason=reason,
        )
    tell("The backup has been checked by restoring it.")
    # Only the earlier backups hold a file that the disk has since lost.
    if not manifest.lost_media:
        for each, taken_at in earlier.items():
            if taken_at < timezone.now() - timedelta(days=days):
                each.unlink(missing_ok=True)
                tell(f"Deleted {each.name}.")
    return manifest


def _clear_leftovers(folder: Path) -> None:
    """A killed backup leaves its temporary file, or the database that checked it. Both hold answers."""
    unfinished = folder.glob(TEMPORARY_PREFIX + "[0-9a-f]" * 12)
    scratches = settings.FLORP_HOME.glob(f"{TEMPORARY_PREFIX}*")
    for each in [*unfinished, *scratches]:
        with suppress(OSError):
            if each.stat().st_mtime > time.time() - ABANDONED_AFTER_SECONDS:
                continue
            if each.is_dir():
                shutil.rmtree(each)
            else:
                each.unlink()


def _dated_backups(folder: Path) -> dict[Path, datetime]:
    """Return the files that `florp backup` named by itself, oldest first."""
    found = {}
    for path in sorted(folder.iterdir()):
        with suppress(ValueError):
            found[path] = datetime.strptime(path.name, "florp-%Y%m%d-%H%M%S.zip").replace(tzinfo=UTC)
    return found


def _make_room(folder: Path, earlier: list[Path], tell: Callable[[str], None]) -> None:
    """Backups must never fill the disk that takes the answers. The latest one is always kept."""
    media = StoredMedium.objects.aggregate(size=Sum("size"))["size"] or 0
    # The tables are written twice: in the backup, and in the database that checks it.
    lacking = KEPT_FREE + media + 2 * _database_bytes() - shutil.disk_usage(folder).free
    sizes = {each: each.stat().st_size for each in earlier[:-1]}
    if lacking > sum(sizes.values()):
        raise FlorpError(
            "The disk needs {megabytes:,} MB more for a backup. Enlarge it, or delete studies or files.",
            code="no_room_for_backup",
            megabytes=-(-lacking // 2**20),
        )
    for each, size in sizes.items():
        if lacking > 0:
            each.unlink()
            lacking -= size
            tell(f"Deleted {each.name} early, since the disk is nearly full.")


def _database_bytes() -> int:
    if connection.vendor == "sqlite":
        return Path(str(settings.DATABASES["default"]["NAME"])).stat().st_size
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return int(cursor.fetchone()[0])
