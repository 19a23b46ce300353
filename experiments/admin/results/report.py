from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse

from experiments.admin.pages import show, study_view
from experiments.api.files import file_reply
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.display.tables import Table
from experiments.operations.reporting import preregistering


@study_view(Right.READ)
def report(request: HttpRequest, study: Study) -> HttpResponse:
    from experiments.operations.reporting.report import write_report

    written = write_report(study, request.user.get_username(), format=request.GET.get("format", "html"))
    return file_reply(written.content, written.name)


@study_view(Right.READ)
def preregistration(request: HttpRequest, study: Study) -> HttpResponse:
    """Show the current commitments, the exported preregistrations, and what has changed since."""
    binding = preregistering.binding_preregistration(study)
    changes = preregistering.changes_since(binding) if binding else []
    exported = list(preregistering.preregistrations_of(study))
    commitments = {key: value for key, value in preregistering.contents(study).items() if key != "study"}
    return show(
        request,
        "results/preregistration",
        "Preregistration",
        study=study,
        tab="results",
        binding=binding,
        exported=exported,
        fresh=next((each for each in exported if str(each.pk) == request.GET.get("fetch")), None),
        changes=Table("What has changed since", ["Subject", "Change"], changes),
        **commitments,
    )


@study_view(Right.EDIT, "POST")
def preregister(request: HttpRequest, study: Study) -> HttpResponse:
    registered = preregistering.preregister(study, request.user.get_username())
    messages.success(
        request, "The preregistration is on record. Deposit the file with a registry, such as OSF."
    )
    return redirect(f"{reverse('admin:preregistration', args=[study.slug])}?fetch={registered.pk}")


@study_view(Right.READ)
def document(request: HttpRequest, study: Study, preregistration: int) -> HttpResponse:
    registered = get_object_or_404(preregistering.preregistrations_of(study), pk=preregistration)
    return file_reply(registered.document, f"{study.slug}-preregistration.html")


urlpatterns = [
    path("studies/<slug:slug>/report/", report, name="report"),
    path("studies/<slug:slug>/preregistration/", preregistration, name="preregistration"),
    path("studies/<slug:slug>/preregistration/record/", preregister, name="preregister"),
    path("studies/<slug:slug>/preregistration/<int:preregistration>/", document, name="preregistered"),
]
