"""What an annotator or adjudicator did is what the server holds, and no label changes unseen."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import PHONE, load_studies
from tests.browser.participant import ANSWERS, PATIENCE_MS, Participant
from tests.browser.test_annotation import corpus, labels
from tests.browser.test_connection import NO_HEARTBEAT
from tests.browser.workplace import LAPTOP, check_page, sign_in_link
from tests.experiments.operations.annotation.studies import BLOCK, target
from tests.experiments.task_types.roles.studies import PREDICATES, srl
from tests.studies import CONSENT, MAIN, Person, write_study

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]
expect.set_options(timeout=PATIENCE_MS)

FILES = {
    "sentences.csv": "tokens,targets\n"
    "We sat on the grass by the mill .,3; 6\nShe ran to it .,3\nAt dusk .,1\n"
}
TWO_PREDICATES = PREDICATES + "The butter melted,melted,melt.01,The butter,\n"
RATINGS = MAIN | {"annotation": True, "fillers": None, "lists": {}, "items": "fillers.csv"}


@pytest.fixture(scope="module")
def studies(server, tmp_path_factory):
    home = tmp_path_factory.mktemp("keeps-work")
    keys = {
        **{
            f"keep-{name}": {"files": FILES, "blocks": [BLOCK]}
            for name in ("snacs", "undo", "file", "note", "rows")
        },
        "keep-consent": {"files": FILES, "blocks": [CONSENT, BLOCK]},
        "keep-marked": srl(TWO_PREDICATES, spans="marked"),
        "keep-given": srl(TWO_PREDICATES),
        "keep-ratings": {"blocks": [RATINGS]},
    }
    load_studies(server, [write_study(home / slug, slug=slug, **each) for slug, each in keys.items()])


@pytest.fixture(scope="module")
def adjudicator(server, browser):
    page = browser.new_context(**LAPTOP).new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.goto(sign_in_link(server, "careful-adjudicator", superuser=True))

    def opens(slug, path=""):
        page.goto(f"{server.url}/admin/studies/{slug}/annotation/{path}")
        return Participant(page, slug)

    yield opens
    page.context.close()


@pytest.fixture
def answers(studies, api):
    """An annotator's answer to the first item, by the protocol."""

    def answers(slug, name, response):
        link = api.post(f"studies/{slug}/annotators", json={"name": name}).json()["link"]
        Person(api, slug, params={"invitation": link.partition("=")[2]}).answer(
            (1, response)
        ).raise_for_status()

    return answers


def shows(person, *expected):
    expect(person.page.locator(".given")).to_have_text(list(expected))


def two_devices_at_a_labelled_sentence(enter, name):
    laptop = enter("keep-snacs", name)
    laptop.page.add_init_script(NO_HEARTBEAT)
    laptop.is_at(1, 3)
    laptop.types("loc\nloc\n")
    laptop.is_at(2, 3)
    laptop.sees("All saved")
    laptop.page.reload()
    phone = enter("keep-snacs", name, PHONE)
    for device in (laptop, phone):
        device.is_at(2, 3)
        device.types("@1\n")
        device.is_at(1, 3)
    phone.types("goal\n")
    phone.sees("All saved")
    return laptop, phone


def test_a_stale_tab_is_redrawn_and_its_second_change_builds_on_the_phones(enter, api):
    laptop, _ = two_devices_at_a_labelled_sentence(enter, "Stale")
    laptop.types("path\n")
    laptop.sees("was changed in another tab or on another device")
    shows(laptop, "Goal", "Locus")
    check_page(laptop.page, "annotation-conflict")
    laptop.presses("ArrowRight")
    laptop.types("time\n")
    laptop.sees("All saved")
    assert corpus(api, "keep-snacs", "?annotator=Stale")[0] == "3=Goal; 6=Time"


