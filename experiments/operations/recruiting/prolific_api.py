"""Prolific's API: reading submissions and studies, and posting to it."""

import re
import time
from itertools import count
from typing import Annotated, Any
from urllib.parse import quote, urlencode, urlsplit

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
from experiments.models.study import Study
from experiments.operations.recruiting import http_calls
from experiments.operations.recruiting.tokens import token_in_words, token_of

STUDIES = "/api/v1/studies/"
PAGE_SIZE, MOST_PAGES = 200, 100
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

    def links_to(self, study: Study) -> bool:
        return urlsplit(self.external_study_url or "").path.rstrip("/").endswith(f"/s/{study.slug}")


class ListedProject(BaseModel):
    # With the length in the pattern, compiling it would take 19 MB in every process.
    id: str = Field(pattern=r"^[\w-]+$", max_length=200)
    internal_name: str | None = None


class _Projects(BaseModel):
    results: list[ListedProject]
    total: int | None = Field(default=None, validation_alias=AliasPath("meta", "count"))


class _Cost(BaseModel):
    total_cost: float = Field(ge=0, allow_inf_nan=False)


class UnknownStudy(FlorpError):
    pass


def _headers(token: str) -> dict[str, str]:
    return {"Authorization": f"Token {token}"} if token else {}


def get_with_token(token: str, path: str, seconds: float) -> http_calls.Reply:
    url = settings.FLORP_PROLIFIC_URL + path
    return http_calls.get("Prolific", url, headers=_headers(token), seconds=seconds)


def call_prolific(study: Study, path: str, seconds: float) -> http_calls.Reply:
    return get_with_token(token_of(study), path, seconds)


def post_to_prolific(
    study: Study, path: str, body: dict[str, Any], method: str = "POST", seconds: float = http_calls.SECONDS
) -> http_calls.Reply:
    url = settings.FLORP_PROLIFIC_URL + path
    return http_calls.call("Prolific", method, url, _headers(token_of(study)), body, seconds)


def check_token(token: str) -> None:
    """Raise unless Prolific accepts the token."""
    if (status := get_with_token(token, "/api/v1/users/me/", CHECK_SECONDS).status) != 200:
        raise FlorpError("Prolific refused the token (error {status}).", code="token_refused", status=status)


def _token_refused(study: Study) -> FlorpError:
    return FlorpError(
        "Prolific refused {token}. Replace it with a valid one.",
        code="token_refused",
        token=token_in_words(study),
    )


def is_shown(study: Study, study_id: str, seconds: float = http_calls.SECONDS) -> bool:
    """Whether the study's token can see this study on Prolific. Raises where Prolific does not say."""
    status = call_prolific(study, project_path(study_id), seconds).status
    if status not in (200, 400, 403, 404):
        raise _token_refused(study)
    return status == 200


def list_projects(study: Study) -> list[ListedProject]:
    """Fetch every study that this one's token can see."""
    found: dict[str, ListedProject] = {}
    for number in range(1, MOST_PAGES):
        status, body = call_prolific(study, f"{STUDIES}?page={number}", http_calls.SECONDS)
        if status == 401:
            raise _token_refused(study)
        try:
            page, before = _Projects.model_validate_json(body), len(found)
        except ValidationError:
            break
        found |= {each.id: each for each in page.results}
        if len(found) >= (page.total or 0):
            return list(found.values())
        if len(found) == before:
            break
    raise http_calls.Unavailable("Prolific did not list all of its studies. Try again later.")


def project_path(study_id: str) -> str:
    return f"{STUDIES}{quote(study_id, safe='')}/"


def cost_of_places(study: Study, project: Project, places: int) -> int | None:
    """Return the cost in cents, with fees, or None if Prolific does not say."""
    asked = {"reward": round(project.reward), "total_available_places": places}
    try:
        reply = post_to_prolific(study, "/api/v1/study-cost-calculator/", asked)
        return round(_Cost.model_validate_json(reply.body).total_cost)
    except (http_calls.Unavailable, ValidationError):
        return None


def read_project(study: Study, study_id: str, seconds: float = http_calls.SECONDS) -> Project:
    status, body = call_prolific(study, project_path(study_id), seconds)
    try:
        return Project.model_validate_json(body)
    except ValidationError:
        raise http_calls.Unavailable(
            f"Prolific's reply (status {status}) does not give the reward."
        ) from None


def list_submissions(study: Study, study_id: str, *, deadline: float) -> list[Submission]:
    """Fetch all submissions, oldest first. `deadline` is a time on the monotonic clock."""
    found: dict[str, Submission] = {}
    for number in count(1):
        page, before = _page(study, study_id, number, deadline), len(found)
        found |= {each.id: each.model_copy(update={"project": study_id}) for each in page.results}
        # A short page need not be the last, since the server may have its own limit.
        if len(found) == before or len(found) == page.total:
            break
    if len(found) < (page.total or 0):
        raise http_calls.Unavailable(f"Prolific listed only {len(found):,} of {page.total:,} submissions.")
    return list(found.values())


def _page(study: Study, study_id: str, number: int, deadline: float) -> _Page:
    query = urlencode({"study": study_id, "ordering": "started_at", "page_size": PAGE_SIZE, "page": number})
    if (seconds := min(http_calls.SECONDS, deadline - time.monotonic())) <= 0:
        raise http_calls.Unavailable("Prolific did not reply in time.")
    status, body = call_prolific(study, f"/api/v1/submissions/?{query}", seconds)
    if status == 404 and number > 1:
        return _Page(results=[])
    if status == 401:
        raise _token_refused(study)
    if status in (400, 403, 404) and number == 1:
        raise UnknownStudy(
            "Prolific shows no study {study_id!r} to {token} (error {status}).",
            code="study_not_shown",
            study_id=study_id,
            token=token_in_words(study),
            status=status,
        )
    try:
        return _Page.model_validate_json(body)
    except ValidationError:
        raise http_calls.Unavailable(
            f"Prolific's reply (status {status}) is no list of submissions."
        ) from None
