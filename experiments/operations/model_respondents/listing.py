"""Listing the models that have answered a study, and exporting the calls to them."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import Count
from pydantic import BaseModel

from analysis.errors import suggestion
from analysis.formats.writers import FORMATS, Column
from experiments.models.model_run import ModelCall, ModelRun
from experiments.models.study import Study
from experiments.models.version import Stimulus
from experiments.operations.refusals import NotFound
from experiments.operations.study_lock_and_log import log_change

CALLS_PER_BATCH = 200
CALL_COLUMNS = (
    Column("model", "text"),
    Column("participation", "integer"),
    Column("stimulus", "text"),
    Column("call", "integer"),
    Column("messages", "text"),
    Column("reply", "text", typed=True),
    *(Column(name, "text") for name in ("ending", "scores", "revision", "facts", "answered_at")),
)


class ModelRow(BaseModel):
    model: str
    """The model's label in the judgments table."""
    participation: int
    version: int
    revision: str
    settings: dict[str, Any]
    answered: int
    """How many stimuli the model has answered."""
    finished_at: datetime | None
    """None while the model is answering, or if it was stopped."""


def model_rows(study: Study) -> list[ModelRow]:
    runs = ModelRun.objects.filter(participation__study=study).order_by("pk")
    theirs = (f"participation__{name}" for name in ("model", "number", "version__number"))
    rows = runs.annotate(answered=Count("participation__answers")).values_list(
        *theirs, "revision", "settings", "answered", "participation__finished_at"
    )
    return [ModelRow(**dict(zip(ModelRow.model_fields, row, strict=True))) for row in rows]


def export_calls(study: Study, format: str, *, exact: bool = False, by: str = "") -> Iterator[bytes]:
    if format not in FORMATS:
        raise NotFound(f"There is no format '{format}'. {suggestion(format, FORMATS)}")
    log_change(study, f"Exported the calls to models as {format}.", by)
    return FORMATS[format].write(CALL_COLUMNS, _calls(study), exact)


def _calls(study: Study) -> Iterator[list[tuple[Any, ...]]]:
    for run in (
        ModelRun.objects.filter(participation__study=study).select_related("participation").order_by("pk")
    ):
        who = run.participation
        names = dict(Stimulus.objects.filter(version=who.version_id).values_list("number", "name"))
        ids = list(run.calls.order_by("position", "number").values_list("pk", flat=True))
        for first in range(0, len(ids), CALLS_PER_BATCH):
            calls = ModelCall.objects.filter(pk__in=ids[first : first + CALLS_PER_BATCH])
            yield [
                (who.model, who.number, names[call.position - 1], call.number, *_cells(call))
                for call in calls.order_by("position", "number")
            ]


def _cells(call: ModelCall) -> tuple[Any, ...]:
    reply, said = call.reply, [{"role": role, "content": text} for role, text in call.messages]
    messages, scores, facts = (
        json.dumps(each, ensure_ascii=False) for each in (said, reply["scores"], reply["facts"])
    )
    at = call.at.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return messages, reply["text"], reply["ending"], scores, reply["revision"] or None, facts, at
