"""Fetching FLORP_URL as a participant would, and recognising this server there."""

import json
import secrets
import socket
import ssl
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.crypto import salted_hmac

from experiments.models.study import State, Study
from experiments.operations.refusals import Refusal

SECONDS = 8.0
MOST_BYTES = 10_000
NOT_SERVING = "Start `florp serve`, or on a deployed server run: systemctl restart florp caddy"


class AddressFault(Exception):
    def __init__(self, reason: str, fix: str, *, is_of_certificate: bool = False) -> None:
        self.reason, self.fix, self.is_of_certificate = reason, fix, is_of_certificate


class Certificate(NamedTuple):
    issued_at: datetime
    ends_at: datetime


def proof_of(challenge: str) -> str:
    """Only a server with this one's secret key can give this answer."""
    return salted_hmac("florp.public-address", challenge, algorithm="sha256").hexdigest()


def visit_own_address() -> Certificate | None:
    """Return the certificate, or None for plain HTTP. Raises AddressFault. Call it outside a transaction."""
    url, challenge = settings.FLORP_URL, secrets.token_hex(16)
    status, body, certificate = _fetch(f"{url}/healthz?challenge={challenge}")
    said = None
    with suppress(ValueError, AttributeError, RecursionError):
        said = json.loads(body).get("proof")
    if said == proof_of(challenge):
        return certificate
    if said:
        raise AddressFault(
            f"{url} leads to another Florp.",
            "Correct FLORP_URL. If it is this one, give both the same FLORP_HOME or FLORP_SECRET_KEY.",
        )
    if 300 <= status < 400:
        raise AddressFault(f"{url} redirects elsewhere.", "Set FLORP_URL to the address that it leads to.")
    if status >= 500:
        raise AddressFault(f"{url} replies with the error {status}.", NOT_SERVING)
    raise AddressFault(
        f"{url} replies (status {status}), but not as this Florp.",
        "Correct FLORP_URL, or point that name at this server. Restart the server after changing FLORP_URL.",
    )


def _fetch(url: str) -> tuple[int, bytes, Certificate | None]:
    import httpx

    deadline, body = time.monotonic() + SECONDS, b""
    try:
        with httpx.stream("GET", url, timeout=SECONDS) as reply:
            tls = reply.extensions["network_stream"].get_extra_info("ssl_object")
            certificate = _dates_of(tls.getpeercert()) if tls else None
            for piece in reply.iter_bytes():
                body += piece
                if len(body) > MOST_BYTES or time.monotonic() > deadline:
                    break
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise _explained(error) from None
    return reply.status_code, body, certificate


def _dates_of(certificate: dict[str, Any]) -> Certificate:
    seconds = (ssl.cert_time_to_seconds(certificate[key]) for key in ("notBefore", "notAfter"))
    return Certificate(*(datetime.fromtimestamp(each, UTC) for each in seconds))


def _explained(error: BaseException | None) -> AddressFault:
    url = settings.FLORP_URL
    while error:
        if isinstance(error, socket.gaierror | UnicodeError):
            return AddressFault(
                f"The name {urlsplit(url).hostname} leads nowhere.",
                "Correct FLORP_URL, or give that name a DNS record with this server's IP address.",
            )
        if isinstance(error, ssl.SSLError):
            why = getattr(error, "verify_message", "").rstrip(".") or "none was offered"
            return AddressFault(
                f"{url} has no certificate that a browser would trust ({why}).",
                "Open ports 80 and 443 in your provider's firewall, and wait a few minutes. "
                "To see why Caddy has none: journalctl -u caddy",
                is_of_certificate=True,
            )
        error = error.__cause__ or error.__context__
    return AddressFault(f"Nothing replies at {url}.", f"Check FLORP_URL and the firewall. {NOT_SERVING}")


def check_before_opening(study: Study | None, way_round: str) -> None:
    """Refuse if participants would not reach the study. `way_round` says how the caller can skip this."""
    if not settings.FLORP_URL_IS_SET or (study and study.state == State.OPEN):
        return
    try:
        visit_own_address()
    except AddressFault as fault:
        raise Refusal(
            "address_unreachable",
            f"The study was not opened, since its link would not work. {fault.reason} {fault.fix}\n"
            f"If the link does work from outside, {way_round}.",
        ) from None
