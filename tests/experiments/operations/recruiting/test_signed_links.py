"""Prolific's secure external URL."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import cache as once

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.core.cache import cache
from django.utils import timezone
from jwt.algorithms import RSAAlgorithm

from experiments.models.recruit import Recruit, VerifiedLink
from experiments.operations.recruiting import signed_links
from tests.experiments.operations.recruiting.recruiters import ONE_PLACE, PROLIFIC, SILENCE, prolific_params
from tests.studies import Person

SIGNED = PROLIFIC | {"signed_url": True, "study_id": "study1"}


@once
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


def published(name):
    return RSAAlgorithm.to_jwk(private_key(name).public_key(), as_dict=True) | {"kid": name, "alg": "RS256"}


def link(name, *, key="first", kid=None, age=0, **claims):
    now, params = int(time.time()) - age, prolific_params(name)
    claims = {
        "iss": "https://www.prolific.com",
        "iat": now,
        "exp": now + 120,
        "aud": f"https://lab.example/s/small/?PROLIFIC_PID={name}",
        "sub": params["SESSION_ID"],
        "prolific": params | {"workspace_id": "w"},
    } | claims
    stated = {claim: value for claim, value in claims.items() if value is not None}
    return params | {"prolific_token": jwt.encode(stated, private_key(key), "RS256", {"kid": kid or key})}


@pytest.fixture(autouse=True)
def signed_study(settings, prolific, load_study):
    settings.FLORP_URL, prolific.keys = "https://lab.example", [published("first")]
    load_study(recruitment=SIGNED, participants_per_list=9)


@pytest.fixture
def let_links_expire(monkeypatch):
    return lambda: monkeypatch.setattr(signed_links, "CLOCK_SLACK_SECONDS", -600)


def test_signed_links_are_admitted_on_one_fetch_of_the_keys(client, prolific):
    assert Person(client, params=link("ann")).token
    assert Person(client, params={"prolific_token": link("bob")["prolific_token"]}).token
    assert Person(client, params=link("cy", age=-60)).token
    assert list(Recruit.objects.order_by("pk").values_list("person_id", "submission_id")) == [
        (name, f"s-{name}") for name in ("ann", "bob", "cy")
    ]
    assert len(prolific.requests) == 1


def test_a_crowd_at_launch_waits_for_that_fetch(prolific):
    with ThreadPoolExecutor(6) as crowd:
        assert [key.key_id for key in crowd.map(signed_links._key, ["first"] * 6)] == ["first"] * 6
    assert len(prolific.requests) == 1


def test_any_other_link_is_refused_and_resumes_nothing(client, prolific):
    Person(client, params=link("ann"))
    good = jwt.decode(link("ann")["prolific_token"], options={"verify_signature": False})
    forged = [
        prolific_params("ann"),
        link("ann") | {"prolific_token": "not.a.token"},
        link("ann") | {"prolific_token": jwt.encode(good, None, "none", {"kid": "first"})},
        link("ann") | {"prolific_token": jwt.encode(good, "k" * 40, "HS256", {"kid": "first"})},
        link("ann", key="second", kid="first"),
        link("ann", key="second"),
        link("ann", iss="https://elsewhere.example"),
        link("ann", aud="https://lab.example.elsewhere.example/s/small/"),
        link("ann", aud="https://lab.example/s/another/"),
        link("ann", exp=None),
        link("ann", prolific=None),
        link("bob") | {"PROLIFIC_PID": "ann"},
        link("ann", prolific=prolific_params("ann") | {"STUDY_ID": "other"}) | {"STUDY_ID": "other"},
    ]
    assert [Person(client, params=each).refusal for each in forged] == ["unsigned_link"] * len(forged)
    assert Person(client, params=link("ann", age=180)).refusal == "expired_link"
    assert (Recruit.objects.count(), len(prolific.requests)) == (1, 1)


def test_a_reload_after_two_minutes_still_resumes(client, let_links_expire):
    params = link("ann")
    token = Person(client, params=params, key="phone").token
    let_links_expire()
    assert Person(client, params=link("bob")).refusal == "expired_link"
    assert Person(client, params=params).token == token
    VerifiedLink.objects.update(at=timezone.now() - timedelta(days=2))
    assert Person(client, params=params).refusal == "expired_link"
    assert Person(client, params=params, key="phone").token == token


def test_a_link_outlasts_the_wait_for_a_place(client, load_study, let_links_expire):
    load_study(recruitment=SIGNED, **ONE_PLACE)
    holder, params = Person(client, params=link("ann")), link("bob")
    assert Person(client, params=params, key="k").refusal == "busy"
    let_links_expire()
    holder.finish(declined=True)
    assert Person(client, params=params, key="k").token


def test_a_new_key_is_fetched_and_an_old_one_outlasts_an_outage(client, prolific, monkeypatch):
    Person(client, params=link("ann"))
    prolific.keys.append(published("second"))
    cache.delete("prolific-keys-asked")
    assert Person(client, params=link("bob", key="second")).token
    monkeypatch.setattr(signed_links, "KEYS_FRESH_SECONDS", -1)
    cache.delete("prolific-keys-asked")
    prolific.mishaps = [(503, "")]
    assert Person(client, params=link("cy")).token
    assert len(prolific.requests) == 3


@pytest.mark.parametrize(
    "mishap",
    [SILENCE, (500, ""), (401, {"error": "?"}), (200, "<html>"), (200, {"keys": None}), (200, {"keys": [1]})],
)
def test_without_keys_the_page_is_told_to_try_again(client, prolific, monkeypatch, mishap):
    monkeypatch.setattr(signed_links, "FETCH_SECONDS", 0.5)
    prolific.mishaps = [mishap]
    assert Person(client, params=link("ann")).refusal == "busy"
    cache.delete("prolific-keys-asked")
    assert Person(client, params=link("ann")).token


def test_a_link_that_was_fresh_when_the_page_loaded_still_starts_minutes_later(client, let_links_expire):
    opened, unopened = link("ann"), link("bob")
    assert client.get("/s/small/", opened).status_code == 200
    assert client.get("/s/small/", link("cy", key="other", kid="first")).status_code == 200
    let_links_expire()
    assert Person(client, params=opened).token and Person(client, params=unopened).refusal == "expired_link"
    assert VerifiedLink.objects.count() == 1
