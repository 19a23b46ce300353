from django.db import models

from experiments.models.fields import OrderedJSONField
from experiments.models.job import Job
from experiments.models.participation import Participation


class ModelRun(models.Model):
    """One model with one set of settings, in one version of a study."""

    participation = models.OneToOneField(Participation, models.CASCADE, related_name="model_run")
    setup = models.CharField(max_length=64, help_text="A digest of its name, its settings and what it reads.")
    revision = models.TextField(blank=True, help_text="Empty for an endpoint, where each reply has its own.")
    settings = OrderedJSONField(help_text="All that bear on it, with its device and libraries.")
    details = OrderedJSONField(help_text="The cells that all of its rows have.")
    columns = models.JSONField(help_text="Those that its rows add to the judgments table: Columns.")
    options = models.PositiveIntegerField(default=0, help_text="How many options' scores a row may have.")

    class Meta:
        permissions = [("use_endpoints", "Can ask models behind the server's endpoints")]

    def __str__(self) -> str:
        return self.participation.model


class ModelCall(models.Model):
    """One prompt and its reply. It is stored as soon as the reply arrives, so none is paid for twice."""

    run = models.ForeignKey(ModelRun, models.CASCADE, related_name="calls", db_index=False)
    position = models.PositiveIntegerField(help_text="Of the answer that it leads to.")
    number = models.PositiveIntegerField(help_text="Its place in the conversation, from 1.")
    # Stored as text, since PostgreSQL's jsonb refuses some of what a server may send.
    messages = OrderedJSONField()
    reply = OrderedJSONField(help_text="A Reply.")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "position", "number"], name="model_call_once")]

    def __str__(self) -> str:
        return f"call {self.number} for answer {self.position}"


class TrainingText(models.Model):
    """The text that a job's baselines are trained on. It is kept out of `arguments`, which is read often."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="training")
    text = models.TextField()

    def __str__(self) -> str:
        return f"training text of job {self.job_id}"
