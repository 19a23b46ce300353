"""A researcher's browser, and what every screen of the admin must pass."""

import os
from pathlib import Path

from tests.browser.accessibility import AXE, VIOLATIONS, WCAG_22_AA

LAPTOP = {"viewport": {"width": 1360, "height": 860}}


def sign_in_link(server, username="researcher", *, superuser=False):
    """For an account that may create studies."""
    script = (
        "from django.contrib.auth.models import User\n"
        "from annotation_site.sign_in_links import sign_in_path\n"
        f"rights = dict(is_staff=True, is_superuser={superuser})\n"
        f"user, _ = User.objects.get_or_create(username={username!r}, **rights)\n"
        "print(sign_in_path(user))"
    )
    return server.url + server.run("manage", "shell", "-v0", "-c", script).stdout.strip()


def check_page(page, name):
    """With FLORP_TEST_SCREENSHOTS set to a folder, also leaves a picture there."""
    page.wait_for_load_state()
    if folder := os.environ.get("FLORP_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    violations = page.evaluate(VIOLATIONS, WCAG_22_AA)
    page.emulate_media(color_scheme="dark")
    violations += page.evaluate(VIOLATIONS, ["color-contrast"])
    page.emulate_media(color_scheme="light")
    assert not violations, "\n".join([name, *violations])
