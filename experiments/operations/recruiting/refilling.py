"""Raising a study's places on Prolific, where someone who is excluded here keeps theirs.

Every call to Prolific states an absolute total or a state to be in, so repeating one changes nothing.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from analysis.errors import FlorpError
from experiments.models.participation import Status
from experiments.models.recruit import ProlificPlaces
from experiments.models.study import State, Study
from experiments.operations.places import Places
from experiments.operations.recruiting.calling import Unavailable
from experiments.operations.recruiting.disclosing import log_sight
from experiments.operations.recruiting.paying import what_prolific_said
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
from experiments.operations.recruiting.returns import CLAIMED, WORKING, match, prolific_recruits
from experiments.operations.studies import locked
from experiments.spec.recruitment import Prolific

PUBLISHED = ("ACTIVE", "PAUSED", "AWAITING REVIEW", "COMPLETED")


def still_needed(places: Places) -> int:
    """The further finishers that the lists need and the maximum allows."""
    return max(0, min(places.short, places.limit - places.budget.finished))


def look_at_places(study: Study, submissions: Sequence[Submission]) -> ProlificPlaces | None:
    """Store what Prolific's study would need. `submissions` are all that it has, and have been applied."""
    project_id = _project_to_raise(study, submissions)
    project = read_project(project_id) if project_id else None
    if not project or project.total_available_places is None or not _leads_here(project, study):
        ProlificPlaces.objects.filter(study=study).delete()
        return None
    seen = ProlificPlaces.objects.filter(study=study, project_id=project_id).first()
    if project.status != "ACTIVE" and (seen is None or seen.status == "ACTIVE"):
        # It may have filled just after they were listed.
        latest = list_submissions(project_id, deadline=time.monotonic() + LISTING_SECONDS)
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

    its_own = [each for each in submissions if each.project == project_id]
    total, is_sending = project.total_available_places, project.status == "ACTIVE"
    wanted = max(0, min(taken + missing, places.limit - (len(holders) - taken)))
    is_stalled = missing > 0 and project.status in PUBLISHED and (taken >= total or not is_sending)
    fields = {
        "project_id": project_id,
        "status": project.status,
        "total": total,
        "taken": taken,
        "freed": len(its_own) - taken,
        "wanted": wanted,
        "is_stalled": is_stalled,
        "cents": cost_of_places(project, wanted - total) if is_stalled and wanted > total else None,
        "currency": project.currency,
        "may_restart": not is_sending and _stopped_by_filling(its_own, total, seen),
    }
    return ProlificPlaces.objects.update_or_create(study=study, defaults=fields)[0]


def _stopped_by_filling(submissions: Sequence[Submission], total: int, seen: ProlificPlaces | None) -> bool:
    """Prolific does not say who paused a study. It was a researcher unless every place has been taken."""
    if seen is None:
        return len(submissions) >= total
    if seen.may_restart:
        return True
    if seen.status != "ACTIVE" and len(submissions) <= seen.taken + seen.freed:
        # Nobody has come since the last look, so this is still the pause that a researcher made.
        return False
    # Whoever had left by the last look cannot have helped to fill it since.
    most_at_once = max(len(submissions) - seen.freed, sum(each.status in CLAIMED for each in submissions))
    if seen.status == "ACTIVE" and seen.taken >= seen.total:
        # It stayed on offer with every place taken, so people under way do not fill it.
        most_at_once -= sum(each.status in WORKING for each in submissions)
    return most_at_once >= total


def _project_to_raise(study: Study, submissions: Sequence[Submission]) -> str:
    """The last that the study file names, or else the one from which most people have really come."""
    if isinstance(recruitment := study.spec.recruitment, Prolific) and recruitment.study_id:
        return recruitment.study_id[-1]
    projects = [each.project for each in match(prolific_recruits(study), submissions).values()]
    return max(sorted(set(projects)), key=projects.count, default="")


def _leads_here(project: Project, study: Study) -> bool:
    """Anyone can put another study's id in a link, and its places are not ours to raise."""
    address = project.external_study_url
    return not address or urlsplit(address).path.rstrip("/").endswith(f"/s/{study.slug}")


def refill_unattended(study: Study, seen: ProlificPlaces) -> None:
    """With `refill: true`. It leaves alone a study that a researcher has paused or stopped, here or there."""
    study = Study.objects.get(pk=study.pk)
    recruitment = study.spec.recruitment
    if not (isinstance(recruitment, Prolific) and recruitment.refill) or study.state != State.OPEN:
        return
    if study.awaits_validation:
        return
    is_ours_to_start = seen.may_restart and (seen.status == "PAUSED" or seen.taken >= seen.total)
    if seen.can_be_refilled and (seen.status == "ACTIVE" or is_ours_to_start):
        refill(study, seen, seen.wanted, "Florp")
    elif seen.status == "ACTIVE" and seen.taken < seen.total and not still_needed(Places(study)):
        # Prolific would go on sending people to a study that turns them away.
        _claim_the_pause(seen)
        log_sight(study, "Asked Prolific to pause the study, which needs nobody more.", "Florp")
        _ask(study, seen, "transition/", {"action": "PAUSE"}, "POST")


def refill(study: Study, seen: ProlificPlaces, total: int, by: str) -> None:
    """Bring the places up to `total`, and start the study if it is paused."""
    _claim_the_pause(seen)
    if total > seen.total:
        log_sight(study, f"Asked Prolific to raise the places from {seen.total:,} to {total:,}.", by)
        # Whether a call whose reply was lost took effect is read below.
        with suppress(Unavailable):
            _ask(study, seen, "", {"total_available_places": total}, "PATCH")
    project = read_project(seen.project_id)
    if (project.total_available_places or 0) < total:
        raise Unavailable(
            "Prolific has not raised the places. Trying again is safe.", code="places_not_raised"
        )
    if project.status == "PAUSED":
        log_sight(
            study, f"Asked Prolific to start the study again, with {max(total, seen.total):,} places.", by
        )
        _ask(study, seen, "transition/", {"action": "START"}, "POST")
    started = {"status": "ACTIVE", "is_stalled": False, "may_restart": False}
    ProlificPlaces.objects.filter(pk=seen.pk).update(total=project.total_available_places, **started)


def _claim_the_pause(seen: ProlificPlaces) -> None:
    """Stored before any call, so that a later run finishes what a lost reply left half done."""
    ProlificPlaces.objects.filter(pk=seen.pk).update(may_restart=True)


def _ask(study: Study, seen: ProlificPlaces, path: str, body: dict[str, Any], method: str) -> None:
    reply = post_to_prolific(project_path(seen.project_id) + path, body, method)
    if not 200 <= reply.status < 300:
        is_passing = reply.status >= 500 or reply.status in (408, 409, 429)
        raise (Unavailable if is_passing else FlorpError)(
            "The study on Prolific could not be changed. {reply}",
            code="prolific_refused",
            reply=what_prolific_said(study, reply),
        )
