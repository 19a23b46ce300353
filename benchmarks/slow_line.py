"""A study with a new picture on each trial, over 400 kbit/s and through a spell with no connection.

    python -m benchmarks.slow_line [--trials 20]

Exits 1 if a question is ever painted without its picture, or if an answer is lost.
"""

import argparse
import io
import random
import sys
import tempfile
from pathlib import Path

from PIL import Image

from tests.browser.chromium import PHONE, chromium, serving
from tests.browser.participant import Participant
from tests.studies import write_study

LINE = {"latency": 150, "downloadThroughput": 50_000, "uploadThroughput": 50_000}
ANSWER_MS, OFFLINE_MS = 500, 5000
OBSERVER = """
window.counts = {painted: 0, withoutPicture: 0};
const look = () => {
  if (document.querySelector(".scale")) {
    const image = document.querySelector("main img");
    counts.painted++;
    counts.withoutPicture += !(image?.complete && image.naturalWidth);
  }
  requestAnimationFrame(look);
};
requestAnimationFrame(look);"""


def noise(seed: int) -> bytes:
    """About 50 kB, which takes twice as long to arrive as a trial does to answer."""
    Image.frombytes("RGB", (130, 130), random.Random(seed).randbytes(130 * 130 * 3)).save(
        file := io.BytesIO(), "PNG"
    )
    return file.getvalue()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=20)
    trials = parser.parse_args().trials
    files: dict[str, bytes | str] = {f"{number}.png": noise(number) for number in range(trials)}
    files["items.csv"] = "scene\n" + "\n".join(files)
    block = {"name": "main", "items": "items.csv", "task": "likert", "show": {"picture": "{scene}"}}
    with tempfile.TemporaryDirectory() as home:
        folder = write_study(Path(home, "study"), files, blocks=[block])
        with (
            serving(home, [folder], workers=False) as server,
            server.researcher() as api,
            chromium() as browser,
        ):
            page = browser.new_context(**PHONE).new_page()
            page.add_init_script(OBSERVER)
            devtools = page.context.new_cdp_session(page)
            devtools.send("Network.enable")
            devtools.send("Network.emulateNetworkConditions", LINE | {"offline": False})
            page.goto(f"{server.url}/s/small/")
            person, given = Participant(page, "small", api).starts(), []
            for number in range(1, trials + 1):
                page.locator("section:not(:has(.chosen)) .scale").wait_for()
                if is_cut := number == trials // 2:
                    devtools.send("Network.emulateNetworkConditions", LINE | {"offline": True})
                page.wait_for_timeout(ANSWER_MS)
                given.append(str(number % 7 + 1))
                page.keyboard.press(given[-1])
                if is_cut:
                    page.wait_for_timeout(OFFLINE_MS)
                    devtools.send("Network.emulateNetworkConditions", LINE | {"offline": False})
            stored, counts = person.responses(), page.evaluate("counts")
            longest = max(float(row["rt_ms"]) for row in person.rows)
    print(f"{counts['withoutPicture']} of {counts['painted']:,} frames had a question without its picture.")
    print(f"{sum(map(str.__eq__, stored, given))} of {trials} answers arrived.")
    print(
        f"Each key came {ANSWER_MS} ms after its question was found. The longest time was {longest:.0f} ms."
    )
    return int(counts["withoutPicture"] > 0 or stored != given)


if __name__ == "__main__":
    sys.exit(main())
