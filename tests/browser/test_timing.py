"""Timed screens, deadlines and feedback, and what a reload or a hidden tab does to them."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import check_screen
from tests.browser.chromium import DESKTOP, PHONE, load_studies
from tests.browser.participant import ANSWERS, PATIENCE_MS
from tests.browser.robot import take
from tests.deployment import wait_for
from tests.studies import write_study

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]
expect.set_options(timeout=PATIENCE_MS)

ITEMS = "prime,target,truth\nfirst prime,ONE,Yes\nsecond prime,TWO,No\n"
PRACTICE = "accept_sure,accept_tick,accept_why,accept_case\n40..60,b;a,rain,May\n"
DECIDE = {
    "task": "forced_choice",
    "options": {"text": "{target}", "labels": ["Yes", "No"], "answer": "truth"},
}
SLIDE = {"name": "sure", "task": "slider", "options": {"prompt": "How sure?", "low": "לא", "high": "כן"}}
TICK = {"name": "tick", "task": "multi_select", "options": {"labels": ["א", "ב"], "prompt": "מה?", "min": 1}}
TYPE = {"name": "why", "task": "text", "options": {"prompt": "Why?", "min_length": 3}}
LABELLED = {"name": "rate", "task": "likert", "options": {"prompt": "טוב?", "labels": ["רע", "טוב"]}}
MANY = {"name": "tick", "task": "multi_select", "options": {"labels": ["a", "b"], "prompt": "Which?"}}
CASED = {"name": "case", "task": "forced_choice", "options": {"labels": ["May", "may"], "prompt": "A month?"}}
GUESS = {"task": "hsp", "options": {"text": "{prime} ___", "answer": "target", "memory": "words"}}
PRIME = {"show": {"text": "{prime}"}, "duration": 1000}
TRIALS = {
    "primed": [{"fixation": 100}, PRIME, DECIDE | {"keys": ["f", "j"]}, SLIDE],
    "hurried": [DECIDE | {"keys": ["left", "right"], "timeout": "{deadline}", "feedback": True}],
    "glimpsed": [PRIME | {"duration": 100} | DECIDE | {"respond": "after_playback"}],
    "together": [{"questions": [DECIDE, SLIDE, TICK, TYPE | {"required": False}]}],
    "typed-in": [TYPE | {"show": {"text": "{prime}"}}],
    "told": [each | {"feedback": True} for each in (SLIDE, MANY, TYPE, CASED)],
    "recalled": [GUESS | {"timeout": "{deadline}", "feedback": True}],
    "right-to-left": [{"show": {"text": "שלום"}}, DECIDE, SLIDE, TICK, TYPE, LABELLED],
}
# What each frame is about to paint, as it changes.
WATCH = """
window.painted = [];
const note = () => {
  const text = document.querySelector(".cross") ? "+" : document.querySelector(".stimulus")?.innerText;
  if (text !== painted.at(-1)) painted.push(text);
};
const {port1, port2} = new MessageChannel();
port1.onmessage = note;
const watch = () => (port2.postMessage(0), requestAnimationFrame(watch));
requestAnimationFrame(watch);
window.hide = (hidden) => {
  Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
};
"""


@pytest.fixture(scope="module", autouse=True)
def studies(server, tmp_path_factory):
    home, folders = tmp_path_factory.mktemp("timing"), []
    for slug, trial in TRIALS.items():
        block = {"name": "main", "items": "items.csv", "order": "fixed", "trial": trial}
        items = ITEMS
        if slug == "hurried":
            items = "target,truth,deadline\nONE,Yes,\nTWO,Yes,\nTHREE,No,200\n"
        elif slug == "recalled":
            items = "prime,target,words,deadline\nfirst prime,ONE,prime|pen,3000\nnext,TWO,next|pen,100\n"
        elif slug == "told":
            block["practice"] = "practice.csv"
        keys = {"language": "he"} if slug == "right-to-left" else {}
        keys |= {"participants_per_list": 20, "blocks": [block]}
        files = {"items.csv": items, "practice.csv": PRACTICE}
        folders.append(write_study(home / slug, files, slug=slug, **keys))
    folders.append(write_study(home / "desktop", slug="desktop", devices=["desktop"]))
    load_studies(server, folders)


def cells(person, *names):
    person.sees("all your answers are saved")
    return [tuple(row[name] for name in names) for row in person.rows]


def decides_and_slides(person, target, key="f"):
    person.sees(target)
    person.presses(key)
    person.page.get_by_role("slider").press("Home")
    person.presses("Enter")


def test_screens_follow_each_other_with_no_blank_frame_and_early_keys_do_nothing(visit):
    person = visit("primed", device=DESKTOP, script=WATCH).starts()
    person.sees("first prime")
    person.presses("j")
    person.page.route(ANSWERS, lambda route: route.abort())
    decides_and_slides(person, "ONE")
    decides_and_slides(person, "TWO", "j")
    person.page.unroute(ANSWERS)
    assert "+|first prime|ONE" in "|".join(map(str, person.page.evaluate("painted")))
    assert cells(person, "response", "times_shown") == [("Yes", "1"), ("0", "1"), ("No", "1"), ("0", "1")]
    assert all(float(row["shown_ms"]) > 990 for row in person.rows)


def test_a_reload_is_counted_and_never_goes_back_past_an_answer(visit):
    person = visit("primed", device=DESKTOP, script=WATCH).starts()
    person.sees("first prime")
    person.page.reload()
    decides_and_slides(person, "ONE")
    person.sees("TWO")
    person.presses("j")
    person.page.get_by_role("slider").press("End")
    person.page.reload()
    expect(person.page.get_by_role("slider")).to_have_attribute("aria-valuenow", "100")
    assert "second prime" not in person.page.evaluate("painted")
    person.clicks("Continue")
    assert cells(person, "response", "times_shown") == [("Yes", "2"), ("0", "2"), ("No", "2"), ("100", "2")]


def test_a_tab_that_is_hidden_during_a_prime_begins_the_trial_again_and_says_so(visit):
    person = visit("primed", device=DESKTOP, script=WATCH).starts()
    person.page.wait_for_function("() => painted.includes('first prime') && !hide(true)")
    expect(person.page.locator("main")).to_have_text("")
    person.page.evaluate("hide(false)")
    decides_and_slides(person, "ONE")
    decides_and_slides(person, "TWO")
    assert [shown for (shown,) in cells(person, "times_shown")] == ["2", "2", "1", "1"]
    assert person.page.evaluate("painted").count("first prime") == 2


def test_feedback_comes_at_once_and_a_miss_has_no_response(visit):
    person = visit("hurried", device=DESKTOP).starts()
    for target, key, verdict in [("ONE", "ArrowLeft", "Correct"), ("TWO", "ArrowRight", "Not quite")]:
        person.sees(target)
        person.presses(key)
        person.sees(verdict)
    person.sees("Too slow")
    person.presses("ArrowRight")
    assert cells(person, "response", "correct", "timed_out") == [
        ("Yes", "1", "0"),
        ("No", "0", "0"),
        ("", "0", "1"),
    ]
    assert person.rows[2]["rt_ms"] == ""


def test_what_is_shown_goes_after_its_duration_and_the_question_stays(visit):
    person = visit("glimpsed").starts()
    for prime in ("first prime", "second prime"):
        expect(person.page.locator(".over")).to_have_text(prime)
        expect(person.page.get_by_text(prime)).to_be_hidden()
        person.clicks("No")
    assert all(float(shown) > 90 for (shown,) in cells(person, "shown_ms"))


def test_answers_on_one_screen_can_be_changed_are_checked_and_outlast_a_reload(visit):
    person = visit("together").starts()
    page = person.page
    person.clicks("Yes", "No", "Continue")
    expect(page.locator(".problem:not(:empty)")).to_have_text(
        ["Please answer this question.", "Please choose at least 1."]
    )
    expect(page.get_by_role("slider")).to_be_focused()
    check_screen(person)
    page.get_by_role("slider").hover()
    page.mouse.down()
    page.get_by_role("slider").dispatch_event("pointercancel")
    page.mouse.up()
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not rated yet")
    page.get_by_role("slider").press("End")
    page.get_by_label("ב").check()
    page.get_by_label("Why?").fill("ab")
    page.reload()
    expect(person.button("No")).to_have_attribute("aria-pressed", "true")
    person.clicks("Continue")
    person.sees("at least 3 characters")
    page.get_by_label("Why?").fill("")
    person.clicks("Continue")
    person.is_at(2, 2)
    take(person, by_keys=True)
    assert [response for (response,) in cells(person, "response")][:5] == ["No", "100", "0", "1", ""]


def test_pasting_is_counted_and_composing_is_typing(visit):
    person = visit("typed-in", device=DESKTOP).starts()
    page, browser = person.page, person.page.context.new_cdp_session(person.page)
    page.keyboard.type("abc")
    for keys in ("Control+a", "Control+c", "Control+v", "End", "Control+v", "Enter"):
        person.presses(keys)
    person.is_at(2, 2)
    browser.send("Input.imeSetComposition", {"text": "にほ", "selectionStart": 2, "selectionEnd": 2})
    browser.send("Input.insertText", {"text": "日本"})
    page.keyboard.insert_text(" as dictated")
    person.presses("Enter")
    assert cells(person, "response", "pasted_characters") == [("abcabc", "6"), ("日本 as dictated", "0")]


@pytest.mark.parametrize("by_keys", [True, False])
def test_every_task_works_from_right_to_left(visit, by_keys):
    person, seen = visit("right-to-left", device=DESKTOP if by_keys else PHONE), set()

    def look(screen):
        if screen["kinds"] == ["[role=slider]"]:
            low, high = (person.page.locator(end).bounding_box()["x"] for end in ("#low", "#high"))
            assert low > high
        if not by_keys and screen["text"] not in seen:
            seen.add(screen["text"])
            check_screen(person)

    take(person, by_keys=by_keys, look=look)
    assert [response for (response,) in cells(person, "response")][:6] == [
        "No",
        "100",
        "0",
        "1",
        "a typed answer",
        "2",
    ]


def test_a_phone_is_told_which_devices_a_study_takes(visit):
    person = visit("desktop")
    person.sees("a laptop or desktop computer")
    check_screen(person)
    assert person.researcher.get("studies/desktop/participations").json()["participations"] == []
    visit("desktop", device=DESKTOP).starts()


def test_feedback_in_the_browser_agrees_with_the_servers_marks(visit):
    person = visit("told", device=DESKTOP).starts()
    page = person.page
    for shown, keys, verdict in [
        ("How sure?", ["Tab", "ArrowRight", "Enter"], "right"),
        ("Which?", ["1", "2", "Enter"], "right"),
        ("Why?", [*"Rain.", "Enter"], "right"),
        ("A month?", ["2"], "wrong"),
    ]:
        person.sees(shown)
        person.presses(*keys)
        expect(page.locator(".feedback")).to_have_class(f"feedback {verdict}")
    person.is_at(1, 2)
    wait_for(lambda: person.rows)
    assert [row["correct"] for row in person.rows if row["element"] != "2"] == ["1", "1", "1", "0"]


def test_a_memory_question_is_a_screen_of_its_own_with_no_deadline(visit):
    person = visit("recalled", device=DESKTOP).starts()
    person.sees("first prime")
    person.presses(*"one", "Enter")
    expect(person.page.locator(".feedback")).to_have_class("feedback right")
    person.sees("Which word was in the previous sentence?")
    person.page.wait_for_timeout(3000)
    person.clicks("prime")
    assert person.responses() == ["one", "prime", ""]
    assert [row["timed_out"] for row in person.rows] == ["0", "0", "1"]
    assert float(person.rows[0]["rt_ms"]) < 3000 < float(person.rows[1]["rt_ms"])
