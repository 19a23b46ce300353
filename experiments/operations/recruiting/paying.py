"""Sending a prepared approval or bonus payment to Prolific, at most once."""

import json
from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import quote

from django.db import transaction
from django.utils import timezone

from analysis.prose import counted, some
from experiments.models.payment import Payment, PaymentKind, PaymentLine, PaymentState
from experiments.models.study import Study
from experiments.operations.access import Right, rights_of
from experiments.operations.recruiting import http_calls
from experiments.operations.recruiting.pay_lists import as_amount
from experiments.operations.recruiting.people import with_pseudonyms
from experiments.operations.recruiting.prolific_api import post_to_prolific
from experiments.operations.recruiting.tokens import may_spend, token_of
from experiments.operations.recruiting.withdrawn import erase_withdrawn_ids
from experiments.operations.refusals import Forbidden, Refusal
from experiments.operations.study_lock_and_log import locked, log_change

GOOD_FOR = timedelta(minutes=30)
CALL_TAKES = timedelta(minutes=1)
"""Longer than any call can last."""


def may_send(user: Any, study: Study) -> bool:
    """The token may be the server's or another owner's, so owning the study is not enough."""
    return bool(may_spend(user, study) and Right.MANAGE in rights_of(user, study))


def authorise(user: Any, study: Study) -> None:
    if not may_send(user, study):
        raise Forbidden(
            "Only an owner whose own Prolific token the study uses can do this, or one with permission to "
            "use the server's. Store yours on your account page, or ask the server's administrator."
        )
    if not token_of(study):
        raise Refusal("no_token", "This study has no Prolific token. Store yours on your account page.")


def is_in_flight(payment: Payment) -> bool:
    """Whether the call to Prolific may still be under way. After the call, the payment has a message."""
    is_recent = payment.sent_at is not None and payment.sent_at > timezone.now() - CALL_TAKES
    return payment.state == PaymentState.UNKNOWN and not payment.message and is_recent


def is_sendable(payment: Payment) -> bool:
    return payment.state == PaymentState.PREPARED and payment.prepared_at > timezone.now() - GOOD_FOR


def unsent_payments(study: Study) -> list[Payment]:
    """Return the payments of the latest reviewed list that can still be sent."""
    return list(filter(is_sendable, study.payments.filter(state=PaymentState.PREPARED).order_by("pk")))


def refuse_while_unknown(study: Study) -> None:
    if study.payments.filter(state=PaymentState.UNKNOWN).exists():
        raise Refusal(
            "outcome_unknown",
            "An earlier payment's outcome is unknown. Look it up on Prolific, and record it here first.",
        )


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
    """Send a payment. Only the first request calls Prolific. `again` allows a second bonus for someone."""
    authorise(user, payment.study)
    # Durable: the record is committed before the call, so a crash leaves an unknown outcome, not a repeat.
    with transaction.atomic(durable=True), locked(payment.study) as study:
        payment.refresh_from_db()
        if not is_sendable(payment):
            return
        refuse_while_unknown(study)
        if any(map(is_in_flight, Payment.objects.filter(state=PaymentState.UNKNOWN))):
            raise Refusal("busy", "Another study's payment is on its way. Send this one in a minute.")
        if not again and (paid := had_a_bonus(payment)):
            raise Refusal(
                "paid_before", f"Nothing was sent. Confirm that {some(paid)} should get another bonus."
            )
        asked_to_return = payment.lines.filter(participation__recruit__return_requested=True)
        if payment.kind == PaymentKind.APPROVAL and asked_to_return.exists():
            raise Refusal(
                "changed", "Nothing was sent. Someone here has been asked to return. Review the list again."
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
        _erase_ids_once_paid(payment)


def _erase_ids_once_paid(payment: Payment) -> None:
    approved = payment.lines.filter(payment__kind=PaymentKind.APPROVAL, payment__state=PaymentState.ACCEPTED)
    erase_withdrawn_ids(payment.study, participation__in=approved.values("participation"))


def _call(study: Study, path: str, body: dict[str, Any]) -> tuple[PaymentState, str]:
    try:
        reply = post_to_prolific(study, path, body)
    except http_calls.Unreached as error:
        return PaymentState.FAILED, str(error)
    except http_calls.Unavailable:
        return PaymentState.UNKNOWN, "No whole reply came from Prolific."
    if 200 <= reply.status < 300:
        return PaymentState.ACCEPTED, ""
    return PaymentState.FAILED if is_refusal(reply) else PaymentState.UNKNOWN, what_prolific_said(
        study, reply
    )


def is_refusal(reply: http_calls.Reply) -> bool:
    """A redirect, a time-out, a conflict or a server's error can each follow a call that took effect."""
    return 400 <= reply.status < 500 and reply.status not in (408, 409)


def what_prolific_said(study: Study, reply: http_calls.Reply) -> str:
    """Describe Prolific's reply, with pseudonyms in place of ids so that it can be stored."""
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
            _erase_ids_once_paid(payment)
