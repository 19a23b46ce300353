"""Approving and paying bonuses on Prolific. Preparing moves no money, and sending happens at most once."""

import json
import time
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import quote

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field, ValidationError

from analysis.errors import FlorpError
from analysis.prose import counted, some
from experiments.models.payment import Payment, PaymentKind, PaymentLine, PaymentState
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.access import Right, rights_of
from experiments.operations.recruiting import calling
from experiments.operations.recruiting.pay_lists import as_amount, bonus_lines, read_bonuses, unapproved
from experiments.operations.recruiting.people import with_pseudonyms
from experiments.operations.recruiting.polling import prolific_study_ids
from experiments.operations.recruiting.prolific_api import (
    Project,
    Submission,
    UnknownStudy,
    list_submissions,
    post_to_prolific,
    read_project,
)
from experiments.operations.recruiting.returns import apply_statuses, match, prolific_recruits
from experiments.operations.refusals import Forbidden, Invalid, Refusal
from experiments.operations.studies import locked, log_change

PERMISSION = "experiments.send_payment"
MOST_LINES = 1000
LISTING_SECONDS = 60.0
GOOD_FOR = timedelta(minutes=30)
CALL_TAKES = timedelta(minutes=1)
"""Longer than any call can last."""


class _Batch(BaseModel):
    """Bonuses that Prolific has set up. Its amounts are in cents."""

    id: str = Field(min_length=1)
    amount: float | None = Field(default=None, allow_inf_nan=False)
    total_amount: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class _Listing(NamedTuple):
    study_id: str
    submissions: dict[int, Submission]
    """By participation."""


def may_send(user: Any, study: Study) -> bool:
    """The token is the whole server's, so owning a study is not enough."""
    return bool(user.has_perm(PERMISSION) and Right.MANAGE in rights_of(user, study))


def _authorise(user: Any, study: Study) -> None:
    if not may_send(user, study):
        raise Forbidden(
            "Only an owner with permission to use this server's Prolific token can send payments. "
            "Ask the server's administrator for it."
        )
    if not settings.FLORP_PROLIFIC_TOKEN:
        raise Refusal("no_token", "This server has no Prolific token. Copy the list into Prolific instead.")


def is_in_flight(payment: Payment) -> bool:
    """Whether its call may still be under way. Once that has ended, it has a message."""
    is_recent = payment.sent_at is not None and payment.sent_at > timezone.now() - CALL_TAKES
    return payment.state == PaymentState.UNKNOWN and not payment.message and is_recent


def is_sendable(payment: Payment) -> bool:
    return payment.state == PaymentState.PREPARED and payment.prepared_at > timezone.now() - GOOD_FOR


def _refuse_while_unknown(study: Study) -> None:
    if study.payments.filter(state=PaymentState.UNKNOWN).exists():
        raise Refusal(
            "outcome_unknown",
            "An earlier payment's outcome is unknown. Look it up on Prolific, and record it here first.",
        )


def _listings(study: Study) -> list[_Listing]:
    """Prolific's own word on who submitted what, since anyone can put an id in a link."""
    deadline, listings = time.monotonic() + LISTING_SECONDS, []
    recruits = prolific_recruits(study)
    for study_id in prolific_study_ids(study):
        try:
            submissions = list_submissions(study_id, deadline=deadline)
        except UnknownStudy:
            continue
        apply_statuses(study, submissions)
        matched = match(recruits, submissions)
        found = {each.participation_id: matched[each.pk] for each in recruits if each.pk in matched}
        listings.append(_Listing(study_id, found))
    if not listings:
        raise FlorpError(
            "Prolific does not show this study to the owner of the server's token. "
            "Check the Prolific study id in the study's recruitment settings."
        )
    return listings


