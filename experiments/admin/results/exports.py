from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase
from django.urls import path

from analysis.errors import FlorpError
from analysis.formats.writers import FORMATS
from analysis.sources import SOURCES
from experiments.admin.pages import show, study_view
from experiments.api.files import export_reply
from experiments.api.judgments import data_set_reply
from experiments.models.study import Study
from experiments.operations.access import Right
from experiments.operations.data.exporting import read_filters, take_export
from experiments.operations.judgments.default_sources import default_sources
from experiments.operations.judgments.filtered_export import KINDS
from experiments.operations.judgments.participant_variables import participant_columns
from experiments.operations.judgments.table import column_names

FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet", "jsonl": "JSON Lines"}
SOURCE_NAMES = {"human": "People", "imported": "Imported", "simulated": "Simulated", "model": "Models"}
USABLE = {"status": ["completed"], "excluded": ["0"]}


@study_view(Right.READ)
def export(request: HttpRequest, study: Study) -> HttpResponseBase:
    """Show the form, or send the file once the form is filled in."""
    asked, faults = request.GET, dict[str, str]()
    if "format" in asked:
        faults = {key: "Choose at least one." for key in ("source", "kind") if key not in asked}
        try:
            if not faults:
                return _download(request, study)
        except FlorpError as error:
            faults["where"] = str(error)
    counts = dict(study.participations.values_list("source").annotate(Count("pk")))
    chosen: dict[str, Any] = {"format": ["csv"], "source": default_sources(study), "kind": KINDS}
    return show(
        request,
        "results/export",
        "Export",
        study=study,
        tab="results",
        status=400 if faults else 200,
        chosen=dict(asked.lists()) if "format" in asked else chosen,
        faults=faults,
        is_empty=not counts,
        formats={name: FORMAT_NAMES.get(name, name) for name in FORMATS},
        sources=[(name, SOURCE_NAMES[name], counts.get(name, 0)) for name in SOURCES],
        kinds=KINDS,
        columns=column_names(study),
        further=participant_columns(study).values(),
    )


def _download(request: HttpRequest, study: Study) -> HttpResponseBase:
    asked = request.GET
    where = {"source": asked.getlist("source")} | (USABLE if "usable" in asked else {})
    if set(asked.getlist("kind")) != set(KINDS):
        where["kind"] = asked.getlist("kind")
    lines = [line for line in asked.get("where", "").splitlines() if line.strip()]
    # A typed filter narrows what the checkboxes chose.
    for column, values in read_filters(lines).items():
        where[column] = [each for each in values if each in where.get(column, values)]
        if not where[column]:
            raise FlorpError(
                "No row can match: the boxes above leave out {column}={value}.",
                code="contradictory_filters",
                column=column,
                value=values[0],
            )
    format, by = asked.get("format", ""), request.user.get_username()
    pieces = take_export(study, format, where, exact="exact" in asked, add=asked.getlist("add_column"), by=by)
    return export_reply(pieces, study.slug, format)


urlpatterns = [
    path("studies/<slug:slug>/results/export/", export, name="export"),
    path("studies/<slug:slug>/results/psych-ds.zip", study_view(Right.READ)(data_set_reply), name="psych-ds"),
]
