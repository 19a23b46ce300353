"""Comparing Prolific's submissions with a study's participations, to find where they disagree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Count, Q

from analysis.errors import FlorpError
from analysis.prose import counted
from experiments.models.participation import UNPAID, Participation, Status, lapse_time
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.recruiting.endings import outcome_of, recruitment_of
from experiments.operations.recruiting.prolific_api import Submission
from experiments.operations.recruiting.roster import people_of, recruit_of
from experiments.operations.recruiting.submission_statuses import (
    CLAIMED,
    WORKING,
    apply_statuses,
    match,
    prolific_recruits,
)
from experiments.operations.recruiting.withdrawn import awaiting_payment, withdrawn_among
from experiments.operations.study_lock_and_log import locked, log_change

if TYPE_CHECKING:
    import pandas as pd

FINDINGS = {
    "claimed_no_data": "submitted on Prolific, with no answers here",
    "claimed_unfinished": "submitted on Prolific, but stopped partway here",
    "claimed_twice": "submitted on Prolific, but their only data belongs to another submission",
    "wrong_code": "entered a code that is not the one for their outcome here",
    "finished_no_code": "finished here, and submitted without a code",
    "finished_timed_out": "finished here, but timed out on Prolific",
    "finished_not_submitted": "finished here, and still active on Prolific",
    "finished_rejected": "finished here, but rejected or screened out on Prolific",
    "finished_returned": "finished here, and returned on Prolific",
    "not_on_prolific": "started here with ids that match no submission",
    "no_id": "started here without a Prolific id",
    "withdrawn": "was withdrawn here, which erased their answers",
    "under_way": "not yet done, here or on Prolific",
    "left": "did not finish, and claims nothing",
    "ok": "the two records agree",
}
UNREMARKABLE = ("withdrawn", "under_way", "left", "ok")
HEADERS = {
    "id": ("Submission id", "submission_id", "session_id"),
    "participant_id": ("Participant id", "participant_id"),
    "status": ("Status",),
    "study_code": ("Completion code", "completion_code", "entered_code"),
}
EXPECTED = [name for names in HEADERS.values() for name in names]
LARGEST_UPLOAD = 20_000_000


class Reconciled(NamedTuple):
    finding: str
    recruiter_id: str
    submission_id: str
    recruiter_status: str = ""
    entered_code: str | None = None
    participant: str = ""
    participation: int | None = None
    status: str = ""
    code: str | None = None
    answers: int | None = None


def read_submissions(
    path: Path, *, encoding: str | None = None, sheet: str | None = None
) -> list[Submission]:
    """Read the file that Prolific offers as a study's demographic data."""
    from analysis.formats.tables import read_table

    return _submissions_in(read_table(path, expected=EXPECTED, encoding=encoding, sheet=sheet), str(path))


def parse_submissions(content: bytes, name: str) -> list[Submission]:
    """Read an upload of Prolific's demographic data."""
    from analysis.formats.tables import parse_table

    return _submissions_in(parse_table(content, name, expected=EXPECTED, max_bytes=LARGEST_UPLOAD), name)


def _submissions_in(table: "pd.DataFrame", path: str) -> list[Submission]:
    columns = {}
    for field, names in HEADERS.items():
        if (name := next((each for each in names if each in table.columns), None)) is None:
            raise FlorpError(
                "{path}: there is no column '{name}'. Use the demographic data that Prolific offers.",
                code="no_column",
                path=path,
                name=names[0],
            )
        columns[field] = table[name].tolist()
    rows = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
    return [Submission.model_validate(row) for row in rows if row["id"].strip()]


def compare(study: Study, submissions: Sequence[Submission]) -> list[Reconciled]:
    """Return a row for each participation and each unmatched submission, with problems first."""
    order = list(FINDINGS)
    return sorted(_rows(study, submissions), key=lambda row: order.index(row.finding))


def apply_and_compare(study: Study, submissions: Sequence[Submission], by: str) -> list[Reconciled]:
    """Apply the statuses, compare, and store the findings, which the lists for payment then follow."""
    apply_statuses(study, submissions)
    rows, numbers = compare(study, submissions), defaultdict(list)
    for row in rows:
        if row.participation is not None:
            numbers[row.finding].append(row.participation)
    with locked(study):
        for finding, theirs in numbers.items():
            found = Recruit.objects.filter(participation__study=study, participation__number__in=theirs)
            # A file may be incomplete, so it cannot overrule an earlier status from Prolific.
            found = found.filter(recruiter_status="") if finding == "not_on_prolific" else found
            found.update(finding=finding)
        log_change(study, f"Compared the study with {counted(len(submissions), 'Prolific submission')}.", by)
    return rows


def _rows(study: Study, submissions: Sequence[Submission]) -> Iterator[Reconciled]:
    kept = set(awaiting_payment(study).values_list("pk", flat=True))
    recruits = [each for each in prolific_recruits(study) if each.pk not in kept]
    matched, lapse = match(recruits, submissions), lapse_time(study)
    current = Count("answers", filter=Q(answers__superseded=False))
    answers = dict(study.participations.filter(source="human").values_list("pk").annotate(n=current))
    with_data, recruitment = set(), recruitment_of(study)
    for each in people_of(study):
        recruit, code = recruit_of(each), recruitment.code(outcome_of(each))
        ours = (each.participant, each.number, each.status_at(lapse), code, answers.get(each.pk, 0))
        if ours[-1]:
            with_data.add(recruit.person_id)
        if found := matched.get(recruit.pk):
            finding = _finding(found, each, code, has_answers=bool(ours[-1]))
            yield Reconciled(finding, recruit.person_id, found.id, found.status, found.code, *ours)
        else:
            finding = "not_on_prolific" if recruit.person_id else "no_id"
            finding = "withdrawn" if each.withdrawn_at else finding
            yield Reconciled(finding, recruit.person_id, recruit.submission_id, "", None, *ours)
    taken = {each.id for each in matched.values()}
    withdrawn = withdrawn_among(study, submissions)
    for found in {each.id: each for each in submissions if each.id not in taken}.values():
        finding = _unfinished(found, "claimed_twice" if found.person in with_data else "claimed_no_data")
        finding = "withdrawn" if found.id in withdrawn else finding
        yield Reconciled(finding, found.person, found.id, found.status, found.code)


def _unfinished(submission: Submission, if_claimed: str) -> str:
    if submission.status in CLAIMED:
        return if_claimed
    return "under_way" if submission.status in WORKING else "left"


def _finding(submission: Submission, ours: Participation, code: str | None, *, has_answers: bool) -> str:
    outcome, entered = outcome_of(ours), (submission.code or "").upper()
    has_no_code, is_right = entered in ("", "NOCODE"), entered == (code or "").upper()
    if outcome in (Status.STARTED, *UNPAID):
        return _unfinished(submission, "claimed_unfinished" if has_answers else "claimed_no_data")
    if outcome != Status.COMPLETED:
        return "wrong_code" if submission.status in CLAIMED and not (code and is_right) else "ok"
    if submission.status in CLAIMED:
        return "finished_no_code" if has_no_code else "ok" if is_right else "wrong_code"
    endings = {
        "TIMED-OUT": "finished_timed_out",
        "RETURNED": "finished_returned",
        "REJECTED": "finished_rejected",
        "SCREENED OUT": "finished_rejected",
    }
    return endings.get(submission.status, "finished_not_submitted")
