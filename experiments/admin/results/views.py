"""The results of a study or of an uploaded table, and the form that runs an analysis on either."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse

from analysis.registry import ANALYSES
from experiments.admin.forms.fields import describe
from experiments.admin.pages import View, page_view, show
from experiments.admin.results import exports, uploads
from experiments.admin.results.display import AnalysisDisplay
from experiments.api.base import read_body
from experiments.api.files import file_reply
from experiments.models.result import ResultFile
from experiments.models.study import Study
from experiments.models.upload import Upload
from experiments.operations.access import Right, reach
from experiments.operations.jobs.scheduling import columns_of, is_early_look
from experiments.operations.monitoring.job_list import call_off, needs_a_worker
from experiments.operations.results.second_tables import tables_for
from experiments.operations.results.stored import (
    analysis_status,
    analysis_statuses,
    remove_analysis,
    run_again,
    run_instead,
)
from experiments.operations.results.suggesting import fitting_analyses
from experiments.operations.results.uploads import first_rows, reach_upload
from experiments.spec.schema.study import PlannedAnalysis

Holder = Study | Upload


def holder_view(right: Right, *methods: str) -> Callable[[View], View]:
    """Decorate a route with a `slug` or an `upload`. The view gets the study or the uploaded table."""

    def decorate(view: View) -> View:
        @page_view(*methods)
        @wraps(view)
        def with_holder(
            request: HttpRequest, slug: str = "", upload: int = 0, **rest: Any
        ) -> HttpResponseBase:
            user = request.user
            return view(
                request, reach(user, right, slug=slug) if slug else reach_upload(user, pk=upload), **rest
            )

        return with_holder

    return decorate


def _home(holder: Holder, name: str = "") -> str:
    route, key = ("admin:results", holder.slug) if isinstance(holder, Study) else ("admin:upload", holder.pk)
    return reverse(route, args=[key]) + (f"?{urlencode({'name': name})}" if name else "")


def _show(request: HttpRequest, holder: Holder, template: str, title: str, **context: Any) -> HttpResponse:
    context["home"] = _home(holder)
    if isinstance(holder, Study):
        return show(request, f"results/{template}", title, study=holder, tab="results", **context)
    context |= {"upload": holder, "first_rows": first_rows(holder)}
    return show(request, f"results/{template}", holder.name, **context)


@holder_view(Right.READ)
def results(request: HttpRequest, holder: Holder) -> HttpResponse:
    every, wanted = list(map(AnalysisDisplay, analysis_statuses(holder))), request.GET.get("name")
    named = (each for each in every if each.name == wanted)
    # By default, show a finding rather than the exclusions.
    telling = (each for each in every if each.stored and each.topic != "exclusions")
    chosen = next(named, None) or next(telling, None) or next(iter(every), None)
    return _show(
        request,
        holder,
        "results",
        "Results",
        every=every,
        chosen=chosen,
        is_gone=wanted and (chosen is None or chosen.name != wanted),
        is_early=chosen and chosen.is_known and is_early_look(holder, chosen.analysis),
        needs_a_worker=needs_a_worker(holder),
    )


@holder_view(Right.ANALYSE, "GET", "HEAD", "POST")
def run(request: HttpRequest, holder: Holder) -> HttpResponse:
    """Show or run the form. It starts from the result `name`, or from `analysis` and `models`."""
    earlier = request.GET.get("name", "").replace("\0", "")
    if request.method == "POST":
        job = run_instead(request.user, holder, read_body(request, PlannedAnalysis), earlier)
        return JsonResponse({"url": _home(holder, job.subject)})
    description, fitting = describe(PlannedAnalysis), fitting_analyses(holder)
    for each in description["variants"]:
        if each["name"] in fitting:
            each["group"] = "For this study" if isinstance(holder, Study) else "For this table"
    description["variants"].sort(key=lambda each: each["name"] not in fitting)
    value = analysis_status(holder, earlier).last_asked if earlier else _linked_settings(request)
    if "restyle" in request.GET:
        value = value | {"figures": value.get("figures") or {"show_distribution": False}}
        for each in description["variants"]:
            each["fields"] = [field | {"advanced": field["name"] != "figures"} for field in each["fields"]]
    setup = {
        "description": description,
        "value": value,
        "columns": columns_of(holder),
        "tables": tables_for(request.user),
        "early": [each["name"] for each in description["variants"] if is_early_look(holder, each["name"])],
    }
    return _show(request, holder, "run", "Run an analysis", setup=setup)


def _linked_settings(request: HttpRequest) -> dict[str, Any]:
    if (analysis := request.GET.get("analysis")) not in ANALYSES:
        return {}
    models = request.GET.getlist("models")
    return {"analysis": analysis, "models": models} if models else {"analysis": analysis}


@holder_view(Right.ANALYSE, "POST")
def again(request: HttpRequest, holder: Holder) -> HttpResponse:
    job = run_again(request.user, holder, request.POST.get("name", ""))
    return redirect(_home(holder, job.subject))


@holder_view(Right.ANALYSE, "POST")
def cancel(request: HttpRequest, holder: Holder) -> HttpResponse:
    status = analysis_status(holder, request.POST.get("name", ""))
    was_under_way = status.job and call_off(status.job, request.user.get_username())
    messages.info(
        request, "The analysis is cancelled." if was_under_way else "The analysis had ended already."
    )
    return redirect(_home(holder, status.name))


@holder_view(Right.ANALYSE, "POST")
def remove(request: HttpRequest, holder: Holder) -> HttpResponse:
    remove_analysis(holder, request.POST.get("name", ""), request.user.get_username())
    messages.success(request, "The analysis is deleted.")
    return redirect(_home(holder))


@holder_view(Right.READ)
def result_file(request: HttpRequest, holder: Holder, result: int, name: str) -> HttpResponse:
    file = get_object_or_404(ResultFile, result__in=holder.results.filter(pk=result), name=name)
    return file_reply(file.content, name)


def _routes(root: str, name: str) -> list[Any]:
    return [
        path(root, results, name=name),
        path(f"{root}run/", run),
        path(f"{root}again/", again),
        path(f"{root}cancel/", cancel),
        path(f"{root}remove/", remove),
        path(f"{root}files/<int:result>/<str:name>", result_file),
    ]


urlpatterns = [
    *_routes("studies/<slug:slug>/results/", "results"),
    *_routes("tables/<int:upload>/", "upload"),
    *exports.urlpatterns,
    *uploads.urlpatterns,
]
