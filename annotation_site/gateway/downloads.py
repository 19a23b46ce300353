"""Streaming replies. While a client is not reading, no further piece is made for it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator

from annotation_site.gateway.protocol import Receive, Reply, Send, refusal
from annotation_site.gateway.threads import Threads

SENT_AT_ONCE = 64 * 2**10
BUSY = refusal(503, "busy", "Too many downloads are under way. Try again in a minute.")


class Downloads:
    """The downloads of one kind, and the threads that make their pieces."""

    def __init__(
        self,
        most: int,
        *,
        threads: int,
        patience: float | None = None,
        before_a_piece: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        """With `patience`, a client that reads nothing for so many seconds loses its place."""
        self._most, self._patience, self._before_a_piece = most, patience, before_a_piece
        self._threads, self._under_way = Threads(threads), 0

    async def send(self, reply: Reply, receive: Receive, send: Send) -> None:
        self._under_way += 1
        try:
            if self._under_way > self._most:
                await BUSY.send_whole(send)
                return
            await self._stream(reply, receive, send)
        except TimeoutError:
            return
        finally:
            self._under_way -= 1
            await self._threads.run(reply.stream.close)
        await send({"type": "http.response.body", "body": b""})

    async def _stream(self, reply: Reply, receive: Receive, send: Send) -> None:
        pieces: Iterator[bytes] = iter(reply.stream)
        disconnected = asyncio.ensure_future(receive())
        try:
            await reply.send_head(send)
            while not disconnected.done():
                if self._before_a_piece:
                    await self._before_a_piece()
                if (piece := await self._threads.run(next, pieces, None)) is None:
                    break
                # The server queues several sends of any size before it waits for the client.
                for start in range(0, len(piece), SENT_AT_ONCE):
                    chunk = piece[start : start + SENT_AT_ONCE]
                    async with asyncio.timeout(self._patience):
                        await send({"type": "http.response.body", "body": chunk, "more_body": True})
        finally:
            disconnected.cancel()
