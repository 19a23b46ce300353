"""Researchers' own tokens for Prolific, and the drafts that Florp has made there."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from experiments.models.recruit import LONGEST_ID
from experiments.models.study import Study


class ProlificToken(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="prolific_token")
    sealed = models.TextField(help_text="Encrypted with the secret key, which no backup holds.")
    saved_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"the Prolific token of {self.user}"


class ProlificAccount(models.Model):
    """Whose token a study uses. Only a study with no such row uses the server's."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="prolific_account")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"the Prolific account of {self.user}"


class ProlificDraft(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="prolific_draft")
    internal_name = models.CharField(max_length=120, help_text="Finds the draft again if a reply is lost.")
    codes = models.JSONField(help_text="By the study file's key. They serve where that file has none.")
    project_id = models.CharField(max_length=LONGEST_ID, blank=True)  # Empty until Prolific confirms it.
    asked_at = models.DateTimeField(null=True)  # Null unless a request is under way.

    def __str__(self) -> str:
        return self.internal_name
