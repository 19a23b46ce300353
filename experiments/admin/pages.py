"""What the admin's views share: signing in, reaching a study, showing a page and showing a refusal."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_required
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from analysis.errors import FlorpError
from analysis.pydantic_faults import InvalidDeclaration
from experiments.admin.forms.faults import for_the_form
from experiments.api.errors import error_reply
from experiments.models.study import Study
from experiments.operations.access import Right, may_create_studies, reach, rights_of
from experiments.operations.annotators import is_by_invitation
from experiments.spec.build.blanks import asks_for_words

View = Callable[..., HttpResponseBase]
HEADINGS = {403: "Your role does not allow this", 404: "There is nothing here"}


class Tab(NamedTuple):
    name: str
    label: str
    right: Right
    applies: Callable[[Study], bool] = lambda study: True


def _has_model_errors(study: Study) -> bool:
    is_scored = any(block.task_type.scale().scored for block in study.spec.task_blocks)
    return is_scored and study.participations.filter(source="model").exists()


TABS = (
    Tab("dashboard", "Dashboard", Right.SEE),
    Tab("design", "Design", Right.EDIT),
    Tab("people", "People", Right.READ),
    Tab(
        "annotation",
        "Annotation",
        Right.READ,
        lambda study: study.spec.has_annotation or is_by_invitation(study),
    ),
    Tab(
        "payment",
        "Payment",
        Right.IDENTIFY,
        lambda study: not is_by_invitation(study) or study.payments.exists(),
    ),
    Tab("coding", "Coding", Right.ANALYSE, lambda study: asks_for_words(study.spec.task_blocks)),
    Tab("models", "Models", Right.READ),
    Tab("results", "Results", Right.READ),
    Tab("next", "Next study", Right.EDIT, lambda study: asks_for_words(study.spec.task_blocks)),
    Tab("hardest", "Hardest items", Right.EDIT, _has_model_errors),
    Tab("team", "Team", Right.READ),
    Tab("log", "Log", Right.READ),
)


def page_view(*methods: str) -> Callable[[View], View]:
    """A view for anyone who is signed in, by default for GET alone. A FlorpError becomes a page or JSON."""

    def decorate(view: View) -> View:
        @never_cache
        @login_required
        @require_http_methods(list(methods) or ["GET", "HEAD"])
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            try:
                return view(request, **arguments)
            except (FlorpError, Http404, RequestDataTooBig) as error:
                return _refusal(request, error)

        return guarded

    return decorate


def study_view(right: Right, *methods: str) -> Callable[[View], View]:
    """Like `page_view`, for a route with a `slug`. The view gets the study in place of the slug."""

    def decorate(view: View) -> View:
        @page_view(*methods)
        @wraps(view)
        def with_study(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            return view(request, reach(request.user, right, slug=slug), **arguments)

        return with_study

    return decorate


def show(
    request: HttpRequest,
    template: str,
    title: str,
    *,
    study: Study | None = None,
    tab: str = "",
    status: int = 200,
    **context: Any,
) -> HttpResponse:
    """Render a page of templates/admin/florp. A study adds its tabs, and rights such as `may.EDIT`."""
    context |= {"title": title, "may_create": may_create_studies(request.user)}
    if study is not None:
        rights = rights_of(request.user, study)
        tabs = [
            {
                "label": each.label,
                "url": reverse(f"admin:{each.name}", args=[study.slug]),
                "on": each.name == tab,
            }
            for each in TABS
            if each.right in rights and each.applies(study)
        ]
        context |= {"study": study, "study_tabs": tabs, "may": {right.name: True for right in rights}}
    return render(request, f"admin/florp/{template}.html", context, status=status)


def posted(request: HttpRequest) -> Any:
    """Return the data to bind a form to: the POST data, or None."""
    return request.POST if request.method == "POST" else None


def download(content: bytes, name: str, media_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, media_type, headers={"Content-Disposition": disposition})


def _refusal(request: HttpRequest, error: Exception) -> HttpResponse:
    reply = error_reply(error, None)
    if isinstance(error, InvalidDeclaration):
        reply.data["faults"] = list(map(for_the_form, error.faults))
    if request.headers.get("Accept") == "application/json":
        return JsonResponse(reply.data, status=reply.status_code)
    heading = HEADINGS.get(reply.status_code, "That did not work")
    return show(request, "refusal", heading, status=reply.status_code, detail=reply.data["detail"])
