"""Proto-roles and semantic roles, by keyboard alone and on a phone."""

import io

import pytest
from playwright.sync_api import expect

from experiments.spec.files.archive import unpack
from experiments.task_types.roles.prompts import TEMPLATES
from tests.browser.accessibility import check_screen
from tests.browser.chromium import PHONE, load_studies
from tests.browser.participant import PATIENCE_MS, Participant
from tests.browser.workplace import LAPTOP, check_page, sign_in_link
from tests.deployment import read_csv
from tests.experiments.task_types.roles.studies import ARGUMENTS, FRAMES, PREDICATES, protoroles, srl
from tests.studies import write_study

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def studies(server, tmp_path_factory):
    home = tmp_path_factory.mktemp("roles")
    keys = {
        "properties": protoroles(ARGUMENTS + "The <b>twins</b> inherited a boat,inherited,a boat\n"),
        "given": srl(PREDICATES + "The butter melted,melted,melt.01,The butter,\n"),
        "marked": srl(spans="marked"),
    }
    folders = [write_study(home / slug, slug=slug, **each) for slug, each in keys.items()]
    load_studies(server, folders)


def saved(person, *columns):
    person.sees("You have done them all")
    return [" ".join(row[name] for name in columns).strip() for row in person.rows]


def test_properties_are_rated_revised_and_adjudicated_by_keyboard(enter, api, server, browser):
    one = enter("properties", "A1")
    one.sees("by choice")
    one.types("51n2y4")
    one.presses("Enter")
    one.sees("Please answer the marked row first.")
    check_page(one.page, "protoroles")
    one.page.reload()
    expect(one.page.locator(".points [aria-pressed=true]")).to_have_text(["5", "1", "2", "4"])
    one.types("4" * 10)
    one.presses("Enter")
    one.sees("The <b>twins</b>")
    one.presses("PageUp")
    one.is_at(1, 2)
    one.types("3y")
    one.presses("PageDown")
    one.is_at(2, 2)
    one.types("5" * 14)
    one.presses("Enter")
    assert saved(one, "response", "applicable") == ["3 1", "1 0", "2 1", *["4 1"] * 11, *["5 1"] * 14]

    other = enter("properties", "A2", PHONE)
    other.sees("by choice")
    other.looks()
    for place, names in enumerate([["3", "Yes"], ["1", "Yes"], ["2", "Yes"], *[["4"]] * 11]):
        for name in names:
            other.page.get_by_role("group").nth(place).get_by_role("button", name=name).tap()
        if place == 1:
            expect(other.page.locator(".current .ends")).to_be_in_viewport()
            check_page(other.page, "protoroles-phone")
    check_screen(other)
    other.clicks("Continue")
    other.is_at(2, 2)
    other.sees("All saved")

    page = browser.new_context(**LAPTOP).new_page()
    page.goto(sign_in_link(server, "role-adjudicator", superuser=True))
    page.goto(f"{server.url}/admin/studies/properties/annotation/")
    page.get_by_role("link", name="Adjudicate", exact=True).press("Enter")
    judge = Participant(page, "properties")
    judge.sees("Disputed 1 of 1")
    check_page(page, "protoroles-adjudication")
    judge.presses("o")
    expect(page.locator(".points")).to_have_count(1)
    judge.presses("2", "n", "Enter")
    judge.sees("Every decision is saved.")
    page.context.close()
    (row,) = read_csv(api.get("studies/properties/cases/adjudicated.csv").text)
    assert (row["question"], row["response"], row["applicable"]) == ("volition", "2", "0")


def test_given_spans_get_roles_by_keyboard_and_lose_their_numbers_with_the_sense(enter):
    person = enter("given", "A1")
    person.sees("Which sense")
    check_page(person.page, "srl-senses")
    person.types("201t")
    person.presses("Escape", "ArrowUp", "Enter")
    expect(person.page.locator(".tag")).to_have_text(["ARGM-TMP"])
    person.types("0")
    person.sees("what ends up broken")
    check_page(person.page, "srl-roles")
    person.presses("Enter")
    person.sees("Please give the selected words a role first.")
    person.presses("c", "1", "Enter")
    person.is_at(2, 2)
    person.presses("Enter", "1", "Enter")
    roles = ["1..2 ARG0", "4..5 C-ARG1", "6 ARGM-TMP"]
    assert saved(person, "span", "response") == ["break.01", *roles, "melt.01", "1..2 ARG1"]


def test_spans_are_marked_by_keyboard_and_by_tapping(enter):
    expected = ["break.01", "1..2 ARG0", "4..5 ARG1"]
    person = enter("marked", "A1")
    person.sees("Which sense")
    person.presses("1", " ", " ", "0", "Shift+ArrowRight", "1", "t", "x", "Enter")
    assert saved(person, "span", "response") == expected

    person = enter("marked", "A2", PHONE)
    person.page.get_by_role("button", name="break.01").tap()
    for first, last, role in (("eggs", "two", "ARG1"), ("The", "cook", "ARG0")):
        for word in (first, last):
            person.page.locator(".word").get_by_text(word, exact=True).tap()
        person.page.get_by_role("button", name=role).tap()
    expect(person.button("Continue")).to_be_in_viewport()
    check_page(person.page, "srl-phone")
    check_screen(person)
    person.clicks("Continue")
    assert saved(person, "span", "response") == expected


def test_a_study_is_made_in_the_editor_with_frame_files_and_a_prompt_of_its_own(server, browser):
    def upload(label, files):
        files = [{"name": name, "mimeType": "text/plain", "buffer": each} for name, each in files.items()]
        page.get_by_label(label).set_input_files(files)

    page = browser.new_context(**LAPTOP).new_page()
    page.goto(sign_in_link(server, "role-designer"))
    page.goto(f"{server.url}/admin/new/")
    page.get_by_role("button", name="Label semantic roles").first.click()
    upload("Upload a table: Items", {"items.csv": PREDICATES.encode()})
    expect(page.get_by_text("The task needs its rolesets.")).to_be_visible()
    upload("Add files: Frames", {"a.xml": FRAMES, "b.xml": b"<frameset>"})
    expect(page.get_by_text("b.xml is no PropBank frame file")).to_be_visible()
    page.get_by_role("button", name="Remove b.xml").click()
    expect(page.frame_locator("#preview").get_by_text("break.02")).to_be_visible()
    page.get_by_label("Guidelines").fill("Be brief.")
    page.get_by_text("Reword the prompts").click()
    expect(page.get_by_label("one_arg")).to_have_value(TEMPLATES["one_arg"])
    page.get_by_label("one_arg").fill("{argumnet}?")
    expect(page.get_by_text("nothing fills {argumnet}")).to_be_visible()
    check_page(page, "srl-editor")
    page.get_by_label("one_arg").fill("{argument}?")
    expect(page.locator(".fault:not(:empty)")).to_have_count(0)
    files = unpack(io.BytesIO(page.request.get(f"{page.url.partition('#')[0]}folder.zip").body()), "")
    page.context.close()
    assert (files["one_arg.txt"], files["guidelines.txt"]) == (b"{argument}?", b"Be brief.")
    assert b"frames: a.xml" in files["study.yaml"]
