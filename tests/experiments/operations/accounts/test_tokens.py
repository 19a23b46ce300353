"""Sona's token stays on the server, and API tokens end with the password."""

import io

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from analysis.errors import FlorpError
from experiments.models.study import Study
from experiments.operations.accounts.api_tokens import issue_token
from experiments.operations.studies.drafts import draft_of
from experiments.operations.studies.publishing import load
from experiments.spec.build.design import read_design
from experiments.spec.files.archive import unpack

SECRET = "5ec2e7c0ffee"
SONA = {
    "platform": "sona",
    "credit_url": f"https://a.example/webstudy_credit.aspx?experiment_id=1&credit_token={SECRET}&survey_code=X",
}


def with_token(user):
    return Client(headers={"Authorization": f"Token {issue_token(user.username)}"})


def test_sonas_token_is_in_no_downloaded_folder_and_outlasts_loading_one(load_study, member):
    study = load_study(recruitment=SONA)
    owner = member(study, "owner")
    for download in (
        with_token(owner.user).get("/api/v1/studies/small/folder.zip"),
        owner.get(f"/admin/drafts/{draft_of(study).pk}/folder.zip"),
    ):
        files = unpack(io.BytesIO(download.content), "small.zip")
        assert SECRET.encode() not in b"".join(files.values())
        loaded = load(read_design(files))
        assert (loaded.changes, loaded.study.revision) == ([], study.revision)
        assert Study.objects.get().spec.recruitment.credit_url.endswith(SECRET)

    for old, new in ((b'"small"', b'"other"'), (b"a.example", b"b.example")):
        with pytest.raises(FlorpError, match="Paste the completion URL"):
            load(read_design(files | {"study.yaml": files["study.yaml"].replace(old, new)}))
    copy = SimpleUploadedFile("small.zip", download.content)
    assert with_token(owner.user).post("/api/v1/validate", {"file": copy}).json()["valid"]
    Study.objects.update(definition=study.definition | {"recruitment": {"platform": "sona"}})
    copy.seek(0)
    (fault,) = with_token(owner.user).post("/api/v1/validate", {"file": copy}).json()["faults"]
    assert fault["path"] == ["recruitment", "credit_url"]


def test_a_new_password_ends_that_users_tokens_and_nobody_elses(db):
    ann, bob = (User.objects.create_user(name, password="an old password") for name in ("ann", "bob"))
    scripts = [with_token(ann), with_token(bob)]
    assert Client().login(username="ann", password="an old password")
    assert [each.get("/api/v1/studies").status_code for each in scripts] == [200, 200]
    # The account page, a password link and Django's own command all end in these two calls.
    ann.set_password("a newer password")
    ann.save()
    assert [each.get("/api/v1/studies").status_code for each in scripts] == [401, 200]
