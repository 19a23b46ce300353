"""Who is asking: their account, or else what tells them apart for the limits on guessing passwords."""

import ipaddress
import secrets
from datetime import timedelta
from typing import cast

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from experiments.operations.passwords import Visitor

COOKIE = "known_browser"
KNOWN_FOR = timedelta(days=365)


def account_of(request: HttpRequest) -> User:
    """In a view that only the signed in reach."""
    return cast(User, request.user)


def visitor(request: HttpRequest, account: User | None = None) -> Visitor:
    mark = request.get_signed_cookie(COOKIE, "", salt=_salt(account), max_age=KNOWN_FOR)
    return Visitor(_network(_address(request)), mark or "")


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
    """A new password makes strangers of the browsers that knew the old one."""
    return f"{account.pk}/{account.password}" if account else "nobody"


def _address(request: HttpRequest) -> str:
    """Each proxy adds the address that called it. Whatever stands before those, the visitor made up."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    return [hop.strip() for hop in hops][-1 - settings.FLORP_PROXIES :][0] or hops[-1]


def _network(address: str) -> str:
    """One IPv6 subscriber has a whole /64. Some proxies add the port."""
    if address.startswith("[") or address.count(":") == 1:
        address = address.removeprefix("[").partition("]" if "]" in address else ":")[0]
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
