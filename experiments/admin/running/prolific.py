"""A study's page for Prolific: whose token it uses, and the button that makes its draft there."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from analysis.errors import FlorpError
from experiments.admin.accounts.requester import account_of
from experiments.admin.pages import show, study_view
from experiments.models.prolific import ProlificDraft
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.recruiting import connecting, drafting, tokens
from experiments.operations.recruiting.pay_lists import read_amount
from experiments.operations.recruiting.paying import authorise, may_send
from experiments.operations.recruiting.setting_up import screens_out
from experiments.operations.refusals import Invalid


class AmountField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        try:
            return read_amount(text) if (text := super().to_python(value)) else None
        except Invalid as fault:
            raise forms.ValidationError(str(fault)) from None


class OfferForm(forms.Form):
    reward = AmountField(help_text="For one participant, in your Prolific account's currency, such as 1.50.")
    minutes = forms.IntegerField(
        min_value=1, max_value=1440, help_text="Florp's estimate from the design. A pilot gives a better one."
    )
    description = forms.CharField(
        max_length=10_000, widget=forms.Textarea({"rows": 3}), help_text="People read this before they join."
    )
    screen_out_reward = AmountField(
        label="Reward if screened out",
        required=False,
        help_text="Only some workspaces offer this. Without it, you approve these people at the full reward.",
    )
    project = forms.CharField(
        label="Project's id",
        required=False,
        max_length=100,
        help_text="Optional. By default your first project.",
    )

    def __init__(self, study: Study, data: Any = None) -> None:
        initial = {"description": drafting.DESCRIPTION, "minutes": lambda: drafting.estimated_minutes(study)}
        super().__init__(data, initial=initial)
        if not screens_out(study.spec):
            del self.fields["screen_out_reward"]


def _page(request: HttpRequest, study: Study, form: OfferForm, status: int = 200) -> HttpResponse:
    user, account = account_of(request), tokens.account_of_study(study)
    draft = ProlificDraft.objects.filter(study=study).first()
    return show(
        request,
        "running/prolific",
        "Prolific",
        study=study,
        tab="dashboard",
        status=status,
        form=form,
        account=account,
        has_token=bool(tokens.token_of(study)),
        may_use_own=not (account and account.user == user) and connecting.may_use_own_token(study, user),
        may_use_servers=account and connecting.may_use_servers_token(user),
        may_send=may_send(user, study),
        obstacle=drafting.obstacle(study),
        places=drafting.places_to_offer(study),
        draft=draft,
        draft_link=draft and draft.project_id and drafting.page_on_prolific(draft.project_id),
    )


@study_view(Right.MANAGE)
def prolific(request: HttpRequest, study: Study) -> HttpResponse:
    return _page(request, study, OfferForm(study))


@study_view(Right.MANAGE, "POST")
def make_draft(request: HttpRequest, study: Study) -> HttpResponse:
    authorise(request.user, study)
    if (form := OfferForm(study, request.POST)).is_valid():
        try:
            offer = drafting.Offer(**form.cleaned_data)
            _, is_new = drafting.make_draft(study, offer, request.user.get_username())
        except FlorpError as fault:
            form.add_error(None, str(fault))
        else:
            news = "The draft is made." if is_new else "Prolific has this study already, so it is unchanged."
            messages.success(request, news)
            return redirect("admin:prolific", study.slug)
    return _page(request, study, form, 400)


@study_view(Right.MANAGE, "POST")
def choose_token(request: HttpRequest, study: Study) -> HttpResponse:
    use = connecting.use_servers_token if "servers" in request.POST else connecting.use_own_token
    use(study, account_of(request))
    return redirect("admin:prolific", study.slug)


urlpatterns = [
    path("studies/<slug:slug>/prolific/", prolific, name="prolific"),
    path("studies/<slug:slug>/prolific/draft/", make_draft, name="prolific-draft"),
    path("studies/<slug:slug>/prolific/token/", choose_token, name="prolific-token"),
]
