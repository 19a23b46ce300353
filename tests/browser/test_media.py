"""Pictures and clips: loaded ahead, played as often as allowed, and never answered when they fail."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import check_screen
from tests.browser.chromium import load_studies
from tests.browser.participant import PATIENCE_MS
from tests.media import made, picture, sound
from tests.studies import write_study

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]
expect.set_options(timeout=PATIENCE_MS)

FILES = {f"{colour}.png": picture(colour) for colour in ("red", "green", "blue")}
FILES |= {"a.wav": sound(0.3, 1), "b.wav": sound(0.3, 2), "film.mp4": made("pattern.mp4")}
FILES |= {"scenes.csv": "scene\nred.png\ngreen.png\nblue.png\n", "clips.csv": "clip\na.wav\nb.wav\n"}
JUDGE = {"task": "forced_choice", "options": {"labels": ["Yes", "No"]}}
BLOCKS = {
    "pictured": {"items": "scenes.csv", "show": {"picture": "{scene}", "alt": "A colour"}} | JUDGE,
    "heard": {
        "items": "clips.csv",
        "trial": [{"show": {"audio": "{clip}", "plays": 2}, "respond": "after_playback"} | JUDGE],
    },
    "filmed": {
        "items": "clips.csv",
        "trial": [
            {"show": {"video": "film.mp4"}},
            {"task": "forced_choice", "options": {"labels": ["a.wav", "b.wav"], "clips": True}},
        ],
    },
}
# The browser cannot play anything while `broken` is set.
BREAKABLE = """
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  return window.broken ? Promise.reject(new DOMException("", window.broken)) : play.call(this);
};"""


@pytest.fixture(scope="module", autouse=True)
def studies(server, tmp_path_factory):
    home = tmp_path_factory.mktemp("media")
    keys = {slug: {"blocks": [{"name": "main", "order": "fixed"} | block]} for slug, block in BLOCKS.items()}
    load_studies(
        server, [write_study(home / s, FILES, slug=s, participants_per_list=9, **keys[s]) for s in keys]
    )


def cells(person, *names):
    person.sees("all your answers are saved")
    return [tuple(row[name] for name in names) for row in person.rows]


def test_no_trial_starts_before_its_picture_and_later_ones_need_no_connection(visit):
    person, held, arrived = visit("pictured"), [], []
    page = person.page
    page.route("**/media/*", lambda route: held.append(route))
    page.on("requestfinished", lambda request: "/media/" in request.url and arrived.append(request.url))
    person.starts()
    expect(page.get_by_role("heading", name="Loading")).to_be_visible()
    assert person.button("Yes").count() == 0
    # One download breaks, and is tried again.
    held.pop().abort()
    page.unroute("**/media/*")
    assert page.get_by_alt_text("A colour").evaluate("image => image.complete && image.naturalWidth") == 40
    while len(set(arrived)) < 3:
        page.wait_for_timeout(50)
    page.context.set_offline(True)
    for number in (1, 2, 3):
        person.is_at(number, 3)
        person.clicks("Yes")
    page.context.set_offline(False)
    assert cells(person, "scene", "response") == [(f"{each}.png", "Yes") for each in ("red", "green", "blue")]


def test_a_clip_is_heard_before_the_answer_and_its_plays_are_limited_and_counted(visit):
    person = visit("heard").starts()
    person.sees("Check your sound")
    person.clicks("Play")
    person.sees("Play again")
    person.clicks("Continue")
    person.clicks("Play again")
    expect(person.button("Played")).to_be_disabled()
    check_screen(person)
    person.clicks("Yes")
    person.page.wait_for_function(
        "() => document.querySelector('.asked:disabled') && !document.querySelector('.chosen')"
    )
    person.page.keyboard.press("1")
    person.clicks("No")
    assert cells(person, "response", "plays") == [("Yes", "2"), ("No", "1")]


def test_a_failed_playback_is_tried_again_or_marked(visit):
    person = visit("heard", script=BREAKABLE).starts()
    person.page.evaluate("broken = 'NotSupportedError'")
    person.clicks("Continue", "Try again")
    person.sees("did not work on this device")
    check_screen(person)
    # A browser that wants a tap first is no failure.
    person.page.evaluate("broken = 'NotAllowedError'")
    person.clicks("Go on without it")
    expect(person.button("Play")).to_be_enabled()
    expect(person.page.locator(".asked")).to_have_attribute("disabled", "")
    person.page.evaluate("broken = null")
    person.clicks("Play", "Yes")
    assert cells(person, "response", "playback_failed", "plays") == [("", "1", ""), ("Yes", "0", "1")]


def test_a_video_goes_on_by_itself_and_clips_are_chosen_once_each_is_heard(visit):
    person = visit("filmed").starts()
    person.clicks("Continue")
    for number in (1, 2):
        person.is_at(number, 2)
        person.clicks("Play 1")
        person.sees("Play again 1")
        expect(person.button("Choice 2")).to_be_disabled()
        if number == 1:
            check_screen(person)
        person.clicks("Play 2", "Choice 2")
    assert cells(person, "question", "response", "plays") == [("screen_1", "", "1"), ("", "b.wav", "2")] * 2


def test_the_welcome_keeps_its_look_after_a_wait_for_a_script(visit):
    person, held = visit("pictured"), []
    person.page.route("**/participant/media.js", lambda route: held.append(route))
    person.page.reload()
    expect(person.page.locator(".waiting")).to_be_visible()
    held[0].continue_()
    expect(person.page.locator(".opening .welcome")).to_be_visible()
