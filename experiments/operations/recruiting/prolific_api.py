"""Reading submissions from Prolific's API."""

import re
import time
from itertools import count
from typing import Annotated
from urllib.parse import urlencode

from django.conf import settings
from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
)

from analysis.errors import FlorpError
from experiments.operations.recruiting import calling

PAGE_SIZE = 200
LISTING_SECONDS = 300.0


def _api_spelling(status: str) -> str:
    words = re.sub(r"[\W_]+", " ", status).strip().upper()
    return "TIMED-OUT" if words == "TIMED OUT" else words


class Submission(BaseModel, str_strip_whitespace=True):
    id: str = Field(validation_alias=AliasChoices("id", "resource_id"))
    person: Annotated[str, BeforeValidator(lambda id: id or "")] = Field(
        "", validation_alias="participant_id"
    )
    status: Annotated[str, AfterValidator(_api_spelling)]
    code: str | None = Field(default=None, validation_alias="study_code")


class _Page(BaseModel):
    results: list[Submission]
    total: int | None = Field(default=None, validation_alias=AliasPath("meta", "count"))


class UnknownStudy(FlorpError):
    pass


def call_prolific(path: str, seconds: float) -> calling.Reply:
    token = settings.FLORP_PROLIFIC_TOKEN
    headers = {"Authorization": f"Token {token}"} if token else {}
    return calling.get("Prolific", settings.FLORP_PROLIFIC_URL + path, headers=headers, seconds=seconds)


def list_submissions(study_id: str, *, deadline: float) -> list[Submission]:
    """All of them, oldest first, by a time on the monotonic clock."""
    found: dict[str, Submission] = {}
    for number in count(1):
        page, before = _page(study_id, number, deadline), len(found)
        found |= {each.id: each for each in page.results}
        # A short page need not be the last, since the server may have its own limit.
        if len(found) == before or len(found) == page.total:
            break
    if len(found) < (page.total or 0):
        raise calling.Unavailable(f"Prolific listed only {len(found):,} of {page.total:,} submissions.")
    return list(found.values())


def _page(study_id: str, number: int, deadline: float) -> _Page:
    query = urlencode({"study": study_id, "ordering": "started_at", "page_size": PAGE_SIZE, "page": number})
    if (seconds := min(calling.SECONDS, deadline - time.monotonic())) <= 0:
        raise calling.Unavailable("Prolific did not reply in time.")
    status, body = call_prolific(f"/api/v1/submissions/?{query}", seconds)
    if status == 404 and number > 1:
        return _Page(results=[])
    if status == 401:
        raise FlorpError("Prolific refused the API token. Put a valid one in FLORP_PROLIFIC_TOKEN.")
    if status in (400, 403, 404) and number == 1:
        raise UnknownStudy(
            f"Prolific shows no study {study_id!r} to the owner of FLORP_PROLIFIC_TOKEN (error {status})."
        )
    try:
        return _Page.model_validate_json(body)
    except ValidationError:
        raise calling.Unavailable(f"Prolific's reply (status {status}) is no list of submissions.") from None
