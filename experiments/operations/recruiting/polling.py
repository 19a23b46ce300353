"""Asking Prolific who has returned or timed out, and whether it has places left, while either may change."""

import logging
import time
from datetime import timedelta

from django.core.cache import cache
from django.db.models import Count, Max
from django.utils import timezone

from analysis.base import Context
from analysis.errors import FlorpError
from experiments.models.job import Job, JobState
from experiments.models.prolific import ProlificDraft
from experiments.models.study import State, Study
from experiments.operations.jobs.kinds import TryAgain
from experiments.operations.jobs.queueing import enqueue
from experiments.operations.places.assigning_lists import Places
from experiments.operations.recruiting.http_calls import Unavailable
from experiments.operations.recruiting.people import recruits_on
from experiments.operations.recruiting.prolific_api import (
    LISTING_SECONDS,
    Submission,
    UnknownStudy,
    list_submissions,
    read_project,
)
from experiments.operations.recruiting.refilling import look_at_places, refill_unattended
from experiments.operations.recruiting.submission_statuses import PAID, apply_statuses
from experiments.operations.recruiting.tokens import token_in_words, token_of
from experiments.operations.refusals import Refusal
from experiments.spec.schema.recruitment import Prolific

logger = logging.getLogger(__name__)
SOONEST_SECONDS, LATEST_SECONDS = 30, 3600
# Prolific approves whatever awaits review after 21 days, and then nothing can be returned.
WATCHED_FOR = timedelta(days=22)
MOST_STUDIES = 20
START_POLL_SECONDS = 4


def prolific_study_ids(study: Study) -> list[str]:
    """Return the ids that the study file names, or else the commonest in links, or else the draft's."""
    if isinstance(recruitment := study.spec.recruitment, Prolific) and recruitment.study_id:
        return recruitment.study_id
    named = (
        recruits_on(study, "prolific")
        .exclude(project_id="")
        .values("project_id")
        .annotate(people=Count("pk"))
    )
    found = [row["project_id"] for row in named.order_by("-people", "project_id")[:MOST_STUDIES]]
    drafts = ProlificDraft.objects.filter(study=study).exclude(project_id="")
    return found or list(drafts.values_list("project_id", flat=True))


def fetch_submissions(
    study: Study, seconds: float = LISTING_SECONDS, *, only_linked: bool = False
) -> tuple[list[Submission], list[str]]:
    """Return the submissions, and a warning for each id unknown to Prolific: links can hold any id.

    The token also sees its holder's other studies. `only_linked` keeps their participants from anyone else.
    """
    deadline, submissions, warnings = time.monotonic() + seconds, [], []
    for study_id in (study_ids := prolific_study_ids(study)):
        # The listing comes first, as only its reply tells an unknown id from an outage.
        try:
            listed = list_submissions(study, study_id, deadline=deadline)
        except UnknownStudy as error:
            warnings.append(str(error))
            continue
        if only_linked and not read_project(study, study_id).links_to(study):
            warnings.append(
                f"Prolific's study {study_id!r} does not link here, so only someone who may spend with the "
                "token can list it."
            )
        else:
            submissions += listed
    if len(warnings) == len(study_ids):
        cause = warnings[0] if warnings else "No participant's link has named the study on Prolific."
        raise FlorpError(
            "{cause} Put its id under `recruitment` as `study_id`, and load the study again.",
            code="no_study_id",
            cause=cause,
        )
    return submissions, warnings


def start_polling(study: Study) -> None:
    if token_of(study) and recruits_on(study, "prolific").exists() and prolific_study_ids(study):
        enqueue(study, "prolific_poll", delay=SOONEST_SECONDS)


def poll_job(job: Job, context: Context) -> str:
    study = job.study
    if not token_of(study):
        raise FlorpError(
            "The worker lacks {token}. Store a token again, or give the worker the server's variables.",
            code="no_token",
            token=token_in_words(study),
        )
    try:
        submissions, _ = fetch_submissions(study)
        words = f"Of {len(submissions):,} submissions, {apply_statuses(study, submissions):,} had news."
        if study.state == State.OPEN and (seen := look_at_places(study, submissions)):
            refill_unattended(study, seen)
    except Unavailable as error:
        words = error.message
    watched = recruits_on(study, "prolific")
    if not (study.state == State.OPEN and Places(study).short):
        watched = watched.exclude(recruiter_status__in=["RETURNED", "SCREENED OUT", *PAID])
    latest = watched.aggregate(latest=Max("participation__last_seen"))["latest"]
    successor = Job.objects.filter(study=study, kind=job.kind, state=JobState.QUEUED)
    if latest is None or (quiet := timezone.now() - latest) > WATCHED_FOR or successor.exists():
        return words
    raise TryAgain(words, min(max(quiet.total_seconds() / 10, SOONEST_SECONDS), LATEST_SECONDS))


def poll_before_refusing(study: Study, person_id: str) -> None:
    """Poll before a full study refuses someone, since Prolific sends a replacement moments after a return."""
    if not (person_id and study.state == State.OPEN and token_of(study)):
        return
    if recruits_on(study, "prolific").filter(person_id=person_id).exists() or not Places(study).is_full:
        return
    # One request at a time waits on Prolific, and none for a while after a failure.
    name = f"prolific-at-the-door-{study.pk}"
    if cache.add(name, "asking", 2 * START_POLL_SECONDS):
        try:
            apply_statuses(study, fetch_submissions(study, START_POLL_SECONDS)[0])
            cache.delete(name)
        except FlorpError as error:
            cache.set(name, "failed", SOONEST_SECONDS)
            logger.warning("'%s' is full, and could not ask about returns: %s", study.slug, error)
    elif cache.get(name) == "asking":
        raise Refusal("busy", "A place may be about to open, so try again.")
