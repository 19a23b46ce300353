"""A researcher's spelling and lemma for a typed answer. The answers themselves never change."""

from django.db import models

from analysis.coding.codes import Code
from experiments.models.study import Study


class How(models.TextChoices):
    CONFIRMED = "confirmed"
    ACCEPTED = "accepted"
    IMPORTED = "imported"


class Coding(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="codings", db_index=False)
    answer = models.TextField(help_text="In its distinct form.")
    digest = models.CharField(max_length=64, help_text="Of the answer, which can be too long for an index.")
    corrected = models.TextField()  # The answer with its spelling corrected.
    lemma = models.TextField(blank=True)  # Empty unless the answer is a verb.
    nonword = models.BooleanField(default=False)
    nonverb = models.BooleanField(default=False)  # A word, but not a verb.
    how = models.CharField(max_length=10, choices=How, help_text="`accepted` is a suggestion taken unread.")
    by = models.CharField(max_length=150, blank=True, help_text="Empty for the command line.")
    at = models.DateTimeField()
    revision = models.PositiveIntegerField(help_text="From 1, so that a coder can say which one they saw.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="answer_coded_once")]

    def __str__(self) -> str:
        return self.answer

    @property
    def code(self) -> Code:
        return Code(self.corrected, self.lemma, self.nonword, self.nonverb)
