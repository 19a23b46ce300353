"""Reading a request's whole body, within limits on its size and on the room that all bodies take."""

import asyncio
import re
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile, gettempdir
from urllib.parse import quote

from django.db import DatabaseError, InterfaceError

from annotation_site.gateway.protocol import SILENT_SECONDS, Event, Receive, refusal

TAKES_A_FOLDER = re.compile(
    r"/api/v1/(validate|studies(/[^/]+)?)|/admin/(new/|drafts/[0-9]+/(folder\.zip|media))"
)
"""These may be sent a zip with all of a study's media."""
MEGABYTE = 2**20
ALWAYS_TAKEN = 64 * 2**10
"""A body of up to this many bytes, such as an answer, is never refused for lack of room."""
KEPT_FREE, SHARE_KEPT_FREE = 1000 * MEGABYTE, 0.1
"""Uploads leave the smaller of these free on the disk."""
DISCARD_SECONDS = 30.0


class Refused(Exception):
    def __init__(self, status: int, code: str, detail: str, location: str = "") -> None:
        self.reply = refusal(status, code, detail, location)


class Disconnected(Exception):
    pass


@dataclass
class _Allowance:
    """Limits in megabytes on one request body (`each`) and on all that this process holds (`together`)."""

    each: int
    together: int
    held_bytes: int = 0

    def take(self, size: int) -> None:
        if self.held_bytes + size > self.together * MEGABYTE:
            raise Refused(503, "busy", "The server is taking in too many uploads. Try again in a minute.")
        self.held_bytes += size

    def give_back(self, size: int) -> None:
        self.held_bytes -= size


class Bodies:
    def __init__(self, is_signed_in: Callable[[Event], Awaitable[bool]]) -> None:
        self._is_signed_in = is_signed_in
        self._anyone, self._signed_in = _Allowance(each=1, together=100), _Allowance(each=500, together=1000)
        self._folders = _Allowance(each=3000, together=6000)

    async def read(
        self, pieces: AsyncIterator[bytes], environ: Event, held: ExitStack, is_participant: bool
    ) -> None:
        """Read the body into `environ`. The body and its share of an allowance are freed with `held`."""
        body = held.enter_context(SpooledTemporaryFile(MEGABYTE))  # noqa: SIM115
        stated = environ.get("CONTENT_LENGTH", "")
        expected, taken = int(stated) if stated.isdecimal() else 0, ALWAYS_TAKEN
        allowance: _Allowance | None = None
        held.callback(lambda: allowance.give_back(taken - ALWAYS_TAKEN) if allowance else None)
        async for piece in pieces:
            arrived = body.tell() + len(piece)
            if (size := max(expected, arrived)) > ALWAYS_TAKEN:
                allowance = allowance or await self._allowance_for(environ, is_participant)
                if size > allowance.each * MEGABYTE:
                    is_the_most = is_participant or allowance is not self._anyone
                    raise _too_large(allowance.each, is_the_most, environ["PATH_INFO"])
                # Only a researcher can set room aside by stating a size.
                needed = max(taken, arrived if allowance is self._anyone else size)
                allowance.take(needed - taken)
                taken = needed
                if size > MEGABYTE:
                    # Django writes a second copy of each uploaded file.
                    _require_disk(2 * allowance.held_bytes - arrived)
            body.write(piece)
        if body.tell() < expected:
            raise Disconnected
        environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
        body.seek(0)

    async def _allowance_for(self, environ: Event, is_participant: bool) -> _Allowance:
        if is_participant:
            return self._anyone
        try:
            is_signed_in = await self._is_signed_in(environ)
        except (DatabaseError, InterfaceError):
            raise Refused(503, "unavailable", "The database cannot be reached. Try again.") from None
        if not is_signed_in:
            return self._anyone
        return self._folders if TAKES_A_FOLDER.fullmatch(environ["PATH_INFO"]) else self._signed_in


async def pieces_of(receive: Receive) -> AsyncIterator[bytes]:
    """Yield the body in pieces. The first is empty, so a stated size is checked before any reading."""
    yield b""
    has_more = True
    while has_more:
        try:
            async with asyncio.timeout(SILENT_SECONDS):
                event = await receive()
        except TimeoutError:
            # Not 408: the participant's page takes a 4xx for a refusal, and would not send it again.
            raise Refused(503, "unavailable", "The rest of the request never came. Send it again.") from None
        if event["type"] != "http.request":
            raise Disconnected
        yield event.get("body", b"")
        has_more = event.get("more_body", False)


def _too_large(megabytes: int, is_the_most: bool, path: str) -> Refused:
    if is_the_most:
        return Refused(
            413, "too_large", f"This request can hold at most {megabytes} MB. Send less at a time."
        )
    detail = f"To send more than {megabytes} MB, sign in or give a valid API token."
    if path.startswith("/admin/"):
        return Refused(
            303, "not_authenticated", detail, f"/admin/login/?next={quote(path.encode('latin-1'))}"
        )
    return Refused(401, "not_authenticated", detail)


def _require_disk(size: int) -> None:
    disk = shutil.disk_usage(gettempdir())
    if disk.free - size < min(KEPT_FREE, SHARE_KEPT_FREE * disk.total):
        detail = "The server's disk has too little room for this upload. Ask whoever runs it to free some."
        raise Refused(507, "disk_full", detail)


async def discard(pieces: AsyncIterator[bytes]) -> None:
    """Read the rest of a refused body. A browser that is still sending sees only a broken connection."""
    with suppress(TimeoutError, Refused, Disconnected):
        async with asyncio.timeout(DISCARD_SECONDS):
            async for _ in pieces:
                pass
