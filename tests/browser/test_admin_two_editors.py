"""Two people, or two devices, at one draft."""

import random
import re
from itertools import count

import pytest
from playwright.sync_api import expect

from experiments.spec.files.archive import pack
from experiments.spec.files.examples import example_files
from tests.browser.designing import press, researchers, saved, stored, upload  # noqa: F401
from tests.browser.workplace import check_page
from tests.studies import FILLERS, Person

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow]
STUDIES = count(1)


@pytest.fixture
def pair(server, api, researchers):  # noqa: F811
    """Ann's and Bo's tabs, at the draft of a study that is open."""
    ann, bo = (researchers(name).new_page() for name in ("ann", "bo"))
    files, ann.slug = example_files("likert"), f"shared-{next(STUDIES)}"
    files["study.yaml"] = re.sub(rb"slug: \S+", f"slug: {ann.slug}".encode(), files["study.yaml"])
    assert api.post("studies?open=true", files={"file": ("study.zip", pack("study", files))}).is_success
    for page in (ann, bo):
        page.goto(f"{server.url}/admin/studies/{ann.slug}/design/")
    yield ann, bo
    for page in (ann, bo):
        page.context.set_offline(False)
        page.close()


def retitle(page, title):
    press(page, "2. Pages")
    page.get_by_label("Title").fill(title)
    saved(page)


def names(page):
    return [block["name"] for block in stored(page)[0]["blocks"]]


def test_an_upload_after_someone_elses_save_is_kept(pair):
    ann, bo = pair
    retitle(ann, "By Ann")
    upload(bo, "Replace the table: Fillers", "new.csv", FILLERS.encode())
    expect(bo.get_by_role("cell", name="A plain filler.")).to_be_visible()
    saved(bo)
    definition, files = stored(bo)
    assert (definition["title"], files["new.csv"]) == ("By Ann", FILLERS.encode())


def test_an_upload_waits_for_the_connection_and_is_not_called_saved(pair):
    ann, _ = pair
    ann.get_by_label("Points").fill("9")
    saved(ann)
    ann.context.set_offline(True)
    upload(ann, "Replace the table: Fillers", "fillers.csv", FILLERS.encode())
    expect(ann.locator("#saved")).to_have_text("Not saved")
    ann.context.set_offline(False)
    saved(ann)
    assert stored(ann)[1]["fillers.csv"] == FILLERS.encode()


def test_a_table_that_someone_has_just_replaced_is_replaced_again_only_on_a_yes(pair):
    ann, bo = pair
    upload(ann, "Replace the table: Fillers", "fillers.csv", FILLERS.encode())
    saved(ann)
    bo.once("dialog", lambda dialog: dialog.dismiss())
    upload(bo, "Replace the table: Fillers", "fillers.csv", b"sentence\nThe filler of Bo.\n")
    expect(bo.get_by_role("cell", name="A plain filler.")).to_be_visible()
    assert stored(bo)[1]["fillers.csv"] == FILLERS.encode()


def test_pages_rules_and_a_tasks_settings_are_joined(pair):
    for page, rule in zip(pair, ("Same answer", "Trials that are too fast"), strict=True):
        page.context.set_offline(True)
        press(page, "2. Pages")
        press(page, "Add a page")
        page.get_by_label("Text", exact=True).last.fill(rule)
        press(page, "3. Participants")
        press(page, "Add a rule")
        page.get_by_label("Rule", exact=True).last.select_option(rule)
    ann, bo = pair
    press(bo, "1. Stimuli")
    bo.get_by_label("Points").fill("9")
    for page in pair:
        page.context.set_offline(False)
        saved(page)
    definition, files = stored(ann)
    assert {files[block["page"]] for block in definition["blocks"][-2:]} == {
        b"Same answer",
        b"Trials that are too fast",
    }
    assert {"same_answer", "rt_floor"} <= {rule["rule"] for rule in definition["validation"]}
    assert [block["options"]["points"] for block in definition["blocks"] if "task" in block] == ["9"]


def test_discard_names_whose_work_it_erases(pair):
    ann, bo = pair
    retitle(ann, "By Ann")
    bo.get_by_label("Points").fill("9")
    saved(bo)
    bo.once("dialog", lambda dialog: dialog.dismiss())
    with bo.expect_event("dialog") as asked:
        press(bo, "Discard changes")
    assert "also erases the changes of ann." in asked.value.message


