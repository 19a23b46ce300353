"""The user's own account: password, email address, Prolific token and API tokens."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from analysis.errors import FlorpError
from experiments.admin.accounts.forms import NewPasswordForm, email_field, password_field
from experiments.admin.accounts.requester import account_of, enter, visitor
from experiments.admin.pages import page_view, show
from experiments.models.prolific import ProlificToken
from experiments.operations.accounts.api_tokens import issue_token, revoke_token
from experiments.operations.accounts.passwords_and_lockout import check_password, set_password
from experiments.operations.accounts.users import set_email
from experiments.operations.recruiting.connecting import remove_token, store_token, studies_using
from experiments.operations.recruiting.tokens import own_token
from experiments.operations.refusals import Invalid, Refusal


class ConfirmedForm(forms.Form):
    """An unattended browser must not be enough to take over an account that has a password."""

    password = password_field("Your present password", "current-password")

    def __init__(self, request: HttpRequest, data: Any = None) -> None:
        self.request, self.user = request, account_of(request)
        super().__init__(data, initial={"email": self.user.email}, auto_id=f"{type(self).__name__}-%s")
        if not self.user.has_usable_password():
            del self.fields["password"]

    def clean_password(self) -> None:
        try:
            check_password(
                self.user.username, self.cleaned_data["password"], visitor(self.request, self.user)
            )
        except Invalid:
            raise forms.ValidationError("That is not your present password.") from None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class PasswordForm(NewPasswordForm, ConfirmedForm):
    pass


class EmailForm(ConfirmedForm):
    email = email_field(required=False)
    field_order = ["email"]


class TokenForm(forms.Form):
    name = forms.CharField(label="Name of a new token", max_length=100, help_text="Such as “R on my laptop”.")


class ProlificForm(forms.Form):
    # With any other hint, a browser may fill in the user's password, which would then go to Prolific.
    prolific_token = password_field("Your API token from Prolific", "new-password", max_length=2000)


def _page(request: HttpRequest, **context: Any) -> HttpResponse:
    user = account_of(request)
    usual: dict[str, Any] = {
        "password_form": PasswordForm(request),
        "email_form": EmailForm(request),
        "token_form": TokenForm(),
        "prolific_form": ProlificForm(),
        "prolific_token": ProlificToken.objects.filter(user=user).values("saved_at").first(),
        "is_readable": bool(own_token(user)),
        "prolific_studies": studies_using(user),
        "tokens": user.api_tokens.order_by("-pk"),
        "sends_email": bool(settings.EMAIL_URL),
    }
    return show(request, "accounts/account", "Your account", **usual | context)


@page_view()
def account(request: HttpRequest) -> HttpResponse:
    return _page(request)


@page_view("POST")
def change_password(request: HttpRequest) -> HttpResponse:
    form = PasswordForm(request, request.POST)
    if not form.is_valid():
        return _page(request, password_form=form, status=400)
    set_password(form.user, form.cleaned_data["new_password"])
    update_session_auth_hash(request, form.user)
    messages.success(request, "Your password is set. Other browsers are signed out, and API tokens ended.")
    return enter(request, form.user, "admin:account")


@page_view("POST")
def change_email(request: HttpRequest) -> HttpResponse:
    form = EmailForm(request, request.POST)
    if not form.is_valid():
        return _page(request, email_form=form, status=400)
    set_email(form.user, form.cleaned_data["email"], form.user)
    messages.success(request, "Your email address is saved.")
    return redirect("admin:account")


@page_view("POST")
def make_token(request: HttpRequest) -> HttpResponse:
    form, username = TokenForm(request.POST), request.user.get_username()
    if not form.is_valid():
        return _page(request, token_form=form, status=400)
    return _page(request, token=issue_token(username, form.cleaned_data["name"], username))


@page_view("POST")
def revoke(request: HttpRequest, api_token: int) -> HttpResponse:
    revoke_token(account_of(request), api_token, request.user.get_username())
    messages.success(request, "That token no longer works.")
    return redirect("admin:account")


@page_view("POST")
def store_prolific_token(request: HttpRequest) -> HttpResponse:
    if (form := ProlificForm(request.POST)).is_valid():
        try:
            store_token(account_of(request), form.cleaned_data["prolific_token"])
        except FlorpError as fault:
            form.add_error("prolific_token", f"It was not stored. {fault}")
        else:
            messages.success(request, "Prolific accepts your token, and it is stored.")
            return redirect("admin:account")
    return _page(request, prolific_form=form, status=400)


@page_view("POST")
def remove_prolific_token(request: HttpRequest) -> HttpResponse:
    remove_token(account_of(request))
    messages.success(request, "Your token is removed. Delete it on Prolific too, if nothing else uses it.")
    return redirect("admin:account")


urlpatterns = [
    path("account/", account, name="account"),
    path("account/password/", change_password, name="change-password"),
    path("account/email/", change_email, name="change-email"),
    path("account/prolific/", store_prolific_token, name="store-prolific-token"),
    path("account/prolific/remove/", remove_prolific_token, name="remove-prolific-token"),
    path("account/tokens/", make_token, name="make-token"),
    path("account/tokens/<int:api_token>/revoke/", revoke, name="revoke-token"),
]
