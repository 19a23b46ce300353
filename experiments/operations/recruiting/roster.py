"""Who took part, under the recruiter's ids: the table for paying people. It says nothing of exclusion."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from analysis.formats.writers import FORMATS, Column
from experiments.models.participation import Participation, Status, lapse_time
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.recruiting.endings import outcome_of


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
    """A blank one for someone who came without an id."""
    return getattr(participation, "recruit", None) or Recruit()


def roster(study: Study, people: Iterable[Participation] | None = None) -> Iterator[RosterRow]:
    lapse = lapse_time(study)
    for each in people_of(study) if people is None else people:
        recruit, end = recruit_of(each), each.finished_at
        yield RosterRow(
            participant=each.participant,
            participation=each.number,
            platform=recruit.platform,
            recruiter_id=recruit.person_id,
            submission_id=recruit.submission_id,
            status=each.status_at(lapse),
            code=study.spec.recruitment.code(outcome_of(each)),
            started_at=_time(each.started_at),
            finished_at=_time(end),
            minutes=round((end - each.started_at).total_seconds() / 60, 1) if end else None,
            recruiter_status=recruit.recruiter_status,
            credited_at=_time(recruit.credited_at),
        )


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None


def as_csv(names: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Whoever holds the link can choose their id, so no cell may run as a formula."""
    return FORMATS["csv"].write([Column(name, "text", typed=True) for name in names], [list(rows)])
