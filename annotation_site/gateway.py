"""Running Django's WSGI application under ASGI, so that a slow client holds no thread.

A request gets a thread only once its whole body is here, and a download borrows one for a piece at a time.
Django's own ASGI handler would give every request a new thread and database connection, and would read a
whole export into memory.
"""

import asyncio
import json
import re
import shutil
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from django.db import DatabaseError, InterfaceError

Event = dict[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]

THREADS = 4
"""Threads for participants. Researchers have as many again, so their slow pages delay no answers."""
FOR_PARTICIPANTS = re.compile(r"/(s/|media/|static/|healthz|api/v1/participations/)")
START = re.compile(r"/api/v1/studies/[^/]+/participations")
MEDIA = "/media/"
TAKES_A_FOLDER = re.compile(
    r"/api/v1/(validate|studies(/[^/]+)?)|/admin/(new/|drafts/[0-9]+/(folder\.zip|media))"
)
"""These may be sent a zip with all of a study's media."""
MEGABYTE = 2**20
ALWAYS_TAKEN = 64 * 2**10
"""A body of up to this many bytes, such as an answer, is never refused for lack of room."""
KEPT_FREE, SHARE_KEPT_FREE = 1000 * MEGABYTE, 0.1
"""Uploads leave the smaller of these free on the disk."""
MOST_DOWNLOADS, SENT_AT_ONCE = 64, 64 * 2**10
MOST_MEDIA_DOWNLOADS = 1000
SILENT_SECONDS, DISCARD_SECONDS = 60.0, 30.0
GIVE_WAY_SECONDS = 0.25


class _Refused(Exception):
    def __init__(self, status: int, code: str, detail: str, location: str = "") -> None:
        self.status, self.body = status, json.dumps({"detail": detail, "code": code}).encode()
        self.headers = [(b"location", location.encode())] if location else []


@dataclass
class _Allowance:
    """Limits in megabytes on one request body (`each`) and on all that this process holds (`together`)."""

    each: int
    together: int
    held_bytes: int = 0

    def take(self, size: int) -> None:
        if self.held_bytes + size > self.together * MEGABYTE:
            raise _Refused(503, "busy", "The server is taking in too many uploads. Try again in a minute.")
        self.held_bytes += size

    def give_back(self, size: int) -> None:
        self.held_bytes -= size


@dataclass
class _Downloads:
    """The downloads of one kind, and the threads that make their pieces."""

    most: int
    threads: ThreadPoolExecutor
    are_for_participants: bool = False
    under_way: int = 0


class _Disconnected(Exception):
    pass


@dataclass
class _Reply:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes = b""
    stream: Any = None
    """A streaming response that has yet to be read and closed."""


