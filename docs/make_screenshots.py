"""Draws participant.png and snacs.png from the example studies: python -m docs.make_screenshots"""

import base64
import io
import tempfile

from PIL import Image
from playwright.sync_api import Browser

from tests.browser.chromium import PHONE, chromium, serving
from tests.browser.participant import Participant
from tests.paths import ROOT

EXAMPLES = {"likert": "example-ratings", "forced_choice": "example-choices", "triad": "example-triads"}
TRIALS_DONE = {"likert": 12, "forced_choice": 4, "triad": 15}
SCREEN = {"viewport": {"width": 340, "height": 590}, "device_scale_factor": 2}
STYLE = """<style>
body { display: flex; gap: 36px; width: max-content; margin: 0; padding: 44px 56px; background: #0e6660 }
img { width: 340px; padding: 16px 0 0; border: 9px solid #142524; border-radius: 40px; background: #faf8f4 }
</style>"""


def photograph(browser: Browser, link: str, trials_done: int) -> bytes:
    page = browser.new_context(**PHONE | SCREEN).new_page()
    page.goto(link)
    Participant(page, link).starts()
    while not page.locator("#count").inner_text().startswith(f"{trials_done + 1} of"):
        for radio in page.get_by_role("radio").all()[:1]:
            radio.check()
        page.locator("main .primary, [role=group] button:enabled").first.tap()
        page.wait_for_timeout(600)
    return page.screenshot()


def photograph_the_editor(browser: Browser, link: str) -> None:
    page = browser.new_page(viewport={"width": 960, "height": 620}, device_scale_factor=1.5)
    page.goto(link)
    person = Participant(page, link).starts()
    person.clicks("I agree to take part", "Continue")
    for keys in ("time\n", "goal loc\n", "topic\npossessor\n"):
        page.locator("#box:focus").wait_for()
        page.keyboard.type(keys)
        person.clicks("Continue")
    for number, keys in enumerate(("loc\ndur\n", "goal\nwho\n", "ins\n", "time\nrecipient goal\nsoc"), 1):
        person.is_at(number, 8)
        page.keyboard.type(keys)
    person.sees("Not entered yet")
    picture = Image.open(io.BytesIO(page.screenshot()))
    picture.convert("RGB").quantize(128).save(ROOT / "docs/images/snacs.png", optimize=True)


def main() -> None:
    folders = [ROOT / "experiments/examples" / task for task in (*EXAMPLES, "snacs")]
    with tempfile.TemporaryDirectory() as home, serving(home, folders) as server, chromium() as browser:
        photograph_the_editor(browser, server.run("invite", "example-snacs", "AB").stdout.strip())
        screens = [
            photograph(browser, f"{server.url}/s/{slug}/", TRIALS_DONE[task])
            for task, slug in EXAMPLES.items()
        ]
        phones = (f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}">' for png in screens)
        page = browser.new_page(device_scale_factor=2)
        page.set_content(f"<!doctype html>{STYLE}{''.join(phones)}")
        picture = Image.open(io.BytesIO(page.locator("body").screenshot()))
    picture.convert("RGB").quantize(128).save(ROOT / "docs/images/participant.png", optimize=True)


if __name__ == "__main__":
    main()
