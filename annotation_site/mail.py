from typing import Any
from urllib.parse import unquote, urlsplit

from analysis.errors import FlorpError

PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}


def email_settings(url: str) -> dict[str, Any]:
    if not url:
        return {}
    try:
        parts = urlsplit(url)
        default_port = PORTS[parts.scheme]
        if not parts.hostname:
            raise ValueError
        port = parts.port or default_port
    except (KeyError, ValueError):
        raise FlorpError(
            "EMAIL_URL should look like smtp+tls://USER:PASSWORD@HOST:587, or begin smtp+ssl:// or smtp://.",
            code="bad_email_url",
        ) from None
    return {
        "EMAIL_HOST": parts.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": unquote(parts.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(parts.password or ""),
        "EMAIL_USE_TLS": parts.scheme == "smtp+tls",
        "EMAIL_USE_SSL": parts.scheme == "smtp+ssl",
        "EMAIL_TIMEOUT": 20,
    }
