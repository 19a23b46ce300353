"""Prolific's webhook. One subscription serves a whole workspace, so most events are for other studies."""

import base64
import hmac

from django.conf import settings
from pydantic import BaseModel, ValidationError

from experiments.models.study import Study
from experiments.operations.recruiting.prolific_api import Submission
from experiments.operations.recruiting.submission_statuses import apply_statuses
from experiments.operations.refusals import Invalid


class _Event(BaseModel):
    event_type: str = "submission.status.change"


def is_from_prolific(body: bytes, timestamp: str, signature: str) -> bool:
    """Check the signature. Old timestamps pass: Prolific retries for days, and a replay changes nothing."""
    secret = settings.FLORP_PROLIFIC_WEBHOOK_SECRET
    expected = base64.b64encode(hmac.digest(secret.encode(), timestamp.encode() + body, "sha256"))
    return bool(secret) and hmac.compare_digest(expected, signature.encode())


def receive_event(body: bytes) -> bool:
    """Apply an event. Returns whether it changed anything."""
    try:
        if _Event.model_validate_json(body) != _Event():
            return False
        submission = Submission.model_validate_json(body)
    except ValidationError:
        raise Invalid("invalid", "The body should be JSON with `resource_id` and `status`.") from None
    if not submission.id:
        return False
    studies = Study.objects.filter(
        participations__recruit__platform="prolific", participations__recruit__submission_id=submission.id
    )
    return sum(apply_statuses(study, [submission]) for study in Study.objects.filter(pk__in=studies)) > 0
