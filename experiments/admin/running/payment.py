"""Paying people: who finished, what the recruiter says, and the lists to approve and to bonus."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path

from analysis.errors import FlorpError
from experiments.admin.pages import download, show, study_view
from experiments.models.payment import Payment, PaymentKind, PaymentState
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.recruiting import disclosing_ids, pay_lists, paying, preparing_payments, roster
from experiments.operations.recruiting.polling import fetch_submissions
from experiments.operations.recruiting.reconciling import (
    FINDINGS,
    LARGEST_UPLOAD,
    UNREMARKABLE,
    apply_and_compare,
    parse_submissions,
)
from experiments.operations.recruiting.sona import ask_again, credit_failures
from experiments.operations.recruiting.tokens import may_spend, token_of
from experiments.operations.recruiting.withdrawn import awaiting_payment
from experiments.operations.refusals import Forbidden, Invalid, Refusal

PER_PAGE, MOST_FINDINGS = 50, 1000
CSV = "text/csv; charset=utf-8"


def _show(request: HttpRequest, study: Study, **context: Any) -> HttpResponse:
    platform, finished = study.spec.recruitment.platform, roster.finished(study)
    page = Paginator(finished, PER_PAGE).get_page(request.GET.get("page"))
    if page.paginator.count:
        disclosing_ids.log_at_most_hourly(
            study, "Saw recruiter ids on the payment screen.", request.user.get_username()
        )
    sent = study.payments.exclude(sent_at=None).annotate(people=Count("lines")).order_by("-pk")
    return show(
        request,
        "running/payment",
        "Payment",
        study=study,
        tab="payment",
        status=400 if "fault" in context else 200,
        platform=platform,
        page=page,
        finished=list(roster.roster(study, page)),
        has_ids=bool(study.spec.recruitment.id_parameter) or pay_lists.finishers(study).exists(),
        without_id=finished.filter(recruit=None).count(),
        to_approve=pay_lists.pay_list(study, pay_lists.unapproved(study)),
        withdrawn=awaiting_payment(study).values_list("participation__number", "participation__participant"),
        held_back=pay_lists.held_back(study) if platform == "prolific" else {},
        unsent=[(each, paying.total_of(each)) for each in paying.unsent_payments(study)],
        has_token=platform == "prolific" and bool(token_of(study)),
        may_send=paying.may_send(request.user, study),
        payments=[(each, paying.total_of(each), paying.is_in_flight(each)) for each in sent],
        credit_failures=credit_failures(study) if platform == "sona" else [],
        **context,
    )


@study_view(Right.IDENTIFY)
def payment(request: HttpRequest, study: Study) -> HttpResponse:
    if (amount := request.GET.get("amount")) is None:
        return _show(request, study)
    try:
        cents = pay_lists.read_amount(amount)
    except Invalid as fault:
        return _show(request, study, amount=amount, fault={"amount": str(fault)})
    ids = pay_lists.pay_list(study, pay_lists.finishers(study)).ids
    return _show(request, study, amount=amount, bonuses=pay_lists.bonus_lines((each, cents) for each in ids))


@study_view(Right.IDENTIFY)
def download_roster(request: HttpRequest, study: Study) -> HttpResponse:
    content = disclosing_ids.roster_csv(study, request.user.get_username())
    return download(content, f"{study.slug}-recruits.csv", CSV)


@study_view(Right.IDENTIFY)
def download_approvals(request: HttpRequest, study: Study) -> HttpResponse:
    content = disclosing_ids.approvals_csv(study, request.user.get_username())
    return download(content, f"{study.slug}-approve.csv", CSV)


@study_view(Right.IDENTIFY, "POST")
def download_bonuses(request: HttpRequest, study: Study) -> HttpResponse:
    text = request.POST.get("bonuses", "")
    try:
        content = disclosing_ids.bonuses_csv(study, text, request.user.get_username())
    except Invalid as fault:
        return _show(request, study, bonuses=text, fault={"bonuses": str(fault)})
    return download(content, f"{study.slug}-bonuses.csv", CSV)


@study_view(Right.IDENTIFY, "POST")
def reconcile(request: HttpRequest, study: Study) -> HttpResponse:
    """The findings are shown and not stored, since they hold the ids of people who left no data here."""
    warnings: list[str] = []
    try:
        if file := request.FILES.get("file"):
            submissions = parse_submissions(file.read(LARGEST_UPLOAD + 1), str(file.name))
        elif token_of(study) and "ask" in request.POST:
            submissions, warnings = fetch_submissions(
                study, preparing_payments.LISTING_SECONDS, only_linked=not may_spend(request.user, study)
            )
        else:
            raise FlorpError(
                "Choose the file of demographic data that Prolific lets you download.", code="no_file"
            )
    except FlorpError as fault:
        return _show(request, study, fault={"reconcile": str(fault)})
    rows = apply_and_compare(study, submissions, request.user.get_username())
    remarkable = [(row, FINDINGS[row.finding]) for row in rows if row.finding not in UNREMARKABLE]
    compared = {
        "tally": [(FINDINGS[finding], n) for finding, n in Counter(row.finding for row in rows).items()],
        "rows": remarkable[:MOST_FINDINGS],
        "count": len(remarkable),
        "warnings": warnings,
    }
    return _show(request, study, compared=compared)


@study_view(Right.IDENTIFY, "POST")
def retry_credit(request: HttpRequest, study: Study) -> HttpResponse:
    ask_again(study, request.user.get_username())
    messages.success(request, "Sona is being asked again for the credit that is owed.")
    return redirect("admin:payment", study.slug)


@study_view(Right.MANAGE, "POST")
def prepare(request: HttpRequest, study: Study) -> HttpResponse:
    text = request.POST.get("bonuses")
    try:
        if text is None:
            prepared = preparing_payments.prepare_approval(study, request.user)
        else:
            prepared = preparing_payments.prepare_bonuses(study, text, request.user)
    except Forbidden:
        raise
    except FlorpError as fault:
        return _show(
            request, study, bonuses=text, fault={"approve" if text is None else "bonuses": str(fault)}
        )
    return redirect("admin:payment-review", study.slug, prepared.pk)


def _payment(study: Study, number: int) -> Payment:
    return get_object_or_404(study.payments, pk=number)


@study_view(Right.IDENTIFY)
def review(request: HttpRequest, study: Study, payment: int) -> HttpResponse:
    found = _payment(study, payment)
    disclosing_ids.log_at_most_hourly(
        study, f"Saw the submission ids of payment {found.pk}.", request.user.get_username()
    )
    lines = found.lines.order_by("pk").values_list("participation__participant", "submission_id", "cents")
    return show(
        request,
        "running/payment_review",
        "Approvals" if found.kind == PaymentKind.APPROVAL else "Bonuses",
        study=study,
        tab="payment",
        payment=found,
        total=paying.total_of(found),
        with_fees=found.cents_with_fees and pay_lists.as_amount(found.cents_with_fees),
        lines=[(name, submission, pay_lists.as_amount(cents)) for name, submission, cents in lines],
        next_part=next((each for each in paying.unsent_payments(study) if each.pk > found.pk), None),
        is_sendable=paying.is_sendable(found),
        is_in_flight=paying.is_in_flight(found),
        had_a_bonus=paying.had_a_bonus(found) if found.state == PaymentState.PREPARED else [],
        may_send=paying.may_send(request.user, study),
    )


@study_view(Right.MANAGE, "POST")
def send(request: HttpRequest, study: Study, payment: int) -> HttpResponse:
    try:
        paying.send(_payment(study, payment), request.user, again="again" in request.POST)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("admin:payment-review", study.slug, payment)


@study_view(Right.MANAGE, "POST")
def settle(request: HttpRequest, study: Study, payment: int) -> HttpResponse:
    found = _payment(study, payment)
    if (finding := request.POST.get("went_through")) not in ("yes", "no"):
        raise Invalid("invalid", "Say whether the payment went through.")
    paying.settle(found, request.user, went_through=finding == "yes")
    return redirect("admin:payment-review", study.slug, payment)


urlpatterns = [
    path("studies/<slug:slug>/payment/", payment, name="payment"),
    path("studies/<slug:slug>/payment/recruits.csv", download_roster, name="payment-roster"),
    path("studies/<slug:slug>/payment/approve.csv", download_approvals, name="payment-approvals"),
    path("studies/<slug:slug>/payment/bonuses.csv", download_bonuses, name="payment-bonuses"),
    path("studies/<slug:slug>/payment/reconcile/", reconcile, name="payment-reconcile"),
    path("studies/<slug:slug>/payment/credit/", retry_credit, name="payment-credit"),
    path("studies/<slug:slug>/payment/prepare/", prepare, name="payment-prepare"),
    path("studies/<slug:slug>/payment/<int:payment>/", review, name="payment-review"),
    path("studies/<slug:slug>/payment/<int:payment>/send/", send, name="payment-send"),
    path("studies/<slug:slug>/payment/<int:payment>/settle/", settle, name="payment-settle"),
]
