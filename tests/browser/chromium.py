"""The system's Chromium and a Florp for it to visit, for tests, benchmarks and screenshots."""

import os
import shutil
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.deployment import Deployment

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1100, "height": 700}}
# The first is the one that Playwright itself would install. It draws no window, so it is quicker.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# Each window would load pages for its address bar, which cost more than a test does. The flag replaces
# Playwright's own, so the last line repeats what matters of that.
FEWER_FEATURES = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,SpareRendererForSitePerProcess,"
    "AimEnabled,HttpsUpgrades,LensOverlay,MediaRouter,OptimizationHints,PaintHolding,Translate"
)
SERVE_WITHOUT_WORKERS = (
    "from experiments.operations.jobs import kinds; kinds.QUEUES = ()\n"
    "from florp.cli.main import main; main()"
)
# The jobs of other tests' studies would only take time.
WORK_FOR_ONE_STUDY = """
import time
from experiments.models.job import Job
from experiments.operations.jobs.running import work_through
while True:
    Job.objects.filter(study__slug={slug!r}, state="queued").update(queue="ours")
    work_through("ours")
    time.sleep(0.1)
"""


@contextmanager
def worker_for(server, slug):
    """The server has no worker of its own. This one takes one study's jobs."""
    server.launch(
        "one worker", [server.program, "manage", "shell", "-v0", "-c", WORK_FOR_ONE_STUDY.format(slug=slug)]
    )
    try:
        yield
    finally:
        server.kill("one worker")


@contextmanager
def chromium():
    """With none on the system, Playwright's own, which `make test` then installs."""
    path = os.environ.get("FLORP_TEST_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=[*LOOPBACK_ONLY, FEWER_FEATURES])
        yield browser
        browser.close()


def load_studies(server, folders, drafts=()):
    """Opens all but the drafts. One process loads them all, which is much quicker."""
    studies = {str(folder): folder not in drafts for folder in (*folders, *drafts)}
    script = (
        "from pathlib import Path\n"
        "from experiments.operations.studies.publishing import load\n"
        "from experiments.spec.build.design import read_design\n"
        f"for folder, opened in {studies!r}.items(): load(read_design(Path(folder)), open=opened)"
    )
    server.run("manage", "shell", "-v0", "-c", script)


@contextmanager
def serving(home, folders, drafts=(), *, workers=True):
    """A server with these studies open."""
    with Deployment(home) as server:
        load_studies(server, folders, drafts)
        if workers:
            server.serve()
        else:
            flags = ["--port", str(server.port), "--processes", "1"]
            server.launch("server", [sys.executable, "-c", SERVE_WITHOUT_WORKERS, "serve", *flags])
            server.wait_until_healthy()
        yield server
