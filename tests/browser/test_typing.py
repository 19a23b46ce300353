"""Typing a missing word, reading, and the memory question."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import check_screen
from tests.paths import needs_shared

pytestmark = pytest.mark.xdist_group("browser")

ABOVE_THE_KEYBOARD = 290
"""What the browser's bar and a keyboard leave of a phone 640 pixels high."""
MEMORY_QUESTION = "Which word was in the previous sentence?"


def check(person, name):
    if folder := os.environ.get("FLORP_TEST_SCREENSHOTS"):
        person.page.screenshot(path=Path(folder, f"typing-{name}.png"))
    size = person.page.viewport_size
    check_screen(person)
    person.page.set_viewport_size(size)


def types(person, word):
    expect(person.page.get_by_role("textbox")).to_be_focused()
    person.page.keyboard.insert_text(word)
    person.presses("Enter")


def test_words_and_memory_questions_on_a_phone(visit):
    person = visit("typed")
    page, box = person.page, person.page.get_by_role("textbox", name="The missing word")
    with page.expect_response("**/participations") as started:
        person.starts()
    assert not [word for word in ("adore", "remind", "promised") if word in started.value.text()]
    expect(box).to_be_visible()
    loaded = page.evaluate("performance.getEntriesByType('resource').map(({name}) => name)")
    scripts = {Path(name).stem for name in loaded if name.endswith(".js")}
    assert scripts - {"reading"} == {"main", "screen", "session", "hsp", "trial", "form", "frames"}

    types(person, "Adore")
    person.sees(MEMORY_QUESTION)
    person.presses("1")
    person.sees("Correct")
    expect(box).to_have_value("Adore")
    person.presses("Enter")

    person.sees("me where you hid")
    for name, value in {"autocomplete": "off", "autocorrect": "off", "autocapitalize": "none"}.items():
        expect(box).to_have_attribute(name, value)
    assert box.evaluate("(node) => parseFloat(getComputedStyle(node).fontSize)") >= 16
    types(person, " ")
    person.sees("Please type a word")
    check(person, "empty")
    types(person, "Remind")
    person.sees(MEMORY_QUESTION)
    first_time = page.evaluate("Object.entries(localStorage).find(([key]) => key.endsWith(':note'))[1]")
    page.reload()
    person.sees(MEMORY_QUESTION)
    assert "where you hid" not in page.locator("main").inner_text()
    check(person, "memory")
    place = page.locator(".choices span").all_inner_texts().index("spoon") + 1
    person.presses(str(place))

    person.sees("<b>ice</b>")
    expect(box).to_have_value("")
    expect(box).to_have_attribute("placeholder", "florped")
    sentence = page.locator("#sentence").bounding_box()
    assert sentence["y"] + sentence["height"] <= ABOVE_THE_KEYBOARD
    check(person, "long")
    page.keyboard.insert_text("=1+1")
    person.looks()
    person.button("Continue").tap()

    person.sees("שהחתול")
    expect(box).to_be_focused()
    assert box.evaluate("(node) => getComputedStyle(node).direction") == "rtl"
    check(person, "hebrew")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "おも", "selectionStart": 2, "selectionEnd": 2})
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    expect(box).to_have_value("おも")
    types(person, "思う")

    person.sees("I blick the train")
    check(person, "reading")
    person.presses("Enter")
    person.clicks("basket")
    person.sees("He blicks so.")
    person.presses("Enter")

    assert person.responses()[2:] == [" Remind", "spoon", "'=1+1", "思う", "", "basket", ""]
    word, memory = person.rows[2:4]
    assert (word["question"], word["correct"], memory["question"], memory["correct"]) == (
        "",
        "1",
        "memory",
        "1",
    )
    assert (memory["option"], memory["response_position"]) == ("1", str(place))
    assert f'"times":{{"":{float(word["rt_ms"]):.0f}}}' in first_time


@needs_shared
@pytest.mark.slow
def test_white_s_norming_study_is_taken_to_its_end(visit):
    person = visit("white-hsp").starts()
    for number in range(1, 41):
        person.is_at(number, 40)
        person.page.keyboard.insert_text("think")
        person.presses("Enter")
        if person.page.get_by_text(MEMORY_QUESTION).count():
            person.presses("1")
    person.responses()
    words = [row for row in person.rows if not row["question"]]
    assert len({(row["verb"], row["context"], row["lexical"]) for row in words}) == len(words) == 40
    assert all(row["correct"] == str(int(row["true_word"] == "think")) for row in words)
    assert len(person.rows) - 40 == sum(bool(row["memory_options"]) for row in words) > 0
