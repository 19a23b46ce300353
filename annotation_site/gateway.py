"""Running Django's WSGI application under ASGI, so that a slow client holds no thread.

A request gets a thread only once its whole body is here, and a download borrows one for a piece at a time.
Django's own ASGI handler would give every request a new thread and database connection, and would read a
whole export into memory.
"""

import asyncio
import json
import re
import sys
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import unquote_to_bytes

Event = dict[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]

THREADS = 4
"""For participants, and as many again for researchers, whose slow pages then hold up nobody's answers."""
FOR_PARTICIPANTS = re.compile(r"/(s/|static/|healthz|api/v1/participations/)")
START = re.compile(r"/api/v1/studies/[^/]+/participations")
PARTICIPANTS_MEGABYTES, RESEARCHERS_MEGABYTES = 1, 500
SILENT_SECONDS = 60.0
GIVE_WAY_SECONDS = 0.25


class _Refused(Exception):
    def __init__(self, status: int, code: str, detail: str) -> None:
        self.status, self.body = status, json.dumps({"detail": detail, "code": code}).encode()


@dataclass
class _Reply:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes = b""
    stream: Any = None
    """A streaming response that has yet to be read and closed."""


class Gateway:
    def __init__(self, application: Callable[..., Any]) -> None:
        self._application = application
        self._participants, self._researchers = ThreadPoolExecutor(THREADS), ThreadPoolExecutor(THREADS)
        self._downloads = ThreadPoolExecutor(1)
        self._participants_waiting, self._no_participant_waits = 0, asyncio.Event()
        self._no_participant_waits.set()

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        path = scope["path"]
        is_participant = bool(
            FOR_PARTICIPANTS.match(path) or (scope["method"] == "POST" and START.fullmatch(path))
        )
        environ = _environ(scope)
        with SpooledTemporaryFile(2**20) as body:
            try:
                most = PARTICIPANTS_MEGABYTES if is_participant else RESEARCHERS_MEGABYTES
                if not await _read_body(receive, environ, body, most):
                    return
                reply = await (self._for_participant if is_participant else self._for_researcher)(environ)
            except _Refused as refusal:
                headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
                reply = _Reply(refusal.status, headers, refusal.body)
        await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
        if reply.stream is not None:
            await self._download(reply.stream, receive, send)
        await send({"type": "http.response.body", "body": reply.body})

    async def _for_participant(self, environ: Event) -> _Reply:
        self._participants_waiting += 1
        self._no_participant_waits.clear()
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._participants, self._call, environ, False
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

    async def _download(self, response: Any, receive: Receive, send: Send) -> None:
        """`send` waits while the client is not reading, and then nothing more is made."""
        in_thread = asyncio.get_running_loop().run_in_executor
        pieces: Iterator[bytes] = iter(response)
        hung_up = asyncio.ensure_future(receive())
        try:
            while not hung_up.done():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._no_participant_waits.wait(), GIVE_WAY_SECONDS)
                if (piece := await in_thread(self._downloads, next, pieces, None)) is None:
                    break
                if piece:
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
        finally:
            hung_up.cancel()
            await in_thread(self._downloads, response.close)


async def _read_body(receive: Receive, environ: Event, body: IO[bytes], megabytes: int) -> bool:
    """False if the client hung up first."""
    stated = environ.get("CONTENT_LENGTH", "")
    expected, has_more = int(stated) if stated.isdecimal() else 0, True
    while has_more:
        if max(expected, body.tell()) > megabytes * 2**20:
            raise _Refused(
                413, "too_large", f"This request can hold at most {megabytes} MB. Send less at a time."
            )
        try:
            async with asyncio.timeout(SILENT_SECONDS):
                event = await receive()
        except TimeoutError:
            # Not 408: the participant's page takes a 4xx for a refusal, and would not send it again.
            raise _Refused(503, "unavailable", "The rest of the request never came. Send it again.") from None
        if event["type"] != "http.request":
            return False
        body.write(event.get("body", b""))
        has_more = event.get("more_body", False)
    if body.tell() < expected:
        return False
    environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
    body.seek(0)
    return True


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
