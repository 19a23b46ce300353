"""The buttons that make the next study: of a Human Simulation chain, or of the items that models miss."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import path

from analysis.errors import FlorpError
from experiments.admin.pages import posted, show, study_view
from experiments.models.draft import Draft
from experiments.models.participation import Status
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.judgments.typed_answers import count_uncoded
from experiments.operations.refusals import Forbidden
from experiments.operations.results.second_tables import tables_for
from experiments.operations.studies.next_study import (
    draft_hardest,
    draft_similarity,
    draft_spatial,
    slug_stem,
)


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
            return to_draft(
                request, draft, f"Here is a draft of the {kind} study: {made.summary}", made.warnings
            )
    tables = [(name, label) for name, label in tables_for(user) if name != study.slug]
    own = [name for name, _ in tables if name.startswith(slug_stem(study, "similarity"))]
    return show(
        request,
        "editor/next_study",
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


class HardestForm(forms.Form):
    models = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    block = forms.ChoiceField()
    count = forms.IntegerField(label="Most items to keep", min_value=1, initial=300)
    pool = forms.IntegerField(
        label="Worst errors of each model",
        min_value=1,
        initial=1000,
        help_text="Items that are among these for more models come first.",
    )
    per_list = forms.IntegerField(label="Most items for one person", min_value=1, initial=40)

    def __init__(self, study: Study, typed: QueryDict | None) -> None:
        finished = study.participations.filter(source="model", status=Status.COMPLETED)
        models = sorted(set(finished.values_list("model", flat=True)))
        blocks = [block.name for block in study.spec.task_blocks if block.task_type.scale().scored]
        super().__init__(typed, initial={"models": models}, label_suffix="")
        for name, values in (("models", models), ("block", blocks)):
            self.fields[name].choices = [(each, each) for each in values]  # type: ignore[attr-defined]
        if len(blocks) < 2:
            del self.fields["block"]


@study_view(Right.EDIT, "GET", "POST")
def hardest(request: HttpRequest, study: Study) -> HttpResponse:
    form, fault = HardestForm(study, posted(request)), ""
    if form.is_valid():
        try:
            draft, made = draft_hardest(request.user, study, form.cleaned_data)
        except Forbidden:
            raise
        except FlorpError as error:
            fault = str(error)
        else:
            return to_draft(request, draft, f"Here is a draft with {made.summary}", made.warnings)
    status = 400 if form.is_bound else 200
    return show(
        request,
        "editor/hardest",
        "Hardest items",
        study=study,
        tab="hardest",
        status=status,
        form=form,
        fault=fault,
    )


def to_draft(request: HttpRequest, draft: Draft, news: str, warnings: list[str]) -> HttpResponse:
    messages.success(request, news)
    for warning in warnings:
        messages.warning(request, warning)
    return redirect("admin:draft", draft.pk)


urlpatterns = [
    path("studies/<slug:slug>/next/", next_study, name="next"),
    path("studies/<slug:slug>/hardest/", hardest, name="hardest"),
]
