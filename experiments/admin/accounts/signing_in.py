"""The pages for someone who is not signed in: the first account, signing in, a forgotten password."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.sessions.backends.db import SessionStore
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from experiments.admin.accounts.forms import NewcomerForm, NewPasswordForm, SignInForm, email_field
from experiments.admin.accounts.requester import enter, visitor
from experiments.admin.pages import View, posted, show
from experiments.operations.accounts.first_account import (
    check_first_link,
    make_first_account,
    needs_first_account,
)
from experiments.operations.accounts.lookup_and_log import user_named
from experiments.operations.accounts.passwords_and_lockout import (
    check_password,
    email_links,
    holder_of_link,
    use_link,
)
from experiments.operations.refusals import Invalid, NotFound, Refusal


def open_view(view: Callable[..., HttpResponse]) -> View:
    """Decorate a form's view that needs no sign-in. Its address may hold a secret."""

    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            response = view(request, **arguments)
        except NotFound as error:
            title = "This link does not work"
            response = show(request, "accounts/spent_link", title, status=404, detail=str(error))
        # With `no-referrer` a browser also hides the form's origin, and the CSRF check fails.
        response["Referrer-Policy"] = "strict-origin"
        return response

    return guarded


def _status(refusal: Refusal) -> int:
    return 200 if isinstance(refusal, Invalid) else 429


@open_view
def sign_in(request: HttpRequest) -> HttpResponse:
    destination = request.GET.get("next", "")
    if not (destination.startswith("/") and url_has_allowed_host_and_scheme(destination, None)):
        destination = reverse("admin:index")
    form, status = SignInForm(posted(request)), 200
    if request.user.is_authenticated and not form.is_bound:
        return redirect(destination)
    if form.is_valid():
        name, password = form.cleaned_data["username"], form.cleaned_data["password"]
        try:
            user = check_password(name, password, visitor(request, user_named(name)))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            status = _status(refusal)
        else:
            SessionStore.clear_expired()
            return enter(request, user, destination)
    return show(
        request, "accounts/sign_in", "Sign in", form=form, is_new=needs_first_account(), status=status
    )


@open_view
def first_account(request: HttpRequest, secret: str) -> HttpResponse:
    check_first_link(secret)
    form = NewcomerForm(posted(request))
    if form.is_valid():
        newcomer = form.unsaved_user()
        try:
            make_first_account(secret, newcomer)
        except IntegrityError:
            form.add_error("username", "That name is taken.")
        else:
            return enter(request, newcomer, "admin:index")
    return show(request, "accounts/first_account", "Welcome to Florp", form=form)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    messages.success(request, "You are signed out.")
    return redirect("admin:login")


class ForgottenForm(forms.Form):
    email = email_field()


@open_view
def forgotten(request: HttpRequest) -> HttpResponse:
    form, status = ForgottenForm(posted(request)) if settings.EMAIL_URL else None, 200
    if form and form.is_valid():
        try:
            email_links(form.cleaned_data["email"], visitor(request))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            status = _status(refusal)
        else:
            messages.success(request, "If an account has that address, a link is on its way to it.")
            return redirect("admin:forgotten")
    return show(request, "accounts/forgotten", "Forgotten password", form=form, status=status)


@open_view
def new_password(request: HttpRequest, account: int, secret: str) -> HttpResponse:
    holder, form = holder_of_link(account, secret), NewPasswordForm(posted(request))
    if not form.is_valid():
        return show(request, "accounts/new_password", "Choose a password", form=form, account=holder)
    response = enter(request, use_link(account, secret, form.cleaned_data["new_password"]), "admin:index")
    messages.success(request, "Your password is set, and you are signed in.")
    return response


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Replace Django's page for a failed CSRF check."""
    response = show(request, "accounts/stale_form", "Nothing was saved", status=403, reason=reason)
    response["Referrer-Policy"] = "strict-origin"
    return response


urlpatterns = [
    path("login/", sign_in, name="login"),
    path("logout/", sign_out, name="logout"),
    path("first-account/<str:secret>/", first_account, name="first-account"),
    path("forgotten/", forgotten, name="forgotten"),
    path("new-password/<int:account>/<str:secret>/", new_password, name="new-password"),
]
