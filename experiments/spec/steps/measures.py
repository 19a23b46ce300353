"""What the browser measures of each screen, and which rows of the judgments table get it."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, StrictBool

from analysis.base import Declaration
from experiments.spec.build.filling import FilledScreen
from experiments.spec.schema.columns import MEASURES, PLAYS, SHOWN_MS
from experiments.task_types.base import Judgment

Milliseconds = Annotated[float, Field(strict=True, ge=0, le=1e12, allow_inf_nan=False)]
MEASURED = ("rt_ms", *(column.name for column in MEASURES))


class ScreenReport(Declaration):
    """What happened on one screen of a trial."""

    times: dict[str, Milliseconds] = Field(default={}, max_length=1000)
    """By question's name, the time of its response. On a screen that asks nothing, "" is Continue. A task's
    memory question is `memory`."""
    shown_ms: Milliseconds | None = None
    """How long a timed display really stayed."""
    timed_out: StrictBool = False
    """True if the deadline passed. Questions without an answer are then misses."""
    plays: int | None = Field(default=None, strict=True, ge=0, le=1_000_000)
    """How often the clip was played."""
    playback_failed: StrictBool = False
    """True if the person went on without a file that failed. From there on, no question has an answer."""


class Displays:
    """Decides which rows of the judgments table get a trial's `shown_ms` and `plays`.

    With one timed display or clip, the questions that follow carry its measure. Otherwise each has a row.
    """

    def __init__(self, screens: Sequence[FilledScreen], reports: Sequence[ScreenReport]) -> None:
        self._screens, self._reports = screens, reports
        self._places = {
            SHOWN_MS.name: [at for at, each in enumerate(screens) if each.screen.duration is not None],
            PLAYS.name: [at for at, each in enumerate(screens) if each.is_played],
        }
        self._last_asking = max((at for at, each in enumerate(screens) if each.questions), default=-1)

    def has_own_row(self, place: int) -> bool:
        """Whether a screen that asks nothing gets a row. A trial always has at least one."""
        is_uncarried = any(
            place in places and (len(places) > 1 or place > self._last_asking)
            for places in self._places.values()
        )
        is_last_resort = self._last_asking < 0 and not any(self._places.values())
        is_last_resort &= place == len(self._screens) - 1 and not any(s.screen.name for s in self._screens)
        return bool(self._screens[place].screen.name) or is_uncarried or is_last_resort

    def cells(self, place: int) -> dict[str, Any]:
        cells = {}
        for name, places in self._places.items():
            if place in places:
                cells[name] = getattr(self._reports[place], name)
            elif len(places) == 1 and places[0] < place and self._screens[place].questions:
                cells[name] = getattr(self._reports[places[0]], name)
        if self._screens[place].screen.is_timed:
            cells[SHOWN_MS.name] = self._reports[place].shown_ms
        return {name: cell for name, cell in cells.items() if cell is not None}


def without_measures(row: Judgment) -> Judgment:
    """The row without the browser's measurements."""
    details = {name: cell for name, cell in (row.details or {}).items() if name not in MEASURED}
    return row._replace(details=details or None)
