"""Results, uploaded tables, exports and documents, as a researcher meets them."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import worker_for
from tests.browser.workplace import LAPTOP, check_page, sign_in_link
from tests.deployment import read_csv
from tests.studies import CHECKED, FILES, ITEMS, Person

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow]
expect.set_options(timeout=30_000)
SCRIPT = "<img src=x onerror=alert(1)>"
RATINGS = "rater,unit,response\na,1,très\nb,1,très\na,2,peu\nb,2,peu\na,3,peu\nb,3,très\n"
# The server has no worker, and the jobs of other tests' studies would only take time.
WORK = """
from experiments.models.job import Job
from experiments.operations.jobs.running import work_through
Job.objects.filter(study__slug="reported", kind="analysis").update(queue="ours")
Job.objects.exclude(upload=None).update(queue="ours")
work_through("ours")
"""


@pytest.fixture(scope="module")
def analyst(server, browser):
    """No script may fail or be a user's, and nothing may be asked of another host."""
    context, faults = browser.new_context(**LAPTOP), []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", lambda box: (box.type == "alert" and faults.append(box.message), box.accept()))
    ours = (server.url, "data:", "file:")
    context.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
    context.new_page().goto(sign_in_link(server, "reporter", superuser=True))
    yield context
    context.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    ).click()