def test_a_duplicate_has_the_draft(pair):
    ann, _ = pair
    ann.get_by_label("Points").fill("9")
    with ann.expect_navigation():
        press(ann, "Duplicate")
    expect(ann.get_by_label("Points")).to_have_value("9")


def test_saving_goes_on_after_signing_in_again_in_another_tab(pair, server):
    ann, _ = pair
    script = (
        "from django.contrib.auth.models import User\n"
        "from annotation_site.sign_in_links import sign_in_path\n"
        "print(sign_in_path(User.objects.get(username='ann')))"
    )
    link = server.run("manage", "shell", "-v0", "-c", script).stdout.strip()
    (tab := ann.context.new_page()).goto(server.url + link)
    tab.close()
    retitle(ann, "Still saved")
    assert stored(ann)[0]["title"] == "Still saved"


def test_a_removed_block_comes_back_with_its_text(pair):
    ann, _ = pair
    before = stored(ann)
    press(ann, "2. Pages")
    press(ann, "Remove instructions")
    saved(ann)
    assert "instructions" not in names(ann)
    check_page(ann, "design-removed")
    press(ann, "Undo removing instructions")
    saved(ann)
    assert stored(ann)[0] == before[0]
    assert stored(ann)[1]["instructions.md"] == before[1]["instructions.md"]


def test_removing_a_page_that_someone_has_rewritten_is_put_to_the_second(pair):
    ann, bo = pair
    for page in pair:
        press(page, "2. Pages")
    ann.get_by_label("Text", exact=True).nth(1).fill("An hour's work.")
    saved(ann)
    press(bo, "Remove instructions")
    expect(bo.get_by_role("row", name="(removed) An hour's work.")).to_be_visible()
    press(bo, "Take theirs")
    saved(bo)
    assert stored(bo)[1]["instructions.md"] == b"An hour's work."


def test_review_lists_the_changes_and_a_typo_keeps_the_people(pair, server):
    ann, _ = pair
    with server.client() as api:
        Person(api, ann.slug)
    old = ann.get_by_label("Low", exact=True).input_value()
    ann.get_by_label("Low", exact=True).fill("Very bad")
    press(ann, "5. Review")
    expect(ann.get_by_role("row", name=f"Low {old} Very bad")).to_be_visible()
    press(ann, "Apply the changes")
    expect(ann.get_by_text("To go on, choose one of the two.")).to_be_visible()
    check_page(ann, "design-correction")
    ann.get_by_label("This only corrects a typo").check()
    press(ann, "Apply the changes")
    expect(ann.get_by_text("Your changes apply.")).to_be_visible()
    ann.get_by_role("link", name="Log", exact=True).click()
    expect(ann.get_by_text("That keeps 1 participant on list 1.")).to_be_visible()


def test_a_study_is_archived_and_then_deleted_on_confirmation(pair, server):
    ann, _ = pair
    ann.get_by_role("link", name="Dashboard", exact=True).click()
    press(ann, "Close and archive")
    expect(ann.get_by_text("The study is archived.")).to_be_visible()
    ann.goto(f"{server.url}/admin/")
    expect(ann.get_by_text(f"{ann.slug} ·")).to_have_count(0)
    ann.get_by_role("link", name="archived stud").click()
    expect(ann.get_by_text(f"{ann.slug} ·")).to_be_visible()
    ann.goto(f"{server.url}/admin/studies/{ann.slug}/")
    check_page(ann, "dashboard-archived")
    ann.get_by_role("link", name="Delete…").click()
    check_page(ann, "delete-study")
    ann.get_by_label("To confirm").fill(ann.slug)
    press(ann, "Delete for good")
    expect(ann.get_by_text("is deleted.")).to_be_visible()


class Device:
    """A tab at the step Pages, whose connection works, is down, or loses the server's replies."""

    def __init__(self, page):
        self.page, self.connection = page, "up"
        page.route("**/state", self._route)
        page.on("dialog", lambda dialog: dialog.accept())
        press(page, "2. Pages")

    def _route(self, route):
        if self.connection == "up":
            return route.continue_()
        if self.connection == "lossy":
            route.fetch()
        return route.abort()

    def field(self, name):
        if name in ("Title", "Language"):
            return self.page.get_by_label(name)
        card = self.page.locator(
            "section", has=self.page.get_by_role("heading", name=f": {name}", exact=False)
        )
        return card.get_by_label("Text", exact=True).first

    def status(self):
        """Once it has done what it can."""
        status = self.page.locator("#saved")
        expect(status).not_to_have_text("Saving…")
        return status.text_content()

    def reconnect(self):
        self.connection = "up"
        self.page.evaluate("dispatchEvent(new Event('online'))")
        expect(self.page.locator("#notices .error")).to_have_count(0)
        self.status()

    def clashes(self):
        cells = self.page.locator(".conflict tbody tr").evaluate_all(
            "rows => rows.map((row) => [...row.cells].slice(1).map((cell) => cell.textContent))"
        )
        return [tuple(each) for each in cells]


