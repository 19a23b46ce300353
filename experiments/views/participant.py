"""The page on which a participant takes a study. Opening it takes no place and sets no cookie."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import get_script_prefix
from django.views.decorators.http import require_safe

from experiments.models.study import State, Study, with_slug
from experiments.operations.participation.devices import device_of
from experiments.operations.recruiting.admitting import check_link_on_arrival
from experiments.operations.version_content import script_of
from experiments.spec.schema.language import direction_of
from experiments.spec.schema.recruitment import Link
from experiments.spec.schema.study import StudySpec
from experiments.views.strings import page_strings


@cache
def stylesheet() -> str:
    """Read the styles, which the page inlines so that its first paint needs no second request."""
    return Path(str(finders.find("florp/participant/participant.css"))).read_text(encoding="utf-8")


def content_security_policy(framed_by: str) -> str:
    digest = base64.b64encode(hashlib.sha256(stylesheet().encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'self'; style-src 'sha256-{digest}'; connect-src 'self'; "
        f"img-src 'self' data: blob:; media-src blob:; base-uri 'none'; form-action 'none'; "
        f"frame-ancestors {framed_by}"
    )


@require_safe
def study_page(request: HttpRequest, slug: str) -> HttpResponse:
    if not (study := next(iter(with_slug(slug)), None)):
        raise Http404
    check_link_on_arrival(study, request.GET.dict())
    facts: dict[str, Any] = {
        "is_closed": study.state != State.OPEN,
        "recruiter": study.spec.recruitment.way_back(),
        "allows_new_start": _allows_new_start(study, request.GET.dict()),
        "has_media": bool(script_of(study.version).media),
    }
    if study.spec.devices:
        facts |= {"devices": study.spec.devices, "device": device_of(request.headers.get("User-Agent", ""))}
    tasks, api = list(study.version.task_names), f"{get_script_prefix()}api/v1/"
    return participant_page(request, study, tasks, api, facts=facts)


def _allows_new_start(study: Study, params: dict[str, str]) -> bool:
    """Whether to offer a fresh start. A link with an id belongs to one person, so it never does."""
    link = study.spec.recruitment
    if not (isinstance(link, Link) and link.shared_computers and study.state == State.OPEN):
        return False
    given = {name.lower() for name, value in params.items() if value}
    return not link.require_id and (link.id_parameter or "").lower() not in given - {""}


def participant_page(
    request: HttpRequest,
    study: Study | StudySpec,
    tasks: list[str],
    api: str,
    *,
    is_preview: bool = False,
    script: str = "participant/main",
    facts: dict[str, Any] | None = None,
) -> HttpResponse:
    """Render the page. `api` is the protocol's base address, and `facts` are passed to `script`."""
    voice, strings = page_strings(study.language)
    wording = (study.spec if isinstance(study, Study) else study).wording
    context = {
        "study": study,
        "direction": direction_of(study.language),
        "stylesheet": stylesheet(),
        "is_preview": is_preview,
        "script": f"florp/{script}.js",
        # The page fetches any further tasks once the first step is on screen.
        "preloads": [
            "florp/participant/screen.js",
            "florp/participant/session.js",
            *(f"florp/tasks/{name}.js" for name in tasks[:1]),
        ],
        "page": {
            "slug": study.slug,
            "api": api,
            "media": f"{get_script_prefix()}media/",
            "tasks": tasks,
            "voice": {"lang": voice, "dir": direction_of(voice)},
            "strings": strings | wording,
            "reworded": list(wording),
            **(facts or {}),
        },
    }
    response = render(request, "participant/study.html", context)
    response["Content-Security-Policy"] = content_security_policy("'self'" if is_preview else "'none'")
    response["Referrer-Policy"] = "no-referrer"
    response["Cache-Control"] = "no-cache"
    return response
