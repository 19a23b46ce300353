from typing import Any

from django import forms
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password

from experiments.operations.accounts.lookup_and_log import user_named


def password_field(label: str, autocomplete: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, widget=widget, **options)


def email_field(**options: Any) -> forms.EmailField:
    return forms.EmailField(label="Email address", max_length=254, **options)


class SignInForm(forms.Form):
    username = UsernameField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = password_field("Password", "current-password")


class NewPasswordForm(forms.Form):
    new_password = password_field(
        "New password", "new-password", validators=[validate_password], help_text="At least 8 characters."
    )
    repeated = password_field("The same again", "new-password")

    def clean_repeated(self) -> str:
        repeated = self.cleaned_data["repeated"]
        if self.cleaned_data.get("new_password", repeated) != repeated:
            raise forms.ValidationError("The two passwords differ.")
        return repeated


class NewNameForm(forms.Form):
    username = UsernameField(
        max_length=150,
        validators=[User.username_validator],
        help_text="Letters, digits and @ . + - _, with no spaces.",
    )
    email = email_field(required=False, help_text="Optional. It serves only to reset a forgotten password.")

    def clean_username(self) -> str:
        if user_named(self.cleaned_data["username"]):
            raise forms.ValidationError("That name is taken.")
        return self.cleaned_data["username"]


class NewcomerForm(NewPasswordForm, NewNameForm):
    def unsaved_user(self) -> User:
        user = User(username=self.cleaned_data["username"], email=self.cleaned_data["email"])
        user.set_password(self.cleaned_data["new_password"])
        return user
