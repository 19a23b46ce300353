"""Asking a recruiter's server for something. No failure's message holds the address, which can be secret."""

import ssl
import time
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import httpx

from analysis.errors import FlorpError

SECONDS = 15.0
MOST_BYTES = 10_000_000


class Unavailable(FlorpError):
    """The same call may work later."""


class Reply(NamedTuple):
    status: int
    body: bytes


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def get(who: str, url: str, *, headers: Mapping[str, str] | None = None, seconds: float = SECONDS) -> Reply:
    """The reply, unless it is late or says to try later. A redirect is not followed."""
    deadline, body = time.monotonic() + seconds, bytearray()
    late = Unavailable(f"{who} did not reply in time.")
    try:
        with httpx.stream("GET", url, headers=headers, timeout=seconds, verify=_certificates()) as response:
            if response.status_code in (408, 429) or response.status_code >= 500:
                raise Unavailable(f"{who} replied with the error {response.status_code}.")
            # The library's timeout is for each read, and so never ends a reply that trickles.
            for piece in response.iter_bytes():
                body += piece
                if time.monotonic() > deadline:
                    raise late
                if len(body) > MOST_BYTES:
                    raise Unavailable(f"{who}'s reply is too long to be one of its own.")
    except httpx.TimeoutException:
        raise late from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise Unavailable(f"{who} could not be reached ({type(error).__name__}).") from None
    return Reply(response.status_code, bytes(body))
