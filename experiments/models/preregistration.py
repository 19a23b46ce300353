from django.db import models

from experiments.models.fields import OrderedJSONField
from experiments.models.study import Study


class Preregistration(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="preregistrations")
    at = models.DateTimeField()
    by = models.CharField(max_length=150, blank=True, help_text="Empty for the command line.")
    begun = models.PositiveIntegerField(help_text="How many participations there were, simulated ones aside.")
    plan = OrderedJSONField(help_text="What later changes are measured against: a Plan.")  # A Commitments.
    fingerprint = models.CharField(max_length=64, help_text="Of the plan.")
    document = models.TextField(help_text="The HTML file.")

    def __str__(self) -> str:
        return f"preregistration {self.pk}"

    @property
    def models_asked(self) -> int:
        """Count the language models that had begun to answer by then. `begun` does not include them."""
        return self.study.participations.filter(source="model", started_at__lte=self.at).count()