def test_changes_made_offline_overwrite_nothing_and_can_be_put_back(enter, api):
    laptop, _ = two_devices_at_a_labelled_sentence(enter, "Offline")
    laptop.page.route(ANSWERS, lambda route: route.abort())
    laptop.types("path\ntime\n")
    laptop.sees("1 answer still to send")
    laptop.page.goto("about:blank")
    laptop.page.unroute(ANSWERS)
    laptop.page.go_back()
    laptop.sees("1 change not saved")
    assert corpus(api, "keep-snacs", "?annotator=Offline")[0] == "3=Goal; 6=Locus"
    laptop.clicks("Look at it")
    shows(laptop, "Goal", "Locus")
    laptop.clicks("Use mine instead")
    shows(laptop, "Path", "Time")
    laptop.sees("All saved")
    assert corpus(api, "keep-snacs", "?annotator=Offline")[0] == "3=Path; 6=Time"


def test_a_tab_shows_the_other_devices_change_when_the_annotator_comes_back_to_it(enter):
    laptop, _ = two_devices_at_a_labelled_sentence(enter, "Back")
    laptop.page.evaluate("dispatchEvent(new Event('focus'))")
    shows(laptop, "Goal", "Locus")


def test_a_half_labelled_sentence_follows_the_annotator_to_another_device(enter):
    laptop = enter("keep-snacs", "Half")
    laptop.is_at(1, 3)
    laptop.types("goal\n")
    laptop.sees("All saved")
    shows(enter("keep-snacs", "Half", PHONE), "Goal")


def test_a_note_in_the_box_is_not_called_saved_and_is_kept_on_moving_away(enter):
    person = enter("keep-snacs", "Typing")
    person.is_at(1, 3)
    person.types("#Is it a place?")
    person.sees("Not entered yet")
    person.clicks("Next ›")
    person.is_at(2, 3)
    person.sees("All saved")
    enter("keep-snacs", "Typing", PHONE).sees("note: Is it a place?")


def test_a_half_finished_revision_can_be_discarded(enter):
    person = enter("keep-snacs", "Discard")
    person.is_at(1, 3)
    person.types("loc\nloc\n@1\n+1\n")
    person.clicks("Next ›", "Discard the change")
    expect(person.page.locator(".target")).to_have_count(2)
    person.clicks("Next ›")
    person.is_at(2, 3)


def test_removing_a_sentences_only_target_is_stored(enter, api):
    person = enter("keep-snacs", "Remove")
    person.is_at(1, 3)
    person.types("loc\nloc\ngoal\n@2\n-\n")
    person.sees("No word is marked in this sentence.")
    person.sees("All saved")
    assert corpus(api, "keep-snacs", "?annotator=Remove")[1] == ""


def test_the_last_missing_label_ends_the_sentence_after_a_target_was_added(enter, api):
    person = enter("keep-snacs", "Add")
    person.is_at(1, 3)
    person.types("+8\ntopic\nloc\npath\ngoal\n")
    person.sees("All saved")
    assert corpus(api, "keep-snacs", "?annotator=Add")[:2] == ["3=Locus; 6=Path; 8=Topic", "3=Goal"]


def test_marked_spans_are_stored_when_next_is_pressed(enter):
    person = enter("keep-marked", "A1")
    person.sees("Which sense")
    person.presses("1", " ", "0")
    person.clicks("Next ›")
    person.is_at(2, 2)
    person.sees("All saved")
    assert [(row["span"], row["response"]) for row in person.rows] == [("", "break.01"), ("1..2", "ARG0")]


def test_the_bar_shows_the_answer_as_it_now_stands(enter):
    person = enter("keep-given", "A1")
    person.sees("Which sense")
    person.presses("1", "0", "1", "t", "Enter")
    person.is_at(2, 2)
    person.presses("PageUp")
    person.is_at(1, 2)
    person.presses("x")
    expect(person.page.locator(".tag").first).to_have_text("none")
    assert "ARG0" not in person.page.get_by_role("navigation").text_content()


def test_whoever_declined_can_change_their_mind_by_a_new_link(enter, api):
    person = enter("keep-consent", "A1")
    token = person.page.evaluate(
        "JSON.parse(Object.entries(localStorage).find(([name]) => name.endsWith(':token'))[1])"
    )
    api.post(f"participations/{token}/finish", json={"declined": True})
    api.post("studies/keep-consent/annotators/revoke", json={"name": "A1"})
    again = enter("keep-consent", "A1")
    again.clicks("I agree to take part")
    again.is_at(1, 3)
    assert labels(again) == []


