"""Links that sign a researcher in once, with no password, and telling whether someone is signed in."""

from contextlib import suppress
from io import BytesIO
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from experiments.admin.accounts.requester import enter
from experiments.api.authentication import HashedTokenAuthentication
from experiments.operations.accounts.lookup_and_log import log_event


class _SignInTokens(PasswordResetTokenGenerator):
    key_salt = "florp.sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Signing in changes `last_login`, which makes the token invalid.
        return f"{user.pk}/{user.password}/{user.last_login}/{timestamp}"


def sign_in_path(user: User) -> str:
    return reverse("sign-in", args=[user.pk, _SignInTokens().make_token(user)])


@require_GET
@never_cache
def sign_in(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user and _SignInTokens().check_token(user, token):
        log_event(f"Signed in as {user} by a link.", user.username)
        return enter(request, user, "admin:index")
    if not request.user.is_authenticated:
        messages.warning(
            request, "That link has been used or has expired. Run “florp demo” again for a new one."
        )
    return redirect("admin:index")


def is_signed_in(environ: dict[str, Any]) -> bool:
    """Check the headers for a valid API token or session. The body is not read."""
    close_old_connections()
    request = WSGIRequest(environ | {"wsgi.input": BytesIO()})
    with suppress(AuthenticationFailed):
        if HashedTokenAuthentication().authenticate(Request(request)):
            return True
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    return get_user(request).is_authenticated
