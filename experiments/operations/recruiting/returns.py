"""Acting on what Prolific says of a submission, however the news came."""

from collections import Counter
from collections.abc import Sequence

from experiments.models.participation import Participation, Status
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.recruiting.people import recruits_on
from experiments.operations.recruiting.prolific_api import Submission
from experiments.operations.scheduling import data_changed
from experiments.operations.studies import locked, log_change

PAID = ("PARTIALLY APPROVED", "APPROVED")
# A submission only moves along this line, so news that is repeated or overtaken changes nothing.
COURSE = (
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
    """By recruit. One whose link had no submission id is matched by person, where that is unambiguous."""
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
    return list(recruits_on(study, "prolific").order_by("pk"))


def apply_statuses(study: Study, submissions: Sequence[Submission]) -> int:
    """Takes submissions that are this study's. Returns how many were news."""
    # Most polls bring no news, and looking first spares participants the lock.
    if not _news(study, submissions):
        return 0
    with locked(study) as study:
        moved = [_advance(study, recruit, status) for recruit, status in _news(study, submissions)]
        if any(moved):
            data_changed(study, revalidate=True)
    return len(moved)


def _news(study: Study, submissions: Sequence[Submission]) -> list[tuple[Recruit, str]]:
    recruits = prolific_recruits(study)
    matched = match(recruits, submissions)
    reported = [(each, matched[each.pk].status) for each in recruits if each.pk in matched]
    return [
        (each, status)
        for each, status in reported
        if status in COURSE[COURSE.index(each.recruiter_status) + 1 :]
    ]


def _advance(study: Study, recruit: Recruit, status: str) -> bool:
    """Whether the participation's own status changed."""
    recruit.recruiter_status = status
    recruit.save(update_fields=["recruiter_status"])
    found = Participation.objects.select_for_update(no_key=True).defer("plan")
    participation = found.get(pk=recruit.participation_id)
    before = participation.status
    if status in ("TIMED-OUT", "RETURNED") and before == Status.STARTED:
        participation.holding = False
    # Whoever declined or was screened out is asked to return, holds no place, and keeps that outcome.
    if status == "RETURNED" and before in (Status.STARTED, Status.COMPLETED):
        participation.status = Status.RETURNED
        log_change(study, f"Participation {participation.number} was returned.", "Prolific")
    elif status in PAID and before == Status.RETURNED:
        participation.status = Status.COMPLETED if participation.finished_at else Status.STARTED
        log_change(study, f"Participation {participation.number} was approved after its return.", "Prolific")
    participation.save(update_fields=["status", "holding"])
    return participation.status != before
