"""A study's folder while it is being edited. It may have faults, and no participant sees it."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from experiments.models.study import Study


class Draft(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, null=True, related_name="draft")
    creator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, help_text="Whose it is, until it has a study."
    )
    title = models.CharField(max_length=200, blank=True)
    revision = models.PositiveIntegerField(default=0, help_text="Counts its saves.")
    based_on = models.PositiveIntegerField(default=0, help_text="The study's revision that it began from.")
    is_edited = models.BooleanField(default=False, help_text="Whether it has changed since then.")
    editors = models.JSONField(default=list, help_text="Who has changed it since then.")
    last_saves = models.JSONField(default=dict, help_text="By browser tab, the number of its last save.")
    saved_by = models.CharField(max_length=150, blank=True)
    saved_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title or "Untitled study"


class DraftFile(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="files", db_index=False)
    path = models.TextField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["draft", "path"], name="draft_path_once")]

    def __str__(self) -> str:
        return self.path
