"""How long timed displays really stay, and the error in reaction times, beside jsPsych in the same run.

    npm install --prefix /tmp/jspsych jspsych @jspsych/plugin-html-keyboard-response
    python -m benchmarks.timing /tmp/jspsych [--trials 300]

Each trial is a display of 50, 250 or 1,000 ms and then a target that is answered by a key. One observer reads
both pages just before each frame is painted. The true reaction time runs from that moment for the target to
this script's own clock when it sends the key. Run it on a quiet machine.

Exits 1 if under 99% of Florp's displays are within one frame, or if its mean error is above jsPsych's.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, Page

from tests.browser.chromium import DESKTOP, chromium, serving
from tests.browser.participant import Participant
from tests.studies import write_study

DURATIONS = (50, 250, 1000)
TRIAL = [
    {"show": {"text": "{prime}"}, "duration": "{duration}"},
    {"task": "forced_choice", "keys": ["f", "j"], "options": {"text": "{target}", "labels": ["Yes", "No"]}},
]
# A ResizeObserver is called after a frame's animation callbacks, and before it is painted.
OBSERVER = """addEventListener("DOMContentLoaded", () => {
  const probe = document.documentElement.appendChild(document.createElement("div"));
  let frame, last, count = 0;
  window.frameTimes = [];
  const tick = (time) => {
    frameTimes.push((frame = time));
    probe.style.width = `${1 + (count++ % 2)}px`;
    requestAnimationFrame(tick);
  };
  requestAnimationFrame(tick);
  new ResizeObserver(() => {
    const [text] = document.body.textContent.match(/(PRIME|TARGET)\\d+\\./) ?? [];
    if (text !== last) console.log(JSON.stringify([text, frame, performance.timeOrigin + performance.now()]));
    last = text;
  }).observe(probe);
});"""
JSPSYCH = """(durations) => {
  const type = jsPsychHtmlKeyboardResponse;
  window.study = initJsPsych();
  study.run(durations.flatMap((duration, number) => [
    {type, stimulus: `PRIME${number}.`, choices: "NO_KEYS", trial_duration: duration},
    {type, stimulus: `TARGET${number}.`, choices: ["f", "j"]},
  ]));
}"""


@dataclass
class Watched:
    page: Page
    rng: random.Random
    shown: list[float] = field(default_factory=list)
    true_times: list[float] = field(default_factory=list)
    prime_frame: float | None = None
    painted_at: float = 0
    due: float | None = None

    def hear(self, message: ConsoleMessage) -> None:
        if message.type != "log":
            return
        text, frame, clock = json.loads(message.text)
        if self.prime_frame is not None:
            self.shown.append(frame - self.prime_frame)
        self.prime_frame = frame if text and text.startswith("PRIME") else None
        if text and text.startswith("TARGET"):
            self.painted_at, self.due = clock, clock + self.rng.uniform(200, 500)


def open_page(browser: Browser) -> Watched:
    page = browser.new_context(**DESKTOP).new_page()
    page.add_init_script(OBSERVER)
    watched = Watched(page, random.Random(len(browser.contexts)))
    page.on("console", watched.hear)
    return watched


def answer_all(pages: list[Watched], trials: int) -> None:
    keyboards = [each.page.context.new_cdp_session(each.page) for each in pages]
    while any(len(each.true_times) < trials for each in pages):
        pages[0].page.wait_for_timeout(10)
        for each, keyboard in zip(pages, keyboards, strict=True):
            if each.due and (now := 1000 * time.time()) >= each.due:
                each.due = None
                each.true_times.append(now - each.painted_at)
                for kind in ("keyDown", "keyUp"):
                    keyboard.send("Input.dispatchKeyEvent", {"type": kind, "key": "f", "code": "KeyF"})


def report(name: str, watched: Watched, durations: list[int], times: list[float]) -> tuple[float, float]:
    stamps = watched.page.evaluate("frameTimes")
    frame = statistics.median(later - earlier for earlier, later in pairwise(stamps))
    off = [abs(shown - wanted) / frame for shown, wanted in zip(watched.shown, durations, strict=True)]
    errors = [reported - true for reported, true in zip(times, watched.true_times, strict=True)]
    exact, within = (sum(each < limit for each in off) / len(off) for limit in (0.5, 1.5))
    error = statistics.mean(map(abs, errors))
    print(f"| {name} | {exact:.1%} | {within:.1%} | {error:.1f} | {statistics.stdev(errors):.1f} |")
    return within, error


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jspsych", type=Path, help="the folder that holds node_modules")
    parser.add_argument("--trials", type=int, default=300)
    options = parser.parse_args()
    durations = [DURATIONS[number % len(DURATIONS)] for number in range(options.trials)]
    items = "prime,target,duration\n" + "".join(
        f"PRIME{n}.,TARGET{n}.,{ms}\n" for n, ms in enumerate(durations)
    )
    block = {"name": "main", "items": "items.csv", "order": "fixed", "trial": TRIAL}
    with tempfile.TemporaryDirectory() as home:
        folder = write_study(Path(home, "study"), {"items.csv": items}, blocks=[block])
        with (
            serving(home, [folder], workers=False) as server,
            server.researcher() as api,
            chromium() as browser,
        ):
            ours, theirs = open_page(browser), open_page(browser)
            ours.page.goto(f"{server.url}/s/small/")
            theirs.page.goto("data:text/html,<body></body>")
            for package in ("jspsych", "@jspsych/plugin-html-keyboard-response"):
                theirs.page.add_script_tag(
                    path=options.jspsych / "node_modules" / package / "dist/index.browser.js"
                )
            person = Participant(ours.page, "small", api).starts()
            theirs.page.evaluate(JSPSYCH, durations)
            answer_all([ours, theirs], options.trials)
            person.sees("all your answers are saved")
            print(f"Chromium {browser.version}, jsPsych {theirs.page.evaluate('study.version()')}")
            print("| | To the frame | Within one frame | Mean error of RT, ms | Its SD |")
            rows = person.rows
            within, error = report("Florp", ours, durations, [float(row["rt_ms"]) for row in rows])
            their_times = theirs.page.evaluate(
                "study.data.get().select('rt').values.filter((rt) => rt != null)"
            )
            _, their_error = report("jsPsych", theirs, durations, their_times)
    worst = max(abs(float(row["shown_ms"]) - shown) for row, shown in zip(rows, ours.shown, strict=True))
    print(f"Florp's `shown_ms` differs from the observer's by at most {worst:.1f} ms.")
    return int(within < 0.99 or error > their_error)


if __name__ == "__main__":
    sys.exit(main())
