"""Searching a study's participations, and showing one in detail."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import Count, Q, QuerySet
from pydantic import BaseModel, Field, StringConstraints, model_validator

from analysis.sources import Source
from experiments.models.participation import Answer, Participation, Status, lapse_time
from experiments.models.study import Study
from experiments.operations.access import Right, rights_of
from experiments.operations.places.assigning_lists import EXCLUDED, USABLE, live_holds
from experiments.operations.places.displacing import effect_of_restoring
from experiments.operations.recruiting.disclosing_ids import log_at_most_hourly
from experiments.operations.recruiting.roster import recruit_of
from experiments.operations.recruiting.withdrawn import awaiting_payment
from experiments.operations.refusals import NotFound
from experiments.operations.version_content import script_of
from experiments.spec.schema.blocks import TaskBlock

Standing = Literal[
    "usable",
    "excluded",
    "under_way",
    "abandoned",
    "declined",
    "screened_out",
    "returned",
    "rejected",
    "withdrawn",
]


class ParticipationFilter(BaseModel):
    search: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern="^[^\0]*$")] = ""
    """Part of a pseudonym or, for a role that may see them, a whole recruiter id."""
    standing: Standing | None = None
    """Where the participation stands."""
    source: Source | None = None
    """Where the judgments came from."""
    list: int | None = Field(default=None, ge=1, le=10_000)
    """The number of the participant's list."""

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, data: dict[str, str]) -> dict[str, str]:
        return {name: value for name, value in data.items() if value != ""}


class ParticipationRow(BaseModel):
    participation: int
    participant: str
    source: str
    status: str
    standing: Standing
    """The status and the verdict in one word."""
    version: int
    list: int | None
    started_at: datetime
    consented_at: datetime | None
    finished_at: datetime | None
    withdrawn_at: datetime | None
    seconds: float | None
    """From Start to the end, for a person who took the study here."""
    answered: int
    excluded: bool
    exclusion_reason: str
    over_budget: bool
    """They finished past the maximum, with work that they had done offline."""


class JudgmentRow(BaseModel):
    position: int
    block: str
    kind: str
    stimulus: str
    item: str
    condition: str
    shown: str
    """The cells of the item that the task shows."""
    question: str
    response: str
    correct: int | None
    rt_ms: float | None
    away_ms: float | None
    answered_at: datetime | None
    exclusion_reason: str
    """Why a rule left out this one trial."""


class DecisionRow(BaseModel, from_attributes=True):
    excluded: bool
    reason: str
    by: str
    at: datetime


class RecruitRow(BaseModel, from_attributes=True):
    platform: str
    person_id: str
    submission_id: str
    recruiter_status: str


class ParticipationDetail(ParticipationRow):
    decision: DecisionRow | None
    """A researcher's verdict, which overrides the rules."""
    recruit: RecruitRow | None
    """Only for a role that may see recruiter ids."""
    awaits_payment: bool
    """They have withdrawn, and their id is still on the list to approve."""
    if_restored: str
    """For someone who is excluded, what restoring them would do to others on their list."""
    judgments: list[JudgmentRow]


def standings(study: Study) -> dict[str, Q]:
    """Return the condition for each standing. Every participation meets exactly one."""
    live = live_holds(study)
    return {
        "usable": USABLE,
        "excluded": EXCLUDED,
        "under_way": live,
        "abandoned": Q(status=Status.STARTED, excluded=False) & ~live,
        "declined": Q(status=Status.DECLINED),
        "screened_out": Q(status=Status.SCREENED_OUT),
        "returned": Q(status=Status.RETURNED, withdrawn_at=None),
        "rejected": Q(status=Status.REJECTED),
        "withdrawn": Q(withdrawn_at__isnull=False),
    }


def _standing(participation: Participation, status: str) -> str:
    if participation.withdrawn_at:
        return "withdrawn"
    if participation.excluded and participation.status in (Status.STARTED, Status.COMPLETED):
        return "excluded"
    if status == Status.COMPLETED:
        return "usable"
    return "under_way" if status == Status.STARTED else status


