"""Prolific's secure external URL: a signature that is good for two minutes, and is checked once."""

import json
import logging
import threading
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import jwt
from django.core.cache import cache
from django.utils import timezone

from analysis.errors import FlorpError
from experiments.models.recruit import VerifiedLink
from experiments.models.study import Study
from experiments.operations.recruiting.http_calls import Unavailable
from experiments.operations.recruiting.identity import Identity, identity_in
from experiments.operations.recruiting.people import recruits_on
from experiments.operations.recruiting.prolific_api import get_with_token, is_shown
from experiments.operations.recruiting.tokens import token_of
from experiments.operations.refusals import Refusal
from experiments.spec.build.fingerprints import digest
from experiments.spec.schema.recruitment import Prolific

logger = logging.getLogger(__name__)
ISSUER = "https://www.prolific.com"
CLOCK_SLACK_SECONDS = 10
REMEMBERED_FOR = timedelta(days=1)
KEYS_FRESH_SECONDS = 3600
ASK_AGAIN_SECONDS = 10
FETCH_SECONDS = 4.0
REOPEN = "Please open the study again from Prolific."
NOT_YOURS = f"This link is not one that Prolific made for you. {REOPEN}"
_fetching = threading.Lock()


def signed_identity(study: Study, recruitment: Prolific, params: Mapping[str, str]) -> Identity:
    """Return the ids that Prolific signed, or raise a Refusal."""
    token = params.get("prolific_token", "")
    name, since = digest([study.slug, token]), timezone.now() - REMEMBERED_FOR
    is_known = VerifiedLink.objects.filter(digest=name, at__gt=since).exists()
    try:
        claims = (
            jwt.decode(token, options={"verify_signature": False}) if is_known else _verified(study, token)
        )
        identity = _identity(claims, study, recruitment, identity_in(params, recruitment))
    except jwt.ExpiredSignatureError:
        raise Refusal("expired_link", f"This link has expired. {REOPEN}") from None
    except jwt.PyJWTError:
        raise Refusal("unsigned_link", NOT_YOURS) from None
    if not is_known:
        VerifiedLink.objects.filter(at__lte=since).delete()
        VerifiedLink.objects.bulk_create([VerifiedLink(digest=name)], ignore_conflicts=True)
    if not _is_our_study(study, recruitment, identity.project):
        logger.warning(
            "Prolific signed a link to %s for a study that is not ours. Check `study_id`.", study.slug
        )
        raise Refusal("unsigned_link", NOT_YOURS)
    return identity


def _is_our_study(study: Study, recruitment: Prolific, project: str) -> bool:
    """Whether the Prolific study is ours. Anyone can have Prolific sign links to this address."""
    if recruitment.study_id:
        return project in recruitment.study_id
    admitted = recruits_on(study, "prolific")
    if admitted.filter(project_id=project).exists():
        return True
    if (is_seen := _is_shown_to_us(study, project)) is not None:
        return is_seen
    # If Prolific cannot be asked, trust the study that the first person came from.
    return not admitted.exclude(project_id="").exists()


def _is_shown_to_us(study: Study, project: str) -> bool | None:
    """Whether the owner of the study's token can see this study. None where Prolific does not say."""
    if not (project and token_of(study)):
        return None
    try:
        return is_shown(study, project, FETCH_SECONDS)
    except FlorpError:
        return None


def _verified(study: Study, token: str) -> dict[str, Any]:
    return jwt.decode(
        token,
        _key(jwt.get_unverified_header(token).get("kid"), token_of(study)),
        algorithms=["RS256"],
        issuer=ISSUER,
        leeway=CLOCK_SLACK_SECONDS,
        # `aud` holds a query, so it cannot be compared whole. A slow clock here puts `iat` in the future.
        options={"require": ["exp", "aud", "sub"], "verify_aud": False, "verify_iat": False},
    )


def _identity(claims: dict[str, Any], study: Study, recruitment: Prolific, plain: Identity) -> Identity:
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    if _host_and_path(study.link) not in map(_host_and_path, audiences):
        logger.warning("Prolific signed a link for another address than %s. Check FLORP_URL.", study.link)
        raise jwt.InvalidAudienceError
    values = claims["prolific"] if isinstance(claims.get("prolific"), dict) else {}
    stated = identity_in({name: str(value) for name, value in values.items()}, recruitment)
    signed = Identity(stated.person, claims["sub"], stated.project)
    is_altered = any(value and value != vars(signed)[role] for role, value in vars(plain).items())
    if is_altered or not signed.person:
        raise jwt.InvalidTokenError
    return signed


def _host_and_path(url: Any) -> tuple[str, str]:
    parts = urlsplit(str(url))
    return parts.netloc.lower(), parts.path.rstrip("/")


def _key(kid: str | None, api_token: str = "") -> jwt.PyJWK:
    """Return a signing key. Old keys serve while Prolific is down. Unknown ids cause few fetches."""
    keys, fetched_at = cache.get("prolific-keys", ({}, 0))
    is_due = kid not in keys or time.time() - fetched_at > KEYS_FRESH_SECONDS
    # Requests for an unknown key share one fetch. A request with a known key never waits for a refresh.
    if is_due and _fetching.acquire(blocking=kid not in keys):
        try:
            if cache.add("prolific-keys-asked", True, ASK_AGAIN_SECONDS) and (
                fresh := _fetch_keys(api_token)
            ):
                cache.set("prolific-keys", (fresh, time.time()), None)
        finally:
            _fetching.release()
        keys, fetched_at = cache.get("prolific-keys", ({}, 0))
    if kid in keys:
        return jwt.PyJWK(keys[kid], "RS256")
    if time.time() - fetched_at > ASK_AGAIN_SECONDS:
        raise Refusal("busy", "Your link cannot be checked with Prolific just now, so try again.")
    raise jwt.InvalidKeyError


def _fetch_keys(api_token: str) -> dict[str, Any]:
    try:
        published = json.loads(get_with_token(api_token, "/.well-known/study/jwks.json", FETCH_SECONDS).body)[
            "keys"
        ]
        usable = {key.key_id for key in jwt.PyJWKSet(published).keys}
        return {each["kid"]: each for each in published if each["kid"] in usable}
    except Unavailable as error:
        logger.warning("Prolific's signing keys could not be fetched: %s", error)
    except (jwt.PyJWTError, ValueError, KeyError, TypeError, AttributeError):
        logger.warning("Prolific's reply holds no signing keys. It may need a token.")
    return {}
