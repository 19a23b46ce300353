"""One server and one browser for the package. Django refuses queries while Playwright runs, so no longer."""

from pathlib import Path

import pytest

from tests.browser.chromium import PHONE, chromium, serving
from tests.browser.participant import PATIENCE_MS, Participant
from tests.browser.workplace import LAPTOP
from tests.experiments.chain.tables import write_spatial
from tests.paths import SHARED
from tests.studies import MAIN, write_study

ONE_LIST = {"blocks": [MAIN | {"items": "fillers.csv", "fillers": None, "lists": {}}]}
ROUNDS = {
    "blocks": [ONE_LIST["blocks"][0] | {"lists": {"design": "split", "count": 2}}],
    "recruitment": {"id_parameter": "id", "require_id": True, "lists_per_person": 2},
}


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("browser")
    folders = [
        *Path(__file__).with_name("studies").iterdir(),
        *SHARED.glob("studies/islands"),
        *SHARED.glob("studies/white-hsp"),
        write_spatial(home / "spatial"),
        write_study(home / "single", slug="single", participants_per_list=1, takeover_after=600, **ONE_LIST),
        write_study(home / "capped", slug="capped", max_participants=1),
        write_study(
            home / "budget", slug="budget", max_participants=2, recruitment={"completion_code": "BUDGET1"}
        ),
        write_study(home / "rounds", slug="rounds", **ROUNDS),
    ]
    # Taking a study needs no worker, and one would draw figures after every test.
    with serving(home, folders, [write_study(home / "draft", slug="draft")], workers=False) as running:
        yield running


@pytest.fixture(scope="package")
def api(server):
    with server.researcher() as client:
        yield client


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(server, api, browser):
    """Opens a study's link in a browser of its own, or `beside` someone's tab. No script may fail."""
    contexts, faults = [], []

    def new_context(device):
        context = browser.new_context(**device, reduced_motion="reduce")
        context.set_default_timeout(PATIENCE_MS)
        context.route("https://app.prolific.com/**", lambda route: route.fulfill(body="The recruiter"))
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        contexts.append(context)
        return context

    def visit(slug, query="", *, device=PHONE, script=None, beside=None):
        page = (beside.page.context if beside else new_context(device)).new_page()
        if script:
            page.add_init_script(script)
        page.goto(f"{server.url}/s/{slug}/{query}")
        return Participant(page, slug, api)

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def enter(studies, api, visit):
    """As an invited annotator, into one of the `studies` that the test's own module loads."""

    def enter(slug, name, device=LAPTOP):
        link = api.post(f"studies/{slug}/annotators", json={"name": name}).json()["link"]
        person = visit(slug, "?" + link.partition("?")[2], device=device).starts()
        person.types = person.page.keyboard.type
        return person

    return enter