def texts_on_server(page):
    state = page.context.request.get(page.url.partition("#")[0] + "state").json()
    return {*state["pages"].values(), state["definition"]["title"], state["definition"].get("language", "")}


@pytest.mark.parametrize("seed", range(3))
def test_what_is_called_saved_is_stored_and_nothing_is_overwritten_unseen(pair, seed):
    """The model is the set of texts that a page has called saved, less those that someone saw and gave up."""
    rng, devices = random.Random(seed), [Device(page) for page in pair]
    promised, given_up, typed = set(), set(), {device: set() for device in devices}
    numbers = count()

    def edit(device):
        field = device.field(rng.choice(["Title", "Language", "consent", "instructions"]))
        given_up.add(field.input_value())
        field.fill(text := f"de-x{next(numbers)}")
        typed[device].add(text)

    def add_page(device):
        press(device.page, "Add a page")
        device.page.get_by_label("Text", exact=True).last.fill(text := f"Page {next(numbers)}")
        typed[device].add(text)

    def remove_page(device):
        cards = device.page.locator("section", has=device.page.get_by_role("heading", name="Page: page"))
        if cards.count():
            given_up.add(cards.first.get_by_label("Text", exact=True).input_value())
            cards.first.get_by_role("button", name="Remove").click()

    def disconnect(device):
        device.connection = rng.choice(["down", "lossy"])

    def reload(device):
        device.connection = "up"
        device.page.reload()
        typed[device] = set()

    def settle(device):
        while clashes := device.clashes():
            keeps = rng.random() < 0.5
            given_up.update(theirs if keeps else mine for mine, theirs in clashes)
            press(device.page, "Keep mine" if keeps else "Take theirs")
            device.status()

    def check(device):
        if device.status() == "Draft saved":
            promised.update(typed[device])
        assert promised - given_up <= texts_on_server(device.page)

    actions = [*[edit] * 5, *[add_page] * 2, remove_page, *[disconnect] * 2, *[Device.reconnect] * 2, reload]
    for _ in range(40):
        device = rng.choice(devices)
        rng.choice(actions)(device)
        check(device)
        if device.connection == "up":
            settle(device)
            check(device)
    for device in devices:
        device.reconnect()
        settle(device)
        check(device)
    assert len(promised) >= 8
    assert all(texts - given_up <= texts_on_server(pair[0]) for texts in typed.values())


@pytest.mark.parametrize("trouble", ["signed out", "too many uploads"])
def test_a_large_upload_waits_for_a_new_sign_in_or_for_room(pair, trouble):
    ann, _ = pair
    large = b"sentence,note\n" + b"".join(b"Filler %d.,%s\n" % (each, b"x" * 200_000) for each in range(6))
    cookies, busy = ann.context.cookies(), {"code": "busy", "detail": "There are too many uploads."}
    retitle(ann, "By Ann")
    press(ann, "1. Stimuli")
    if trouble == "signed out":
        ann.context.clear_cookies(name="sessionid")
    else:
        ann.route("**/files", lambda route: route.fulfill(status=503, json=busy))
    upload(ann, "Replace the table: Fillers", "fillers.csv", large)
    try:
        expect(ann.get_by_text(trouble)).to_be_visible(timeout=10_000)
    finally:
        ann.context.add_cookies(cookies)
    ann.unroute("**/files")
    saved(ann)
    assert stored(ann)[1]["fillers.csv"] == large


def test_a_form_with_a_large_file_leads_someone_signed_out_to_sign_in(server, researchers):  # noqa: F811
    page = researchers("cy").new_page()
    page.goto(address := f"{server.url}/admin/new/")
    page.context.clear_cookies(name="sessionid")
    upload(page, "The folder, as a zip file", "study.zip", bytes(3 * 2**20))
    press(page, "Upload")
    expect(page.get_by_label("Password")).to_be_visible(timeout=10_000)
    assert page.url == address.replace("/admin/", "/admin/login/?next=/admin/")
