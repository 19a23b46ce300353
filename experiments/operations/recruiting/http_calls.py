"""HTTP calls to a recruiter's server. No error message holds the address, which can be secret."""

import ssl
import time
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from analysis.errors import FlorpError

SECONDS = 15.0
MOST_BYTES = 10_000_000


class Unavailable(FlorpError):
    """The same call may work later."""


class Unreached(Unavailable):
    """No connection was made, so nothing was sent."""


class Reply(NamedTuple):
    status: int
    body: bytes


@cache
def _certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


def get(who: str, url: str, *, headers: Mapping[str, str] | None = None, seconds: float = SECONDS) -> Reply:
    """Return the reply. Raises Unavailable if it is late or says to try later."""
    reply = call(who, "GET", url, headers, None, seconds)
    if reply.status in (408, 429) or reply.status >= 500:
        raise Unavailable(
            "{who} replied with the error {status}.", code="recruiter_error", who=who, status=reply.status
        )
    return reply


def call(
    who: str, method: str, url: str, headers: Mapping[str, str] | None, json: Any, seconds: float
) -> Reply:
    """Make one request on a new connection, with no retries and no redirects. Returns a reply of any status.

    After Unavailable the request may have taken effect, unless the error is Unreached.
    """
    # Most servers never call a recruiter, so they need not load this.
    import httpx

    deadline, body = time.monotonic() + seconds, bytearray()
    late = Unavailable("{who} did not reply in time.", code="recruiter_timeout", who=who)
    try:
        with httpx.stream(
            method, url, headers=headers, json=json, timeout=seconds, verify=_certificates()
        ) as response:
            # httpx's timeout applies to each read, so it would never end a reply that trickles.
            for piece in response.iter_bytes():
                body += piece
                if time.monotonic() > deadline:
                    raise late
                if len(body) > MOST_BYTES:
                    raise Unavailable(
                        "{who}'s reply is too long to be one of its own.", code="reply_too_long", who=who
                    )
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        is_unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        if isinstance(error, httpx.TimeoutException) and not is_unsent:
            raise late from None
        raise (Unreached if is_unsent else Unavailable)(
            "{who} could not be reached ({name}).",
            code="recruiter_unreachable",
            who=who,
            name=type(error).__name__,
        ) from None
    return Reply(response.status_code, bytes(body))
