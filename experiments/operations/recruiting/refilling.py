"""Raising a study's places on Prolific, where someone whom Florp excludes still takes up a place.

Every call to Prolific states an absolute total or a state to be in, so repeating one changes nothing.
Prolific pauses a study that fills, and does not say who made a pause. So Florp pauses the study itself just
before it would fill, and ends only its own pauses.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db.models import Count, Q

from analysis.errors import FlorpError
from experiments.models.participation import Status
from experiments.models.recruit import ProlificPlaces
from experiments.models.study import State, Study
from experiments.operations.places.assigning_lists import Places
from experiments.operations.recruiting.disclosing_ids import log_at_most_hourly
from experiments.operations.recruiting.http_calls import SECONDS, Unavailable, Unreached
from experiments.operations.recruiting.paying import what_prolific_said
from experiments.operations.recruiting.people import recruits_on
from experiments.operations.recruiting.prolific_api import (
    LISTING_SECONDS,
    Project,
    Submission,
    cost_of_places,
    list_submissions,
    post_to_prolific,
    project_path,
    read_project,
)
from experiments.operations.recruiting.submission_statuses import CLAIMED, WORKING, match, prolific_recruits
from experiments.operations.recruiting.tokens import token_of
from experiments.operations.study_lock_and_log import locked
from experiments.spec.schema.recruitment import Prolific

PUBLISHED = ("ACTIVE", "PAUSED", "AWAITING REVIEW", "COMPLETED")
QUICK_SECONDS, QUICK_TRIES = 2.0, 4


def still_needed(places: Places) -> int:
    """The further finishers that the lists need and the maximum allows."""
    return max(0, min(places.short, places.limit - places.budget.finished))


def look_at_places(study: Study, submissions: Sequence[Submission]) -> ProlificPlaces | None:
    """Store the places that Prolific's study needs. Pass all its submissions, after `apply_statuses`."""
    project_id = _project_to_raise(study, submissions)
    # Read first, since the last finisher may have the study paused at any moment.
    seen = ProlificPlaces.objects.filter(study=study).first()
    project = read_project(study, project_id) if project_id else None
    if not project or project.total_available_places is None or _links_elsewhere(project, study):
        ProlificPlaces.objects.filter(study=study).delete()
        return None
    if seen and seen.may_restart and (project.status == "ACTIVE" or seen.project_id != project_id):
        allow_restart(seen, False)
    if project.status != "ACTIVE" and (seen is None or seen.status == "ACTIVE"):
        # The study may have filled just after the submissions were listed.
        latest = list_submissions(study, project_id, deadline=time.monotonic() + LISTING_SECONDS)
        submissions = [*(each for each in submissions if each.project != project_id), *latest]
    # Under the lock, everyone who has finished is seen both on their list and in their submission.
    with locked(study) as study:
        places, recruits = Places(study), prolific_recruits(study)
    matched = match(recruits, submissions)
    done = {
        matched[each.pk].id
        for each in recruits
        if each.pk in matched and vars(each)["own_status"] == Status.COMPLETED
    }
    holders = [each for each in submissions if each.status in (*CLAIMED, *WORKING)]
    taken = sum(each.project == project_id for each in holders)
    may_yet_count = sum(each.status in WORKING and each.id not in done for each in holders)
    missing = still_needed(places) - may_yet_count

    total, is_sending = project.total_available_places, project.status == "ACTIVE"
    wanted = max(0, min(taken + missing, places.limit - (len(holders) - taken)))
    is_stalled = missing > 0 and project.status in PUBLISHED and (taken >= total or not is_sending)
    fields = {
        "project_id": project_id,
        "status": project.status,
        "total": total,
        "taken": taken,
        "wanted": wanted,
        "is_stalled": is_stalled,
        "cents": cost_of_places(study, project, wanted - total) if is_stalled and wanted > total else None,
        "currency": project.currency,
    }
    return ProlificPlaces.objects.update_or_create(study=study, defaults=fields)[0]


def _project_to_raise(study: Study, submissions: Sequence[Submission]) -> str:
    """Return the study file's last Prolific id, or else the id with the most matched submissions."""
    if isinstance(recruitment := study.spec.recruitment, Prolific) and recruitment.study_id:
        return recruitment.study_id[-1]
    projects = [each.project for each in match(prolific_recruits(study), submissions).values()]
    return max(sorted(set(projects)), key=projects.count, default="")


def _links_elsewhere(project: Project, study: Study) -> bool:
    """Anyone can put another study's id in a link."""
    return bool(project.external_study_url) and not project.links_to(study)


def _refills_by_itself(study: Study) -> bool:
    recruitment = study.spec.recruitment
    return isinstance(recruitment, Prolific) and recruitment.refill and study.state == State.OPEN


