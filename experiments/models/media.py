"""Which pictures, audio and video are stored, and what uses them. Their bytes are outside the database."""

from django.db import models

from experiments.models.draft import Draft
from experiments.models.version import Version


class StoredMedium(models.Model):
    digest = models.CharField(max_length=64, primary_key=True)
    kind = models.CharField(max_length=10)
    size = models.PositiveBigIntegerField()
    content_type = models.CharField(max_length=40)
    width = models.PositiveBigIntegerField()
    height = models.PositiveBigIntegerField()
    seconds = models.FloatField()
    unused_since = models.DateTimeField(null=True, help_text="When nothing was first found to use it.")

    class Meta:
        verbose_name_plural = "stored media"

    def __str__(self) -> str:
        return self.digest


class VersionMedium(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="media", db_index=False)
    path = models.TextField()
    medium = models.ForeignKey(StoredMedium, models.PROTECT, related_name="in_versions")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "path"], name="medium_path_once")]

    def __str__(self) -> str:
        return self.path


class DraftMedium(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="media", db_index=False)
    path = models.TextField()
    medium = models.ForeignKey(StoredMedium, models.PROTECT, null=True, related_name="in_drafts")
    fault = models.JSONField(null=True, help_text="Why the file was not stored: a Message.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["draft", "path"], name="draft_medium_path_once")]

    def __str__(self) -> str:
        return self.path
