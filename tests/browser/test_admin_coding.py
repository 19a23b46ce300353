"""The coding screen, by keyboard: empty, full, offline, and beside another coder."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.workplace import LAPTOP, check_page
from tests.deployment import read_csv
from tests.paths import ROOT

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow]
expect.set_options(timeout=30_000)
SCRIPT = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def coders(server, browser):
    script = (
        f"import sys, pathlib; sys.path.insert(0, {str(ROOT)!r})\n"
        "from tests.browser.coded_study import set_up\n"
        "set_up(pathlib.Path())"
    )
    pages, faults = [], []
    for link in json.loads(server.run("manage", "shell", "-v0", "-c", script).stdout):
        context = browser.new_context(**LAPTOP, base_url=server.url, reduced_motion="reduce")
        context.on("weberror", lambda fault: faults.append(fault.error.stack))
        context.on(
            "dialog", lambda each: each.accept() or each.type == "beforeunload" or faults.append(each.message)
        )
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        context.request.get(link)
        pages.append(context.new_page())
    yield pages
    for page in pages:
        page.context.close()
    assert not faults


def open_at(page, slug, answer):
    page.goto(f"/admin/studies/{slug}/coding/")
    expect(page.locator("#answer")).to_have_text(answer)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def stored(page, api, slug):
    expect(page.locator("#saving")).to_have_text("All saved")
    rows = api.get(f"studies/{slug}/codings?show=coded").json()["answers"]
    codings = {row["response"]: row["coding"] for row in rows}
    return {
        answer: (each["corrected"], each["lemma"] or ("NONWORD" if each["nonword"] else "NONVERB"))
        for answer, each in codings.items()
    }


def test_coding_a_study(coders, api):
    ana, ben = coders
    ana.goto("/admin/studies/untyped/coding/")
    expect(ana.get_by_text("Nobody has typed an answer yet")).to_be_visible()
    check_page(ana, "coding-empty")

    open_at(ana, "coded", "think")
    open_at(ben, "coded", "think")
    press(ana, "Enter", "1")
    expect(ana.locator("#verdict")).to_contain_text("near “think”, which others gave")
    check_page(ana, "coding-full")
    press(ana, "Enter", "w", "Enter", "ArrowUp", "v", "s")
    ana.keyboard.type("went")
    expect(ana.get_by_label("Lemma")).to_have_value("go")
    press(ana, "Enter", "Enter")
    expect(ana.locator("#answer")).to_have_text(SCRIPT)
    assert stored(ana, api, "coded") == {
        "think": ("think", "think"),
        "saw": ("saw", "saw"),
        "thnik": ("think", "think"),
        "flop": ("flop", "NONWORD"),
        "table": ("table", "NONVERB"),
        "wnt": ("went", "go"),
    }

    # Ben agrees about the first, and not about the second.
    press(ben, "Enter", "Enter")
    expect(ben.locator("#troubles")).to_contain_text("ana has coded “saw” as saw. Yours is see.")
    ben.route("**/answers", lambda route: route.abort())
    press(ben, "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "Enter", "Enter")
    expect(ben.locator("#saving")).to_have_text("3 not saved")
    ben.locator("#file").set_input_files(
        {
            "name": "mine.csv",
            "mimeType": "text/csv",
            "buffer": b"response,response_lemma,nonverb\ntold,tell,1\n",
        }
    )
    ben.get_by_role("button", name="Import").click()
    expect(ben.locator("#import-fault")).to_contain_text("mine.csv, row 2 ('told'): it has a lemma")
    check_page(ben, "coding-error")
    assert stored(ana, api, "coded")["saw"] == ("saw", "saw")
    ben.unroute("**/answers")
    open_at(ben, "coded", "told")
    ben.get_by_role("button", name="Use mine").click()
    codings = stored(ben, api, "coded")
    assert (codings["saw"], codings[SCRIPT], codings["__proto__"]) == (
        ("saw", "see"),
        (SCRIPT, "NONWORD"),
        ("__proto__", "NONWORD"),
    )

    ana.get_by_role("button", name="Accept all plain suggestions").click()
    expect(ana.get_by_text("Accepted 2 plain suggestions.")).to_be_visible()
    expect(ana.locator("#answer")).to_have_text("zqjjj")
    ana.keyboard.down("Enter")
    ana.keyboard.down("Enter")
    ana.keyboard.up("Enter")
    press(ana, *["PageDown"] * 8)
    expect(ana.locator("#progress-words")).to_contain_text("11 of 226 distinct answers coded")
    for _ in range(10):
        ana.get_by_role("button", name="Later").click()
    expect(ana.locator("#answer")).to_have_text("zqzzz")

    press(ana, "/")
    ana.keyboard.type("GO\n")
    expect(ana.locator("#answer-note")).to_have_text("4 times · Confirmed by ana")
    press(ana, "1")
    assert stored(ana, api, "coded")["wnt"] == ("want", "want")
    sheet = ana.request.get("/admin/studies/coded/coding/codings.csv").body()
    assert len(read_csv(sheet.decode())) == 226
    ana.locator("#file").set_input_files({"name": "all.csv", "mimeType": "text/csv", "buffer": sheet})
    ana.get_by_role("button", name="Import").click()
    expect(ana.get_by_text("Every answer is coded.")).to_be_visible()
    check_page(ana, "coding-done")


def test_another_language_is_coded_by_hand(coders, api):
    page = coders[0]
    open_at(page, "by-hand", "dachte")
    expect(page.get_by_text("for English only")).to_be_visible()
    press(page, "Enter")
    page.keyboard.type("denken\n\n\nsdachte\n\n")
    assert stored(page, api, "by-hand") == {
        "dachte": ("dachte", "denken"),
        "sehen": ("sehen", "sehen"),
        "dahcte": ("dachte", "denken"),
    }
