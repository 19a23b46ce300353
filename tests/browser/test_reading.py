"""Self-paced reading and the maze in other scripts, with mistakes and interruptions, and in the editor."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from experiments.spec.files.examples import example_files
from tests.analysis.formats.test_tables import workbook
from tests.browser.accessibility import check_screen
from tests.browser.chromium import DESKTOP, PHONE, load_studies
from tests.browser.designing import researchers, saved, stored  # noqa: F401
from tests.browser.robot import KEEP_STEPS, READING, SIDES, read
from tests.browser.workplace import check_page
from tests.deployment import read_csv
from tests.studies import Person, write_study
from tests.tiny_reader import save_tiny_reader

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]
HEBREW = "הילדה הקטנה [verb: קראה] ספר ארוך מאוד על 12 חתולים בגינה."
CHINESE = "昨天|那位|老师|[verb: 表扬了]|认真|完成|所有|作业的|学生，|大家|都|很|高兴。"
MAZE = {"sentence": "The dog barked loudly.", "distractors": "x-x-x ago pencil whether."}
STUDIES = {
    "paced-hebrew": ("he", "self_paced", {}, {"sentence": HEBREW}),
    "paced-chinese": ("zh", "self_paced", {}, {"sentence": CHINESE}),
    "maze-arabic": (
        "ar",
        "maze",
        {},
        {"sentence": "قرأ الولد كتابا طويلا", "distractors": "x-x-x لكن يذهب عندما"},
    ),
    "maze-chinese": (
        "zh",
        "maze",
        {},
        {"sentence": "老师|表扬了|学生。", "distractors": "x-x-x|桌子们|虽然。"},
    ),
    "paced-plain": ("en", "self_paced", {}, {"sentence": "One two three four."}),
    "maze-retry": ("en", "maze", {}, MAZE),
    "maze-end": ("en", "maze", {"on_error": "end"}, MAZE),
}
WORK = """
import os
from experiments.models.job import Job
from experiments.operations.jobs.running import work_through
os.environ["FLORP_MODELS"] = {models!r}
Job.objects.filter(kind="distractors", state="queued").update(queue="ours")
work_through("ours")
"""


@pytest.fixture(scope="module", autouse=True)
def studies(server, tmp_path_factory):
    home, folders = tmp_path_factory.mktemp("reading"), []
    for slug, (language, task, options, cells) in STUDIES.items():
        block = {"name": "main", "task": task, "options": options, "items": "items.csv"}
        folders.append(write_study(home / slug, slug=slug, language=language, blocks=[block]))
        (home / slug / "items.csv").write_text(f"{','.join(cells)}\n{','.join(cells.values())}\n", "utf-8")
    load_studies(server, folders)


def begin(visit, slug, device=DESKTOP):
    person = visit(slug, device=device, script=KEEP_STEPS)
    person.page.locator("section .primary").wait_for()
    person.presses("Enter")
    return at_the_text(person)


def at_the_text(person):
    person.page.locator(".chunked").wait_for()
    person.looks()
    return person


def finished(person):
    person.page.locator(".done").wait_for()
    return person.rows


def photograph(person, name):
    if folder := os.environ.get("FLORP_TEST_SCREENSHOTS"):
        person.page.screenshot(path=Path(folder, f"{name}.png"))


@pytest.mark.parametrize("slug", ["paced-hebrew", "paced-chinese", "maze-arabic", "maze-chinese"])
def test_other_scripts_are_read_on_a_phone_and_nothing_shifts(visit, slug):
    person = begin(visit, slug, PHONE)
    (first, *_), (second, *_) = person.page.evaluate(READING)["boxes"][:2]
    assert (first > second) == (slug == "paced-hebrew") or slug.startswith("maze")
    seen = read(person.page, by_keys=False, look=lambda: (check_screen(person), photograph(person, slug)))
    rows = finished(person)
    if slug.startswith("maze"):
        assert [pair[int(row["response_position"]) - 1] for pair, row in zip(seen, rows, strict=True)] == [
            row["element_text"] for row in rows
        ]
    else:
        assert seen == [[], *([row["element_text"]] for row in rows)]
        assert [row["element_text"] for row in rows if row["region"]] in (["קראה"], ["表扬了"])


def test_a_held_key_advances_once_and_a_reload_is_marked(visit):
    person = begin(visit, "paced-plain")
    for _ in range(4):
        person.page.keyboard.down("Space")
    person.page.keyboard.up("Space")
    assert person.page.evaluate(READING)["now"] == ["One"]
    person.page.reload()
    assert at_the_text(person).page.evaluate(READING)["now"] == []
    for _ in range(5):
        person.page.keyboard.press("Space")
    assert [row["times_shown"] for row in finished(person)] == ["2"] * 4


def test_a_wrong_choice_is_corrected_after_a_wait(visit):
    person = begin(visit, "maze-retry")
    page, sides = person.page, person.page.evaluate(SIDES)
    page.keyboard.press("ei"[sides[0]])
    page.keyboard.press("ie"[sides[1]])
    person.sees("Try again")
    check_screen(person)
    photograph(person, "maze-retry")
    for side in sides[1:]:
        page.keyboard.press(["ArrowLeft", "ArrowRight"][side])
    rows = finished(person)
    assert [(row["response"], row["correct"]) for row in rows[:3]] == [
        ("The", "1"),
        ("ago", "0"),
        ("barked", "1"),
    ]
    waits = [float(row["rt_correct_ms"]) - float(row["rt_ms"]) for row in rows]
    assert waits[1] >= 500 and waits[0] == waits[2] == waits[3] == 0


def test_a_wrong_choice_can_end_the_sentence(visit):
    person = begin(visit, "maze-end")
    sides = person.page.evaluate(SIDES)
    for key in ("ei"[sides[0]], "ie"[sides[1]], "ei"[sides[1]]):
        person.page.keyboard.press(key)
    assert [(row["correct"], bool(row["rt_correct_ms"])) for row in finished(person)] == [
        ("1", True),
        ("0", False),
    ]


def test_a_spreadsheet_becomes_an_open_maze_in_few_clicks(server, researchers, tmp_path):  # noqa: F811
    items = read_csv(example_files("maze")["items.csv"].decode())
    save_tiny_reader(tmp_path, [row["sentence"] for row in items])
    sheet = workbook([["Item", "Clause", "Sentence"], *([*row.values()][:3] for row in items)])
    page, clicks = researchers("reader").new_page(), []
    page.context.expose_binding("clicked", lambda *_: clicks.append(1))
    page.add_init_script("addEventListener('pointerdown', () => clicked(), true)")
    page.goto(f"{server.url}/admin/")

    def click(name, role="button"):
        page.get_by_role(role, name=name).first.click()

    click("New study", "link")
    click("Maze")
    page.wait_for_url("**/drafts/**")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Upload a table").first.click()
    chooser.value.set_files({"name": "My maze.xlsx", "mimeType": "text/plain", "buffer": sheet})
    expect(page.get_by_text("lacks distractors")).to_be_visible()
    expect(page.get_by_role("region", name="The regions").get_by_role("row")).to_have_count(17)
    check_page(page, "maze-without-distractors")
    click("Choose distractors")
    expect(page.get_by_text("Waiting to start.")).to_be_visible()
    server.run("manage", "shell", "-v0", "-c", WORK.format(models=str(tmp_path)))
    expect(page.get_by_text("Chose 176 distractors")).to_be_visible()
    expect(page.locator(".fault")).to_have_count(0)
    expect(page.get_by_label("Role of distractors")).to_have_value("distractors")
    expect(page.frame_locator("#preview").get_by_text("x-x-x")).to_be_visible()
    page.get_by_text("Read and edit the distractors").click()
    box = page.get_by_label(items[0]["sentence"], exact=True)
    box.click()
    with page.expect_response("**/distractors/correct"):
        box.fill(items[0]["distractors"])
        page.keyboard.press("Enter")
    expect(page.get_by_role("cell", name=items[0]["distractors"])).to_be_visible()
    expect(page.get_by_text("has been editing")).to_have_count(0)
    check_page(page, "maze-with-distractors")
    click("2. Pages")
    page.get_by_label("Title").click()
    page.get_by_label("Title").fill("My maze")
    click("5. Review")
    saved(page)
    click("Open the study")
    expect(page.get_by_role("heading", level=1)).to_have_text("My maze")
    # Two more choose the file in the system's dialog.
    print(f"{len(clicks) + 2} clicks")
    assert 8 <= len(clicks) + 2 <= 15
    with server.client() as api:
        assert [len(step["pairs"]) for step in Person(api, "my-maze").trials] == [12] * 8