class Gateway:
    def __init__(self, application: Callable[..., Any], is_signed_in: Callable[[Event], bool]) -> None:
        self._application, self._is_signed_in = application, is_signed_in
        self._anyone, self._signed_in = _Allowance(each=1, together=100), _Allowance(each=500, together=1000)
        self._folders = _Allowance(each=3000, together=6000)
        self._participants, self._researchers = ThreadPoolExecutor(THREADS), ThreadPoolExecutor(THREADS)
        self._exports = _Downloads(MOST_DOWNLOADS, ThreadPoolExecutor(1))
        self._media = _Downloads(MOST_MEDIA_DOWNLOADS, ThreadPoolExecutor(2), are_for_participants=True)
        self._participants_waiting, self._no_participant_waits = 0, asyncio.Event()
        self._no_participant_waits.set()

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        path = scope["path"]
        is_participant = bool(
            FOR_PARTICIPANTS.match(path) or (scope["method"] == "POST" and START.fullmatch(path))
        )
        environ, pieces = _environ(scope), _pieces(receive)
        try:
            with ExitStack() as held:
                await self._read_body(pieces, environ, held, is_participant)
                reply = await (self._for_participant if is_participant else self._for_researcher)(environ)
        except _Disconnected:
            return
        except _Refused as refusal:
            await _discard(pieces)
            await _refuse(refusal, send)
            return
        if reply.stream is not None:
            await self._download(reply, receive, send, self._media if is_participant else self._exports)
        else:
            await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
            await send({"type": "http.response.body", "body": reply.body})

    async def _read_body(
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
            raise _Disconnected
        environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
        body.seek(0)

    async def _allowance_for(self, environ: Event, is_participant: bool) -> _Allowance:
        if is_participant:
            return self._anyone
        try:
            in_thread = asyncio.get_running_loop().run_in_executor
            is_signed_in = await in_thread(self._researchers, self._is_signed_in, environ)
        except (DatabaseError, InterfaceError):
            raise _Refused(503, "unavailable", "The database cannot be reached. Try again.") from None
        if not is_signed_in:
            return self._anyone
        return self._folders if TAKES_A_FOLDER.fullmatch(environ["PATH_INFO"]) else self._signed_in

    async def _for_participant(self, environ: Event) -> _Reply:
        self._participants_waiting += 1
        self._no_participant_waits.clear()
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._participants, self._call, environ, environ["PATH_INFO"].startswith(MEDIA)
            )
        finally:
            self._participants_waiting -= 1
            if not self._participants_waiting:
                self._no_participant_waits.set()

    async def _for_researcher(self, environ: Event) -> _Reply:
        return await asyncio.get_running_loop().run_in_executor(self._researchers, self._call, environ, True)

    def _call(self, environ: Event, may_stream: bool) -> _Reply:
        reply = _Reply(500, [])

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            reply.status = int(status[:3])
            reply.headers = [
                (name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers
            ]

        response = self._application(environ, start_response)
        if may_stream and response.streaming and environ["REQUEST_METHOD"] != "HEAD":
            reply.stream = response
            return reply
        try:
            reply.body = b"" if environ["REQUEST_METHOD"] == "HEAD" else b"".join(response)
        finally:
            response.close()
        return reply

    async def _download(self, reply: _Reply, receive: Receive, send: Send, kind: _Downloads) -> None:
        """Stream a reply. While the client is not reading, `send` waits and no further piece is made."""
        in_thread = asyncio.get_running_loop().run_in_executor
        pieces: Iterator[bytes] = iter(reply.stream)
        disconnected = asyncio.ensure_future(receive())
        kind.under_way += 1
        # Anyone can ask for media, so a client that stops reading loses its place. A player asks again.
        patience = SILENT_SECONDS if kind.are_for_participants else None
        try:
            if kind.under_way > kind.most:
                busy = _Refused(503, "busy", "Too many downloads are under way. Try again in a minute.")
                await _refuse(busy, send)
                return
            await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
            while not disconnected.done():
                if not kind.are_for_participants:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._no_participant_waits.wait(), GIVE_WAY_SECONDS)
                if (piece := await in_thread(kind.threads, next, pieces, None)) is None:
                    break
                # The server queues several sends of any size before it waits for the client.
                for start in range(0, len(piece), SENT_AT_ONCE):
                    chunk = piece[start : start + SENT_AT_ONCE]
                    async with asyncio.timeout(patience):
                        await send({"type": "http.response.body", "body": chunk, "more_body": True})
        except TimeoutError:
            return
        finally:
            kind.under_way -= 1
            disconnected.cancel()
            await in_thread(kind.threads, reply.stream.close)
        await send({"type": "http.response.body", "body": b""})


async def _pieces(receive: Receive) -> AsyncIterator[bytes]:
    """Yield the body in pieces. The first is empty, so a stated size is checked before any reading."""
    yield b""
    has_more = True
    while has_more:
        try:
            async with asyncio.timeout(SILENT_SECONDS):
                event = await receive()
        except TimeoutError:
            # Not 408: the participant's page takes a 4xx for a refusal, and would not send it again.
            raise _Refused(503, "unavailable", "The rest of the request never came. Send it again.") from None
        if event["type"] != "http.request":
            raise _Disconnected
        yield event.get("body", b"")
        has_more = event.get("more_body", False)


def _too_large(megabytes: int, is_the_most: bool, path: str) -> _Refused:
    if is_the_most:
        return _Refused(
            413, "too_large", f"This request can hold at most {megabytes} MB. Send less at a time."
        )
    detail = f"To send more than {megabytes} MB, sign in or give a valid API token."
    if path.startswith("/admin/"):
        return _Refused(
            303, "not_authenticated", detail, f"/admin/login/?next={quote(path.encode('latin-1'))}"
        )
    return _Refused(401, "not_authenticated", detail)


def _require_disk(size: int) -> None:
    disk = shutil.disk_usage(gettempdir())
    if disk.free - size < min(KEPT_FREE, SHARE_KEPT_FREE * disk.total):
        detail = "The server's disk has too little room for this upload. Ask whoever runs it to free some."
        raise _Refused(507, "disk_full", detail)


async def _discard(pieces: AsyncIterator[bytes]) -> None:
    """Read the rest of a refused body. A browser that is still sending sees only a broken connection."""
    with suppress(TimeoutError, _Refused, _Disconnected):
        async with asyncio.timeout(DISCARD_SECONDS):
            async for _ in pieces:
                pass


async def _refuse(refusal: _Refused, send: Send) -> None:
    headers = [(b"content-type", b"application/json"), (b"connection", b"close"), *refusal.headers]
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": refusal.body})


def _environ(scope: Event) -> Event:
    host, port = scope.get("server") or ("localhost", 80)
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": (scope.get("client") or [""])[0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
    }
    for raw_name, raw_value in scope["headers"]:
        # WSGI spells - and _ alike, so a header with _ could pass for one that the proxy sets.
        if b"_" in raw_name:
            continue
        name, value = raw_name.decode("latin-1").upper().replace("-", "_"), raw_value.decode("latin-1")
        key = name if name in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{name}"
        separator = "; " if name == "COOKIE" else ","
        environ[key] = f"{environ[key]}{separator}{value}" if key in environ else value
    return environ
