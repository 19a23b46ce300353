"""The log of changes to accounts, and recent attempts that count towards a rate limit."""

from django.db import models
from django.utils import timezone


class AccountEvent(models.Model):
    """An entry in the accounts' log. It names people as text, so it outlasts their accounts."""

    at = models.DateTimeField(auto_now_add=True)
    by = models.CharField(max_length=150, blank=True, help_text="Empty where nobody was signed in.")
    description = models.TextField()

    def __str__(self) -> str:
        return self.description


class Attempt(models.Model):
    counter = models.CharField(max_length=64, db_index=True, help_text="A keyed hash of what it counts for.")
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.counter
