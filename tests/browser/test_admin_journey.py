"""From two tables to a report, in the browser alone."""

import io

import pytest
from playwright.sync_api import expect

from experiments.spec.build.design import read_design
from experiments.spec.files.archive import unpack
from tests.browser.chromium import worker_for
from tests.browser.workplace import LAPTOP, sign_in_link
from tests.paths import SHARED, needs_shared
from tests.studies import Person

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow, pytest.mark.database]
expect.set_options(timeout=30_000)
ISLANDS = SHARED / "studies/islands"
# Each click that a person makes, on whichever page. A file chooser is opened by one.
COUNT_CLICKS = "onpointerdown = () => { sessionStorage.clicks = +(sessionStorage.clicks ?? 0) + 1 }"


def lists_of(design):
    return [
        [
            (design.stimuli[number].condition, design.stimuli[number].cells)
            for _, numbers in contents
            for number in numbers
        ]
        for contents in design.lists
    ]


@needs_shared
def test_two_tables_become_an_open_study_and_then_a_report(server, api, browser):
    page = browser.new_page(**LAPTOP)
    page.add_init_script(COUNT_CLICKS)
    page.goto(sign_in_link(server, "newcomer"))

    def click(name, role="button"):
        page.get_by_role(role, name=name).first.click()

    click("New study", "link")
    click("Rating scale")
    for name in ("items.csv", "fillers.csv"):
        with page.expect_file_chooser() as choosing:
            page.get_by_text("Upload a table").first.click()
        choosing.value.set_files(ISLANDS / name)
        expect(page.get_by_text(name, exact=True)).to_be_visible()
    click("Next: Pages")
    for label, text in (("Title", "Two tables"), ("Text", "May we record your ratings?")):
        page.get_by_label(label, exact=True).first.click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(text)
    click("Next: Participants")
    page.get_by_label("Participants on each list").click()
    page.get_by_label("Participants on each list").fill("1")
    click("5. Review")
    click("Open the study")
    expect(page.get_by_role("heading", name="Recruiting Open")).to_be_visible()
    assert int(page.evaluate("sessionStorage.clicks")) <= 15

    made = read_design(unpack(io.BytesIO(api.get("studies/two-tables/folder.zip").content), "it"))
    assert lists_of(made) == lists_of(read_design(ISLANDS))

    with server.client() as outside:
        people = [Person(outside, "two-tables") for _ in range(4)]
        expect(page.locator("#under-way")).to_have_text("4")
        for offset, person in enumerate(people):
            person.complete(lambda step, offset=offset: 1 + (len(step["text"]) + offset // 2) % 7)
        expect(page.locator("#usable")).to_have_text("4 of 4")
        assert Person(outside, "two-tables").refusal == "full"

        click("People", "link")
        page.locator("tbody a").first.click()
        page.get_by_label("Reason").fill("Wrote to say that they had guessed.")
        click("Exclude")
        click("Dashboard", "link")
        expect(page.locator("#excluded")).to_have_text("1")
        expect(page.locator("#open-places")).to_have_text("1")
        texts = [
            {step["text"] for step in each.trials} for each in (Person(outside, "two-tables"), people[-1])
        ]
        assert texts[0] == texts[1]

    with worker_for(server, "two-tables"), page.expect_download() as download:
        click("Download the report", "link")
    report = download.value.path().read_text()
    assert "Two tables" in report
    assert "Wrote to say that they had guessed." in report
    page.close()
