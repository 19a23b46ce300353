"""Starting Django, with a database that is ready to use."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from analysis.errors import FlorpError

MIGRATION_LOCK = int.from_bytes(b"florp")


def configure() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation_site.settings"
    if not apps.ready:
        django.setup()


@cache
def start() -> None:
    """Configure Django, and bring the database up to date."""
    configure()
    try:
        with _one_at_a_time():
            if _needs_migrating():
                _back_up_an_embedded_database()
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except DatabaseError as error:
        raise database_fault(error) from None


def database_fault(error: DatabaseError) -> FlorpError:
    where = "DATABASE_URL" if os.environ.get("DATABASE_URL") else settings.DATABASES["default"]["NAME"]
    return FlorpError(f"The database cannot be used: {str(error).strip().splitlines()[0]}. Check {where}.")


def _back_up_an_embedded_database() -> None:
    from annotation_site.backups.contents import applied_migrations
    from annotation_site.backups.writing import back_up_before

    if connection.vendor == "sqlite" and any(app == "experiments" for app, _ in applied_migrations()):
        print(f"Upgrading the database. It is backed up in {back_up_before('upgrade')}.", file=sys.stderr)


def _needs_migrating() -> bool:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    loader = executor.loader
    if any(key[0] == "experiments" and key not in loader.graph.nodes for key in loader.applied_migrations):
        raise FlorpError("This database was written by a newer Florp. Upgrade Florp to open it.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """A server and its workers often start together, on one machine or several."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
    else:
        with (settings.FLORP_HOME / "migrate.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