def numbered(study: Study, number: int) -> Participation:
    if participation := study.participations.filter(number=number).defer("plan").first():
        return participation
    raise NotFound(f"'{study.slug}' has no participation {number}. The export's column has the numbers.")


def matching(study: Study, wanted: ParticipationFilter, user: Any) -> QuerySet[Any]:
    """Return the numbers of the matching participations, in order."""
    found = study.participations.all()
    if wanted.search:
        named = Q(participant__icontains=wanted.search)
        if Right.IDENTIFY in rights_of(user, study):
            by_id = Q(recruit__person_id=wanted.search) | Q(recruit__submission_id=wanted.search)
            by_id = (by_id | Q(imported_name=wanted.search)) & Q(withdrawn_at=None)
            if numbers := list(found.filter(by_id).values_list("number", flat=True)):
                log_at_most_hourly(
                    study, f"Found participation {min(numbers)} by its recruiter id.", user.username
                )
                named |= Q(number__in=numbers)
        found = found.filter(named)
    if wanted.standing:
        found = found.filter(standings(study)[wanted.standing])
    if wanted.source:
        found = found.filter(source=wanted.source)
    if wanted.list:
        found = found.filter(stimulus_list__number=wanted.list)
    return found.order_by("number").values_list("number", flat=True)


def rows_of(study: Study, numbers: Iterable[int]) -> list[ParticipationRow]:
    """Return rows in the order given. Paging by numbers keeps the last page as quick as the first."""
    numbers, lapse = list(numbers), lapse_time(study)
    found = study.participations.filter(number__in=numbers).select_related("version", "stimulus_list")
    by_number = {
        each.number: each for each in found.defer("plan", "version__frozen", "stimulus_list__contents")
    }
    answers = Answer.objects.filter(participation__in=by_number.values())
    answered = dict(answers.values_list("participation").annotate(Count("position")))
    rows = []
    for each in (by_number[number] for number in numbers):
        status, end = each.status_at(lapse), each.finished_at if each.source == "human" else None
        worked_out = {
            "participation": each.number,
            "status": status,
            "standing": _standing(each, status),
            "version": each.version.number,
            "list": each.stimulus_list and each.stimulus_list.number,
            "seconds": end and (end - each.started_at).total_seconds(),
            "answered": answered.get(each.pk, 0),
        }
        rows.append(ParticipationRow.model_validate(vars(each) | worked_out))
    return rows


def detail_of(study: Study, number: int, user: Any) -> ParticipationDetail:
    participation = numbered(study, number)
    known = recruit_of(participation)
    recruit = known if known.person_id and Right.IDENTIFY in rights_of(user, study) else None
    if recruit:
        log_at_most_hourly(study, f"Saw the recruiter id of participation {number}.", user.username)
    details = {
        "decision": getattr(participation, "decision", None),
        "recruit": recruit,
        "awaits_payment": awaiting_payment(study).filter(participation=participation).exists(),
        "if_restored": effect_of_restoring(study, participation),
        "judgments": _judgments(participation),
    }
    return ParticipationDetail.model_validate(dict(rows_of(study, [number])[0]) | details)


def _judgments(participation: Participation) -> list[JudgmentRow]:
    script, rows = script_of(participation.version), []
    for answer in participation.answers.select_related("stimulus").order_by("position"):
        stimulus = answer.stimulus
        block = script.by_name[stimulus.block]
        columns = block.columns() if isinstance(block, TaskBlock) else ()
        shared = vars(stimulus) | vars(answer)
        shared |= {
            "stimulus": stimulus.name,
            "shown": " | ".join(filter(None, map(stimulus.cells.get, columns))),
        }
        for judgment in answer.rows():
            details = judgment.details or {}
            own = {
                "rt_ms": details.get("rt_ms", answer.rt_ms),
                "shown": details.get("element_text") or shared["shown"],
                "exclusion_reason": participation.why_dropped(answer.position, judgment.question, details)
                or "",
            }
            rows.append(JudgmentRow.model_validate(shared | judgment._asdict() | own))
    return rows
