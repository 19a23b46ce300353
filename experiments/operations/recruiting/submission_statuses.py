"""Applying the statuses of Prolific's submissions, whether from a poll, a webhook or a file."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import F

from experiments.models.participation import UNPAID, Participation, Status
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.jobs.scheduling import data_changed
from experiments.operations.recruiting.people import recruits_on
from experiments.operations.recruiting.prolific_api import Submission
from experiments.operations.recruiting.withdrawn import erase_withdrawn_ids
from experiments.operations.study_lock_and_log import locked, log_change

PAID = ("PARTIALLY APPROVED", "APPROVED")
CLAIMED = ("AWAITING REVIEW", *PAID)
WORKING = ("RESERVED", "ACTIVE")
SETTLED = ("REJECTED", "SCREENED OUT", "RETURNED", *PAID)
FREED = {"RETURNED": Status.RETURNED, "REJECTED": Status.REJECTED}
# A status only moves forward in this order, so a repeated or late report changes nothing.
STATUS_ORDER = (
    "",
    "RESERVED",
    "ACTIVE",
    "TIMED-OUT",
    "AWAITING REVIEW",
    "REJECTED",
    "SCREENED OUT",
    "RETURNED",
    *PAID,
)


def match(recruits: Sequence[Recruit], submissions: Sequence[Submission]) -> dict[int, Submission]:
    """Map recruits' ids to submissions. Without a submission id, match by person if that is unambiguous."""
    by_ids = {(each.id, each.person): each for each in submissions}
    claimed = {(each.submission_id, each.person_id) for each in recruits}
    spare = [each for ids, each in by_ids.items() if ids not in claimed]
    counts = Counter(each.person for each in spare)
    by_person = {each.person: each for each in spare if counts[each.person] == 1}
    matched = {}
    for recruit in recruits:
        if not recruit.submission_id:
            found = by_person.pop(recruit.person_id, None)
        else:
            found = by_ids.get((recruit.submission_id, recruit.person_id))
        if found := found or by_ids.get((recruit.submission_id, "")):
            matched[recruit.pk] = found
    return matched


def prolific_recruits(study: Study) -> list[Recruit]:
    """Return the study's Prolific recruits, each with its participation's status as `own_status`."""
    return list(recruits_on(study, "prolific").annotate(own_status=F("participation__status")).order_by("pk"))


def apply_statuses(study: Study, submissions: Sequence[Submission]) -> int:
    """Apply the statuses of this study's submissions. Returns how many had changed."""
    # Most polls change nothing, and checking first avoids a lock that participants would wait for.
    if not _changed(study, submissions):
        return 0
    with locked(study) as study:
        moved = [_advance(study, recruit, found) for recruit, found in _changed(study, submissions)]
        if any(moved):
            data_changed(study, revalidate=True)
    return len(moved)


def _changed(study: Study, submissions: Sequence[Submission]) -> list[tuple[Recruit, Submission]]:
    recruits = prolific_recruits(study)
    matched = match(recruits, submissions)
    return [
        (each, matched[each.pk])
        for each in recruits
        if each.pk in matched and _has_changed(each, matched[each.pk])
    ]


def _has_changed(recruit: Recruit, submission: Submission) -> bool:
    has_moved = submission.status in STATUS_ORDER[STATUS_ORDER.index(recruit.recruiter_status) + 1 :]
    is_asked_anew = submission.return_requested not in (None, recruit.return_requested)
    # A rejection may be on record without having been acted on.
    still_counts = recruit.recruiter_status == "REJECTED" and vars(recruit)["own_status"] == Status.COMPLETED
    return has_moved or is_asked_anew or still_counts or recruit.finding == "not_on_prolific"


def _advance(study: Study, recruit: Recruit, submission: Submission) -> bool:
    """Apply one status. Returns whether a finisher has ceased to count, or counts again."""
    has_moved = submission.status in STATUS_ORDER[STATUS_ORDER.index(recruit.recruiter_status) + 1 :]
    if has_moved:
        recruit.recruiter_status = submission.status
    if submission.return_requested is not None:
        recruit.return_requested = submission.return_requested
    recruit.finding = ""
    recruit.save(update_fields=["recruiter_status", "return_requested", "finding"])
    found = Participation.objects.select_for_update(no_key=True).defer("plan")
    participation = found.get(pk=recruit.participation_id)
    status, before = recruit.recruiter_status, participation.status
    if participation.withdrawn_at:
        if status in SETTLED:
            erase_withdrawn_ids(study, pk=recruit.pk)
        return False
    if has_moved and status in ("TIMED-OUT", *FREED) and before == Status.STARTED:
        participation.holding = participation.answering = False
    # Whoever declined or was screened out is asked to return, holds no place, and keeps that outcome.
    if status in FREED and before in (Status.STARTED, Status.COMPLETED, Status.REJECTED):
        participation.status = FREED[status]
        news = f"was {participation.status}"
    elif status in PAID and before in UNPAID:
        participation.status = Status.COMPLETED if participation.finished_at else Status.STARTED
        news = f"was approved after its {'return' if before == Status.RETURNED else 'rejection'}"
    if participation.status != before:
        log_change(study, f"Participation {participation.number} {news}.", "Prolific")
    participation.save(update_fields=["status", "holding", "answering"])
    return (participation.status == Status.COMPLETED) != (before == Status.COMPLETED)
