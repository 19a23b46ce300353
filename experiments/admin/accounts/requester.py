"""Identifies a visitor: by account, or by network and browser for the limits on guessing passwords."""

import secrets
from datetime import timedelta
from typing import cast

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from experiments.api.client_ip import network_of
from experiments.operations.accounts.passwords_and_lockout import Visitor

COOKIE = "known_browser"
KNOWN_FOR = timedelta(days=365)


def account_of(request: HttpRequest) -> User:
    """Return the user. Call this only in a view that requires sign-in."""
    return cast(User, request.user)


def visitor(request: HttpRequest, account: User | None = None) -> Visitor:
    mark = request.get_signed_cookie(COOKIE, "", salt=_salt(account), max_age=KNOWN_FOR)
    return Visitor(network_of(request), mark or "")


def enter(request: HttpRequest, user: User, destination: str) -> HttpResponse:
    """Sign in, and mark the browser as one that this account knows."""
    login(request, user)
    response = redirect(destination)
    response.set_signed_cookie(
        COOKIE,
        secrets.token_hex(16),
        salt=_salt(user),
        max_age=KNOWN_FOR,
        path=settings.SESSION_COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _salt(account: User | None) -> str:
    """The salt includes the password, so changing that invalidates every browser's mark."""
    return f"{account.pk}/{account.password}" if account else "nobody"
