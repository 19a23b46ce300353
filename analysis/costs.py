"""Estimates of time and memory, so that a job that cannot end within its limits is refused early.

Every figure is a lower bound: too low a figure only delays the refusal, and too high a one stops good work.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

SHARE_OF_QUICKEST = 0.5
"""The rest of a loop is taken to need this share of the time that its quickest stretch so far suggests."""
FEWEST_STRETCHES, LEAST_TIMED_SECONDS = 3, 0.5
"""A loop may start slowly, so its pace is used only after this many stretches and seconds."""


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    """Seconds of work that more cores would not shorten."""
    shared_seconds: float = 0
    """CPU seconds of work that goes through `Context.map`."""
    memory: float = 0
    """Bytes that are held at once."""


Expect = Callable[[Cost], None]


def allow_any(cost: Cost) -> None:
    """Accept every cost. This is `Context.expect` where there are no limits."""


class Pace:
    """Times stretches of a loop whose steps are alike."""

    def __init__(self) -> None:
        self._stretches, self._timed, self._quickest = 0, 0.0, math.inf

    def note(self, seconds: float, share_of_loop: float) -> None:
        self._stretches += 1
        self._timed += seconds
        self._quickest = min(self._quickest, seconds / share_of_loop)

    @property
    def least_seconds(self) -> float:
        """A lower bound on the whole loop's time, or 0 until enough has been timed."""
        is_known = self._stretches >= FEWEST_STRETCHES and self._timed >= LEAST_TIMED_SECONDS
        return SHARE_OF_QUICKEST * self._quickest if is_known else 0


def steady(progress: Callable[[float, str], None], expect: Expect) -> Callable[[float, str], None]:
    """Wrap `progress` for one loop of similar steps, from 0 to 1, and tell `expect` the loop's time."""
    pace, done, at = Pace(), math.inf, 0.0

    def report(fraction: float, message: str) -> None:
        nonlocal done, at
        # The thread's own CPU time leaves out any wait for a busy machine.
        if fraction > done:
            pace.note(time.thread_time() - at, fraction - done)
            expect(Cost(seconds=pace.least_seconds))
        progress(fraction, message)
        done, at = fraction, time.thread_time()

    return report
