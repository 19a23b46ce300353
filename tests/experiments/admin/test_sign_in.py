"""Signing in, its limits, and the links that stand in for a password."""

import logging
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from urllib.parse import quote

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import connection
from django.db.models import F
from django.test import Client

from analysis.errors import FlorpError
from annotation_site.logs import WithoutTokens
from annotation_site.mail import email_settings
from annotation_site.sign_in_links import sign_in_path
from experiments.models.account import AccountEvent, Attempt
from experiments.operations.accounts.first_account import first_account_path
from experiments.operations.accounts.invitations import invite
from experiments.operations.accounts.passwords_and_lockout import password_link
from experiments.operations.data.demo import demo_user
from tests.deployment import wait_for
from tests.experiments.access.walking import snapshot
from tests.experiments.admin.mail_server import mail_server

PASSWORD = "green ideas sleep"
NEW = {"new_password": "furiously so", "repeated": "furiously so"}
SIGNED_IN, WRONG, LOCKED = 302, 200, 429


@pytest.fixture
def kim(db):
    return User.objects.create_user("Kim", "kim@example.edu", PASSWORD)


def sign_in(name="Kim", password=PASSWORD, *, browser=None, address="192.0.2.1", forwarded=None):
    headers = {"X-Forwarded-For": forwarded} if forwarded else {}
    body = {"username": name, "password": password}
    return (browser or Client()).post("/admin/login/", body, REMOTE_ADDR=address, headers=headers).status_code


def guess(name="Kim", **how):
    return sign_in(name, "a guess", **how)


def test_any_active_account_signs_in_however_its_name_is_typed(kim):
    assert [sign_in(name) for name in ("Kim", " kim ", "ＫＩＭ") * 2] == [SIGNED_IN] * 6
    User.objects.update(is_active=False)
    assert sign_in() == WRONG


@pytest.mark.parametrize(
    ("asked", "reached"),
    [("/admin/account/", "/admin/account/")]
    + [(each, "/admin/") for each in ("https://example.org/", "//example.org", "/\\example.org", "healthz")],
)
def test_signing_in_leads_only_to_this_server(kim, client, asked, reached):
    reply = client.post(f"/admin/login/?next={quote(asked)}", {"username": "Kim", "password": PASSWORD})
    assert reply["Location"] == reached


@pytest.mark.parametrize("name", ["Kim", "Nobody"])
def test_guessing_stops_whatever_the_spelling_and_for_ten_minutes_only(kim, name):
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in name)
    assert [guess(each) for each in (name, name.upper(), name.lower(), f" {name}\t", wide)] == [WRONG] * 5
    Attempt.objects.update(at=F("at") - timedelta(minutes=9))
    assert [sign_in(name) for _ in range(6)] == [LOCKED] * 6
    assert AccountEvent.objects.get().description.startswith("Locked out")
    assert not re.search("nobody|192.0.2|a guess", str(snapshot()), re.IGNORECASE)
    Attempt.objects.update(at=F("at") - timedelta(minutes=1))
    assert guess(name) == WRONG


def test_strangers_cannot_lock_a_researcher_out(kim):
    laptop, strangers = Client(), Client()
    User.objects.create_user("other", password=PASSWORD)
    assert sign_in(browser=laptop) == sign_in("other", browser=strangers) == SIGNED_IN
    laptop.post("/admin/logout/")
    assert [guess() for _ in range(6)][-1] == LOCKED and sign_in(address="192.0.2.2") == SIGNED_IN
    from_everywhere = [guess(address=f"198.51.100.{n}", browser=strangers) for n in range(16)]
    assert from_everywhere == [WRONG] * 15 + [LOCKED]
    assert sign_in(browser=laptop) == SIGNED_IN
    assert Client().post(password_link(User.objects.get(pk=kim.pk)), NEW).status_code == SIGNED_IN


def test_a_known_browser_has_a_limit_too(kim, client):
    sign_in(browser=client)
    assert [guess(browser=client) for _ in range(6)] == [WRONG] * 5 + [LOCKED]


def test_one_address_cannot_try_every_name(db):
    assert [guess(f"name{n}") for n in range(51)] == [WRONG] * 50 + [LOCKED]


@pytest.mark.parametrize(
    ("proxies", "forwarded", "neighbour"),
    [
        (0, "198.51.100.{}", None),
        (1, "198.51.100.{}, 203.0.113.1", "203.0.113.2"),
        (1, "203.0.113.1:500{}", "203.0.113.2:5000"),
        (1, "::ffff:203.0.113.1", "::ffff:203.0.113.2"),
        (1, "[2001:db8::{}]:443", "2001:db8:1::1"),
        (1, "nonsense {}", "203.0.113.2"),
        (2, "198.51.100.{}, 203.0.113.1, 10.0.0.1", "203.0.113.2, 10.0.0.1"),
    ],
)
def test_only_what_the_proxies_add_tells_visitors_apart(kim, settings, proxies, forwarded, neighbour):
    settings.FLORP_PROXIES = proxies
    assert [guess(forwarded=forwarded.format(n)) for n in range(6)] == [WRONG] * 5 + [LOCKED]
    assert sign_in(forwarded=neighbour) == (SIGNED_IN if neighbour else LOCKED)


