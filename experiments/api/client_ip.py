"""Where a request comes from, for the limits on how often something may be tried."""

import ipaddress

from django.conf import settings
from django.http import HttpRequest
from rest_framework.request import Request


def network_of(request: HttpRequest | Request) -> str:
    return _network(_address(request))


def _address(request: HttpRequest | Request) -> str:
    """Return the client's address. Each proxy appends its caller's, and earlier entries can be forged."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    return [hop.strip() for hop in hops][-1 - settings.FLORP_PROXIES :][0] or hops[-1]


def _network(address: str) -> str:
    """Return the address without any port. For IPv6 return its /64, since one subscriber has all of it."""
    if address.startswith("[") or address.count(":") == 1:
        address = address.removeprefix("[").partition("]" if "]" in address else ":")[0]
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
