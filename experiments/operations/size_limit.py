"""The limit on a study's size. It applies to bulk additions, never to a participant's answer."""

from django.db import connection
from django.db.models import Func, IntegerField, Sum

from experiments.models.participation import Answer
from experiments.models.study import Study
from experiments.operations.refusals import Refusal
from experiments.spec.build.design import MAX_JUDGMENTS


def require_room(study: Study, judgments: int) -> None:
    length = "jsonb_array_length" if connection.vendor == "postgresql" else "json_array_length"
    rows = Sum(Func("judgments", function=length, output_field=IntegerField()), default=0)
    total = Answer.objects.filter(participation__study=study).aggregate(rows=rows)["rows"] + judgments
    if judgments and total > MAX_JUDGMENTS:
        raise Refusal(
            "too_many",
            f"That would give '{study.slug}' {total:,} judgments, and the limit is {MAX_JUDGMENTS:,}. "
            "Add fewer, or put them in another study.",
        )
