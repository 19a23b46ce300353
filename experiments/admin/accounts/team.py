"""The Team tab: a study's members, and the invitations that are still open."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from experiments.admin.accounts.requester import account_of
from experiments.admin.pages import show, study_view
from experiments.models.study import Study
from experiments.models.team import Membership, Role
from experiments.operations.access import Right, rights_of
from experiments.operations.accounts import invitations
from experiments.operations.accounts.teams import find_member, members_of, set_role
from experiments.operations.refusals import Invalid, Refusal

WHAT_ROLES_DO: dict[str, str] = {
    Role.OWNER: "Does all that an editor does, and manages the team and payments.",
    Role.EDITOR: "Designs and runs the study, excludes people, and sees their recruiter ids.",
    Role.ANALYST: "Reads, analyses and exports the data, but never sees recruiter ids.",
    Role.ANNOTATOR: "Sees the study’s title and link, but none of its data.",
}


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.ANALYST)
    note = forms.CharField(
        label="Who is it for?",
        max_length=100,
        required=False,
        help_text="Optional, to tell your links apart.",
    )


def _page(request: HttpRequest, study: Study, **context: Any) -> HttpResponse:
    members = list(members_of(study))
    owners = [each for each in members if each.role == Role.OWNER and each.user.is_active]
    context = {
        "members": sorted(members, key=lambda each: Role.values.index(each.role)),
        "last_owner": owners[0] if len(owners) == 1 else None,
        "roles": WHAT_ROLES_DO,
        "invitations": invitations.open_invitations(study),
        "days": invitations.DAYS,
        "form": InvitationForm(),
    } | context
    return show(request, "accounts/team", "Team", study=study, tab="team", **context)


@study_view(Right.READ)
def team(request: HttpRequest, study: Study) -> HttpResponse:
    return _page(request, study)


@study_view(Right.MANAGE, "POST")
def invite(request: HttpRequest, study: Study) -> HttpResponse:
    form = InvitationForm(request.POST)
    if not form.is_valid():
        return _page(request, study, form=form, status=400)
    role, note = Role(form.cleaned_data["role"]), form.cleaned_data["note"]
    # A redirect would have to store the link somewhere.
    invitation, link = invitations.invite(study, role, note, account_of(request))
    return _page(request, study, made=invitation, link=link)


@study_view(Right.MANAGE, "POST")
def revoke(request: HttpRequest, study: Study, invitation: int) -> HttpResponse:
    invitations.revoke(study, invitation, account_of(request))
    messages.success(request, "That link no longer works.")
    return redirect("admin:team", study.slug)


@study_view(Right.MANAGE, "POST")
def change_role(request: HttpRequest, study: Study, member: int) -> HttpResponse:
    found, role = find_member(study, member), request.POST.get("role", "")
    if role not in Role.values:
        raise Invalid("invalid", f"Choose a role from: {', '.join(Role.values)}.")
    return _set_role(request, study, found, Role(role))


@study_view(Right.MANAGE, "POST")
def remove(request: HttpRequest, study: Study, member: int) -> HttpResponse:
    return _set_role(request, study, find_member(study, member), None)


def _set_role(request: HttpRequest, study: Study, member: Membership, role: Role | None) -> HttpResponse:
    try:
        set_role(study, member.user, role, account_of(request))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(
            request, f"{member.user} is {f'now an {role}' if role else 'no longer on the team'}."
        )
    may_stay = Right.READ in rights_of(request.user, study)
    return redirect("admin:team", study.slug) if may_stay else redirect("admin:index")


urlpatterns = [
    path("studies/<slug:slug>/team/", team, name="team"),
    path("studies/<slug:slug>/team/invite/", invite, name="invite"),
    path("studies/<slug:slug>/team/invitations/<int:invitation>/revoke/", revoke, name="revoke-invitation"),
    path("studies/<slug:slug>/team/<int:member>/role/", change_role, name="change-role"),
    path("studies/<slug:slug>/team/<int:member>/remove/", remove, name="remove-member"),
]
