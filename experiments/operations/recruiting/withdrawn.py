"""Recognising a withdrawn person's submission on Prolific, after their ids have been erased."""

from collections.abc import Iterable

from experiments.models.recruit import Recruit, WithdrawnSubmission
from experiments.models.study import Study
from experiments.operations.recruiting.prolific_api import Submission
from experiments.spec.fingerprints import digest


def _digest(study: Study, person_id: str, submission_id: str) -> str:
    return digest(["withdrawn", study.slug, person_id, submission_id])


def remember_withdrawn(study: Study, recruits: Iterable[Recruit]) -> None:
    """Only a digest is kept, and nothing ties it to a pseudonym."""
    rows = [
        WithdrawnSubmission(study=study, digest=_digest(study, each.person_id, each.submission_id))
        for each in recruits
        if each.platform == "prolific"
    ]
    WithdrawnSubmission.objects.bulk_create(rows, ignore_conflicts=True)


def withdrawn_among(study: Study, submissions: Iterable[Submission]) -> set[str]:
    """The ids of the submissions that withdrawn people made. A link may have had no submission id."""
    known = set(study.withdrawn_submissions.values_list("digest", flat=True))
    return {
        each.id
        for each in submissions
        if known and {_digest(study, each.person, each.id), _digest(study, each.person, "")} & known
    }