def test_a_row_inserted_in_a_table_without_ids_is_the_only_new_work(enter, api):
    person = enter("keep-rows", "A1")
    person.is_at(1, 3)
    person.types("loc\npath\ngoal\ntime\n")
    person.clicks("Hand in my work")
    person.sees("all your answers are saved")
    longer = {"sentences.csv": FILES["sentences.csv"].replace("\n", "\nOut of it .,1\n", 1)}
    study = {"format": 1, "slug": "keep-rows", "title": "Small", "blocks": [BLOCK]}
    edit = api.put(
        "studies/keep-rows?revision=1&reset_quotas=true", json={"definition": study, "files": longer}
    )
    edit.raise_for_status()
    assert corpus(api, "keep-rows", "?annotator=A1")[1:] == ["3=Locus; 6=Path", "3=Goal", "1=Time"]
    person.page.reload()
    person.page.get_by_role("link", name="Take another set of questions").click()
    person.starts().is_at(1, 1)


def test_undoing_an_override_takes_back_the_target_that_it_added(answers, adjudicator, api):
    for name, role in (("A1", "Goal"), ("A2", "Path")):
        answers("keep-undo", name, {"targets": [target([3], role), target([6], "Locus")]})
    before = corpus(api, "keep-undo")
    judge = adjudicator("keep-undo", "adjudicate/")
    judge.sees("Disputed 1 of 1")
    judge.presses("o")
    judge.page.locator("#box").wait_for()
    judge.page.keyboard.type("+1\ntime\n")
    judge.page.keyboard.press("ArrowRight")
    judge.sees("Every decision is saved.")
    assert corpus(api, "keep-undo")[0] == "1=Time; 3=Goal"
    judge.presses("ArrowLeft")
    with judge.page.expect_response(lambda reply: reply.request.method == "POST"):
        judge.presses("u")
    assert corpus(api, "keep-undo") == before


def test_no_digit_picks_a_card_where_the_answers_are_ratings(answers, adjudicator, api):
    answers("keep-ratings", "A1", 2)
    answers("keep-ratings", "A2", 1)
    judge = adjudicator("keep-ratings", "adjudicate/")
    judge.sees("Disputed 1 of 1")
    check_page(judge.page, "adjudication-ratings")
    judge.presses("1", "b")
    judge.sees("Every decision is saved.")
    (case,) = api.get("studies/keep-ratings/cases?state=decided").json()["cases"]
    assert case["decision"][0]["label"] == "1"


def test_the_download_stops_where_unanimous_labels_would_be_left_out(answers, adjudicator):
    for name in ("A1", "A2"):
        answers("keep-file", name, {"targets": [target([3], "Goal"), target([6], "Path")]})
    judge = adjudicator("keep-file")
    judge.clicks("CoNLL-U-Lex")
    judge.sees("2 cases still to decide, 2 of them unanimous.")
    check_page(judge.page, "corpus-unfinished")
    with judge.page.expect_download() as download:
        judge.page.get_by_role("link", name="Download it as it is").click()
    assert "p.Goal" not in download.value.path().read_text()
    judge.clicks("Accept the 2 unanimous first")
    with judge.page.expect_download() as download:
        judge.clicks("CoNLL-U-Lex")
    assert "p.Goal" in download.value.path().read_text()


def test_a_case_with_a_note_is_not_accepted_with_the_unanimous(answers, adjudicator):
    for name, note in (("A1", ""), ("A2", "The guidelines are unclear.")):
        answers("keep-note", name, {"targets": [target([3], "Goal", note=note), target([6], "Path")]})
    judge = adjudicator("keep-note")
    judge.clicks("Accept the 1 unanimous")
    judge.page.get_by_role("link", name="Adjudicate", exact=True).click()
    judge.sees("The guidelines are unclear.")
