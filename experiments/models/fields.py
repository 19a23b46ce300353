import json
from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper


class OrderedJSONField(models.JSONField):
    """JSON whose keys keep their order, which PostgreSQL's jsonb would sort."""

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False) -> str:
        """Send the value as text. Django would cast it to jsonb, whatever the column's type."""
        return json.dumps(value if prepared else self.get_prep_value(value), cls=self.encoder)
