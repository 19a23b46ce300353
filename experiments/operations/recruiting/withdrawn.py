"""A withdrawn person's recruiter ids: erasing them, and recognising their submission afterwards."""

from collections.abc import Iterable

from django.db.models import QuerySet

from experiments.models.payment import PaymentLine
from experiments.models.recruit import Recruit, WithdrawnSubmission
from experiments.models.study import Study
from experiments.operations.jobs.lasting_erasure import clear_log_after_commit, record_erasure
from experiments.operations.recruiting.prolific_api import Submission
from experiments.spec.build.fingerprints import digest


def _digest(study: Study, person_id: str, submission_id: str) -> str:
    return digest(["withdrawn", study.slug, person_id, submission_id])


def remember_withdrawn(study: Study, recruits: Iterable[Recruit]) -> None:
    """Store a digest of each Prolific submission. Nothing links the digest to a pseudonym."""
    rows = [
        WithdrawnSubmission(study=study, digest=_digest(study, each.person_id, each.submission_id))
        for each in recruits
        if each.platform == "prolific"
    ]
    WithdrawnSubmission.objects.bulk_create(rows, ignore_conflicts=True)


def awaiting_payment(study: Study) -> QuerySet[Recruit]:
    """Those who have withdrawn, and whose id is kept until they are paid."""
    return Recruit.objects.filter(participation__study=study, participation__withdrawn_at__isnull=False)


def erase_withdrawn_ids(study: Study, **which: object) -> bool:
    """Erase the ids of withdrawn people who are paid or owed nothing. Other people are skipped."""
    recruits = list(awaiting_payment(study).filter(**which).select_related("participation"))
    if people := [each.participation for each in recruits]:
        Recruit.objects.filter(participation__in=people).delete()
        PaymentLine.objects.filter(participation__in=people).update(submission_id="")
        record_erasure("id", people)
        clear_log_after_commit(study)
    return bool(people)


def withdrawn_among(study: Study, submissions: Iterable[Submission]) -> set[str]:
    """The ids of the submissions that withdrawn people made. A link may have had no submission id."""
    known = set(study.withdrawn_submissions.values_list("digest", flat=True))
    return {
        each.id
        for each in submissions
        if known and {_digest(study, each.person, each.id), _digest(study, each.person, "")} & known
    }
