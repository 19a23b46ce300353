import os
import pkgutil
import sys
from functools import cache
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.recorder import MigrationRecorder

from analysis.errors import FlorpError
from experiments.operations.process_lock import one_at_a_time


def configure() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation_site.settings"
    if not apps.ready:
        django.setup()


@cache
def start() -> None:
    """Configure Django, and bring the database up to date."""
    configure()
    try:
        # A server and its workers often start together, on one machine or several.
        with one_at_a_time("migration", 0):
            if _needs_migrating():
                _back_up_an_embedded_database()
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except DatabaseError as error:
        raise database_fault(error) from None


def start_to_serve() -> None:
    """Start Django for a server or worker, and mark the database as in use."""
    from annotation_site.local_disk import refuse_a_network_disk
    from annotation_site.restore_lock import mark_in_use

    configure()
    if connection.vendor == "sqlite":
        refuse_a_network_disk(Path(str(settings.DATABASES["default"]["NAME"])))
    mark_in_use()
    start()


def database_fault(error: DatabaseError) -> FlorpError:
    where = "DATABASE_URL" if os.environ.get("DATABASE_URL") else settings.DATABASES["default"]["NAME"]
    return FlorpError(
        "The database cannot be used: {error}. Check {where}.",
        code="database_unusable",
        error=str(error).strip().splitlines()[0],
        where=where,
    )


def _back_up_an_embedded_database() -> None:
    from annotation_site.backups.contents import applied_migrations
    from annotation_site.backups.writing import back_up_before

    if connection.vendor == "sqlite" and any(app == "experiments" for app, _ in applied_migrations()):
        print(f"Upgrading the database. It is backed up in {back_up_before('upgrade')}.", file=sys.stderr)


def _needs_migrating() -> bool:
    """Compare names only, since importing every migration would slow every command."""
    applied = set(MigrationRecorder(connection).applied_migrations())
    known = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([f"{app.path}/migrations"])
        if module.name[0].isdigit()
    }
    if any(app == "experiments" for app, _ in applied - known):
        raise FlorpError(
            "This database was written by a newer Florp. Upgrade Florp to open it.", code="newer_database"
        )
    return bool(known - applied)
