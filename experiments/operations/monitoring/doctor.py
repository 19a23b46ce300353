"""Checking that a server is fit to run studies. Whatever is wrong comes with its fix."""

import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

import psutil
from django.conf import settings
from django.core.mail import get_connection
from django.utils import timezone
from django.utils.timesince import timesince

from analysis.errors import FlorpError
from experiments.operations.jobs.limits import most_bytes
from experiments.operations.monitoring.last_backup import last_backup
from experiments.operations.public_address import NOT_SERVING, AddressFault, Certificate, visit_own_address
from experiments.operations.recruiting.connecting import stored_tokens
from experiments.operations.recruiting.http_calls import Unavailable
from experiments.operations.recruiting.prolific_api import check_token
from experiments.spec.review.address_check import out_of_reach

MEGABYTE, GIGABYTE = 2**20, 2**30
LOW_DISK, NO_DISK = 2 * GIGABYTE, 500 * MEGABYTE
LOW_MEMORY, NO_MEMORY = 200 * MEGABYTE, 50 * MEGABYTE
SILENT_WORKER_SECONDS = 60
OLD_BACKUP = timedelta(hours=36)
LATEST_RENEWAL = timedelta(days=14)
SECONDS, TOKENS_AT_ONCE = 8, 8
BACK_UP = "Run `florp backup FOLDER/`, or on a deployed server: systemctl start florp-backup"
Health = Literal["ok", "off", "warning", "failed"]


class HealthCheck(NamedTuple):
    subject: str
    verdict: Health
    words: str
    fix: str = ""


def examine() -> list[HealthCheck]:
    return [*_address(), _disk(), _memory(), _workers(), _backup(), _mail(), *_prolific()]


def _address() -> Iterator[HealthCheck]:
    url = settings.FLORP_URL
    if not settings.FLORP_URL_IS_SET:
        yield HealthCheck(
            "Address", "off", "No public address is set.", "Run `florp deploy`, or set FLORP_URL."
        )
        return
    try:
        certificate = visit_own_address()
    except AddressFault as fault:
        subject = "Certificate" if fault.is_of_certificate else "Address"
        yield HealthCheck(subject, "failed", fault.reason, fault.fix)
        return
    if reason := out_of_reach(url):
        yield HealthCheck("Address", "warning", f"{url} leads to this server.", str(reason))
    else:
        yield HealthCheck("Address", "ok", f"{url} leads to this server.")
    yield _certificate(certificate, is_public=not reason)


def _certificate(certificate: Certificate | None, *, is_public: bool) -> HealthCheck:
    if certificate is None:
        return HealthCheck(
            "Certificate",
            "failed" if is_public else "off",
            "There is none, so answers and passwords travel unencrypted.",
            "Run `florp deploy`, or put a proxy in front and begin FLORP_URL with https://.",
        )
    words = f"It is valid until {certificate.ends_at:%Y-%m-%d %H:%M} UTC."
    # Caddy renews a certificate while a third of its life is left.
    if certificate.ends_at - timezone.now() > min(
        (certificate.ends_at - certificate.issued_at) / 6, LATEST_RENEWAL
    ):
        return HealthCheck("Certificate", "ok", words)
    fix = "It should have been renewed. Keep ports 80 and 443 open, and see: journalctl -u caddy"
    return HealthCheck("Certificate", "warning", words, fix)


def _by_amount(subject: str, amount: int, low: int, none: int, words: str, fix: str) -> HealthCheck:
    if amount >= low:
        return HealthCheck(subject, "ok", words)
    return HealthCheck(subject, "warning" if amount >= none else "failed", words, fix)


def _disk() -> HealthCheck:
    folders = [each for each in (settings.FLORP_HOME, settings.FLORP_HOME / "media") if each.exists()]
    free = min(shutil.disk_usage(each).free for each in folders)
    fix = f"Enlarge the disk, or delete old studies and what is in {settings.FLORP_HOME / 'backups'}."
    return _by_amount("Disk", free, LOW_DISK, NO_DISK, f"{free / GIGABYTE:,.1f} GB is free.", fix)


