"""Preparing approvals and bonuses for Prolific, which moves no money."""

import time
from collections.abc import Collection
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from analysis.errors import FlorpError
from analysis.prose import some
from experiments.models.payment import Payment, PaymentKind, PaymentLine, PaymentState
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.recruiting.pay_lists import as_amount, bonus_lines, read_bonuses, unapproved
from experiments.operations.recruiting.paying import authorise, refuse_while_unknown, what_prolific_said
from experiments.operations.recruiting.polling import prolific_study_ids
from experiments.operations.recruiting.prolific_api import (
    Project,
    Submission,
    UnknownStudy,
    list_submissions,
    post_to_prolific,
    read_project,
)
from experiments.operations.recruiting.submission_statuses import apply_statuses, match, prolific_recruits
from experiments.operations.refusals import Invalid, Refusal
from experiments.operations.study_lock_and_log import locked

MOST_LINES, BONUSES_PER_CALL = 1000, 200
LISTING_SECONDS = 60.0


class _Batch(BaseModel):
    """Bonuses that Prolific has set up. Its amounts are in cents."""

    id: str = Field(min_length=1)
    amount: float | None = Field(default=None, allow_inf_nan=False)
    total_amount: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class _Listing(NamedTuple):
    study_id: str
    submissions: dict[int, Submission]
    """The submissions, by the id of their participation."""


def _listings(study: Study) -> list[_Listing]:
    """Ask Prolific who submitted what. The ids in links are not trusted, since anyone can edit them."""
    deadline, listings = time.monotonic() + LISTING_SECONDS, []
    recruits = prolific_recruits(study)
    for study_id in prolific_study_ids(study):
        try:
            submissions = list_submissions(study, study_id, deadline=deadline)
        except UnknownStudy:
            continue
        apply_statuses(study, submissions)
        matched = match(recruits, submissions)
        found = {each.participation_id: matched[each.pk] for each in recruits if each.pk in matched}
        listings.append(_Listing(study_id, found))
    if not listings:
        raise FlorpError(
            "Prolific does not show this study to the owner of its token. Check the Prolific study "
            "id in the study's recruitment settings.",
            code="study_not_shown",
        )
    return listings


def prepare_approval(study: Study, user: Any) -> Payment:
    """Prepare to approve those who finished here and await review, in one of the studies on Prolific."""
    authorise(user, study)
    refuse_while_unknown(study)
    listings, earlier = _listings(study), _latest_sending(study)
    owed = set(unapproved(study).values_list("participation", flat=True))
    due = {
        study_id: {
            each.id: participation
            for participation, each in submissions.items()
            if participation in owed and each.status == "AWAITING REVIEW"
        }
        for study_id, submissions in listings
    }
    if (study_id := next(filter(due.get, due), None)) is None:
        raise Refusal("nothing_due", "Nobody who finished here is awaiting review on Prolific.")
    project = read_project(study, study_id)
    lines = [
        PaymentLine(participation_id=participation, submission_id=submission, cents=round(project.reward))
        for submission, participation in list(due[study_id].items())[:MOST_LINES]
    ]
    payment = Payment(kind=PaymentKind.APPROVAL, left_over=sum(map(len, due.values())) - len(lines))
    with locked(study):
        if _latest_sending(study) != earlier:
            raise Refusal("changed", "Someone has just sent another payment. Look at the list again.")
        return _store(study, project, [(payment, lines)])


def _latest_sending(study: Study) -> int | None:
    return study.payments.exclude(sent_at=None).order_by("pk").values_list("pk", flat=True).last()


def prepare_bonuses(study: Study, text: str, user: Any) -> Payment:
    """Set up bonuses on Prolific, which pays nothing yet but returns the fees.

    A long list becomes several payments, each reviewed and sent by itself. Returns the first.
    """
    authorise(user, study)
    refuse_while_unknown(study)
    bonuses = read_bonuses(study, text)
    if len(bonuses) > MOST_LINES:
        raise Invalid("invalid", f"Send at most {MOST_LINES:,} bonuses at a time.")
    wanted = {each.participation_id for each in bonuses}
    study_id, submissions = max(_listings(study), key=lambda each: len(wanted & each.submissions.keys()))
    if unknown_ids := [each.listed_id for each in bonuses if each.participation_id not in submissions]:
        raise Invalid(
            "invalid",
            f"Prolific has no submission from {some(unknown_ids)} in the study that is being paid. "
            "Remove them from this list.",
        )
    lines = [
        PaymentLine(participation_id=pk, submission_id=submissions[pk].id, cents=cents)
        for _, pk, cents in bonuses
    ]
    if len({line.submission_id for line in lines}) < len(lines):
        raise Invalid("invalid", "Two lines name the same submission on Prolific. Keep one.")
    project, payments = read_project(study, study_id), []
    for first in range(0, len(lines), BONUSES_PER_CALL):
        batch = _set_up(study, study_id, rows := lines[first : first + BONUSES_PER_CALL])
        payment = Payment(kind=PaymentKind.BONUS, batch_id=batch.id, left_over=len(lines) - first - len(rows))
        payment.cents_with_fees = None if batch.total_amount is None else round(batch.total_amount)
        payments.append((payment, rows))
    with locked(study):
        return _store(study, project, payments)


def _set_up(study: Study, study_id: str, lines: Collection[PaymentLine]) -> _Batch:
    text = bonus_lines((line.submission_id, line.cents) for line in lines).rstrip()
    reply = post_to_prolific(
        study, "/api/v1/submissions/bonus-payments/", {"study_id": study_id, "csv_bonuses": text}
    )
    try:
        batch = _Batch.model_validate_json(reply.body if 200 <= reply.status < 300 else b"")
    except ValidationError:
        raise FlorpError(
            "Nothing was paid. {what_prolific_said}",
            code="nothing_paid",
            what_prolific_said=what_prolific_said(study, reply),
        ) from None
    if batch.amount is not None and round(batch.amount) != (cents := sum(line.cents for line in lines)):
        raise FlorpError(
            "Nothing was paid. Prolific read the bonuses as {read} in all, not {meant}. Pay "
            "them on Prolific's own site.",
            code="bonuses_misread",
            read=as_amount(round(batch.amount)),
            meant=as_amount(cents),
        )
    return batch


def _store(study: Study, project: Project, payments: list[tuple[Payment, list[PaymentLine]]]) -> Payment:
    """Store the payments and discard earlier ones, so two tabs cannot both send. Lock the study first."""
    people = [line.participation_id for _, lines in payments for line in lines]
    if Recruit.objects.filter(participation__in=people).count() < len(people):
        raise Refusal("changed", "Someone on the list has just been withdrawn. Look at the list again.")
    study.payments.filter(state=PaymentState.PREPARED).update(state=PaymentState.DISCARDED)
    for payment, lines in payments:
        payment.study, payment.cents = study, sum(line.cents for line in lines)
        payment.project_name, payment.currency = project.name, project.currency
        payment.save()
        for line in lines:
            line.payment = payment
        PaymentLine.objects.bulk_create(lines)
    return payments[0][0]
