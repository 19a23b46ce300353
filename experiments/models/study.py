from __future__ import annotations

import json
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from django.apps import apps
from django.conf import settings
from django.db import models

from experiments.models.fields import OrderedJSONField
from experiments.models.prepared_sql import prepared
from experiments.spec.schema.study import StudySpec

if TYPE_CHECKING:
    from experiments.models.version import Version


class State(models.TextChoices):
    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


@lru_cache(maxsize=64)
def spec_of(definition: str) -> StudySpec:
    """Read a stored study file. Every start and answer needs it, so each process keeps what it has read."""
    return StudySpec.model_validate(json.loads(definition))


class Study(models.Model):
    """A loaded study: its settings and state. Its stimuli and lists are in its versions."""

    slug = models.SlugField(max_length=80, unique=True)  # The name in links and commands.
    title = models.CharField(max_length=200)
    language = models.CharField(max_length=40)  # Of the participant page.
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    definition = OrderedJSONField(help_text="The study file's keys, as last loaded.")
    revision = models.PositiveIntegerField(default=0, help_text="Counts the loads that changed its files.")
    participations_made = models.PositiveIntegerField(default=0, help_text="So that no number is used twice.")
    changes_to_validate = models.PositiveIntegerField(default=0, help_text="Counts what may alter a verdict.")
    changes_validated = models.PositiveIntegerField(default=0)  # How many of those have been validated.
    change_for_everyone = models.PositiveIntegerField(
        default=0, db_default=0, help_text="The latest of those changes that may alter earlier verdicts."
    )
    analyses_run = models.PositiveIntegerField(default=0, db_default=0, help_text="Numbers its jobs' runs.")
    created_at = models.DateTimeField(auto_now_add=True)
    archived_at = models.DateTimeField(null=True)  # Null unless it is archived.

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.slug

    @cached_property
    def spec(self) -> StudySpec:
        return spec_of(json.dumps(self.definition))

    @cached_property
    def version(self) -> Version:
        """The version that a newcomer gets."""
        for version in _latest_version(self.pk):
            version.study = self
            return version
        raise self.versions.model.DoesNotExist

    @property
    def link(self) -> str:
        return f"{settings.FLORP_URL}/s/{self.slug}/"

    @property
    def awaits_validation(self) -> bool:
        return self.changes_validated < self.changes_to_validate


@prepared
def _latest_version(study: int) -> models.QuerySet[Version]:
    versions = apps.get_model("experiments", "Version").objects
    return versions.filter(study=study).defer("frozen").order_by("-number")[:1]


@prepared
def with_slug(slug: str) -> models.QuerySet[Study]:
    return Study.objects.filter(slug=slug)


class Event(models.TextChoices):
    """The kinds of log entry that code looks for. Each comment says what the entry's `key` holds."""

    SETTING_CHANGED = "setting_changed"  # The study file's key.
    EARLY_LOOK = "early_look"
    DELETED_LOOK = "deleted_look"
    EXCLUDED = "excluded"  # The participation's number.
    INCLUDED = "included"  # The participation's number.
    INVITED = "invited"  # The annotator's id.
    REVOKED = "revoked"  # The annotator's id.
    CODED = "coded"  # How many codings were confirmed, a space, and how many of those were changes.


class Change(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="changes")
    at = models.DateTimeField(auto_now_add=True)
    by = models.CharField(max_length=150, blank=True, help_text="Empty for the command line.")
    description = models.TextField()  # For people. Code goes by `event` and `key`.
    event = models.CharField(max_length=30, choices=Event, blank=True, default="", db_default="")
    key = models.CharField(max_length=100, blank=True, default="", db_default="")

    def __str__(self) -> str:
        return self.description
