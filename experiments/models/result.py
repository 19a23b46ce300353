"""The latest result of each of a study's analyses."""

from django.db import models

from experiments.models.fields import OrderedJSONField
from experiments.models.study import Study


class StoredResult(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="results", db_index=False)
    name = models.TextField()
    analysis = models.CharField(max_length=40)
    content = OrderedJSONField(help_text="The result, as `florp analyze --json` prints it.")
    as_of = models.DateTimeField(help_text="When its judgments were read.")
    seconds = models.FloatField()

    class Meta:
        verbose_name = "result"
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="result_name_once")]

    def __str__(self) -> str:
        return self.name


class ResultFile(models.Model):
    result = models.ForeignKey(StoredResult, models.CASCADE, related_name="files")
    name = models.TextField()
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.name
