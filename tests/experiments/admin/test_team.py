"""Members, invitations and the log, on the pages, in the API and at the command line."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from experiments.models.study import Study
from experiments.models.team import Invitation
from experiments.operations.accounts.api_tokens import issue_token
from experiments.operations.study_lock_and_log import log_change
from tests.experiments.access.walking import snapshot
from tests.studies import write_study

TEAM = "/admin/studies/small/team/"
API = "/api/v1/studies/small"
MARKUP = "<script>alert(1)</script>"
NEWCOMER = {"username": "noor", "new_password": "colourless ideas", "repeated": "colourless ideas"}


@pytest.fixture
def study(load_study):
    return load_study(title=MARKUP)


@pytest.fixture
def owner(study, member):
    return member(study, "owner")


def link_from(client, role="analyst", note=""):
    page = client.post(f"{TEAM}invite/", {"role": role, "note": note})
    return re.search(r'value="http://[^/]+(/admin/join/[^"]+)"', page.text)[1]


def roles(study):
    return dict(study.memberships.values_list("user__username", "role"))


def row_of(study, username):
    return study.memberships.get(user__username=username).pk


@pytest.mark.parametrize(
    ("role", "may_create"), [("owner", True), ("editor", True), ("analyst", False), ("annotator", False)]
)
def test_a_newcomer_makes_an_account_and_spends_the_link(study, owner, role, may_create):
    link, newcomer = link_from(owner, role), Client()
    assert newcomer.post(link, NEWCOMER, follow=True).request["PATH_INFO"] == "/admin/studies/small/"
    assert roles(study)["noor"] == role and User.objects.get(username="noor").is_staff == may_create
    assert Client().post(link, NEWCOMER | {"username": "second"}).status_code == 404
    assert not User.objects.filter(username="second").exists()
    assert study.changes.filter(by="noor", description__startswith="Accepted").exists()


def test_a_link_is_shown_once_and_opening_it_changes_nothing(study, owner, member):
    link, guest = link_from(owner, note=MARKUP), member(study, None)
    before = snapshot()
    pages = [Client().get(link), guest.get(link)]
    assert [page["Referrer-Policy"] for page in pages] == ["strict-origin"] * 2
    assert snapshot() == before
    team = owner.get(TEAM).text
    assert link.split("/")[-2] not in team + str(before)
    assert not any(MARKUP in text for text in (team, *(page.text for page in pages)))
    guest.post(link)
    assert roles(study)["outsider"] == "analyst"


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"username": "OWNER"}, "is taken"),
        ({"username": "ｏｗｎｅｒ"}, "is taken"),
        ({"username": "two words"}, "valid username"),
        ({"repeated": "something else"}, "passwords differ"),
        ({"new_password": "password", "repeated": "password"}, "too common"),
    ],
)
def test_a_faulty_account_leaves_the_link_unspent(owner, fields, fault):
    link = link_from(owner)
    assert fault in Client().post(link, NEWCOMER | fields).text
    assert User.objects.count() == Invitation.objects.count() == 1


def test_an_invitation_raises_a_role_but_never_lowers_it(study, owner, member):
    editor, lower = member(study, "editor"), link_from(owner, "annotator")
    assert "on this team already" in editor.post(lower).text
    assert roles(study)["editor"] == "editor" and Client().get(lower).status_code == 200
    editor.post(link_from(owner, "owner"))
    assert roles(study)["editor"] == "owner"


def test_an_owner_who_may_not_create_studies_cannot_pass_that_on(owner):
    User.objects.update(is_staff=False)
    Client().post(link_from(owner, "editor"), NEWCOMER)
    assert not User.objects.get(username="noor").is_staff


@pytest.mark.parametrize("end", ["expiry", "revoking", "removal of its maker", "switching off its maker"])
def test_an_invitation_ends(study, owner, admin_client, end):
    Client().post(link_from(owner, "owner"), NEWCOMER)
    link = link_from(owner, "owner")
    if end == "expiry":
        Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif end == "revoking":
        owner.post(f"{TEAM}invitations/{Invitation.objects.get().pk}/revoke/")
    elif end == "removal of its maker":
        admin_client.post(f"{TEAM}{row_of(study, 'owner')}/remove/")
    else:
        admin_client.post(f"/admin/users/{owner.user.pk}/", {})
    page = Client().post(link, NEWCOMER | {"username": "late"})
    assert page.status_code == 404 and "alert(1)" not in page.text and "late" not in roles(study)
    assert "not yet used" not in admin_client.get(TEAM).text


def test_the_last_owner_stays_until_there_is_another(study, owner, member):
    editor, own = member(study, "editor").user, f"{TEAM}{row_of(study, 'owner')}"
    for action, body in (("remove", {}), ("role", {"role": "editor"})):
        assert "only owner" in owner.post(f"{own}/{action}/", body, follow=True).text
    owner.post(f"{TEAM}{row_of(study, 'editor')}/role/", {"role": "owner"})
    User.objects.filter(pk=editor.pk).update(is_active=False)
    assert "only owner" in owner.post(f"{own}/remove/", follow=True).text
    User.objects.update(is_active=True)
    assert owner.post(f"{own}/remove/")["Location"] == "/admin/"
    assert roles(study) == {"editor": "owner"} and owner.get(TEAM).status_code == 404


def test_only_an_owner_is_offered_the_controls(study, owner, member):
    link_from(owner, note="Kim")
    analyst = member(study, "analyst")
    for words in ("Remove", "Make an invitation link", "Kim"):
        assert words in owner.get(TEAM).text and words not in analyst.get(TEAM).text


def test_the_log_is_paged_and_searched_newest_first(study, owner):
    for number in range(60):
        log_change(study, f"Entry {number}. {MARKUP}", "kim" if number == 7 else "")

    def entries(**query):
        page = owner.get("/admin/studies/small/log/", query).text
        assert MARKUP not in page
        return list(map(int, re.findall(r"Entry (\d+)\.", page)))

    assert entries() + entries(page=2) == list(range(59, -1, -1))
    assert entries(q="KIM\0") == [7] and entries(page="nonsense") == entries()


def test_the_api_does_the_same(study, owner):
    api = Client(headers={"Authorization": f"Token {issue_token('owner')}"})

    def send(method, path, **body):
        return getattr(api, method)(f"{API}/{path}", body, content_type="application/json")

    assert send("post", "invitations", role="boss").status_code == 400
    used, revoked = (send("post", "invitations", role="editor", note=note).json() for note in "ab")
    listed = api.get(f"{API}/invitations").json()["invitations"]
    assert [each["note"] for each in listed] == ["b", "a"] and "link" not in listed[0]
    assert send("delete", f"invitations/{revoked['id']}").status_code == 204
    assert [Client().post(each["link"], NEWCOMER).status_code for each in (revoked, used)] == [404, 302]

    noor, me = api.get(f"{API}/members").json()["members"]
    assert send("patch", f"members/{noor['id']}", role="analyst").json() == noor | {"role": "analyst"}
    assert send("delete", f"members/{me['id']}").json()["code"] == "last_owner"
    assert send("delete", f"members/{noor['id']}").status_code == 204 and roles(study) == {"owner": "owner"}

    first = api.get(f"{API}/log?page_size=1").json()
    assert [
        (each["by"], each["description"]) for each in first["log"] + api.get(first["next"]).json()["log"]
    ] == [
        ("owner", "Removed noor, who was an analyst, from the team."),
        ("owner", "Changed noor from editor to analyst."),
    ]


def test_a_command_gives_a_loaded_study_its_owner(study, florp, monkeypatch):
    monkeypatch.setattr("annotation_site.startup.start", lambda: None)
    User.objects.create_user("kim")
    assert "has no team" in florp("team", "small")[2]
    assert "Did you mean 'kim'" in florp("team", "small", "kimm", "owner")[2]
    assert re.search(r"kim +owner", florp("team", "small", "kim", "owner")[1])
    assert "only owner" in florp("team", "small", "kim", "none")[2] and roles(study) == {"kim": "owner"}


def test_loading_names_an_owner_or_else_loads_nothing(db, florp, monkeypatch, tmp_path):
    monkeypatch.setattr("annotation_site.startup.start", lambda: None)
    folder = write_study(tmp_path / "small")
    status, _, said = florp("load", folder, "--owner", "kim")
    assert status == 1 and "florp serve" in said and not Study.objects.exists()
    for name in ("kim", "noor"):
        User.objects.create_user(name)
    assert [florp("load", folder, "--owner", name)[0] for name in ("kim", "KIM", "noor")] == [0, 0, 0]
    assert roles(Study.objects.get()) == {"kim": "owner", "noor": "owner"}
