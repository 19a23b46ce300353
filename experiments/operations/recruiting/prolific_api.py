"""Prolific's API: reading submissions and studies, and posting to it."""

import re
import time
from itertools import count
from typing import Annotated, Any
from urllib.parse import quote, urlencode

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
from experiments.operations.recruiting import http_calls

PAGE_SIZE = 200
LISTING_SECONDS, CHECK_SECONDS = 300.0, 8.0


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
    return_requested: Annotated[bool | None, BeforeValidator(bool)] = None
    """Prolific gives the time of the request. None where the source does not say."""
    project: str = Field(default="", validation_alias="listed_under")
    """Prolific's id for the study, where it was listed through the API."""


class _Page(BaseModel):
    results: list[Submission]
    total: int | None = Field(default=None, validation_alias=AliasPath("meta", "count"))


class Project(BaseModel):
    """A study on Prolific."""

    name: str = ""
    reward: float = Field(ge=0, allow_inf_nan=False)
    """The reward in cents."""
    presentment_currency_code: str | None = None
    currency_code: str | None = None
    status: Annotated[str, AfterValidator(_api_spelling)] = ""
    total_available_places: int | None = Field(default=None, ge=0)
    external_study_url: str | None = None

    @property
    def currency(self) -> str:
        return self.presentment_currency_code or self.currency_code or ""


class _Cost(BaseModel):
    total_cost: float = Field(ge=0, allow_inf_nan=False)


class UnknownStudy(FlorpError):
    pass


def _headers() -> dict[str, str]:
    return {"Authorization": f"Token {token}"} if (token := settings.FLORP_PROLIFIC_TOKEN) else {}


def call_prolific(path: str, seconds: float) -> http_calls.Reply:
    return http_calls.get("Prolific", settings.FLORP_PROLIFIC_URL + path, headers=_headers(), seconds=seconds)


def post_to_prolific(
    path: str, body: dict[str, Any], method: str = "POST", seconds: float = http_calls.SECONDS
) -> http_calls.Reply:
    return http_calls.call("Prolific", method, settings.FLORP_PROLIFIC_URL + path, _headers(), body, seconds)


def check_token(token: str) -> None:
    """Raise unless Prolific accepts the token."""
    url, headers = f"{settings.FLORP_PROLIFIC_URL}/api/v1/users/me/", {"Authorization": f"Token {token}"}
    if (status := http_calls.get("Prolific", url, headers=headers, seconds=CHECK_SECONDS).status) != 200:
        raise FlorpError("Prolific refused the token (error {status}).", code="token_refused", status=status)


def project_path(study_id: str) -> str:
    return f"/api/v1/studies/{quote(study_id, safe='')}/"


def cost_of_places(project: Project, places: int) -> int | None:
    """Return the cost in cents, with fees, or None if Prolific does not say."""
    asked = {"reward": round(project.reward), "total_available_places": places}
    try:
        reply = post_to_prolific("/api/v1/study-cost-calculator/", asked)
        return round(_Cost.model_validate_json(reply.body).total_cost)
    except (http_calls.Unavailable, ValidationError):
        return None


def read_project(study_id: str, seconds: float = http_calls.SECONDS) -> Project:
    status, body = call_prolific(project_path(study_id), seconds)
    try:
        return Project.model_validate_json(body)
    except ValidationError:
        raise http_calls.Unavailable(
            f"Prolific's reply (status {status}) does not give the reward."
        ) from None


def list_submissions(study_id: str, *, deadline: float) -> list[Submission]:
    """Fetch all submissions, oldest first. `deadline` is a time on the monotonic clock."""
    found: dict[str, Submission] = {}
    for number in count(1):
        page, before = _page(study_id, number, deadline), len(found)
        found |= {each.id: each.model_copy(update={"project": study_id}) for each in page.results}
        # A short page need not be the last, since the server may have its own limit.
        if len(found) == before or len(found) == page.total:
            break
    if len(found) < (page.total or 0):
        raise http_calls.Unavailable(f"Prolific listed only {len(found):,} of {page.total:,} submissions.")
    return list(found.values())


def _page(study_id: str, number: int, deadline: float) -> _Page:
    query = urlencode({"study": study_id, "ordering": "started_at", "page_size": PAGE_SIZE, "page": number})
    if (seconds := min(http_calls.SECONDS, deadline - time.monotonic())) <= 0:
        raise http_calls.Unavailable("Prolific did not reply in time.")
    status, body = call_prolific(f"/api/v1/submissions/?{query}", seconds)
    if status == 404 and number > 1:
        return _Page(results=[])
    if status == 401:
        raise FlorpError(
            "Prolific refused the API token. Put a valid one in FLORP_PROLIFIC_TOKEN.", code="token_refused"
        )
    if status in (400, 403, 404) and number == 1:
        raise UnknownStudy(
            "Prolific shows no study {study_id!r} to the owner of FLORP_PROLIFIC_TOKEN (error {status}).",
            code="study_not_shown",
            study_id=study_id,
            status=status,
        )
    try:
        return _Page.model_validate_json(body)
    except ValidationError:
        raise http_calls.Unavailable(
            f"Prolific's reply (status {status}) is no list of submissions."
        ) from None
