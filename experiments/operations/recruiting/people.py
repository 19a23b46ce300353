"""Looking up a study's recruits, and one person's participations in it."""

import re
from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from experiments.models.participation import Participation, Status
from experiments.models.prepared_sql import prepared
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.spec.schema.recruitment import KnowsPeople

SHORTEST_ID = 5
"""A shorter id, such as 12, cannot be told from any other number in a sentence."""


def id_pattern(ids: Collection[str]) -> re.Pattern[str]:
    """Return a pattern that finds these ids as whole words."""
    telling = sorted((each for each in ids if len(each) >= SHORTEST_ID), key=len, reverse=True)
    return re.compile(rf"(?<!\w)({'|'.join(map(re.escape, telling)) or '(?!)'})(?!\w)", re.IGNORECASE)


def with_pseudonyms(study: Study, text: str) -> str:
    """Replace each recruiter id or imported name with its pseudonym, in text that analysts will read."""
    recruits, folded = Recruit.objects.filter(participation__study=study), text.lower()
    known = [
        *recruits.values_list("participation__participant", "person_id", "submission_id"),
        *study.participations.exclude(imported_name="").values_list("participant", "imported_name"),
    ]
    pseudonyms = {
        each.lower(): pseudonym for pseudonym, *ids in known for each in ids if each.lower() in folded
    }
    return id_pattern(pseudonyms).sub(lambda found: pseudonyms.get(found[0].lower(), "someone"), text)


def recruits_on(study: Study, platform: str) -> QuerySet[Recruit]:
    return Recruit.objects.filter(participation__study=study, platform=platform)


@prepared
def _any_with_id(person_id: str) -> QuerySet[Recruit, tuple[int]]:
    return Recruit.objects.filter(person_id=person_id).values_list("pk")[:1]


def participations_of(study: Study, person_id: str) -> list[Participation]:
    """Return a person's participations, oldest first, each with its `recruit`."""
    # Most people are new, and this query finds that out in a fifth of the time.
    if not (person_id and _any_with_id(person_id)):
        return []
    theirs = study.participations.filter(recruit__person_id=person_id).select_related("recruit", "version")
    return list(theirs.defer("version__frozen").order_by("number"))


def may_take_another(study: Study, theirs: Sequence[Participation]) -> bool:
    recruitment = study.spec.recruitment
    most = recruitment.lists_per_person if isinstance(recruitment, KnowsPeople) else 1
    return sum(each.status != Status.STARTED for each in theirs) < most
