"""A lock between processes that needs no transaction, and so blocks nobody else's writes."""

import fcntl
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection


@contextmanager
def one_at_a_time(name: str, number: int) -> Iterator[None]:
    """The lock is freed if its holder dies."""
    if connection.vendor != "postgresql":
        (folder := settings.FLORP_HOME / "locks").mkdir(exist_ok=True)
        with (folder / f"{name}-{number}.lock").open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    key = [zlib.crc32(name.encode()) // 2, number]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s::int)", key)
    try:
        yield
    finally:
        with suppress(DatabaseError, InterfaceError), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s, %s::int)", key)
