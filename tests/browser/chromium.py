"""The system's Chromium and a Florp for it to visit, for tests, benchmarks and screenshots."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.deployment import Deployment

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1100, "height": 700}}
NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def chromium():
    """With none on the system, Playwright's own, which `make test` then installs."""
    path = os.environ.get("FLORP_TEST_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=LOOPBACK_ONLY)
        yield browser
        browser.close()


@contextmanager
def serving(home, folders, drafts=()):
    """A server with these studies open. One process loads them all, which is much quicker."""
    studies = {str(folder): folder not in drafts for folder in (*folders, *drafts)}
    script = (
        "from pathlib import Path\n"
        "from experiments.operations.publishing import load\n"
        "from experiments.spec.design import read_design\n"
        f"for folder, opened in {studies!r}.items(): load(read_design(Path(folder)), open=opened)"
    )
    with Deployment(home) as server:
        server.run("manage", "shell", "-v0", "-c", script)
        server.serve()
        yield server
