"""Whether each chunk's time is that between a script's presses, in self-paced reading and the maze.

    python -m benchmarks.reading_presses [--touch]

It takes the four reading studies of tests/paradigms in Chromium, with presses 120 to 900 ms apart. A chunk's
true time is that between two presses on this script's own clock. A maze's first word is counted but not
compared, since its time starts at a frame. Run it on a quiet machine.

Exits 1 if a press is lost, or if a time is more than one frame from the script's.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import CDPSession, Locator, Page

from tests.browser.chromium import DESKTOP, PHONE, chromium, serving
from tests.browser.participant import Participant
from tests.browser.robot import KEEP_STEPS, sides_to_press, take
from tests.paths import PARADIGMS

STUDIES = ("01-read-and-rate", "07-phrase-by-phrase", "08-maze", "09-read-and-answer")
FRAME_MS = 1000 / 60


class Presser:
    """Sends bare input events, since Playwright's own presses do work between the clock and the event."""

    def __init__(self, session: CDPSession, *, by_keys: bool) -> None:
        self.session, self.by_keys, self.rng = session, by_keys, random.Random(1)
        self.times: list[float | None] = []

    def _events(self, button: Locator) -> tuple[str, list[dict[str, object]]]:
        if self.by_keys:
            name = str(button.get_attribute("aria-keyshortcuts"))
            key = (
                {"key": " ", "code": name} if name == "Space" else {"key": name, "code": f"Key{name.upper()}"}
            )
            return "Input.dispatchKeyEvent", [{"type": kind, **key} for kind in ("keyDown", "keyUp")]
        box = button.bounding_box()
        assert box is not None
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        down: dict[str, object] = {"type": "touchStart", "touchPoints": [point]}
        return "Input.dispatchTouchEvent", [down, {"type": "touchEnd", "touchPoints": []}]

    def read(self, page: Page) -> None:
        events = [self._events(each) for each in page.locator(".chunked button").all()]
        sides, pressed = sides_to_press(page), [time.perf_counter()]
        for side in sides:
            method, (down, up) = events[side]
            time.sleep(max(0, pressed[-1] + self.rng.uniform(0.12, 0.9) - time.perf_counter()))
            pressed.append(time.perf_counter())
            self.session.send(method, down)
            self.session.send(method, up)
        self.times += [None] * (len(events) - 1)
        self.times += [1000 * (later - earlier) for earlier, later in pairwise(pressed[1:])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--touch", action="store_true", help="tap on a phone, in place of pressing keys")
    by_keys, is_met = not parser.parse_args().touch, True
    with (
        tempfile.TemporaryDirectory() as home,
        serving(Path(home), [PARADIGMS / name for name in STUDIES], workers=False) as server,
        server.researcher() as api,
        chromium() as browser,
    ):
        for name in STUDIES:
            page = browser.new_context(**(DESKTOP if by_keys else PHONE)).new_page()
            page.add_init_script(KEEP_STEPS)
            page.goto(f"{server.url}/s/{name}/")
            person, presser = (
                Participant(page, name, api),
                Presser(page.context.new_cdp_session(page), by_keys=by_keys),
            )
            # After a lost press the sentence never ends, and this times out.
            take(person, by_keys=by_keys, reader=presser.read)
            stored = [float(row["rt_ms"]) for row in person.rows if row["element"]]
            errors = [abs(ours - true) for ours, true in zip(stored, presser.times, strict=True) if true]
            print(
                f"{name}: {len(stored)} chunks, {sum(each <= FRAME_MS for each in errors)} of {len(errors)} "
                f"within a frame; median error {statistics.median(errors):.1f} ms, largest {max(errors):.1f}"
            )
            is_met &= max(errors) <= FRAME_MS
            page.context.close()
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
