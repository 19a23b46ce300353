"""The buttons that make the next study of a Human Simulation chain."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from analysis.errors import FlorpError
from experiments.admin.pages import show, study_view
from experiments.models.participation import Status
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.coding.answers import count_uncoded
from experiments.operations.next_study import draft_similarity, draft_spatial, slug_stem
from experiments.operations.refusals import Forbidden
from experiments.operations.second_tables import tables_for


@study_view(Right.EDIT, "GET", "POST")
def next_study(request: HttpRequest, study: Study) -> HttpResponse:
    user, asked, faults = request.user, request.POST, dict[str, str]()
    if request.method == "POST":
        kind = "spatial" if "spatial" in asked else "similarity"
        try:
            if kind == "spatial":
                draft, made = draft_spatial(user, study, asked.get("similarity", ""), asked.get("known", ""))
            else:
                draft, made = draft_similarity(user, study)
        except Forbidden:
            raise
        except FlorpError as error:
            faults[kind] = str(error)
        else:
            messages.success(request, f"Here is a draft of the {kind} study: {made.summary}")
            for warning in made.warnings:
                messages.warning(request, warning)
            return redirect("admin:draft", draft.pk)
    tables = [(name, label) for name, label in tables_for(user) if name != study.slug]
    own = [name for name, _ in tables if name.startswith(slug_stem(study, "similarity"))]
    return show(
        request,
        "next_study",
        "Next study",
        study=study,
        tab="next",
        status=400 if faults else 200,
        faults=faults,
        has_answers=study.participations.filter(status=Status.COMPLETED).exists(),
        uncoded=count_uncoded(study),
        tables=tables,
        made=own[-1] if own else "",
        similarity=asked.get("similarity", own[-1] if own else ""),
        known=asked.get("known", ""),
    )


urlpatterns = [path("studies/<slug:slug>/next/", next_study, name="next")]
