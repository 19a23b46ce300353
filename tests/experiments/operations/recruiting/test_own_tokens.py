"""Two labs on one server, each with its own Prolific token."""

from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User

from analysis.pydantic_faults import InvalidDeclaration
from annotation_site.backups.writing import write_backup
from experiments.models.payment import Payment
from experiments.models.prolific import ProlificToken
from experiments.models.team import Membership, Role
from experiments.operations.accounts.teams import set_role
from experiments.operations.accounts.users import delete_user
from experiments.operations.monitoring.doctor import examine
from experiments.operations.recruiting.connecting import remove_token, store_token
from experiments.operations.recruiting.tokens import token_of
from experiments.operations.studies import publishing_as_user
from experiments.spec.build.design import read_design
from tests.experiments.operations.recruiting.recruiters import API_TOKEN, PROLIFIC, from_prolific, run_now
from tests.studies import write_study

pytestmark = pytest.mark.django_db
OURS, THEIRS = "token-of-our-lab", "token-of-their-lab"
ACCOUNT, PAGE = "/admin/account/", "/admin/studies/small/"


@pytest.fixture
def study(load_study, prolific):
    return load_study(recruitment=PROLIFIC)


@pytest.fixture
def owner(study, member, prolific):
    prolific.token = OURS
    client = member(study, "owner")
    assert client.post(f"{ACCOUNT}prolific/", {"prolific_token": f" {OURS}\n"}).status_code == 302
    return client


def colleague(prolific):
    prolific.token = THEIRS
    store_token(user := User.objects.create_user("colleague", is_staff=True), THEIRS)
    return user


def test_every_call_for_the_study_has_its_owners_token(owner, client, prolific, settings):
    settings.FLORP_URL = "https://lab.example"
    offer = {"reward": "2.50", "minutes": "5", "description": "Rate."}
    assert owner.post(f"{PAGE}prolific/draft/", offer).status_code == 302
    from_prolific(client, "ann").complete()
    prolific.note("ann", "AWAITING REVIEW", "DONE")
    assert "1 had news" in run_now("prolific_poll").message
    owner.post(f"{PAGE}payment/prepare/")
    owner.post(f"{PAGE}payment/{Payment.objects.get().pk}/send/")
    assert prolific.paid == [("s-ann", 250)] and set(prolific.tokens_seen) == {f"Token {OURS}"}


@pytest.mark.parametrize("token", ["mistyped", "two words", "tökén", ""])
def test_a_token_is_never_shown_and_a_bad_one_replaces_nothing(owner, study, token, admin_client):
    refused = owner.post(f"{ACCOUNT}prolific/", {"prolific_token": token})
    assert refused.status_code == 400 and token_of(study) == OURS and "mistyped" not in refused.text
    pages = [owner.get(path) for path in (ACCOUNT, f"{PAGE}prolific/", f"{PAGE}log/")]
    pages += [admin_client.get(path) for path in ("/admin/server/", "/admin/users/log/")]
    sealed = ProlificToken.objects.get().sealed
    assert all(
        page.status_code == 200 and OURS not in page.text and sealed not in page.text for page in pages
    )


def test_a_token_serves_only_where_its_holder_put_it(owner, study, prolific, tmp_path, client):
    other = colleague(prolific)
    refilled = {"recruitment": PROLIFIC | {"refill": True}}
    theirs = publishing_as_user.create(other, read_design(write_study(tmp_path / "t", slug="t", **refilled)))
    assert (token_of(study), token_of(theirs.study)) == (OURS, THEIRS)

    set_role(study, other, Role.OWNER, owner.user)
    client.force_login(other)
    assert token_of(study) == OURS and client.post(f"{PAGE}payment/prepare/").status_code == 403
    with pytest.raises(InvalidDeclaration, match="spends money"):
        design = read_design(write_study(tmp_path / "s", **refilled))
        publishing_as_user.update(other, study, design, revision=study.revision)
    assert client.post(f"{PAGE}prolific/token/", {"servers": ""}).status_code == 403
    client.post(f"{PAGE}prolific/token/")
    assert token_of(study) == THEIRS


@pytest.mark.parametrize(
    "lose",
    [
        remove_token,
        lambda user: Membership.objects.update(role=Role.EDITOR),
        lambda user: User.objects.update(is_active=False),
        User.delete,
    ],
)
def test_a_study_that_loses_its_token_does_not_take_the_servers(owner, study, lose):
    lose(owner.user)
    assert token_of(study) == ""


def test_a_study_under_way_on_the_servers_token_keeps_it(
    study, member, client, prolific, florp, stored, tmp_path
):
    from_prolific(client, "ann")
    prolific.token = OURS
    store_token(member(study, "owner").user, OURS)
    assert token_of(study) == API_TOKEN
    florp("load", write_study(tmp_path / "next", slug="next"), "--owner", "owner")
    assert token_of(type(study).objects.get(slug="next")) == OURS


@pytest.mark.django_db(transaction=True)
def test_a_backup_gives_no_token_away_and_brings_no_removed_one_back(
    owner, study, prolific, florp, stored, settings, tmp_path
):
    other = colleague(prolific)
    write_backup(path := tmp_path / "backup.zip")
    with ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist())).decode()
    assert OURS not in content and settings.SECRET_KEY not in content

    remove_token(other)
    assert florp("restore", path, "--overwrite")[0] == 0
    assert token_of(study) == OURS and ProlificToken.objects.count() == 1

    User.objects.all().delete()
    settings.SECRET_KEY = "that of another server"
    assert "stored again: colleague, owner" in florp("restore", path, "--overwrite")[2].replace(" and", ",")
    assert token_of(study) == ""
    assert "Another secret key encrypted owner's token." in [each.words for each in examine()]
    prolific.token = OURS
    store_token(User.objects.get(username="owner"), OURS)
    assert token_of(study) == OURS


@pytest.mark.django_db(transaction=True)
def test_a_restore_brings_back_no_token_of_a_deleted_account(
    owner, study, admin_user, florp, stored, tmp_path
):
    write_backup(path := tmp_path / "backup.zip")
    delete_user(owner.user, admin_user)
    assert florp("restore", path, "--overwrite")[0] == 0
    assert User.objects.filter(username="owner").exists() and token_of(study) == ""


@pytest.mark.parametrize(
    ("link", "is_this_study"),
    [("https://lab.example/s/small/?a=b", True), ("https://lab.example/s/private/", False), (None, False)],
)
def test_a_collaborator_cannot_list_who_took_the_holders_other_studies(
    owner, study, member, client, prolific, link, is_this_study
):
    prolific.link = link
    prolific.note("someone-private", "AWAITING REVIEW", "DONE")
    # Anyone can name a Prolific study in the link.
    from_prolific(client, "ann")
    editors, owners = (
        each.post(f"{PAGE}payment/reconcile/", {"ask": ""}) for each in (member(study, "editor"), owner)
    )
    assert ("someone-private" in editors.text) == is_this_study and "someone-private" in owners.text
