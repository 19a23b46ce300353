"""The weight of the participant's first page, and the time from a key to the next trial on a slow network.

    python -m benchmarks.participant_page [STUDY_FOLDER] [--people 3]

The study is one of ratings, with no questionnaire or practice. Exits 1 past 30 kB, 6 requests or 50 ms.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, CDPSession

from experiments.spec.build.design import read_design
from tests.browser.chromium import PHONE, chromium, serving
from tests.browser.participant import Participant
from tests.paths import SHARED

MOST_BYTES, MOST_REQUESTS, MOST_MS = 30_000, 6, 50
SLOW_NETWORK = {"offline": False, "latency": 2000, "downloadThroughput": 50_000, "uploadThroughput": 50_000}
READING_MS = 250

# A message posted from a frame's callback arrives once that frame has been laid out and painted.
STOPWATCH = """
window.delays = [];
let pressed;
addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
new MutationObserver((changes) => {
  if (!changes.some(({target}) => target.matches?.("main:has(.stimulus)"))) return;
  const since = pressed, {port1, port2} = new MessageChannel();
  port1.onmessage = () => delays.push(performance.now() - since);
  requestAnimationFrame(() => port2.postMessage(null));
}).observe(document, {childList: true, subtree: true});
"""


def arrive(browser: Browser, link: str) -> tuple[Participant, CDPSession, list[int]]:
    """With an empty cache. The list holds each response's bytes on the wire, headers included."""
    page, sizes = browser.new_context(**PHONE).new_page(), []
    devtools = page.context.new_cdp_session(page)
    devtools.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    devtools.send("Network.enable")
    page.add_init_script(STOPWATCH)
    page.goto(link, wait_until="networkidle")
    return Participant(page, link), devtools, sizes


def take(browser: Browser, link: str) -> tuple[list[int], list[int], list[float]]:
    """The responses' sizes up to Start and up to the first trial, and the delays between trials."""
    person, devtools, sizes = arrive(browser, link)
    page, first_page = person.page, sizes.copy()
    person.starts()
    while not page.locator(".stimulus").count():
        person.presses("Tab", "Enter")
    first_trial = sizes.copy()
    devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK)
    trials = int(page.locator("#count").inner_text().split()[-1])
    for number in range(1, trials):
        page.wait_for_timeout(READING_MS)
        page.keyboard.press(str(number % 2 + 1))
    page.wait_for_timeout(READING_MS)
    # The first trial follows a page, before the network is slowed.
    delays = page.evaluate("delays.slice(1)")
    assert len(delays) == trials - 1, "Some key did not bring up a trial."
    page.context.close()
    return first_page, first_trial, delays


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "studies/islands")
    parser.add_argument("--people", type=int, default=3)
    options = parser.parse_args()
    folder = options.folder.resolve()
    slug = read_design(folder).spec.slug
    with tempfile.TemporaryDirectory() as home, serving(home, [folder]) as server, chromium() as browser:
        print(f"Chromium {browser.version}")
        link = f"{server.url}/s/{slug}/?PROLIFIC_PID="
        runs = [take(browser, f"{link}{person:024}") for person in range(options.people)]

    first_page, first_trial, _ = runs[0]
    delays = [delay for *_, run in runs for delay in run]
    for name, sizes in (("First page", first_page), ("Up to the first trial", first_trial)):
        print(f"{name}: {sum(sizes) / 1000:.1f} kB in {len(sizes)} requests")
    print(
        f"Key to next trial, over {len(delays)} keys: median {statistics.median(delays):.1f} ms, "
        f"95th percentile {statistics.quantiles(delays, n=20)[-1]:.1f} ms, longest {max(delays):.1f} ms"
    )
    return int(sum(first_page) >= MOST_BYTES or len(first_page) > MOST_REQUESTS or max(delays) > MOST_MS)


if __name__ == "__main__":
    sys.exit(main())
