"""A table that someone has uploaded to analyse. It is part of no study."""

from django.conf import settings
from django.db import models

from experiments.models.fields import OrderedJSONField


class Upload(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=200)
    content = models.BinaryField(help_text="The file as it was sent.")
    encoding = models.CharField(max_length=100, blank=True)
    sheet = models.CharField(max_length=100, blank=True)
    rows = models.PositiveIntegerField()
    columns = OrderedJSONField()
    first_rows = OrderedJSONField(help_text="To show how the file was read.")
    warnings = OrderedJSONField()  # From reading the file, as plain text.
    analyses_run = models.PositiveIntegerField(default=0, db_default=0, help_text="Numbers its jobs' runs.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
