"""From an empty home to a team: every screen for accounts, invitations and logs."""

import re
import sys
from types import SimpleNamespace

import pytest

from tests.browser.chromium import PHONE, SERVE_WITHOUT_WORKERS
from tests.browser.participant import PATIENCE_MS
from tests.browser.workplace import LAPTOP, check_page
from tests.deployment import Deployment, wait_for
from tests.experiments.admin.mail_server import mail_server
from tests.studies import write_study

PASSWORD = "colourless green ideas"
STUDY = "/admin/studies/small"


@pytest.fixture
def lab(tmp_path, browser):
    """A server with an empty home and a mail server. `visit` opens a page in a browser of its own."""
    contexts, faults = [], []

    def visit(url, device=LAPTOP):
        permissions = ["clipboard-read", "clipboard-write"]
        contexts.append(browser.new_context(**device, base_url=florp.url, permissions=permissions))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        contexts[-1].on("weberror", lambda fault: faults.append(fault.error))
        page = contexts[-1].new_page()
        page.on("dialog", lambda question: question.accept())
        page.goto(url)
        return page

    with mail_server() as mail, Deployment(tmp_path, env={"EMAIL_URL": mail.url}) as florp:
        flags = ["--port", str(florp.port), "--processes", "1"]
        florp.launch("server", [sys.executable, "-c", SERVE_WITHOUT_WORKERS, "serve", *flags])
        florp.wait_until_healthy()
        yield SimpleNamespace(florp=florp, inbox=mail.inbox, visit=visit)
        for context in contexts:
            context.close()
    assert not faults and "Traceback" not in florp.log.read_text()


def press(page, name, /, **fields):
    """Fill these fields of the form that has this button, send it, and give the reply's status."""
    button = page.get_by_role("button", name=name, exact=True)
    for field, text in fields.items():
        page.locator("form").filter(has=button).locator(f"[name={field}]").fill(text)
    with page.expect_navigation() as reply:
        button.click()
    return reply.value.status


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).click()


def check(page, name, words):
    assert words in page.locator("main").inner_text(), name
    assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth"), name
    check_page(page, f"team-{name}")


def copied(page):
    page.get_by_role("button", name="Copy").click()
    page.get_by_text("Copied").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


def invite(page, role, note):
    page.get_by_label("Role", exact=True).select_option(role)
    press(page, "Make an invitation link", note=note)
    return copied(page)


def make_the_first_account(lab):
    link = wait_for(lambda: re.search(r"http\S+/first-account/\S+", lab.florp.log.read_text()))[0]
    page = lab.visit("/")
    check(page, "sign-in-new-server", "florp serve")
    page.goto(link)
    check(page, "first-account", "Welcome")
    press(
        page,
        "Make my account",
        username="kim lee",
        email="kim@example.edu",
        new_password="abc",
        repeated="abc",
    )
    check(page, "first-account-error", "too short")
    press(page, "Make my account", username="kim", new_password=PASSWORD, repeated=PASSWORD)
    assert page.url == f"{lab.florp.url}/admin/"
    return page


def build_a_team(lab, owner):
    lab.florp.run(
        "load", write_study(lab.florp.folder / "small", title="Island effects in English questions")
    )
    owner.goto(f"{STUDY}/team/")
    check(owner, "empty", "has no team")
    link = invite(owner, "owner", "Me")
    owner.goto(link)
    check(owner, "join-signed-in", "invites you")
    press(owner, "Join as kim")
    follow(owner, "Team")
    invite(owner, "editor", "Our new postdoc")
    link = invite(owner, "analyst", "Noor <b>statistics</b>")

    guest, referrers = lab.visit("/healthz", PHONE), set()
    guest.on("request", lambda request: referrers.add(request.headers.get("referer", "")))
    guest.goto(link)
    check(guest, "join", "never sees recruiter ids")
    press(guest, "Make my account and join", username="KIM", new_password=PASSWORD, repeated="something else")
    check(guest, "join-error", "is taken")
    press(guest, "Make my account and join", username="noor", new_password=PASSWORD, repeated=PASSWORD)
    assert guest.url.endswith(f"{STUDY}/") and not [each for each in referrers if "/join/" in each]
    follow(guest, "Team")
    check(guest, "as-analyst", "Ask an owner")
    assert guest.goto(f"{STUDY}/payment/").status == 403
    check(guest, "forbidden", "Your role does not")
    assert guest.goto(link).status == 404
    check(guest, "spent-link", "works once")

    invite(owner, "annotator", "")
    owner.reload()
    assert owner.get_by_role("button", name="Revoke").count() == 2, "Reloading must not make another link."
    owner.get_by_label("Role of noor", exact=True).select_option("editor")
    press(owner, "Change the role of noor")
    invite(owner, "analyst", "The second reader")
    check(owner, "full", "Our new postdoc")
    return guest


