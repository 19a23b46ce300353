"""The page that an invitation's link opens."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from experiments.admin.accounts.forms import NewcomerForm
from experiments.admin.accounts.requester import enter
from experiments.admin.accounts.signing_in import open_view
from experiments.admin.accounts.team import WHAT_ROLES_DO
from experiments.admin.pages import posted, show
from experiments.operations.accounts.invitations import accept, adds_nothing, invitation_with


@open_view
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation, user = invitation_with(secret), request.user
    dashboard = reverse("admin:dashboard", args=[invitation.study.slug])
    context: dict[str, Any] = {
        "invitation": invitation,
        "what_it_does": WHAT_ROLES_DO[invitation.role],
        "dashboard": dashboard,
    }
    welcome = f"You have joined the team as an {invitation.role}."
    if isinstance(user, User):
        is_needless = adds_nothing(invitation, user)
        if is_needless or request.method != "POST":
            return show(request, "accounts/join", "Join a study", is_needless=is_needless, **context)
        accept(secret, user)
        messages.success(request, welcome)
        return redirect(dashboard)
    form = NewcomerForm(posted(request))
    if form.is_valid():
        newcomer = form.unsaved_user()
        try:
            accept(secret, newcomer)
        except IntegrityError:
            form.add_error("username", "That name is taken.")
        else:
            messages.success(request, welcome)
            return enter(request, newcomer, dashboard)
    return show(request, "accounts/join", "Join a study", form=form, **context)


urlpatterns = [path("join/<str:secret>/", join, name="join")]
