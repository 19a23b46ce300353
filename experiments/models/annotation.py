from django.db import models

from experiments.models.participation import Participation
from experiments.models.study import Study
from experiments.models.version import Stimulus


class LatestEdit(models.Model):
    """An annotator's last change to an item. Their next edit must name it as the one that it builds on."""

    participation = models.ForeignKey(Participation, models.CASCADE, related_name="edits", db_index=False)
    position = models.PositiveIntegerField()
    edit = models.CharField(max_length=64, help_text="The name that the browser gave it.")
    serial = models.PositiveIntegerField(help_text="Its place among all of the participation's edits.")
    draft = models.TextField(blank=True, help_text="Half-finished work, as JSON. It is no answer.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participation", "position"], name="latest_edit_once")]
        indexes = [models.Index(fields=["participation", "serial"], name="edits_in_order")]

    def __str__(self) -> str:
        return f"edit {self.serial}"


class How(models.TextChoices):
    PICKED = "picked"
    OVERRIDDEN = "overridden"
    ACCEPTED = "accepted"
    UNDONE = "undone"


class Ruling(models.Model):
    """An adjudicator's decision on one part of an item. Rows are only added, and the latest counts."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="rulings", db_index=False)
    stimulus = models.TextField(help_text="Its name, which is the same in every version that shows it.")
    part = models.TextField(blank=True)
    value = models.JSONField(null=True, help_text="Null where the item has no such part.")
    how = models.CharField(max_length=10, choices=How)
    came_with = models.TextField(blank=True, help_text="The part whose override added this one, if any.")
    basis = models.CharField(max_length=16, help_text="A digest of what the annotators had said.")
    simulated = models.BooleanField(default=False, help_text="Whether those annotators were simulated.")
    by = models.CharField(max_length=150, blank=True)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["study", "stimulus"], name="rulings_on_an_item")]

    def __str__(self) -> str:
        return f"{self.stimulus} {self.part}".strip()


class Proposal(models.Model):
    stimulus = models.OneToOneField(Stimulus, models.CASCADE, primary_key=True, related_name="proposal")
    content = models.JSONField()  # A tagger's suggested labels, in the task type's own form.

    def __str__(self) -> str:
        return f"proposal {self.pk}"
