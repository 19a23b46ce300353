"""FLORP_HOME: the folder for whatever Florp stores outside PostgreSQL."""

import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_data_path

from analysis.errors import FlorpError


def florp_home() -> Path:
    home = Path(os.environ.get("FLORP_HOME") or user_data_path("florp")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise FlorpError(
            "{home} cannot be made ({strerror}). Set FLORP_HOME to a folder.",
            code="home_not_made",
            home=home,
            strerror=error.strerror,
        ) from None
    return home


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        # Linking a finished file makes processes that start together agree on one key.
        with NamedTemporaryFile("w", dir=home) as temporary, suppress(FileExistsError):
            temporary.write(secrets.token_urlsafe(50))
            temporary.flush()
            os.fsync(temporary.fileno())
            os.link(temporary.name, path)
    return path.read_text(encoding="ascii").strip()


def remember_address(address: str) -> None:
    (florp_home() / "address").write_text(address, encoding="utf-8")


def last_address(home: Path) -> str:
    """Return where the server last listened, so that other commands can print links."""
    path = home / "address"
    return path.read_text(encoding="utf-8") if path.exists() else "http://127.0.0.1:8000"


def note_worker_is_alive() -> None:
    """Touch a file whose age a health check reads, as a worker has no port. A full disk is ignored."""
    with suppress(OSError, FlorpError):
        (folder := florp_home() / "workers").mkdir(exist_ok=True)
        (folder / socket.gethostname()).touch()
