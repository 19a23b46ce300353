"""Taking a backup, as of one moment, while answers keep arriving."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from analysis.base import Progress, ignore_progress
from analysis.errors import FlorpError
from analysis.formats.whole_file import whole_file
from annotation_site.backups import contents, media
from annotation_site.backups.contents import Manifest, Table


def dated_name(stem: str = "florp") -> str:
    return f"{stem}-{timezone.now():%Y%m%d-%H%M%S}.zip"


def back_up_before(event: str) -> Path:
    (folder := settings.FLORP_HOME / "backups").mkdir(exist_ok=True)
    write_backup(path := folder / dated_name(f"before-{event}"))
    return path


def write_backup(path: Path, progress: Progress = ignore_progress, *, with_media: bool = True) -> Manifest:
    """Write the file whole or not at all, readable only by its owner."""
    if path.exists() and not _is_backup(path):
        raise FlorpError(
            "{path} exists, and is no backup. Choose another name.", code="file_exists", path=path
        )
    with (
        whole_file(path, private=True) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive,
    ):
        with _one_moment():
            manifest, used = _write_tables(archive, progress)
        # A stored file never changes, and outlives its last use, so copying it needs no snapshot.
        manifest.lost_media = media.write_media(archive, used, progress) if with_media else []
        archive.writestr(contents.MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _is_backup(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return contents.MANIFEST in archive.namelist()


@contextmanager
def _one_moment() -> Iterator[None]:
    """Read from a snapshot that blocks no writer. On SQLite, `atomic` would take the write lock."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _write_tables(archive: ZipFile, progress: Progress) -> tuple[Manifest, dict[str, tuple[str, int]]]:
    """Return the manifest, and the media that the rows use."""
    taken_at, migrations, tables = timezone.now(), contents.applied_migrations(), {}
    models = {
        key: each
        for key, each in contents.models_after(migrations).items()
        if key not in contents.NOT_BACKED_UP
    }
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    for place, (label, model) in enumerate(models.items()):
        progress(place / len(models), "Backing up")
        table = tables[label] = Table(
            columns=[field.attname for field in model._meta.concrete_fields], rows=0
        )
        rows, count = model._base_manager.order_by("pk").values_list(*table.columns), 0
        with archive.open(contents.entry_for(label), "w", force_zip64=True) as file:
            for row in rows.iterator(contents.rows_at_once(model)):
                file.write(f"{encode(row)}\n".encode())
                count += 1
        table.rows = count
    manifest = Manifest(
        format=contents.FORMAT,
        florp=version("florp"),
        taken_at=taken_at,
        migrations=migrations,
        tables=tables,
    )
    return manifest, media.used_media(models)


def _as_text(value: Any) -> str:
    return value.isoformat() if isinstance(value, datetime) else base64.b64encode(value).decode()