def read_the_log(owner):
    follow(owner, "Log")
    check(owner, "log", "Noor <b>statistics</b>")
    press(owner, "Search", q="nothing like this")
    check(owner, "log-empty", "No entry holds")


def use_a_token(lab, page):
    page.goto("/admin/account/")
    check(page, "account", "no tokens")
    press(page, "Set the password", password="a guess", new_password="12345678", repeated="12345678")
    check(page, "account-error", "not your present password")
    press(page, "Make a token", name="R on my laptop")
    with lab.florp.client() as api:
        api.headers["Authorization"] = f"Token {copied(page)}"
        assert api.get("studies").status_code == 200
        check(page, "account-token", "cannot be shown again")
        press(page, "Revoke R on my laptop")
        assert api.get("studies").status_code == 401


def manage_users(page):
    follow(page, "Users")
    follow(page, "Add a user")
    press(page, "Add the user", username="Noor")
    check(page, "new-user-error", "is taken")
    press(page, "Add the user", username="sam", email="sam@example.edu")
    check(page, "user", "Their password link")
    press(page, "Save", email="sam@example")
    check(page, "user-error", "valid email")
    follow(page, "All users")
    check(page, "users", "sam@example.edu")
    press(page, "Search", q="nobody")
    check(page, "users-empty", "Nobody matches")
    follow(page, "Account log")
    check(page, "account-log", "Made the account sam")


def remove_a_member(owner, guest):
    owner.goto(f"{STUDY}/team/")
    owner.get_by_label("Who is it for?").evaluate("field => field.removeAttribute('maxlength')")
    press(owner, "Make an invitation link", note="A long note. " * 10)
    check(owner, "error", "at most 100 characters")
    press(owner, "Remove noor")
    assert guest.goto(f"{STUDY}/").status == 404
    check(guest, "not-found", "no such study")


def forget_the_password(lab, page):
    press(page, "Sign out")
    check(page, "sign-in", "You are signed out")
    statuses = [press(page, "Sign in", username="kim", password="a guess") for _ in range(5)]
    assert statuses == [200] * 4 + [429], "The wrong password on the account page was the first of five."
    check(page, "sign-in-locked", "Too many attempts")
    follow(page, "Forgotten your password?")
    press(page, "Email me a link", email="kim@example")
    check(page, "forgotten-error", "valid email")
    press(page, "Email me a link", email="kim@example.edu")
    check(page, "forgotten-sent", "on its way")
    page.goto(re.search(r"http\S+/new-password/\S+", lab.inbox.get(timeout=30).get_content())[0])
    press(page, "Set the password and sign in", new_password="furiously so", repeated="furiously")
    check(page, "new-password-error", "differ")
    press(page, "Set the password and sign in", new_password="furiously so", repeated="furiously so")
    assert "Island effects" in page.locator("main").inner_text()
    page.context.clear_cookies(name="csrftoken")
    assert press(page, "Sign out") == 403
    check(page, "stale-form", "Nothing was saved")


@pytest.mark.slow
def test_a_newcomer_gets_from_an_empty_home_to_a_team(lab):
    owner = make_the_first_account(lab)
    guest = build_a_team(lab, owner)
    read_the_log(owner)
    use_a_token(lab, owner)
    manage_users(owner)
    remove_a_member(owner, guest)
    forget_the_password(lab, owner)


@pytest.mark.slow
def test_with_no_email_a_forgotten_password_has_another_way(server, browser):
    with browser.new_context(**LAPTOP) as context:
        page = context.new_page()
        page.goto(f"{server.url}/admin/forgotten/")
        check(page, "forgotten-no-email", "florp password")