def test_guesses_at_the_same_moment_get_no_more_tries(transactional_db):
    together = threading.Barrier(12)

    def guess_at_once(_):
        together.wait()
        try:
            return guess()
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        statuses = list(pool.map(guess_at_once, range(12)))
    assert statuses.count(LOCKED) >= 7 and set(statuses) <= {WRONG, LOCKED}


def test_only_the_printed_link_makes_the_first_account_and_only_once(db, client):
    demo_user()
    path, page = first_account_path(), client.get("/admin/login/").text
    assert "florp serve" in page and path.split("/")[-2] not in page
    assert client.post(f"{path[:-2]}é/", NEW | {"username": "first"}).status_code == 404
    assert "is taken" in client.post(path, NEW | {"username": "Demo"}).text
    assert client.post(path, NEW | {"username": "first"}, follow=True).request["PATH_INFO"] == "/admin/"
    assert client.get("/admin/users/").status_code == 200
    User.objects.update(is_active=False)
    assert Client().post(path, NEW | {"username": "second"}).status_code == 404
    assert User.objects.count() == 2 and "florp serve" not in Client().get("/admin/login/").text


def test_a_sign_in_link_works_once(admin_user):
    path = sign_in_path(admin_user)
    assert Client().get(path, follow=True).request["PATH_INFO"] == "/admin/"
    again = Client().get(path, follow=True)
    assert again.request["PATH_INFO"] == "/admin/login/" and "has been used" in again.text


def test_a_password_link_works_once_and_signs_other_browsers_out(kim, florp, monkeypatch):
    monkeypatch.setattr("annotation_site.startup.start", lambda: None)
    thief, browser = Client(), Client()
    sign_in(browser=thief)
    link = florp("password", "Kim")[1].strip()
    assert browser.get(link)["Referrer-Policy"] == "strict-origin"
    assert browser.post(link, NEW, follow=True).request["PATH_INFO"] == "/admin/"
    assert Client().get(link).status_code == 404 and thief.get("/admin/").status_code == 302
    assert (sign_in(), sign_in(password=NEW["repeated"])) == (WRONG, SIGNED_IN)


def test_a_password_link_is_for_one_account_and_three_days(kim, client, monkeypatch):
    link, other = password_link(kim), User.objects.create_user("other")
    assert client.get(link.replace(f"password/{kim.pk}/", f"password/{other.pk}/")).status_code == 404
    for hours, status in ((71, 200), (73, 404)):
        later = datetime.now() + timedelta(hours=hours)
        monkeypatch.setattr(PasswordResetTokenGenerator, "_now", lambda self, later=later: later)
        assert client.get(link).status_code == status


@pytest.fixture
def mail(settings):
    with mail_server() as server:
        settings.EMAIL_URL, settings.FLORP_URL = server.url, "https://lab.example"
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        for name, value in email_settings(server.url).items():
            setattr(settings, name, value)
        yield server


def ask_for_email(address):
    page = Client(headers={"Host": "evil.example"}).post("/admin/forgotten/", {"email": address})
    return page.status_code


def test_a_link_is_emailed_to_a_known_address_and_built_from_the_public_one(kim, mail, settings):
    settings.ALLOWED_HOSTS = ["*"]
    assert ask_for_email("nobody@example.edu") == ask_for_email("KIM@example.edu") == 302
    message = mail.inbox.get(timeout=30)
    assert message["To"] == "kim@example.edu" and "evil" not in message.as_string()
    (link,) = re.findall(r"https://lab\.example(/\S+)", message.get_content())
    assert Client().post(link, NEW).status_code == sign_in(password=NEW["repeated"]) == SIGNED_IN
    assert [ask_for_email("Nobody@example.edu") for _ in range(3)] == [302, 302, LOCKED]
    assert mail.inbox.empty()


def test_a_mail_server_that_fails_is_logged_and_not_shown(kim, mail, settings, caplog):
    settings.ALLOWED_HOSTS, settings.EMAIL_USE_TLS = ["*"], True
    assert ask_for_email("kim@example.edu") == 302
    wait_for(lambda: "Check EMAIL_URL" in caplog.text, what="the log line")


def test_with_no_email_the_page_says_whom_to_ask(kim, client):
    assert "sends no email" in client.post("/admin/forgotten/", {"email": kim.email}).text
    assert not AccountEvent.objects.exists()


def test_an_email_url_is_read_or_refused_plainly():
    read = email_settings("smtp+tls://lab%40example.edu:p%2Fw@mail.example.edu")
    assert list(read.values())[:6] == ["mail.example.edu", 587, "lab@example.edu", "p/w", True, False]
    for url in ("mail.example.edu", "smtp://", "smtp://host:port", "https://example.edu", "smtp://["):
        with pytest.raises(FlorpError, match="EMAIL_URL should look like"):
            email_settings(url)


def test_no_link_reaches_the_servers_log(kim, load_study):
    _, invitation = invite(load_study(), "owner", "", kim)
    for link in (sign_in_path(kim), password_link(kim), invitation, first_account_path()):
        line = logging.makeLogRecord({"msg": "%s ?next=%s", "args": (link, quote(link, safe=""))})
        assert link.split("/")[-2][-12:] not in WithoutTokens().format(line)


@pytest.mark.parametrize("path", ["auth/", "auth/user/", "search/", "jsi18n/", "r/1/1/", "autocomplete/"])
def test_djangos_own_pages_are_gone_for_everyone(client, admin_client, path):
    assert [each.get(f"/admin/{path}").status_code for each in (client, admin_client)] == [404, 404]
