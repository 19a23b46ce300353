"""Which input counts as an answer, and how it is timed."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP

pytestmark = pytest.mark.xdist_group("browser")

# Notes each screen's first frame and each input's timestamp, then stalls as a slow phone would.
STOPWATCH = """
window.times = [];
let frame;
new MutationObserver((changes) => {
  if (changes.some(({target}) => target.tagName === "MAIN")) requestAnimationFrame((time) => (frame = time));
}).observe(document, {childList: true, subtree: true});
for (const type of ["keydown", "click"]) {
  addEventListener(type, (event) => {
    times.push(Math.round(event.timeStamp - frame));
    for (const until = performance.now() + 60; performance.now() < until; );
  }, true);
}
"""


def key_down(person, **fields):
    """A key that Playwright's keyboard cannot send."""
    person.looks()
    person.page.evaluate(
        """(fields) => ["keydown", "keyup"].forEach((type) =>
             document.activeElement.dispatchEvent(new KeyboardEvent(type, {bubbles: true, ...fields})))""",
        fields,
    )


def test_reaction_time_runs_from_the_frame_to_the_event_s_timestamp(visit):
    person = visit("short", device=DESKTOP, script=STOPWATCH).starts()
    person.rates(1, 2)
    person.clicks("3", "4")
    assert person.responses() == ["1", "2", "3", "4"]
    assert [float(row["rt_ms"]) for row in person.rows] == person.page.evaluate("times.slice(1)")


def test_a_key_that_precedes_the_frame_does_not_answer(visit):
    person = visit("short").starts()
    person.looks()
    person.page.evaluate(
        """async () => {
          const keys = ["1", "2"].map((key) => new KeyboardEvent("keydown", {key}));
          await new Promise((resolve) => setTimeout(resolve, 100));
          dispatchEvent(keys[0]);
          await new Promise(requestAnimationFrame);
          await new Promise(requestAnimationFrame);
          dispatchEvent(keys[1]);
        }"""
    )
    person.rates(5, 6, 7)
    assert person.responses() == ["1", "5", "6", "7"]


def test_a_held_key_answers_once_and_a_fresh_press_answers_again(visit):
    person = visit("short").starts()
    for _ in range(5):
        person.looks()
        person.page.keyboard.down("6")
    person.page.keyboard.up("6")
    person.is_at(2, 4)
    person.rates(2, 2, 6)
    assert person.responses() == ["6", "2", "2", "6"]


def test_enter_neither_gives_consent_nor_runs_through_screens_when_held(visit):
    person = visit("recruited").starts()
    person.presses("Enter", "Enter")
    person.sees("Taking part")
    person.presses("Tab", "Enter")
    person.page.get_by_label("Yes").check()
    person.looks()
    person.page.keyboard.down("Enter")
    person.sees("What to do")
    person.looks()
    person.page.keyboard.down("Enter")
    person.looks()
    person.sees("What to do")


def test_a_double_tap_answers_once(visit):
    person = visit("short").starts()
    box, devtools = person.button("3").bounding_box(), person.page.context.new_cdp_session(person.page)
    spot = {"x": box["x"] + 9, "y": box["y"] + 9, "button": "left", "clickCount": 1}
    # The events carry their own times, so they are 100 ms apart however slowly they are delivered.
    first = person.page.evaluate("Date.now()") / 1000 + 60
    for timestamp in (first, first + 0.1):
        person.looks()
        for kind in ("mousePressed", "mouseReleased"):
            devtools.send("Input.dispatchMouseEvent", spot | {"type": kind, "timestamp": timestamp})
    person.rates(5, 6, 7)
    assert person.responses() == ["3", "5", "6", "7"]


def test_composing_and_shortcuts_do_not_answer_but_other_layouts_do(visit):
    person = visit("short").starts()
    key_down(person, key="1", code="Digit1", isComposing=True)
    key_down(person, key="Process", code="Digit1", keyCode=229)
    key_down(person, key="1", code="Digit1", ctrlKey=True)
    person.presses("8", "0", "Enter", "Space")
    person.is_at(1, 4)
    key_down(person, key="é", code="Digit2")
    key_down(person, key="٣", code="Digit3")
    key_down(person, key="4", code="Numpad4")
    person.rates(5)
    assert person.responses() == ["2", "3", "4", "5"]


def test_nothing_is_preselected_after_an_answer(visit):
    person = visit("short").starts()
    person.looks()
    person.button("4").tap()
    person.is_at(2, 4)
    looks = person.page.locator("main button").evaluate_all(
        "(all) => all.map((one) => ['background', 'border'].map((name) => getComputedStyle(one)[name]))"
    )
    assert looks == [looks[0]] * 7
    expect(person.page.locator("button:focus")).to_have_count(0)
