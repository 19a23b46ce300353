"""Looking up a study's recruits, and one person's participations in it."""

from collections.abc import Sequence

from django.db.models import QuerySet

from experiments.models.participation import Participation, Status
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.spec.recruitment import KnowsPeople


def recruits_on(study: Study, platform: str) -> QuerySet[Recruit]:
    return Recruit.objects.filter(participation__study=study, platform=platform)


def participations_of(study: Study, person_id: str) -> list[Participation]:
    """Oldest first, each with its `recruit`."""
    if not person_id:
        return []
    theirs = study.participations.filter(recruit__person_id=person_id).select_related("recruit", "version")
    return list(theirs.defer("version__frozen").order_by("number"))


def may_take_another(study: Study, theirs: Sequence[Participation]) -> bool:
    recruitment = study.spec.recruitment
    most = recruitment.lists_per_person if isinstance(recruitment, KnowsPeople) else 1
    return sum(each.status != Status.STARTED for each in theirs) < most
