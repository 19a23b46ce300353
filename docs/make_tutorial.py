"""Follows docs/tutorial/first-study.md in Chromium, and draws its pictures: python -m docs.make_tutorial"""

import io
import random
import re
import tempfile

from PIL import Image
from playwright.sync_api import Page, expect

from tests.browser.chromium import chromium, serving
from tests.browser.workplace import sign_in_link
from tests.deployment import Deployment, read_csv
from tests.paths import ROOT
from tests.studies import Person

EXAMPLE = ROOT / "experiments/examples/likert"
TITLE, SLUG = "Rating sentences", "rating-sentences"
CONSENT = "## Before you begin\n\nYou will rate sentences for a few minutes. You can stop at any time."
MEANS = {"before/short": 6.2, "before/long": 5.8, "after/short": 6.0, "after/long": 3.2}
FILLER_MEANS = {"good": 6.5, "bad": 1.8}
BEGAN_EARLIER = """
from datetime import timedelta
from experiments.models.participation import Participation
for each in Participation.objects.all():
    each.started_at -= timedelta(seconds=95 + each.number * 37 % 80)
    each.save()
"""


def picture(page: Page, name: str) -> None:
    page.evaluate("document.activeElement.blur(), scrollTo(0, 0)")
    page.wait_for_timeout(1500)
    shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    shot.quantize(256).save(ROOT / f"docs/images/tutorial-{name}.png", optimize=True)


def click(page: Page, name: str, role: str = "button") -> None:
    page.get_by_role(role, name=name, exact=True).first.click()


def design(page: Page) -> None:
    click(page, "New study", "link")
    page.get_by_role("button", name="Rating scale").first.click()
    for name in ("Items", "Fillers"):
        page.get_by_label(f"Upload a table: {name}").set_input_files(EXAMPLE / f"{name.lower()}.csv")
        expect(page.get_by_text(f"{name.lower()}.csv", exact=True)).to_be_visible()
    expect(page.frame_locator("#preview").locator(".stimulus")).to_be_visible()
    picture(page, "stimuli")
    click(page, "Next: Pages")
    page.get_by_label("Title").fill(TITLE)
    page.get_by_label("Language", exact=True).first.fill("en")
    page.get_by_label("Text", exact=True).first.fill(CONSENT)
    expect(page.frame_locator("#preview").get_by_text("You will rate sentences")).to_be_visible()
    picture(page, "pages")
    click(page, "Next: Participants")
    page.get_by_label("Participants on each list").fill("5")
    click(page, "Add a rule")
    page.get_by_label("Rule", exact=True).select_option("Same answer")
    click(page, "5. Review")
    expect(page.locator("#saved")).to_have_text("Draft saved")
    picture(page, "review")
    click(page, "Open the study")


def take_part(server: Deployment) -> None:
    """Made-up people: thirteen who read, one who presses the same key throughout, and two still under way."""
    items, fillers = (read_csv((EXAMPLE / name).read_text()) for name in ("items.csv", "fillers.csv"))
    means = {row["sentence"]: MEANS[f"{row['particle']}/{row['object']}"] for row in items}
    means |= {row["sentence"]: FILLER_MEANS.get(row["quality"], 4) for row in fillers}
    chance = random.Random(1)
    with server.client() as api:
        people = [Person(api, SLUG) for _ in range(16)]
        server.run("manage", "shell", "-v0", "-c", BEGAN_EARLIER)
        for person in people[:14]:
            for step in person.trials:
                rating = min(7, max(1, round(chance.gauss(means[step["text"]], 1))))
                answer = {"position": step["position"], "rt_ms": round(chance.lognormvariate(8.2, 0.3))}
                answer["response"] = 4 if person is people[0] else rating
                person.post(f"participations/{person.token}/answers", {"answers": [answer]})
            person.finish()
        for person in people[14:]:
            person.answer()


def watch(page: Page) -> None:
    expect(page.locator("#excluded")).to_have_text("1")
    expect(page.locator("#usable")).to_have_text("13 of 20")
    expect(page.locator(".headline")).to_be_visible()
    page.reload()
    picture(page, "dashboard")
    click(page, "People", "link")
    page.locator("tbody a").nth(3).click()
    page.get_by_label("Reason").fill("Wrote to say that English is not their first language.")
    picture(page, "person")
    click(page, "Exclude")
    click(page, "Results", "link")
    page.get_by_role("link", name="Descriptive statistics").click()
    expect(page.get_by_text(re.compile("^(Working|Updating)$"))).to_have_count(0)
    expect(page.locator("main img").first).to_be_visible()
    picture(page, "results")


def main() -> None:
    expect.set_options(timeout=120_000)
    with tempfile.TemporaryDirectory() as home, serving(home, []) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 920})
        page.goto(sign_in_link(server))
        design(page)
        expect(page.locator("#usable")).to_be_visible()
        take_part(server)
        watch(page)


if __name__ == "__main__":
    main()
