"""Each kind of screen: what it shows, what it records, and that everyone can use it."""

import pytest
from playwright.sync_api import expect

from experiments.task_types.registry import task_names
from tests.browser.accessibility import check_screen
from tests.browser.chromium import DESKTOP
from tests.paths import ROOT

pytestmark = pytest.mark.xdist_group("browser")

LEFT_EDGES = """(node, words) => words.map((word) => {
  const range = new Range(), text = node.firstChild, start = text.data.lastIndexOf(word);
  range.setStart(text, start);
  range.setEnd(text, start + word.length);
  return range.getBoundingClientRect().left;
})"""


def test_every_task_type_has_its_module_and_no_module_is_left_over():
    modules = {path.stem for path in (ROOT / "static/florp/tasks").glob("*.js")}
    assert modules == {*task_names(), "questionnaire", "trial"}


def test_every_kind_of_trial_by_keyboard(visit):
    person = visit("kinds", device=DESKTOP).starts()
    page = person.page
    for part in (page.locator(".text"), page.locator(".choices span").first):
        assert part.evaluate("(node) => [node.lang, node.dir, node.translate]") == ["he", "rtl", False]
    expect(page.get_by_role("img", name="blank")).to_be_visible()
    check_screen(person)
    person.presses("2")

    person.is_at(2, 7)
    assert person.stimulus == "<img src=x onerror=alert(1)> &amp; <b>bold</b>"
    person.sees("</p><script>alert(2)</script>")
    person.sees("<i>low</i>")
    check_screen(person)
    person.presses("1", "0", "Enter")

    person.sees("How many pictures did you see?")
    person.presses("1", "c")

    person.sees("How likely is rain?")
    person.presses("Enter")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not rated yet")
    expect(person.button("Continue")).to_be_disabled()
    check_screen(person)
    person.presses("7", "5", "ArrowRight", "Enter")

    person.sees("zebu")
    check_screen(person)
    person.presses("z")

    person.sees("Which is the odd one out?")
    check_screen(person)
    first = page.locator(".choices span").nth(2).text_content()
    person.presses("3")
    person.sees("Time for a break")
    expect(page.get_by_role("progressbar")).to_have_js_property("position", 6 / 8)
    check_screen(person)
    person.presses("Enter")
    person.is_at(7, 7)
    second = page.locator(".choices span").first.text_content()
    person.presses("Tab", "Space")

    assert person.responses() == ["קנה", "10", "0", "76", "zebu", first, second]


def test_a_slider_by_touch(visit):
    person = visit("kinds").starts()
    person.clicks("קנתה", "11", "2")
    slider = person.page.get_by_role("slider")
    slider.tap(position={"x": slider.bounding_box()["width"] / 4, "y": 20})
    expect(slider).to_have_attribute("aria-valuenow", "26")
    with person.page.expect_request(lambda request: '"response":26' in (request.post_data or "")):
        person.clicks("Continue")


def test_a_right_to_left_study_keeps_its_digits_and_full_stop_in_place(visit):
    person = visit("hebrew", device=DESKTOP)
    page = person.page
    person.sees("<b>דירוג</b> משפטים")
    expect(page.get_by_text("Start")).to_have_attribute("lang", "en")
    person.starts().sees("<script>alert(1)</script>")
    person.clicks("Continue")
    from_the_right = page.locator(".text").evaluate(LEFT_EDGES, ["דנה", "3", "ספרים", "19", "20", "."])
    assert from_the_right == sorted(from_the_right, reverse=True)
    low, high = (page.get_by_text(label).bounding_box()["x"] for label in ("גרוע", "מצוין"))
    assert high < low
    assert person.button("7").bounding_box()["x"] < person.button("1").bounding_box()["x"]
    check_screen(person)


def test_a_questionnaire_explains_each_fault_and_keeps_what_was_typed(visit):
    person = visit("form").starts()
    page, age = person.page, person.page.get_by_label("Your age")
    expect(page.locator(":checked")).to_have_count(0)
    person.clicks("Continue")
    person.sees("Please answer this question.")
    expect(age).to_be_focused()
    check_screen(person)
    for typed, problem in [
        ("old", "Please enter a number"),
        ("20.5", "a whole number"),
        ("1,000", "Please enter a number"),
        ("17", "18 or more"),
        ("121", "120 or less"),
    ]:
        age.fill(typed)
        person.sees(problem)

    age.fill("٣٤")
    person.presses("Enter")
    expect(page.get_by_label("Hours of reading")).to_be_focused()
    page.keyboard.type("1,5")
    page.get_by_label("Left").check()
    person.clicks("Clear choice")
    page.get_by_label("Anything else").fill("日本語 <b>\nand more")
    person.clicks("Continue")
    assert person.responses() == ["34", "1.5", "", "日本語 <b>\nand more"]


def test_the_screens_around_a_study_are_accessible(visit):
    person = visit("short")
    person.sees("Start")
    check_screen(person)
    person.starts().page.context.set_offline(True)
    person.rates(1)
    person.sees("No connection")
    check_screen(person)
    person.rates(2, 3, 4)
    person.sees("Saving your answers")
    check_screen(person)

    lost = visit("no-such-study")
    lost.sees("There is nothing at this address")
    check_screen(lost)


def test_the_accessibility_check_can_fail(visit):
    person = visit("short").starts()
    person.button("4").evaluate("(button) => (button.style.color = '#ddd')")
    with pytest.raises(AssertionError, match="color-contrast: <button"):
        check_screen(person)
