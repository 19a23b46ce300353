"""Field types."""

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper


class OrderedJSONField(models.JSONField):
    """JSON whose keys keep their order, which PostgreSQL's jsonb would sort."""

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "text"
