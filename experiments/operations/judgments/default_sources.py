"""The sources that a study's analyses and documents use by default."""

from django.db.models import Exists, OuterRef

from analysis.sources import PEOPLE
from experiments.models.participation import Answer, Status
from experiments.models.study import Study


def default_sources(study: Study) -> tuple[str, ...]:
    finished = set(study.participations.filter(status=Status.COMPLETED).values_list("source", flat=True))
    if study.spec.has_annotation:
        answers = Answer.objects.filter(participation=OuterRef("pk"), stimulus__kind="target")
        finished.update(study.participations.filter(Exists(answers)).values_list("source", flat=True))
    return ("simulated",) if "simulated" in finished and finished.isdisjoint(PEOPLE) else PEOPLE
