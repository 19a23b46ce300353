"""Issuing and recognising researchers' API tokens."""

import secrets

from django.contrib.auth.models import User

from analysis.errors import FlorpError, suggestion
from experiments.models.api_token import ApiToken
from experiments.spec.fingerprints import digest


def issue_token(username: str) -> str:
    """A new token. It cannot be shown again, and earlier ones stay valid."""
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        names = list(User.objects.filter(is_active=True).values_list("username", flat=True))
        hint = f"{suggestion(username, names)} " if names else ""
        raise FlorpError(f"There is no user '{username}'. {hint}Add one with `florp manage createsuperuser`.")
    token = secrets.token_hex(20)
    ApiToken.objects.create(user=user, digest=digest(token))
    return token


def user_with(token: str) -> User | None:
    return User.objects.filter(api_tokens__digest=digest(token), is_active=True).first()
