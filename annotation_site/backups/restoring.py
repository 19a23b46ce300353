"""Putting a backup in place of the database's contents, wholly or not at all."""

import json
import os
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from analysis.base import Progress, ignore_progress
from analysis.errors import FlorpError
from analysis.formats.whole_file import TEMPORARY_PREFIX
from annotation_site.backups import contents, media
from annotation_site.backups.contents import Manifest
from annotation_site.backups.writing import back_up_before, write_backup
from annotation_site.restore_lock import sole_use
from experiments.models.media import StoredMedium
from experiments.operations.data.withdrawing import record_withdrawals, withdraw_again
from experiments.operations.recruiting.connecting import keeping_present_tokens

MADE_BY_MIGRATING = {"auth.permission", "contenttypes.contenttype"}
DAMAGED_FILE_ERRORS = (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, ValidationError)


class Restored(NamedTuple):
    kept: Path | None
    """The backup of what the database held before the restore. None if it was empty."""
    withdrawn: int
    """How many participations were erased again, since they were withdrawn after the backup."""


def restore(path: Path, *, overwrite: bool = False, progress: Progress = ignore_progress) -> Restored:
    manifest, ours = read_manifest(path), contents.applied_migrations()
    if manifest.format > contents.FORMAT or not set(manifest.migrations) <= set(ours):
        raise FlorpError(
            "{path} was written by a newer Florp ({florp}). Upgrade Florp to restore it.",
            code="newer_backup",
            path=path,
            florp=manifest.florp,
        )
    tables = contents.models_after(ours)
    if (is_used := _holds_data(tables)) and not overwrite:
        raise FlorpError(
            "This database is in use: it holds studies or accounts. To replace all of them with the backup, "
            "stop the server and add --overwrite.",
            code="database_in_use",
        )
    # A new server, which holds nothing yet, may keep running.
    with sole_use() if is_used else nullcontext(), _up_to_date(path, manifest.migrations == ours) as current:
        kept = back_up_before("restore") if is_used else None
        record_withdrawals()
        media.restore_media(path, progress)
        with transaction.atomic():
            # The rows of the files that were here before stay, so that those files are cleared in time.
            earlier = list(StoredMedium.objects.all())
            with keeping_present_tokens():
                _load(current, tables, progress)
            StoredMedium.objects.bulk_create(earlier, 200, ignore_conflicts=True)
            withdrawn = withdraw_again()
    return Restored(kept, withdrawn)


def read_manifest(path: Path) -> Manifest:
    try:
        with ZipFile(path) as archive:
            return Manifest.model_validate_json(archive.read(contents.MANIFEST))
    except DAMAGED_FILE_ERRORS:
        raise FlorpError(
            "{path} is no backup from `florp backup`, or it is damaged.", code="not_a_backup", path=path
        ) from None


def _holds_data(tables: dict[str, Any]) -> bool:
    own = tables.keys() - MADE_BY_MIGRATING - contents.NOT_BACKED_UP - {media.STORED}
    return any(tables[label]._base_manager.exists() for label in own)


@contextmanager
def _up_to_date(path: Path, is_current: bool) -> Iterator[Path]:
    """An older backup is migrated in a scratch database, so that a failure leaves the real one alone."""
    if is_current:
        yield path
        return
    with TemporaryDirectory(prefix=TEMPORARY_PREFIX, dir=settings.FLORP_HOME) as scratch:
        newer = Path(scratch, "migrated.zip")
        if reason := _failure_in(scratch, migrate_backup, path, newer):
            raise FlorpError(
                "{path} could not be brought up to date, and nothing has changed. {reason}",
                code="upgrade_failed",
                path=path,
                reason=reason,
            )
        yield newer


def _failure_in(scratch: str, function: Callable[..., None], *paths: Path) -> str:
    """Call the function in a process whose database is a new one in `scratch`. Returns why it failed."""
    script = (
        "import sys; from annotation_site.startup import configure; configure()\n"
        f"from {__name__} import {function.__name__} as function; function(*sys.argv[1:])"
    )
    scratch_env = os.environ | {"FLORP_HOME": scratch, "DATABASE_URL": "", "REDIS_URL": ""}
    done = subprocess.run([sys.executable, "-P", "-c", script, *paths], env=scratch_env, capture_output=True)
    reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].rpartition("Error: ")[2]
    return (reason or f"It ended with the status {done.returncode}.") if done.returncode else ""


def why_unrestorable(path: Path) -> str:
    """Read the whole file back, and restore its tables into a scratch database. Returns "" if that works."""
    try:
        with ZipFile(path) as archive:
            if damaged := archive.testzip():
                return f"Its entry {damaged} is damaged."
    except DAMAGED_FILE_ERRORS:
        return "It is damaged."
    with TemporaryDirectory(prefix=TEMPORARY_PREFIX, dir=settings.FLORP_HOME) as scratch:
        return _failure_in(scratch, load_as_it_was, path)


def load_as_it_was(path: str) -> None:
    """Load a backup's tables without bringing them up to date. This process's database must be empty."""
    migrations = read_manifest(Path(path)).migrations
    MigrationExecutor(connection).migrate(list(dict(migrations).items()))
    _load(Path(path), contents.models_after(migrations), ignore_progress)


def migrate_backup(old: str, new: str) -> None:
    """Write the tables of the backup `old`, up to date, as `new`."""
    load_as_it_was(old)
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    write_backup(Path(new), with_media=False)


def _load(path: Path, tables: dict[str, Any], progress: Progress) -> None:
    manifest, done = read_manifest(path), 0
    total = sum(table.rows for table in manifest.tables.values())
    names = [model._meta.db_table for model in tables.values()]
    try:
        with ZipFile(path) as archive, transaction.atomic(), connection.cursor() as cursor:
            for statement in connection.ops.sql_flush(no_style(), names, reset_sequences=True):
                cursor.execute(statement)
            for label in tables.keys() - contents.NOT_BACKED_UP:
                rows = _rows(archive, label, tables[label], manifest.tables[label].columns)
                while batch := list(islice(rows, contents.rows_at_once(tables[label]))):
                    tables[label]._base_manager.bulk_create(batch)
                    progress((done := done + len(batch)) / total, "Restoring")
            if done != total:
                raise BadZipFile(f"it should have {total:,} rows, and has {done:,}")
            for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
                cursor.execute(statement)
            # Otherwise a broken reference would show only at the caller's commit.
            connection.check_constraints()
    except (*DAMAGED_FILE_ERRORS, DatabaseError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise FlorpError(
            "{path} could not be restored, and nothing has changed: {reason:.200}.",
            code="restore_failed",
            path=path,
            reason=reason,
        ) from None


def _rows(archive: ZipFile, label: str, model: Any, columns: list[str]) -> Iterator[Any]:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    as_text = [
        by_name[name]
        for name in columns
        if isinstance(by_name[name], models.DateTimeField | models.BinaryField)
    ]
    for field in as_text:
        # The model is a copy, and its rows must keep their own times.
        field.auto_now = field.auto_now_add = False
    with archive.open(contents.entry_for(label)) as file:
        for line in file:
            cells = dict(zip(columns, json.loads(line), strict=True))
            yield model(**cells | {field.attname: field.to_python(cells[field.attname]) for field in as_text})
