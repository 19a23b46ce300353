"""An address that holds a secret reaches neither the log nor, as a referrer, anyone else."""

import logging

import pytest
from django.db import OperationalError, connection
from django.test import Client

from annotation_site.logs import WithoutTokens
from annotation_site.sign_in_links import sign_in_path
from experiments.operations.accounts.api_tokens import issue_token
from experiments.operations.accounts.invitations import invite
from experiments.operations.accounts.passwords_and_lockout import password_link
from tests.experiments.operations.annotation.studies import Annotator, snacs
from tests.studies import Person


@pytest.fixture
def links(load_study, admin_user):
    """By their secrets."""
    Annotator(study := load_study(slug="corpus", **snacs()), "A1")
    secret = study.annotators.get().secret
    pages = [invite(study, "owner", "", admin_user)[1], password_link(admin_user)]
    return {secret: f"/s/corpus/?invitation={secret}"} | {page.split("/")[-2]: page for page in pages}


def test_a_page_whose_address_is_a_secret_passes_on_no_path(client, links):
    for link in links.values():
        reply = client.get(link)
        assert reply.status_code == 200 and reply["Referrer-Policy"] in ("no-referrer", "strict-origin")


def test_requests_that_crash_are_logged_without_their_secrets(links, load_study, admin_user, caplog):
    def fail(*query):
        raise OperationalError("The disk failed.")

    load_study()
    token, key, sign_in = Person(Client()).token, issue_token(admin_user.username), sign_in_path(admin_user)
    links |= {token: f"/api/v1/participations/{token}", key: "/api/v1/studies"}
    links[sign_in.split("/")[-2]] = sign_in
    client = Client(raise_request_exception=False, headers={"Authorization": f"Token {key}"})
    (formatter,) = (h.formatter for h in logging.root.handlers if isinstance(h.formatter, WithoutTokens))
    for secret, link in links.items():
        caplog.clear()
        with connection.execute_wrapper(fail):
            assert client.get(link).status_code >= 500
        log = "\n".join(map(formatter.format, caplog.records))
        assert "The disk failed." in log and secret[-12:] not in log
