"""The study list, the dashboard, people and payment, each empty, full and in error."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.workplace import LAPTOP, check_page
from tests.paths import ROOT
from tests.studies import Person

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow]
expect.set_options(timeout=30_000)
SUBMISSIONS = b"""Submission id,Participant id,Status,Completion code
s-0,person-0,AWAITING REVIEW,DONE
s-5,person-5,AWAITING REVIEW,NOCODE
"""


@pytest.fixture(scope="module")
def sign_ins(server):
    script = (
        f"import sys, pathlib; sys.path.insert(0, {str(ROOT)!r})\n"
        "from tests.browser.watched_study import set_up\n"
        f"set_up(pathlib.Path(), {server.url!r})"
    )
    return json.loads(server.run("manage", "shell", "-v0", "-c", script).stdout)


@pytest.fixture(scope="module")
def page(server, browser, sign_ins):
    context, faults = browser.new_context(**LAPTOP, base_url=server.url, reduced_motion="reduce"), []
    context.on("weberror", lambda fault: faults.append(fault.error.stack))
    context.on("dialog", lambda dialog: faults.append(dialog.dismiss() or "A script in the data ran."))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page = context.new_page()
    page.clock.install()
    page.goto(sign_ins[0])
    expect(page.get_by_role("link", name="New study")).to_have_attribute("href", "/admin/new/")
    check_page(page, "studies-empty")
    context.clear_cookies()
    page.goto(sign_ins[1])
    check_page(page, "studies-full")
    yield page
    context.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def check_when(page, words, name):
    expect(page.get_by_text(words).first).to_be_visible()
    check_page(page, name)


def after_an_update(page):
    with page.expect_request("**/live/"):
        page.clock.fast_forward(3000)
    return page


def test_a_study_that_nobody_has_taken(page):
    for tab, name in (("", "dashboard"), ("people/", "people"), ("payment/", "payment")):
        page.goto(f"/admin/studies/unwatched/{tab}")
        check_when(page, "Nobody has", f"{name}-empty")


def test_the_dashboard_moves_and_leaves_focus_and_typing_alone(page, server):
    page.goto("/admin/studies/watched/")
    check_when(page, "There is no column 'gap'.", "dashboard-full")
    expect(page.locator("#under-way")).to_have_text("0")
    page.get_by_label("How many").fill("17")
    cancel = page.get_by_role("button", name="Cancel")
    cancel.focus()
    with server.client() as client:
        Person(client, "watched")
    expect(after_an_update(page).locator("#under-way")).to_have_text("1")
    expect(cancel).to_be_focused()
    expect(page.get_by_label("How many")).to_have_value("17")

    page.route("**/live/", lambda route: route.abort())
    check_when(after_an_update(page), "The server cannot be reached", "dashboard-error")
    page.unroute("**/live/")
    expect(after_an_update(page).locator("#connection")).to_be_empty()

    # Each form still works after the updates, with a token that came in them.
    cancel.click()
    expect(page.get_by_text("The job is cancelled.")).to_be_visible()
    for button, state in (("Pause", "Paused"), ("Resume", "Open"), ("Close the study", "Closed")):
        press(page, button)
        expect(page.locator("#state .badge")).to_have_text(state)


def test_someone_is_restored_and_someone_withdrawn(page):
    page.goto("/admin/studies/watched/people/")
    check_when(page, "Typed <img src=x", "people-full")
    page.goto("/admin/studies/watched/people/?list=first&search=P0002")
    check_when(page, "could not be read", "people-error")
    page.get_by_role("link", name="P0002").click()
    check_when(page, "<img src=x onerror=alert(1)> in the", "person-full")
    page.get_by_label("Reason").fill(" ")
    press(page, "Restore")
    check_when(page, "needs a reason", "person-error")
    page.get_by_label("Reason").fill("A misunderstanding")
    press(page, "Restore")
    expect(page.locator("#who .badge")).to_have_text("Usable")

    page.get_by_role("link", name="Withdraw this person").click()
    page.get_by_label("To confirm").fill("yes")
    press(page, "Erase for good")
    check_when(page, "Nothing was erased", "withdraw-error")
    page.get_by_label("To confirm").fill("P0002")
    press(page, "Erase for good")
    check_when(page, "This person was withdrawn", "person-empty")


def test_payment_is_compared_listed_and_reviewed(page):
    page.goto("/admin/studies/watched/payment/")
    file = {"name": "export.csv", "mimeType": "text/csv", "buffer": SUBMISSIONS}
    page.get_by_label("demographic data").set_input_files(file)
    press(page, "Compare")
    check_when(page, "but stopped partway here", "payment-full")
    page.get_by_label("A line for each bonus").fill("person-0,1.50\nnobody,2")
    press(page, "Download bonuses")
    check_when(page, "Line 2: nobody", "payment-error")
    page.get_by_label("Amount for each").fill("0.75")
    press(page, "Fill the list")
    with page.expect_download() as download:
        press(page, "Download bonuses")
    assert download.value.path().read_text().startswith("person-0,0.75\n")

    page.get_by_role("link", name="Look at that payment").click()
    check_when(page, "Florp will not send it again", "payment-review-error")
    press(page, "It went through")
    expect(page.get_by_text("Accepted by Prolific")).to_be_visible()
    page.goto(f"/admin/studies/watched/payment/{int(page.url.split('/')[-2]) + 1}/")
    check_when(page, "Pay them another bonus", "payment-review-full")