def _memory() -> HealthCheck:
    free = psutil.virtual_memory().available
    words = f"{free // MEGABYTE:,} MB is free, and a job may take {most_bytes() / MEGABYTE:,.0f} MB."
    fix = "Wait for running jobs to end, stop other programs, or rent a larger server."
    return _by_amount("Memory", free, LOW_MEMORY, NO_MEMORY, words, fix)


def _workers() -> HealthCheck:
    signs = (each.stat().st_mtime for each in (settings.FLORP_HOME / "workers").glob("*"))
    if time.time() - max(signs, default=0) > SILENT_WORKER_SECONDS:
        words = "None is running here, so exclusion rules, calls to recruiters and analyses wait."
        if settings.REDIS_URL:
            return HealthCheck(
                "Workers", "warning", words, "Start `florp worker`, unless another machine has one."
            )
        return HealthCheck("Workers", "failed", words, NOT_SERVING)
    if settings.REDIS_URL and not _redis_replies():
        return HealthCheck(
            "Workers", "failed", "Jobs wait, since Redis is down.", "Start it, or check REDIS_URL."
        )
    return HealthCheck("Workers", "ok", "They are running.")


def _redis_replies() -> bool:
    import redis

    url = settings.REDIS_URL.replace("redis+socket://", "unix://")
    try:
        with redis.Redis.from_url(url, socket_timeout=SECONDS, socket_connect_timeout=SECONDS) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False


def _backup() -> HealthCheck:
    if (backup := last_backup()) is None:
        return HealthCheck("Backup", "warning", "None has been taken.", BACK_UP)
    words = f"The latest was taken {timesince(backup.taken_at, depth=1)} ago".replace("\xa0", " ")
    words += ", and checked." if backup.is_checked else "."
    if backup.lost_media:
        words += " It lacks pictures, audio or video that the disk has lost."
        return HealthCheck(
            "Backup", "failed", words, "Add them to their studies again. The backup's output names them."
        )
    if timezone.now() - backup.taken_at < OLD_BACKUP:
        return HealthCheck("Backup", "ok", words)
    if backup.is_checked:
        return HealthCheck("Backup", "failed", words, "To see why they stopped: journalctl -u florp-backup")
    return HealthCheck("Backup", "warning", words, BACK_UP)


def _mail() -> HealthCheck:
    if not settings.EMAIL_URL:
        return HealthCheck(
            "Mail", "off", "None is sent.", "To mail links for forgotten passwords, set EMAIL_URL."
        )
    host = urlsplit(settings.EMAIL_URL).hostname
    try:
        with get_connection(timeout=SECONDS):
            return HealthCheck("Mail", "ok", f"{host} lets Florp in. Nothing was sent.")
    except (OSError, UnicodeError) as error:
        return HealthCheck(
            "Mail",
            "failed",
            f"{host} does not let Florp in ({type(error).__name__}).",
            "Check the host, port, user and password in EMAIL_URL. Some providers block mail until asked.",
        )


def _prolific() -> list[HealthCheck]:
    tokens = [
        (f"{name}'s token", token, f"{name} should store one again, on their account page.")
        for name, token in stored_tokens().items()
    ]
    if settings.FLORP_PROLIFIC_TOKEN:
        tokens.insert(0, ("the server's token", settings.FLORP_PROLIFIC_TOKEN, "Check FLORP_PROLIFIC_TOKEN."))
    if not tokens:
        return [
            HealthCheck(
                "Prolific", "off", "There is no token.", "To use Prolific, store one on your account page."
            )
        ]
    with ThreadPoolExecutor(TOKENS_AT_ONCE) as pool:
        return list(pool.map(lambda each: _token(*each), tokens))


def _token(whose: str, token: str, fix: str) -> HealthCheck:
    if not token:
        return HealthCheck("Prolific", "failed", f"Another secret key encrypted {whose}.", fix)
    try:
        check_token(token)
    except Unavailable as error:
        fix = "Check again later. If it lasts, check that this server can reach the internet."
        return HealthCheck("Prolific", "warning", f"{error} So {whose} is unchecked.", fix)
    except FlorpError:
        return HealthCheck("Prolific", "failed", f"It refuses {whose}.", fix)
    return HealthCheck("Prolific", "ok", f"It accepts {whose}.")
