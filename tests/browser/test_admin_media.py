"""The editor's "Pictures and sounds"."""

import pytest
from playwright.sync_api import expect

from tests.browser.designing import begin_from, press, researchers, saved  # noqa: F401
from tests.browser.workplace import check_page
from tests.media import MEDIA, made, picture, write_media_study, zip_of
from tests.studies import files_in

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow]
SCRIPTED = b"""<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">
<script>document.documentElement.id = "ran"</script><rect width="9" height="9" style="fill: teal"/></svg>"""


@pytest.fixture
def page(server, researchers, tmp_path):  # noqa: F811
    """At a draft whose table names files that it does not have yet."""
    (page := researchers("ann").new_page()).goto(f"{server.url}/admin/new/")
    files = files_in(write_media_study(tmp_path, slug="with-media"))
    begin_from(page, {name: content for name, content in files.items() if name not in MEDIA})
    yield page
    page.close()


def choose(page, files, label="Add files or a zip"):
    chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    page.get_by_label(label).set_input_files(chosen)


def test_files_are_added_played_replaced_and_removed(page):
    control = page.get_by_role("region", name="Pictures and sounds")
    expect(page.locator("#form")).to_contain_text("Add it under Pictures and sounds")
    check_page(page, "media-missing")
    others = {"tone.ogg": made("tone.ogg"), "clip.mp4": made("pattern.mp4"), "<b>.svg": SCRIPTED}
    choose(page, {"all.zip": zip_of(MEDIA | {"dog.png": picture()[:-20]})} | others)
    expect(control).to_contain_text(f"Added {len(MEDIA) + 1} files. 2 files cannot be used.")
    expect(control.get_by_role("row", name="tone.ogg")).to_contain_text("Convert it to MP3")
    expect(control.get_by_role("row", name="dog.png")).to_contain_text("damaged")
    check_page(page, "media-faulty")

    choose(page, {"another name.png": picture(size=(50, 20))}, "Replace: dog.png")
    expect(control.get_by_role("row", name="dog.png")).to_contain_text("50 × 20")
    expect(page.locator("#preview")).to_be_visible()
    press(page, "Remove tone.ogg")
    expect(control.get_by_role("row", name="tone.ogg")).to_have_count(0)
    play = "async (player) => { await player.play(); player.pause(); return player.duration; }"
    assert control.get_by_label("sounds/long.wav", exact=True).evaluate(play) == 40
    assert control.get_by_label("clip.mp4", exact=True).evaluate(play) == pytest.approx(0.5, abs=0.1)
    (thumbnail := control.get_by_alt_text("Open dog.png")).scroll_into_view_if_needed()
    expect(thumbnail).to_have_js_property("naturalWidth", 50)
    saved(page)
    check_page(page, "media-listed")

    page.goto(control.get_by_alt_text("Open <b>.svg").evaluate("(image) => image.src"))
    assert page.evaluate("[document.documentElement.tagName, document.documentElement.id, origin]") == [
        "svg",
        "",
        "null",
    ]


def test_the_preview_shows_a_drafts_picture(page):
    choose(page, {"all.zip": zip_of(MEDIA)})
    preview = page.frame_locator("#preview")
    preview.get_by_role("button", name="Play").click()
    preview.get_by_role("button", name="Continue").click()
    expect(preview.locator(".stimulus img")).to_have_js_property("naturalWidth", 40)


def test_one_failed_upload_spares_the_others_and_can_be_tried_again(page):
    def drop_the_seventh(route):
        is_it = b'"7.png"' in (route.request.post_data_buffer or b"")
        route.abort() if is_it else route.continue_()

    control = page.get_by_role("region", name="Pictures and sounds")
    page.route("**/media", drop_the_seventh)
    choose(page, {f"{number}.png": picture((number, 0, 0)) for number in range(60)})
    expect(control).to_contain_text("Added 59 files.")
    expect(control).to_contain_text("7.png: The server cannot be reached.")
    check_page(page, "media-failed")
    page.unroute("**/media")
    press(page, "Try again")
    expect(control).to_contain_text("60 files,")
    expect(control.get_by_role("alert")).to_be_empty()
    expect(control.locator("tbody tr")).to_have_count(50)
    control.get_by_label("Find a file").fill("59")
    expect(control.locator("tbody tr")).to_have_count(1)
