"""One's own account, and everyone's accounts for a superuser."""

import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from experiments.models.account import AccountEvent
from experiments.models.draft import Draft
from experiments.operations.accounts.api_tokens import issue_token
from experiments.operations.data.demo import demo_user
from experiments.operations.study_lock_and_log import log_change
from tests.experiments.access.walking import snapshot

ACCOUNT = "/admin/account/"
MARKUP = "<script>alert(1)</script>"
NEW = {"new_password": "furiously so", "repeated": "furiously so"}


def shown_once(page):
    return re.search(r'id="secret" value="([^"]+)"', page.text)[1]


def status_with(token):
    return Client(headers={"Authorization": f"Token {token}"}).get("/api/v1/studies").status_code


def events():
    return list(AccountEvent.objects.order_by("pk").values_list("by", "description"))


def test_a_token_is_shown_once_noted_when_used_and_revoked(admin_client, admin_user):
    token = shown_once(admin_client.post(f"{ACCOUNT}tokens/", {"name": MARKUP}))
    page = admin_client.get(ACCOUNT).text
    assert token not in page + str(snapshot()) and "Never" in page
    assert MARKUP not in page + admin_client.get("/admin/users/log/").text
    assert status_with(token) == 200 and "Never" not in admin_client.get(ACCOUNT).text
    revoke, other = f"{ACCOUNT}tokens/{admin_user.api_tokens.get().pk}/revoke/", issue_token("admin")
    admin_client.post(revoke)
    assert (status_with(token), status_with(other)) == (401, 200)
    assert [(by, text.split()[0]) for by, text in events()] == [
        ("admin", "Made"),
        ("", "Made"),
        ("admin", "Revoked"),
    ]


def test_the_demos_user_sets_a_first_password_and_needs_it_thereafter(db):
    browser, other = Client(), Client()
    for each in (browser, other):
        each.force_login(demo_user())
    assert browser.post(f"{ACCOUNT}password/", NEW, follow=True).request["PATH_INFO"] == ACCOUNT
    assert demo_user().check_password(NEW["repeated"]) and other.get(ACCOUNT).status_code == 302
    email = {"email": "demo@example.edu"}
    for page, body in (("password/", NEW), ("email/", email)):
        assert browser.post(ACCOUNT + page, body).status_code == 400
        assert "not your present" in browser.post(ACCOUNT + page, body | {"password": "a guess"}).text
    browser.post(f"{ACCOUNT}email/", email | {"password": NEW["repeated"]})
    assert demo_user().email == "demo@example.edu"


def test_the_present_password_cannot_be_guessed_without_limit(admin_client):
    pages = [admin_client.post(f"{ACCOUNT}password/", NEW | {"password": "a guess"}).text for _ in range(6)]
    assert ["Too many attempts" in page for page in pages] == [False] * 5 + [True]


def test_a_superuser_adds_a_user_who_chooses_a_password(admin_client):
    assert "is taken" in admin_client.post("/admin/users/new/", {"username": "Admin"}).text
    link = shown_once(admin_client.post("/admin/users/new/", {"username": "kim", "is_staff": "on"}))
    assert Client().post(link, NEW).status_code == 302
    kim = User.objects.get(username="kim")
    assert kim.is_staff and not kim.is_superuser and kim.check_password(NEW["repeated"])
    assert events() == [
        ("admin", "Made the account kim."),
        ("admin", "Let kim create studies."),
        ("admin", "Made a password link for kim."),
        ("kim", "Set a new password for kim."),
    ]


@pytest.mark.parametrize("action", ["", "delete/"], ids=["switching off", "deleting"])
def test_a_study_and_its_log_outlast_its_only_owner(load_study, member, admin_client, action):
    study = load_study()
    owner = member(study, "owner")
    token, draft = issue_token("owner"), Draft.objects.create(study=study, creator=owner.user)
    log_change(study, "Did something.", "owner")
    assert "only owner" in admin_client.get(f"/admin/users/{owner.user.pk}/").text
    admin_client.post(f"/admin/users/{owner.user.pk}/{action}")
    assert owner.get("/admin/").status_code == 302 and status_with(token) == 401
    assert study.memberships.get(user__is_active=True, role="owner").user.username == "admin"
    assert study.changes.filter(by="owner").exists() and Draft.objects.get() == draft
    assert User.objects.filter(username="owner").exists() == (not action)


def test_a_superuser_cannot_shut_themselves_out(admin_client, admin_user):
    admin_client.post(f"/admin/users/{admin_user.pk}/", {})
    assert admin_client.post(f"/admin/users/{admin_user.pk}/delete/").status_code == 409
    admin_user.refresh_from_db()
    assert admin_user.is_active and admin_user.is_superuser