def pause_before_it_fills(study: Study) -> None:
    """Pause Prolific's study if a finisher uses its last place. Called before they get their code."""
    if not (_refills_by_itself(study) and token_of(study)):
        return
    seen = ProlificPlaces.objects.filter(study=study, may_restart=False).first()
    if seen is None or (used := _places_used_up(study, seen)) < seen.total:
        return
    project = _read_quickly(study, seen)
    if project and project.status == "ACTIVE" and used >= (project.total_available_places or 0):
        with suppress(FlorpError):
            _pause(study, seen, "whose last place is used", QUICK_SECONDS)


def _places_used_up(study: Study, seen: ProlificPlaces) -> int:
    """Count the places used once every finisher has submitted, including people Florp has never seen."""
    recruits = recruits_on(study, "prolific").filter(project_id__in=[seen.project_id, ""])
    has_finished = Q(participation__status=Status.COMPLETED, recruiter_status__in=["", *WORKING])
    counts = recruits.aggregate(
        used=Count("pk", filter=has_finished | Q(recruiter_status__in=CLAIMED)),
        met=Count("pk", filter=Q(recruiter_status__in=[*CLAIMED, *WORKING])),
    )
    return counts["used"] + max(0, seen.taken - counts["met"])


def _read_quickly(study: Study, seen: ProlificPlaces) -> Project | None:
    deadline = time.monotonic() + QUICK_SECONDS
    for _ in range(QUICK_TRIES):
        if (seconds := deadline - time.monotonic()) > 0:
            with suppress(Unavailable):
                return read_project(study, seen.project_id, seconds)
    return None


def _is_paused(study: Study, seen: ProlificPlaces) -> bool:
    project = _read_quickly(study, seen)
    return project is not None and project.status == "PAUSED"


def _pause(study: Study, seen: ProlificPlaces, why: str, seconds: float = SECONDS) -> None:
    """Pause the study on Prolific. Call this only just after seeing it active."""
    log_at_most_hourly(study, f"Asked Prolific to pause the study, {why}.", "Florp")
    try:
        _ask(study, seen, "transition/", {"action": "PAUSE"}, "POST", seconds)
    except Unavailable:
        if not _is_paused(study, seen):
            raise
    allow_restart(seen, True)


def refill_unattended(study: Study, seen: ProlificPlaces) -> None:
    """Act on `refill: true`. A study that a researcher paused or stopped, here or there, is left alone."""
    study = Study.objects.get(pk=study.pk)
    if not _refills_by_itself(study) or study.awaits_validation:
        return
    if seen.can_be_refilled and (seen.status == "ACTIVE" or seen.is_florps_to_start):
        refill(study, seen, seen.wanted, "Florp")
    elif seen.status == "ACTIVE" and seen.taken < seen.total and not still_needed(Places(study)):
        # Prolific would go on sending people to a study that turns them away.
        _pause(study, seen, "which needs nobody more")


def refill(study: Study, seen: ProlificPlaces, total: int, by: str) -> None:
    """Bring the places up to `total`, and end a pause if that is allowed."""
    if total > seen.total:
        log_at_most_hourly(study, f"Asked Prolific to raise the places from {seen.total:,} to {total:,}.", by)
        # If the reply is lost, `read_project` below shows whether the call took effect.
        with suppress(Unavailable):
            _ask(study, seen, "", {"total_available_places": total}, "PATCH")
    project = read_project(study, seen.project_id)
    if (project.total_available_places or 0) < total:
        raise Unavailable(
            "Prolific has not raised the places. Trying again is safe.", code="places_not_raised"
        )
    stored = ProlificPlaces.objects.filter(pk=seen.pk)
    stored.update(total=project.total_available_places)
    if seen.may_restart:
        # Clear the flag first: after a start whose reply is lost, the next pause may be a researcher's.
        allow_restart(seen, False)
        if project.status == "PAUSED":
            _start(study, seen, max(total, seen.total), by)
    elif project.status != "ACTIVE":
        return
    stored.update(status="ACTIVE", is_stalled=False)


def _start(study: Study, seen: ProlificPlaces, total: int, by: str) -> None:
    log_at_most_hourly(study, f"Asked Prolific to start the study again, with {total:,} places.", by)
    try:
        _ask(study, seen, "transition/", {"action": "START"}, "POST")
    except FlorpError as error:
        if isinstance(error, Unreached) or _is_paused(study, seen):
            allow_restart(seen, True)
        raise


def allow_restart(seen: ProlificPlaces, is_allowed: bool) -> None:
    """Store the flag, so that a later run can finish what a lost reply left half done."""
    seen.may_restart = is_allowed
    ProlificPlaces.objects.filter(pk=seen.pk).update(may_restart=is_allowed)


def _ask(
    study: Study, seen: ProlificPlaces, path: str, body: dict[str, Any], method: str, seconds: float = SECONDS
) -> None:
    reply = post_to_prolific(study, project_path(seen.project_id) + path, body, method, seconds)
    if not 200 <= reply.status < 300:
        is_temporary = reply.status >= 500 or reply.status in (408, 409, 429)
        raise (Unavailable if is_temporary else FlorpError)(
            "The study on Prolific could not be changed. {reply}",
            code="prolific_refused",
            reply=what_prolific_said(study, reply),
        )
