"""Who took part: the list, one participation, deciding about it, and withdrawing."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from analysis.pydantic_faults import InvalidDeclaration, parse
from experiments.admin.pages import show, study_view
from experiments.admin.results.exports import SOURCE_NAMES
from experiments.models.participation import Answer
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.data.withdrawing import same_person, withdraw
from experiments.operations.monitoring.participations import (
    ParticipationFilter,
    detail_of,
    matching,
    numbered,
    rows_of,
)
from experiments.operations.places.displacing import effect_of_restoring
from experiments.operations.recruiting.pay_lists import unpaid
from experiments.operations.recruiting.withdrawn import awaiting_payment
from experiments.operations.refusals import Invalid
from experiments.operations.validation.verdicts import LONGEST_REASON, decide

PER_PAGE, ANSWERS_PER_PAGE = 50, 200
STANDINGS = {
    "usable": "Usable",
    "excluded": "Excluded",
    "under_way": "Under way",
    "abandoned": "Left partway",
    "declined": "Did not consent",
    "screened_out": "Screened out",
    "returned": "Returned",
    "rejected": "Rejected",
    "withdrawn": "Withdrawn",
}
VERDICTS = {
    "exclude": (True, "{} is excluded."),
    "restore": (False, "{} is restored, whatever the rules say."),
    "rules": (None, "{} is left to the rules, which will be applied again in a moment."),
}


@study_view(Right.READ)
def people(request: HttpRequest, study: Study) -> HttpResponse:
    asked, fault = request.GET.dict(), ""
    try:
        wanted = parse(ParticipationFilter, asked)
    except InvalidDeclaration as error:
        wanted, fault = ParticipationFilter(), str(error)
    numbers = matching(study, wanted, request.user).reverse()
    page = Paginator(numbers, PER_PAGE).get_page(asked.get("page"))
    return show(
        request,
        "running/people",
        "People",
        study=study,
        tab="people",
        status=400 if fault else 200,
        fault=fault,
        wanted=wanted,
        has_key=study.participations.exclude(imported_name="").exists(),
        is_filtered=wanted != ParticipationFilter(),
        page=page,
        rows=[(row, STANDINGS[row.standing]) for row in rows_of(study, page)],
        standings=STANDINGS,
        sources=SOURCE_NAMES,
    )


def _show_person(request: HttpRequest, study: Study, number: int, **context: Any) -> HttpResponse:
    person = detail_of(study, number, request.user)
    return show(
        request,
        "running/person",
        person.participant,
        study=study,
        tab="people",
        person=person,
        standing=STANDINGS[person.standing],
        page=Paginator(person.judgments, ANSWERS_PER_PAGE).get_page(request.GET.get("page")),
        longest_reason=LONGEST_REASON,
        **context,
    )


@study_view(Right.READ)
def person(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    return _show_person(request, study, number)


@study_view(Right.EDIT, "POST")
def decide_about(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    if (verdict := request.POST.get("verdict", "")) not in VERDICTS:
        raise Invalid("invalid", "Someone can be excluded, restored or left to the rules.")
    (excluded, news), reason = VERDICTS[verdict], request.POST.get("reason", "")
    effect = effect_of_restoring(study, numbered(study, number)) if excluded is False else ""
    try:
        decide(study, number, excluded=excluded, reason=reason, by=request.user.get_username())
    except Invalid as fault:
        return _show_person(request, study, number, status=400, fault=str(fault), reason=reason)
    messages.success(request, f"{news.format(numbered(study, number).participant)} {effect}".strip())
    return redirect("admin:person", study.slug, number)


@study_view(Right.EDIT, "GET", "POST")
def withdraw_person(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    participation, typed, fault = numbered(study, number), request.POST.get("confirm", ""), ""
    kept_id = awaiting_payment(study).filter(participation__participant=participation.participant)
    if participation.withdrawn_at and request.method != "POST":
        return redirect("admin:person", study.slug, number)
    if request.method == "POST":
        try:
            withdraw(
                study, number, confirm=typed, paid="paid" in request.POST, by=request.user.get_username()
            )
        except Invalid as refusal:
            fault = str(refusal)
        else:
            if kept_id.exists():
                news = "Their answers have been erased. Their id stays on the list to approve until paid."
            else:
                news = "Their answers and recruiter id have been erased."
            messages.success(request, news)
            return redirect("admin:person", study.slug, number)
    theirs = same_person(participation)
    return show(
        request,
        "running/withdraw",
        f"Withdraw {participation.participant}",
        study=study,
        tab="people",
        status=400 if fault else 200,
        person=participation,
        participations=theirs.count(),
        answers=Answer.objects.filter(participation__in=theirs).count(),
        is_unpaid=unpaid(study).filter(participation__in=theirs).exists(),
        typed=typed,
        fault=fault,
    )


urlpatterns = [
    path("studies/<slug:slug>/people/", people, name="people"),
    path("studies/<slug:slug>/people/<int:number>/", person, name="person"),
    path("studies/<slug:slug>/people/<int:number>/decide/", decide_about, name="person-decide"),
    path("studies/<slug:slug>/people/<int:number>/withdraw/", withdraw_person, name="person-withdraw"),
]
