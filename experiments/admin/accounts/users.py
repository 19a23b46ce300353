"""Everyone's accounts and their log, for superusers."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from experiments.admin.accounts.forms import NewNameForm, email_field
from experiments.admin.accounts.log import PER_PAGE, log_page, words_asked
from experiments.admin.accounts.requester import account_of
from experiments.admin.pages import View, page_view, posted, show
from experiments.models.account import AccountEvent
from experiments.operations.accounts.api_tokens import revoke_token
from experiments.operations.accounts.passwords_and_lockout import LINK_DAYS, password_link
from experiments.operations.accounts.users import (
    add_user,
    change_user,
    delete_user,
    owned_alone,
    permissions_of,
)
from experiments.operations.refusals import NotFound


def superuser_view(*methods: str) -> Callable[[View], View]:
    """Restrict a view to superusers. The view gets the `account` in place of its id."""

    def decorate(view: View) -> View:
        @page_view(*methods)
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if not account_of(request).is_superuser:
                raise NotFound("There is no such page.")
            if "account" in arguments:
                arguments["account"] = User.objects.filter(pk=arguments["account"]).first()
                if arguments["account"] is None:
                    raise NotFound("There is no such account.")
            return view(request, **arguments)

        return guarded

    return decorate


class RightsForm(forms.Form):
    is_staff = forms.BooleanField(label="May create studies", required=False, initial=True)
    is_superuser = forms.BooleanField(
        label="Superuser", required=False, help_text="Can do everything in every study, and manages accounts."
    )


class NewUserForm(RightsForm, NewNameForm):
    pass


class UserForm(RightsForm):
    email = email_field(required=False)
    is_active = forms.BooleanField(
        label="Switched on",
        required=False,
        help_text="An account that is off keeps its roles, but cannot sign in or use its tokens.",
    )
    may_pay = forms.BooleanField(
        label="May send payments",
        required=False,
        help_text="In studies that they own, from the Prolific account that this server is connected to.",
    )
    may_use_endpoints = forms.BooleanField(
        label="May ask models behind endpoints",
        required=False,
        help_text="In studies that they can edit. This spends the credit of the server's API keys.",
    )
    field_order = ["email", "is_active"]


def _user_form(request: HttpRequest, account: User, data: Any = None) -> UserForm:
    form = UserForm(data, initial=vars(account) | permissions_of(account))
    for name in ("is_active", "is_superuser"):
        form.fields[name].disabled = account == request.user
    return form


@superuser_view()
def users(request: HttpRequest) -> HttpResponse:
    words = words_asked(request)
    found = User.objects.filter(Q(username__icontains=words) | Q(email__icontains=words))
    rows = found.annotate(studies=Count("memberships")).order_by(Lower("username"), "pk")
    page = Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))
    return show(request, "accounts/users", "Users", page=page, words=words)


@superuser_view()
def events(request: HttpRequest) -> HttpResponse:
    return show(request, "accounts/events", "Account log", **log_page(request, AccountEvent.objects.all()))


@superuser_view("GET", "HEAD", "POST")
def new_user(request: HttpRequest) -> HttpResponse:
    form, by = NewUserForm(posted(request)), account_of(request)
    if not form.is_valid():
        return show(request, "accounts/new_user", "Add a user", form=form)
    account = add_user(form.cleaned_data["username"], form.cleaned_data, by)
    return _page(request, account, link=password_link(account, by.username))


def _page(request: HttpRequest, account: User, **context: Any) -> HttpResponse:
    usual: dict[str, Any] = {
        "account": account,
        "form": _user_form(request, account),
        "memberships": account.memberships.select_related("study").order_by("study__title"),
        "owned_alone": owned_alone(account),
        "tokens": account.api_tokens.order_by("-pk"),
        "days": LINK_DAYS,
    }
    return show(request, "accounts/user", account.username, **usual | context)


@superuser_view("GET", "HEAD", "POST")
def user(request: HttpRequest, account: User) -> HttpResponse:
    form = _user_form(request, account, posted(request))
    if not form.is_valid():
        return _page(request, account, form=form)
    change_user(account, form.cleaned_data, account_of(request))
    messages.success(request, "The account is saved.")
    return redirect("admin:user", account.pk)


@superuser_view("POST")
def make_link(request: HttpRequest, account: User) -> HttpResponse:
    return _page(request, account, link=password_link(account, request.user.get_username()))


@superuser_view("POST")
def revoke(request: HttpRequest, account: User, api_token: int) -> HttpResponse:
    revoke_token(account, api_token, request.user.get_username())
    messages.success(request, "That token no longer works.")
    return redirect("admin:user", account.pk)


@superuser_view("POST")
def delete(request: HttpRequest, account: User) -> HttpResponse:
    delete_user(account, account_of(request))
    messages.success(request, f"The account {account} is deleted.")
    return redirect("admin:users")


urlpatterns = [
    path("users/", users, name="users"),
    path("users/log/", events, name="account-log"),
    path("users/new/", new_user, name="new-user"),
    path("users/<int:account>/", user, name="user"),
    path("users/<int:account>/password-link/", make_link, name="password-link"),
    path("users/<int:account>/tokens/<int:api_token>/revoke/", revoke, name="revoke-users-token"),
    path("users/<int:account>/delete/", delete, name="delete-user"),
]
