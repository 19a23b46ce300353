"""Calling blocking functions from the event loop.

`run_in_executor` does the same through two linked futures, which adds a fifteenth to the cost of an answer.
"""

import asyncio
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Threads:
    """Up to `most` threads, each started when the others are all busy. Use it from one event loop."""

    def __init__(self, most: int) -> None:
        self._most, self._started, self._unfinished = most, 0, 0
        self._calls: SimpleQueue[tuple[asyncio.Future[Any], Callable[..., Any], tuple[Any, ...]]] = (
            SimpleQueue()
        )

    def run(self, function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        if self._started <= self._unfinished and self._started < self._most:
            threading.Thread(target=self._work, daemon=True).start()
            self._started += 1
        self._unfinished += 1
        future = asyncio.get_running_loop().create_future()
        self._calls.put((future, function, arguments))
        return future

    def _work(self) -> None:
        while True:
            self._call(*self._calls.get())

    def _call(
        self, future: asyncio.Future[Any], function: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> None:
        result, error = None, None
        try:
            result = function(*arguments)
        except BaseException as raised:
            error = raised
        future.get_loop().call_soon_threadsafe(self._finish, future, result, error)

    def _finish(self, future: asyncio.Future[Any], result: Any, error: BaseException | None) -> None:
        self._unfinished -= 1
        if future.cancelled():
            return
        if error is None:
            future.set_result(result)
        else:
            future.set_exception(error)
