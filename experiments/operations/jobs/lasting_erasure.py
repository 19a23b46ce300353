"""Making erasures permanent: clearing SQLite's log, and recording them for after a restore."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.db import connection, transaction

from analysis.base import Context
from experiments.models.job import Job
from experiments.models.participation import Participation
from experiments.models.study import Study
from experiments.operations.jobs.kinds import TryAgain
from experiments.operations.jobs.queueing import enqueue
from experiments.spec.build.fingerprints import digest

Erased = Literal["answers", "id"]
WAIT_FOR_READERS_MS = 500
RETRY_SECONDS = 10


def _record() -> Path:
    """Return the file of erasures. It is outside the database, so that no restore replaces it."""
    return settings.FLORP_HOME / "withdrawals"


def mark_of(what: Erased, participation: Participation) -> str:
    """Identify an erasure but not the person. The start time is in it, as a restore can reuse a number."""
    return digest([what, participation.study_id, participation.number, participation.started_at.timestamp()])


def recorded_marks() -> set[str]:
    return set(_record().read_text(encoding="ascii").split()) if _record().exists() else set()


def record_erasure(what: Erased, participations: Iterable[Participation]) -> None:
    if marks := {mark_of(what, each) for each in participations} - recorded_marks():
        with _record().open("a", encoding="ascii") as file:
            file.writelines(f"\n{mark}" for mark in sorted(marks))
            file.flush()
            os.fsync(file.fileno())


def clear_log_after_commit(study: Study | None) -> None:
    """Clear SQLite's write-ahead log, which keeps old copies of the pages that an erasure has changed.

    If someone is reading the log, a job tries again later. Pass None for a deleted study, which has no jobs.
    """
    if connection.vendor == "sqlite":
        transaction.on_commit(lambda: _clear_log() or (study and enqueue(study, "clear_log")))


def clear_log_job(job: Job, context: Context) -> None:
    if not _clear_log():
        raise TryAgain("Waiting for a long export or backup to end.", RETRY_SECONDS)


def _clear_log() -> bool:
    """Return False if someone is still reading. Answers are blocked meanwhile, so the wait is short."""
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {WAIT_FOR_READERS_MS}")
        try:
            is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return not is_busy
