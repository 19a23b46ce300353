import pytest
from playwright.sync_api import expect

from experiments.spec.files.examples import example_files, example_names
from tests.browser.designing import begin_from, press, saved, upload
from tests.browser.workplace import LAPTOP, check_page, sign_in_link
from tests.studies import ITEMS, Person, unzipped

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow]


@pytest.fixture(scope="module")
def designer(server, browser):
    context, faults = browser.new_context(**LAPTOP), []
    context.on("weberror", lambda fault: faults.append(fault.error.stack))
    context.new_page().goto(sign_in_link(server, "designer"))
    yield context
    context.close()
    assert not faults


@pytest.fixture
def page(server, designer):
    page = designer.new_page()
    page.goto(f"{server.url}/admin/new/")
    yield page
    for each in designer.pages:
        each.close()


def test_a_pasted_table_is_mended_previewed_and_opened(page, server):
    check_page(page, "design-new")
    press(page, "Rating scale")
    check_page(page, "design-empty")

    page.get_by_text("Paste instead").first.click()
    faulty = ITEMS.replace("Sentence 2 in the active.", "").replace(
        "Sentence 1 in the active.", "<img src=x>"
    )
    page.get_by_label("Paste Items").fill(faulty.replace(",", "\t"))
    press(page, "Use this table")
    expect(page.get_by_role("cell", name="Row 4: 'sentence' is empty")).to_be_visible()
    expect(page.get_by_role("cell", name="<img src=x>")).to_be_visible()
    page.get_by_label("Points").fill("one")
    expect(page.get_by_label("Points")).to_have_attribute("aria-invalid", "true")
    check_page(page, "design-faults")
    saved(page)
    page.reload()
    expect(page.get_by_label("Points")).to_have_value("one")

    upload(page, "Replace the table: Items", "items.csv", ITEMS.encode())
    expect(page.get_by_text("items.csv", exact=True)).to_be_visible()
    page.get_by_label("Points").fill("5")
    preview = page.frame_locator("#preview")
    expect(preview.locator("[role=group] button")).to_have_count(5)
    expect(page.get_by_label("Points")).to_be_focused()
    expect(page.get_by_role("checkbox", name="voice")).to_be_checked()
    page.get_by_label("Preview list").fill("2")
    expect(preview.locator(".stimulus")).to_contain_text("Sentence")
    check_page(page, "design-stimuli")

    press(page, "Next: Pages")
    page.get_by_label("Title").fill("Voice of a café")
    page.get_by_label("Text", exact=True).first.fill("Do you **agree**?")
    expect(preview.locator("strong")).to_have_text("agree")
    press(page, "Add a questionnaire")
    page.get_by_label("Name", exact=True).locator("visible=true").first.fill("native")
    page.get_by_label("Text", exact=True).last.fill("Is English your first language?")
    page.get_by_label("Choices").fill("Yes\nNo")
    saved(page)
    check_page(page, "design-pages")
    press(page, "Remove questions")

    press(page, "Next: Participants")
    page.get_by_label("Platform").select_option("Prolific")
    page.get_by_label("Completion code").fill("007")
    press(page, "Add a rule")
    page.get_by_label("Rule", exact=True).select_option("Same answer")
    check_page(page, "design-participants")
    press(page, "Next: Analyses")
    press(page, "Add an analysis")
    check_page(page, "design-analyses")
    press(page, "Next: Review")
    expect(page.get_by_text("The study costs")).to_be_visible()
    check_page(page, "design-review")
    press(page, "Open the study")
    expect(page.get_by_role("heading", level=1)).to_have_text("Voice of a café")

    with server.client() as api:
        person = Person(api, "voice-of-a-cafe")
        assert [step["points"] for step in person.trials] == [5] * 4
        page.get_by_role("link", name="Design", exact=True).click()
        page.get_by_label("Points").fill("7")
        press(page, "5. Review")
        expect(page.get_by_text("The 1 participant under way will finish the old version.")).to_be_visible()
        press(page, "Apply the changes")
        expect(page.get_by_text("To go on, tick")).to_be_visible()
        check_page(page, "design-editing-open")
        page.get_by_label("Fill those lists again").check()
        press(page, "Apply the changes")
        expect(page.get_by_text("Your changes apply.")).to_be_visible()
        assert person.complete()["code"] == "007"


def test_two_editors_changes_are_joined_and_a_clash_is_put_to_the_second(page, designer):
    begin_from(page, example_files("likert"))
    press(page, "2. Pages")
    other = designer.new_page()
    other.goto(page.url)

    page.get_by_label("Title").fill("First")
    saved(page)
    other.get_by_label("Language").fill("de")
    expect(other.get_by_text("has been editing this study too")).to_be_visible()
    expect(other.get_by_label("Title")).to_have_value("First")
    saved(other)

    page.get_by_label("Language").fill("fr")
    expect(page.get_by_role("row", name="language fr de")).to_be_visible()
    check_page(page, "design-conflict")
    press(page, "Keep mine")
    saved(page)
    other.reload()
    expect(other.get_by_label("Language")).to_have_value("fr")


def test_walking_through_the_editor_leaves_a_folder_as_it_was(page):
    upload(page, "The folder, as a zip file", "study.zip", b"no zip")
    press(page, "Upload")
    expect(page.get_by_text("is no zip file")).to_be_visible()
    check_page(page, "design-bad-zip")
    for task in example_names():
        page.goto(page.url.partition("/admin/")[0] + "/admin/new/")
        begin_from(page, example_files(task))
        for _ in range(4):
            press(page, "Next: ")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download as a folder").click()
        assert unzipped(download.value.path().read_bytes()) == example_files(task)


def test_columns_are_guessed_again_for_another_task_and_words_become_triads(page):
    press(page, "Rating scale")
    upload(page, "Upload a table: Items", "verbs.csv", b"Verb;Class\nthink;a\nknow;a\nwant;b\nsay;c\n")
    expect(page.get_by_text("Florp read 4 rows.")).to_be_visible()
    page.get_by_label("Task", exact=True).select_option("Triad")
    press(page, "Guess the columns again")
    expect(page.frame_locator("#preview").get_by_text("1 of 4")).to_be_visible()
    check_page(page, "design-triads")


def test_a_button_is_reworded_by_a_name_that_is_offered_with_its_english(page):
    press(page, "Example: Triad")
    press(page, "Next: Pages")
    page.get_by_text("Reword the buttons and messages").click()
    press(page, "Add to Wording")
    expect(page.locator("datalist option[value=agree]")).to_have_text("I agree to take part")
    page.get_by_label("Wording: name").fill("agree")
    page.get_by_label("Wording: value").fill("Count me in")
    expect(page.frame_locator("#preview").get_by_role("button", name="Count me in")).to_be_visible()
    check_page(page, "design-wording")
