"""What a backup holds: a zip with a manifest, for each table a JSON line a row, and the media.

It names the migrations that had been applied, and its rows are those of the models as they then were. So it
depends on no kind of database, and any later Florp can migrate it.
"""

from datetime import datetime
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from pydantic import BaseModel

FORMAT = 1
MANIFEST = "manifest.json"
NOT_BACKED_UP = {"sessions.session", "experiments.attempt", "experiments.jobcall", "experiments.jobpart"}
"""Tables that mean nothing on another day or under another secret key. A job's calls also hold pickles, and
their table is called `jobpart` in a database or backup from before migration 0010."""


class Table(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: int
    florp: str
    taken_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    lost_media: list[str] = []
    """The names of files that were missing or damaged on the disk, and so are not in the backup."""


def applied_migrations() -> list[tuple[str, str]]:
    loader = MigrationLoader(connection)
    return sorted(key for key in loader.applied_migrations if key in loader.graph.nodes)


def models_after(migrations: list[tuple[str, str]]) -> dict[str, Any]:
    """Return the models by label. They are copies, with plain managers that hide no row."""
    apps = MigrationLoader(connection).project_state(migrations).apps
    return {model._meta.label_lower: model for model in apps.get_models(include_auto_created=True)}


def entry_for(label: str) -> str:
    return f"tables/{label}.jsonl"


def rows_at_once(model: Any) -> int:
    """Tables with a binary field go one row at a time, because one row may hold a whole file."""
    return 1 if any(isinstance(field, models.BinaryField) for field in model._meta.concrete_fields) else 200
