"""Keeping a restore apart from servers and workers. They share a lock that a restore takes exclusively.

The system or the database frees the lock when its holder dies, so a crash leaves nothing to clear.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import IO, Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, close_old_connections, connection
from django.db.backends.signals import connection_created

from analysis.errors import FlorpError

LOCK = int.from_bytes(b"in use")


def _lock_file() -> IO[str]:
    return (settings.FLORP_HOME / "in-use.lock").open("a")


@cache
def mark_in_use() -> IO[str] | None:
    """Hold the shared lock until this process ends. Waits for any restore that is under way."""
    if connection.vendor == "postgresql":
        connection_created.connect(_share_the_lock)
        if connection.connection is not None:
            _share_the_lock(connection)
        return None
    # The cache keeps the file open.
    fcntl.flock(file := _lock_file(), fcntl.LOCK_SH)
    return file


def _share_the_lock(connection: Any, **signal: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock_shared(%s)", [LOCK])


def stay_connected() -> None:
    """Keep a connection open. On PostgreSQL, a server with no requests would otherwise hold no lock."""
    with suppress(DatabaseError, InterfaceError):
        close_old_connections()
        connection.cursor().close()


@contextmanager
def sole_use() -> Iterator[None]:
    """Take the lock exclusively. Refuses while a server or worker runs, and makes new ones wait."""
    refusal = FlorpError(
        "A Florp server or worker is using this database, and a restore would lose the answers that it takes "
        "meanwhile. Stop every `florp serve` and `florp worker`, and restore then. Nothing has changed.",
        code="database_in_use",
    )
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_lock(%s)", [LOCK])
            if not cursor.fetchone()[0]:
                raise refusal
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [LOCK])
        return
    with _lock_file() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise refusal from None
        yield