def prepare_approval(study: Study, user: Any) -> Payment:
    """For those who finished here and await review there, in one of Prolific's studies."""
    _authorise(user, study)
    _refuse_while_unknown(study)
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
    project = read_project(study_id)
    lines = [
        PaymentLine(participation_id=participation, submission_id=submission, cents=round(project.reward))
        for submission, participation in list(due[study_id].items())[:MOST_LINES]
    ]
    payment = Payment(kind=PaymentKind.APPROVAL, left_over=sum(map(len, due.values())) - len(lines))
    with locked(study):
        if _latest_sending(study) != earlier:
            raise Refusal("changed", "Someone has just sent another payment. Look at the list again.")
        return _store(study, payment, project, lines)


def _latest_sending(study: Study) -> int | None:
    return study.payments.exclude(sent_at=None).order_by("pk").values_list("pk", flat=True).last()


def prepare_bonuses(study: Study, text: str, user: Any) -> Payment:
    """Sets them up on Prolific, which pays nothing yet but tells the fees."""
    _authorise(user, study)
    _refuse_while_unknown(study)
    bonuses = read_bonuses(study, text)
    if len(bonuses) > MOST_LINES:
        raise Invalid("invalid", f"Send at most {MOST_LINES:,} bonuses at a time.")
    wanted = {each.participation_id for each in bonuses}
    study_id, submissions = max(_listings(study), key=lambda each: len(wanted & each.submissions.keys()))
    if strangers := [each.listed_id for each in bonuses if each.participation_id not in submissions]:
        raise Invalid(
            "invalid",
            f"Prolific has no submission from {some(strangers)} in the study that is being paid. "
            "Remove them from this list.",
        )
    lines = [
        PaymentLine(participation_id=pk, submission_id=submissions[pk].id, cents=cents)
        for _, pk, cents in bonuses
    ]
    if len({line.submission_id for line in lines}) < len(lines):
        raise Invalid("invalid", "Two lines name the same submission on Prolific. Keep one.")
    project, batch = read_project(study_id), _set_up(study, study_id, lines)
    payment = Payment(kind=PaymentKind.BONUS, batch_id=batch.id)
    payment.cents_with_fees = None if batch.total_amount is None else round(batch.total_amount)
    with locked(study):
        return _store(study, payment, project, lines)


def _set_up(study: Study, study_id: str, lines: Collection[PaymentLine]) -> _Batch:
    text = bonus_lines((line.submission_id, line.cents) for line in lines).rstrip()
    reply = post_to_prolific(
        "/api/v1/submissions/bonus-payments/", {"study_id": study_id, "csv_bonuses": text}
    )
    try:
        batch = _Batch.model_validate_json(reply.body if 200 <= reply.status < 300 else b"")
    except ValidationError:
        raise FlorpError(f"Nothing was paid. {_what_prolific_said(study, reply)}") from None
    if batch.amount is not None and round(batch.amount) != (cents := sum(line.cents for line in lines)):
        raise FlorpError(
            f"Nothing was paid. Prolific read the bonuses as {as_amount(round(batch.amount))} in all, "
            f"not {as_amount(cents)}. Pay them on Prolific's own site."
        )
    return batch


def _store(study: Study, payment: Payment, project: Project, lines: Collection[PaymentLine]) -> Payment:
    """For a locked study. Only the latest can be sent, so two tabs cannot each send a copy of one list."""
    still_known = Recruit.objects.filter(participation__in=[line.participation_id for line in lines])
    if still_known.count() < len(lines):
        raise Refusal("changed", "Someone on the list has just been withdrawn. Look at the list again.")
    study.payments.filter(state=PaymentState.PREPARED).update(state=PaymentState.DISCARDED)
    payment.study, payment.cents = study, sum(line.cents for line in lines)
    payment.project_name, payment.currency = project.name, project.currency_code or ""
    payment.save()
    for line in lines:
        line.payment = payment
    PaymentLine.objects.bulk_create(lines)
    return payment


def had_a_bonus(payment: Payment) -> list[str]:
    """The pseudonyms of those in a bonus payment who have been sent another."""
    earlier = PaymentLine.objects.filter(
        payment__kind=PaymentKind.BONUS,
        payment__state=PaymentState.ACCEPTED,
        participation__in=payment.lines.values("participation"),
    ).exclude(payment=payment)
    found = earlier.values_list("participation__participant", flat=True)
    return sorted(set(found)) if payment.kind == PaymentKind.BONUS else []


