"""The limit on a study's size. It applies to bulk additions, never to a participant's answer."""

from experiments.models.participation import Answer
from experiments.models.study import Study
from experiments.operations.refusals import Refusal
from experiments.spec.build.design import MAX_JUDGMENTS


def require_room(study: Study, judgments: int) -> None:
    total = Answer.objects.filter(participation__study=study).count() + judgments
    if judgments and total > MAX_JUDGMENTS:
        raise Refusal(
            "too_many",
            f"That would give '{study.slug}' {total:,} judgments, and the limit is {MAX_JUDGMENTS:,}. "
            "Add fewer, or put them in another study.",
        )
