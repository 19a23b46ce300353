"""What protects a server that anyone can reach."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from experiments.models.account import Attempt
from experiments.models.participation import Participation
from experiments.operations.jobs.sweeping import sweep
from experiments.spec.review.address_check import out_of_reach
from tests.deployment import Deployment
from tests.studies import Person, write_study


def age(**time):
    Attempt.objects.update(at=F("at") - timedelta(**time))


def test_starts_from_one_address_are_limited_but_not_resumes_or_waits(client, load_study, settings):
    assert settings.FLORP_STARTS_PER_MINUTE >= 500
    settings.FLORP_STARTS_PER_MINUTE = 3
    load_study(slug="full", participants_per_list=1)
    load_study()
    assert [Person(client, "full", key=f"k{n}").refusal for n in range(6)] == [None] * 2 + ["busy"] * 4
    assert Person(client, key="mine").token
    assert (Person(client).reply.status_code, Participation.objects.count()) == (429, 3)
    assert Person(client, key="mine").token and Person(Client(REMOTE_ADDR="192.0.2.7")).token
    age(minutes=1)
    assert Person(client).token
    age(minutes=10)
    sweep()
    assert not Attempt.objects.exists()


@pytest.mark.parametrize("path", ["/admin/login/", "/admin/", "/s/small/", "/healthz", "/no-such-page"])
def test_every_page_forbids_inline_scripts_and_tells_no_other_site_its_path(admin_client, load_study, path):
    load_study()
    reply = admin_client.get(path)
    assert (
        "default-src" in reply["Content-Security-Policy"] and "unsafe" not in reply["Content-Security-Policy"]
    )
    assert reply["Referrer-Policy"] in ("no-referrer", "same-origin", "strict-origin")


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("", "this computer"),
        ("http://[::1]:8000", "this computer"),
        ("http://192.168.1.20:8000", "inside the network"),
        ("http://lab-mac.local", "inside the network"),
        ("http://labserver", "inside the network"),
    ],
)
def test_an_address_that_participants_cannot_reach_is_named(address, words):
    assert words in out_of_reach(address)


def test_check_warns_of_the_address_until_it_is_public(florp, tmp_path, monkeypatch):
    folder = write_study(tmp_path, recruitment={"platform": "prolific", "completion_code": "C1"})
    monkeypatch.delenv("FLORP_URL", raising=False)
    assert "Warning: The study's link will work on this computer only" in florp("check", folder)[2]
    monkeypatch.setenv("FLORP_URL", "https://studies.example.edu")
    assert "link will work" not in florp("check", folder)[2]


@pytest.mark.slow
def test_djangos_checks_for_deployment_pass_on_a_public_address(tmp_path):
    with Deployment(tmp_path, postgres=False, env={"FLORP_URL": "https://studies.example.edu"}) as florp:
        assert "no issues" in florp.run("manage", "check", "--deploy", "--fail-level", "WARNING").stdout
