"""The table for paying people: who took part, under the recruiter's ids. It omits exclusions."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from django.db.models import QuerySet

from analysis.formats.writers import FORMATS, Column
from experiments.models.participation import Participation, Status, lapse_time
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.recruiting.endings import outcome_of, recruitment_of


class RosterRow(NamedTuple):
    participant: str
    participation: int
    platform: str
    recruiter_id: str
    submission_id: str
    status: str
    code: str | None
    started_at: str | None
    finished_at: str | None
    minutes: float | None
    recruiter_status: str
    credited_at: str | None


def people_of(study: Study) -> QuerySet[Participation]:
    found = study.participations.filter(source="human").select_related("recruit").defer("plan")
    return found.order_by("number")


def finished(study: Study) -> QuerySet[Participation]:
    """Whoever reached an ending, a screener's included, and has not been withdrawn."""
    return (
        people_of(study).filter(finished_at__isnull=False, withdrawn_at=None).exclude(status=Status.DECLINED)
    )


def recruit_of(participation: Participation) -> Recruit:
    """Return the recruit, blank if the person has no id or has withdrawn. An imported name is an id."""
    if participation.withdrawn_at:
        return Recruit()
    if participation.imported_name:
        return Recruit(platform="imported", person_id=participation.imported_name)
    return getattr(participation, "recruit", None) or Recruit()


def roster(study: Study, people: Iterable[Participation] | None = None) -> Iterator[RosterRow]:
    """Yield a row for each person. By default: everyone recruited, then imported people with pseudonyms."""
    lapse, recruitment = lapse_time(study), recruitment_of(study)
    imported = study.participations.exclude(imported_name="").defer("plan").order_by("number")
    for each in chain(people_of(study), imported) if people is None else people:
        is_ours = each.source == "human"
        recruit, end = recruit_of(each), each.finished_at if is_ours else None
        yield RosterRow(
            participant=each.participant,
            participation=each.number,
            platform=recruit.platform,
            recruiter_id=recruit.person_id,
            submission_id=recruit.submission_id,
            status=each.status_at(lapse),
            code=recruitment.code(outcome_of(each)) if is_ours else None,
            started_at=_time(each.started_at) if is_ours else None,
            finished_at=_time(end),
            minutes=round((end - each.started_at).total_seconds() / 60, 1) if end else None,
            recruiter_status=recruit.recruiter_status,
            credited_at=_time(recruit.credited_at),
        )


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None


def ids_csv(names: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Write CSV in which no cell can run as a formula, since participants can choose their ids."""
    return FORMATS["csv"].write([Column(name, "text", typed=True) for name in names], [list(rows)])