def total_of(payment: Payment) -> str:
    return f"{as_amount(payment.cents)} {payment.currency}".strip()


def send(payment: Payment, user: Any, *, again: bool = False) -> None:
    """Only the first request for a payment calls Prolific. `again` allows a second bonus for someone."""
    _authorise(user, payment.study)
    # Durable: the record is committed before the call, so a crash leaves an unknown outcome, not a repeat.
    with transaction.atomic(durable=True), locked(payment.study) as study:
        payment.refresh_from_db()
        if not is_sendable(payment):
            return
        _refuse_while_unknown(study)
        if any(map(is_in_flight, Payment.objects.filter(state=PaymentState.UNKNOWN))):
            raise Refusal("busy", "Another study's payment is on its way. Send this one in a minute.")
        if not again and (paid := had_a_bonus(payment)):
            raise Refusal(
                "paid_before", f"Nothing was sent. Confirm that {some(paid)} should get another bonus."
            )
        ids = list(payment.lines.order_by("pk").values_list("submission_id", flat=True))
        payment.state, payment.sent_at, payment.sent_by = PaymentState.UNKNOWN, timezone.now(), user.username
        payment.save()
        what = f"{payment.kind} for {counted(len(ids), 'submission')}, {total_of(payment)} in all"
        log_change(study, f"Sent payment {payment.pk} to Prolific: {what}.", user.username)
    if payment.kind == PaymentKind.APPROVAL:
        state, message = _call(study, "/api/v1/submissions/bulk-approve/", {"submission_ids": ids})
    else:
        state, message = _call(
            study, f"/api/v1/bulk-bonus-payments/{quote(payment.batch_id, safe='')}/pay/", {}
        )
    with locked(study):
        study.payments.filter(pk=payment.pk).update(state=state, message=message)
        log_change(study, f"The outcome of payment {payment.pk}: {state}.", "Prolific")


def _call(study: Study, path: str, body: dict[str, Any]) -> tuple[PaymentState, str]:
    try:
        reply = post_to_prolific(path, body)
    except calling.Unreached as error:
        return PaymentState.FAILED, str(error)
    except calling.Unavailable:
        return PaymentState.UNKNOWN, "No whole reply came from Prolific."
    if 200 <= reply.status < 300:
        return PaymentState.ACCEPTED, ""
    # A redirect, a time-out, a conflict or a server's error can each follow a payment that went through.
    is_refusal = 400 <= reply.status < 500 and reply.status not in (408, 409)
    return PaymentState.FAILED if is_refusal else PaymentState.UNKNOWN, _what_prolific_said(study, reply)


def _what_prolific_said(study: Study, reply: calling.Reply) -> str:
    """With pseudonyms for ids, so that it can be stored."""
    try:
        said = json.loads(reply.body)
    except ValueError:
        said = ""
    for key in ("error", "detail"):
        said = said.get(key, said) if isinstance(said, Mapping) else said
    words = with_pseudonyms(study, " ".join(str(said).replace("\0", "").split())[:2000])
    return f"Prolific replied with the status {reply.status}" + (f": “{words:.300}”" if words else ".")


def settle(payment: Payment, user: Any, *, went_through: bool) -> None:
    """Record what a person found on Prolific about a payment whose outcome was unknown. Nothing is sent."""
    if Right.MANAGE not in rights_of(user, payment.study):
        raise Forbidden("Only an owner of the study can record a payment's outcome.")
    with locked(payment.study) as study:
        payment.refresh_from_db()
        if is_in_flight(payment):
            raise Refusal("busy", "This payment is still on its way. Look again in a minute.")
        if payment.state == PaymentState.UNKNOWN:
            finding = "went through" if went_through else "did not go through"
            payment.state = PaymentState.ACCEPTED if went_through else PaymentState.FAILED
            payment.message = f"{user.username} looked on Prolific, and found that it {finding}."
            payment.save()
            log_change(study, f"Recorded that payment {payment.pk} {finding}.", user.username)