def fetch(page, name, folder):
    with page.expect_download() as download:
        press(page, name)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def choose(page, content):
    file = {"name": "labels.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("File", exact=True).set_input_files(file)


def ask_for_agreement(page):
    press(page, "Run an analysis")
    page.get_by_label("Analysis", exact=True).select_option("agreement")


def test_a_study_is_preregistered_analysed_exported_and_reported(server, api, analyst, tmp_path):
    definition = {"slug": "reported", "title": f"Voice {SCRIPT}", "participants_per_list": 4} | CHECKED
    files = FILES | {"items.csv": ITEMS.replace("Sentence 1", SCRIPT)}
    api.post("studies", json={"definition": definition, "files": files}).raise_for_status()
    page = analyst.new_page()
    page.goto(f"{server.url}/admin/studies/reported/results/")
    check_page(page, "results-empty")
    press(page, "Preregistration")
    check_page(page, "preregistration-empty")
    plan = fetch(page, "Record and download", tmp_path)

    api.post("studies/reported/open")
    for offset in range(7):
        rate = lambda step, offset=offset: 1 + (len(step["text"]) * 3 + step["position"] * offset % 3) % 7  # noqa: E731
        Person(api, "reported").complete(
            lambda step, rate=rate: 7 if "Choose" in step["text"] else rate(step)
        )
    api.post("studies/reported/participations/2/decision", json={"excluded": True, "reason": SCRIPT})
    page.reload()
    expect(page.get_by_text("A researcher excluded participation 2")).to_be_visible()
    check_page(page, "preregistration-full")

    press(page, "Results")
    ask_for_agreement(page)
    page.get_by_label("Measure", exact=True).select_option("spearman")
    value = page.get_by_label("Value", exact=True)
    value.fill("sentense")
    press(page, "Run")
    expect(value).to_be_focused()
    expect(value).to_have_accessible_description(re.compile("Did you mean 'sentence'"))
    expect(page.get_by_label("Measure", exact=True)).to_have_value("spearman")
    check_page(page, "analyse-fault")
    value.fill("sentence")
    press(page, "Run")
    expect(page.get_by_text("Waiting for its turn.")).to_be_visible()
    check_page(page, "results-working")
    api.post("studies/reported/analyses", json={"analysis": "agreement"})

    tables = analyst.new_page()
    tables.goto(f"{server.url}/admin/tables/")
    check_page(tables, "tables-empty")
    choose(tables, RATINGS.encode("mac_roman"))
    tables.get_by_text("More options").click()
    tables.get_by_label("Encoding").fill("klingon")
    press(tables, "Upload")
    expect(tables.locator("#encoding-fault")).to_contain_text("klingon")
    check_page(tables, "tables-fault")
    tables.get_by_label("Encoding").fill("mac_roman")
    press(tables, "Upload")
    expect(tables.get_by_role("cell", name="très").first).to_be_visible()
    check_page(tables, "table-empty")
    ask_for_agreement(tables)
    check_page(tables, "analyse-table")
    press(tables, "Run")
    expect(tables.get_by_text("Waiting for its turn.")).to_be_visible()

    server.run("manage", "shell", "-v0", "-c", WORK)
    expect(tables.locator("#paragraph")).to_contain_text("Cohen's κ")
    check_page(tables, "table-full")
    press(tables, "All your tables")
    check_page(tables, "tables-full")
    press(tables, "labels.csv")
    press(tables, "Delete the table")
    expect(tables.get_by_text("You have uploaded none.")).to_be_visible()

    expect(page.get_by_role("alert")).to_contain_text("number")
    check_page(page, "results-failed")
    press(page, "Change the settings")
    expect(value).to_have_value("sentence")
    page.get_by_label("Analysis", exact=True).select_option("mixed")
    expect(page.get_by_text("you looked early")).to_be_visible()
    press(page, "Back to the results")
    page.wait_for_function("() => document.querySelector('figure img').naturalWidth > 0")
    check_page(page, "results-full")
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert read_csv(fetch(page, "Download pairs.csv", tmp_path).read_text())

    press(page, "Export the judgments")
    check_page(page, "export")
    page.get_by_label("Only the rows that Florp analyses").check()
    page.get_by_label("Only rows with").fill("vioce=active")
    press(page, "Download")
    expect(page.get_by_text("Did you mean 'voice'?")).to_be_visible()
    check_page(page, "export-fault")
    page.get_by_label("Only rows with").fill("voice=active")
    assert len(read_csv(fetch(page, "Download", tmp_path).read_text())) == 6 * 2

    with worker_for(server, "reported"):
        report = fetch(page, "Download the report", tmp_path)
    for document in (report, plan):
        page.goto(document.as_uri())
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Voice {SCRIPT}")
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        check_page(page, document.stem)


def test_the_apis_docs_are_served_from_here(server, analyst):
    page = analyst.new_page()
    page.goto(f"{server.url}/api/v1/docs")
    page.get_by_text("Download the judgments table").click()
    expect(page.get_by_text("for a column of any name")).to_be_visible()


def test_hypotheses_are_picked_from_the_design_s_levels(server, api, analyst):
    definition = {"slug": "stated", "title": "Stated", "participants_per_list": 4} | CHECKED
    api.post("studies", json={"definition": definition, "files": FILES}).raise_for_status()
    page = analyst.new_page()

    def state_hypotheses():
        page.get_by_label("Analysis", exact=True).select_option("mixed")
        press(page, "Add a contrast")
        page.get_by_label("Name of the contrast").fill(SCRIPT)
        page.get_by_label("Weight of active").fill("1")
        page.get_by_label("Weight of passive").fill("-1")
        page.get_by_label("Compare each condition with").select_option("passive")
        page.get_by_label(f"Bound for {SCRIPT}").fill("0,5")
        page.get_by_label("Scale of the bounds").select_option("response")
        page.get_by_label("Method", exact=True).select_option("bayes")

    page.goto(f"{server.url}/admin/studies/stated/results/run/")
    state_hypotheses()
    check_page(page, "analyse-hypotheses")
    with page.expect_request(lambda request: request.method == "POST") as sent:
        press(page, "Run")
    assert sent.value.post_data_json == {
        "analysis": "mixed",
        "method": "bayes",
        "planned": {SCRIPT: {"active": "1", "passive": "-1"}},
        "control": "passive",
        "equivalence": {SCRIPT: "0.5"},
        "equivalence_scale": "response",
    }
    assert sent.value.response().ok
    expect(page.get_by_text("Waiting for its turn.")).to_be_visible()

    page.goto(f"{server.url}/admin/studies/stated/design/#analyses")
    page.get_by_role("button", name="Add an analysis").click()
    state_hypotheses()
    check_page(page, "editor-hypotheses")
