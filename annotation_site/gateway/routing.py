"""Running Django's WSGI application under ASGI, so that a slow client holds no thread.

A request gets a thread only once its whole body is here, and a download borrows one for a piece at a time.
Django's own ASGI handler would give every request a new thread and database connection, and would read a
whole export into memory.
"""

import asyncio
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from annotation_site.gateway.bodies import Bodies, Disconnected, Refused, discard, pieces_of
from annotation_site.gateway.downloads import Downloads
from annotation_site.gateway.protocol import SILENT_SECONDS, Event, Receive, Reply, Send, environ_of, reply_of
from annotation_site.gateway.threads import Threads

THREADS = 4
"""Threads for participants. Researchers have as many again, so their slow pages delay no answers."""
FOR_PARTICIPANTS = re.compile(r"/(s/|media/|static/|healthz|api/v1/participations/)")
START = re.compile(r"/api/v1/studies/[^/]+/participations")
MEDIA = "/media/"
OWN_STATIC = "/static/florp/"
CONDITIONS = ("HTTP_IF_NONE_MATCH", "HTTP_IF_MODIFIED_SINCE", "HTTP_RANGE")
GZIP = re.compile(r"\bgzip\b")
MOST_DOWNLOADS, MOST_MEDIA_DOWNLOADS = 64, 1000
GIVE_WAY_SECONDS = 0.25


class Gateway:
    def __init__(self, application: Callable[..., Any], is_signed_in: Callable[[Event], bool]) -> None:
        self._reply_to = partial(reply_of, application)
        self._participants, self._researchers = Threads(THREADS), Threads(THREADS)
        self._bodies = Bodies(partial(self._researchers.run, is_signed_in))
        self._exports = Downloads(MOST_DOWNLOADS, threads=1, before_a_piece=self._give_way)
        # Anyone can ask for media, so a client that stops reading is dropped. A player asks again.
        self._media = Downloads(MOST_MEDIA_DOWNLOADS, threads=2, patience=SILENT_SECONDS)
        self._static: dict[tuple[Any, ...], Reply] = {}
        self._participants_waiting, self._no_participant_waits = 0, asyncio.Event()
        self._no_participant_waits.set()

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        path = scope["path"]
        is_participant = bool(
            FOR_PARTICIPANTS.match(path) or (scope["method"] == "POST" and START.fullmatch(path))
        )
        environ, pieces = environ_of(scope), pieces_of(receive)
        if (static := _static_key(environ)) in self._static:
            await self._static[static].send_whole(send)
            return
        try:
            with ExitStack() as held:
                await self._bodies.read(pieces, environ, held, is_participant)
                if is_participant:
                    reply = await self._for_participant(environ)
                else:
                    reply = await self._researchers.run(self._reply_to, environ, True)
        except Disconnected:
            return
        except Refused as refused:
            await discard(pieces)
            reply = refused.reply
        if static and reply.status == 200:
            self._static[static] = reply
        if reply.stream is None:
            await reply.send_whole(send)
        else:
            await (self._media if is_participant else self._exports).send(reply, receive, send)

    async def _for_participant(self, environ: Event) -> Reply:
        self._participants_waiting += 1
        self._no_participant_waits.clear()
        try:
            return await self._participants.run(
                self._reply_to, environ, environ["PATH_INFO"].startswith(MEDIA)
            )
        finally:
            self._participants_waiting -= 1
            if not self._participants_waiting:
                self._no_participant_waits.set()

    async def _give_way(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._no_participant_waits.wait(), GIVE_WAY_SECONDS)


def _static_key(environ: Event) -> tuple[Any, ...]:
    """All that a static file's reply depends on, so that it is read and compressed once. Otherwise empty."""
    path = environ["PATH_INFO"]
    is_plain = path.startswith(OWN_STATIC) and environ["REQUEST_METHOD"] == "GET"
    if not is_plain or any(map(environ.get, CONDITIONS)):
        return ()
    takes_gzip = bool(GZIP.search(environ.get("HTTP_ACCEPT_ENCODING", "")))
    first_scheme = environ.get("HTTP_X_FORWARDED_PROTO", "").partition(",")[0].strip()
    return path, takes_gzip, first_scheme == "https"
