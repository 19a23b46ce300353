"""A participant loses nothing to a reload, a slip of the thumb, a second tab or an input method."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import load_studies
from tests.browser.participant import ANSWERS, PATIENCE_MS
from tests.browser.test_connection import NO_HEARTBEAT
from tests.browser.test_typing import MEMORY_QUESTION, check
from tests.deployment import wait_for
from tests.experiments.operations.annotation.studies import BLOCK, SENTENCES
from tests.studies import CONSENT, write_study

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]
expect.set_options(timeout=PATIENCE_MS)

NEW_START = "Start as a different person"
READING = {
    "name": "main",
    "task": "reading",
    "items": "reading.csv",
    "options": {"text": "{s}", "memory": "m"},
}


@pytest.fixture(scope="module")
def studies(server, tmp_path_factory):
    home = tmp_path_factory.mktemp("care")
    files = {"sentences.csv": SENTENCES, "reading.csv": "s,m\nThe kettle broke.,kettle|pocket\n"}
    keys = {
        "care-closing": {"recruitment": {"platform": "prolific", "completion_code": "DONE"}},
        "care-annotating": {"blocks": [CONSENT, BLOCK]},
        "care-memory": {"blocks": [READING], "recruitment": {"id_parameter": "id"}},
    }
    load_studies(server, [write_study(home / slug, files, slug=slug, **each) for slug, each in keys.items()])


def comes_back(person):
    person.page.evaluate("dispatchEvent(new Event('focus'))")


def confirms_a_word_as_safari_does(person):
    person.looks()
    enter = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    browser = person.page.context.new_cdp_session(person.page)
    browser.send("Input.dispatchKeyEvent", enter | {"type": "keyDown", "text": "\r"})
    browser.send("Input.dispatchKeyEvent", enter | {"type": "keyUp"})
    person.looks()


def test_a_half_filled_questionnaire_survives_a_reload(visit):
    person = visit("form").starts()
    page = person.page
    page.get_by_label("Your age").fill("3")
    page.get_by_label("Right").check()
    page.get_by_label("Anything else").fill("Two lines\nof <b>text</b>")
    page.reload()
    expect(page.get_by_label("Your age")).to_have_value("3")
    expect(page.get_by_label("Right")).to_be_checked()
    person.clicks("Clear choice")
    page.reload()
    page.get_by_label("Your age").fill("34")
    person.clicks("Continue")
    assert person.responses() == ["34", "", "", "Two lines\nof <b>text</b>"]
    assert "Two lines" not in page.evaluate("JSON.stringify(localStorage)")


def test_declining_asks_once_more(visit):
    person = visit("recruited").starts()
    person.clicks("I do not agree")
    person.sees("Leave the study?")
    check(person, "declining")
    person.clicks("Go back", "I agree to take part")
    person.page.get_by_label("Yes", exact=True).wait_for()
    assert person.participation["status"] == "started"


def test_an_annotator_who_declined_can_reconsider_on_the_same_page(enter):
    person = enter("care-annotating", "A1")
    person.clicks("I do not agree", "Yes, leave the study", "I have changed my mind")
    person.starts().clicks("I agree to take part")
    person.is_at(1, 3)


def test_the_next_person_at_a_computer_gets_a_start_of_their_own(visit):
    person = visit("short").starts()
    person.rates(1, 1, 1, 1)
    first = person.participation["participation"]
    person.sees("SHORT1")
    check(person, "new-start")
    person.clicks(NEW_START)
    person.starts().rates(2, 2, 2, 2)
    assert person.responses() == ["2"] * 4 and person.participation["participation"] == first + 1


def test_a_memory_question_has_its_own_time_and_a_link_with_an_id_has_no_new_start(studies, visit):
    person = visit("care-memory", "?id=ann").starts()
    person.sees("The kettle broke.")
    with person.page.expect_request(lambda sent: "kettle" in (sent.post_data or "")) as sent:
        person.presses("Enter")
        person.sees(MEMORY_QUESTION)
        person.clicks("kettle")
    person.responses()
    (answer,) = sent.value.post_data_json["answers"]
    assert [float(row["rt_ms"]) for row in person.rows] == [answer["rt_ms"], answer["memory_rt_ms"]]
    assert person.button(NEW_START).count() == 0


@pytest.mark.parametrize("is_offline", [False, True], ids=["by the server", "with no connection"])
def test_a_tab_that_is_behind_catches_up(visit, is_offline):
    ahead = visit("short").starts()
    behind = visit("short", beside=ahead, script=NO_HEARTBEAT)
    behind.is_at(1, 4)
    if is_offline:
        ahead.page.context.route(ANSWERS, lambda route: route.abort())
    ahead.rates(1, 2)
    unsent = r"Object.keys(localStorage).filter((key) => /:\d+$/.test(key)).length"
    ahead.page.wait_for_function(f"() => {unsent} === {2 if is_offline else 0}")
    comes_back(behind)
    behind.is_at(3, 4)
    ahead.page.context.unroute(ANSWERS)
    behind.rates(3, 4)
    assert behind.responses() == ["1", "2", "3", "4"]


def test_a_closed_study_says_so_at_once_but_lets_someone_under_way_go_on(studies, visit, api):
    first = visit("care-closing", "?PROLIFIC_PID=ann").starts()
    first.rates(1)
    wait_for(lambda: first.rows)
    api.post("studies/care-closing/close")
    late = visit("care-closing", "?PROLIFIC_PID=bob")
    late.sees("This study is not open")
    check(late, "closed")
    expect(late.page.get_by_role("link", name="Return to app.prolific.com")).to_be_visible()
    visit("care-closing", "?PROLIFIC_PID=ann").is_at(2, 6)


def test_safaris_composing_enter_does_nothing_in_any_field(visit, enter):
    person = visit("form").starts()
    person.page.get_by_label("Your age").fill("34")
    confirms_a_word_as_safari_does(person)
    expect(person.page.get_by_label("Your age")).to_be_focused()

    person = visit("typed").starts()
    person.page.get_by_role("textbox").fill("思う")
    confirms_a_word_as_safari_does(person)
    assert person.page.get_by_text(MEMORY_QUESTION).count() == 0

    person = enter("care-annotating", "A2")
    person.clicks("I agree to take part")
    person.page.locator("#box").fill("#場所")
    confirms_a_word_as_safari_does(person)
    assert person.page.locator("#box").input_value() == "#場所"
