"""The editor's views of texts that are read in chunks: their regions, and a maze's distractors."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from pydantic import BaseModel, Field

from analysis.columns import match_headers
from analysis.distractors.settings import DistractorSettings
from analysis.errors import FlorpError
from analysis.lazy_imports import pd
from analysis.prose import capitalised
from analysis.pydantic_faults import parse
from experiments.admin.pages import page_view
from experiments.api.base import read_body
from experiments.lists.table_file import CONDITION, TableFile
from experiments.models.draft import Draft
from experiments.operations.display.setting_labels import in_form_words
from experiments.operations.monitoring.job_list import needs_a_worker
from experiments.operations.studies import draft_distractors, drafts
from experiments.spec.build.item_tables import stimuli_of, wanted_columns
from experiments.spec.build.regions import alignments
from experiments.spec.build.reshaping import own_column
from experiments.spec.files.folder import Files
from experiments.spec.review.table_views import blocks_of, read_as_is
from experiments.spec.schema.blocks import TABLE_KEYS, TaskBlock, parse_task_block
from experiments.task_types.templates import columns_in, fill

MOST_ITEMS, MOST_WARNINGS, MOST_SENTENCES = 20, 10, 300
KINDS = {key: kind for kind, key in TABLE_KEYS.items()}
Text = Annotated[str, Field(max_length=10_000, pattern="^[^\0]*$")]


class Choosing(BaseModel):
    settings: dict[str, Text | bool | int] = {}


class Correction(BaseModel):
    revision: int
    source: dict[str, Text | None]
    column: Text
    row: int
    text: Text


def with_chunks(view: dict[str, Any], definition: dict[str, Any], files: Files) -> dict[str, Any]:
    """Add `regions` and `distractors` to the view of a table, where its block reads it in chunks."""
    _, place, key, *further = view["path"]
    if "rows" not in view or further or key not in KINDS:
        return view
    keys, kind = blocks_of(definition)[place], KINDS[key]
    with suppress(FlorpError):
        block = parse_task_block(keys)
        if block.chunked_askings:
            table = read_as_is(files, keys[key], keys, kind)
            view = view | {"distractors": _distractors(block, table, kind)}
            table = match_headers(table, wanted_columns(block, kind)[1])
            return view | {"regions": _regions(block, table) if kind == "target" else []}
    return view


def _regions(block: TaskBlock, table: pd.DataFrame) -> list[dict[str, Any]]:
    found = []
    for aligned in alignments(block, stimuli_of(table, block, "target")):
        columns, rows = aligned.table(MOST_ITEMS)
        warnings = [capitalised(in_form_words(each)) for each in aligned.warnings.values()]
        found.append(
            {
                "question": aligned.question,
                "columns": columns,
                "rows": rows,
                "unlike": list(aligned.warnings)[:MOST_ITEMS],
                "warnings": warnings[:MOST_WARNINGS],
            }
        )
    return found


def _distractors(block: TaskBlock, table: pd.DataFrame, kind: str) -> dict[str, Any] | None:
    """The sentences with their distractors, the weak ones first. None if no task takes a column of them."""
    for task in (each.task_type for each in block.askings):
        if len(columns := columns_in(getattr(task, "distractors", None))) == 1:
            (column,), source = columns, block.table(kind)
            is_wide = source and source.wide
            rows = [
                {
                    "number": number,
                    "column": own_column(column, cells[CONDITION]) if is_wide else column,
                    "text": fill(getattr(task, "text", ""), cells),
                    "distractors": cells[column],
                    "weak": cells.get(f"weak_{column}", ""),
                }
                for number, cells in zip(table.index, table.to_dict("records"), strict=True)
                if column in cells
            ]
            rows.sort(key=lambda row: not row["weak"])
            return {"rows": rows[:MOST_SENTENCES], "count": len(rows)}
    return None


def _job_reply(draft: Draft) -> HttpResponse:
    job = draft_distractors.latest_job(draft)
    said = job and {
        "id": job.pk,
        "state": job.state,
        "progress": job.progress,
        "message": in_form_words(job.said),
        "needs_a_worker": needs_a_worker(draft),
    }
    return JsonResponse({"job": said})


@page_view("GET", "POST")
def distractors(request: HttpRequest, pk: int) -> HttpResponse:
    draft = drafts.reach_draft(request.user, pk)
    if request.method == "POST":
        settings = parse(DistractorSettings, read_body(request, Choosing).settings)
        draft_distractors.request_distractors(draft, settings, request.user.get_username())
    return _job_reply(draft)


@page_view("POST")
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    draft_distractors.stop_choosing(draft := drafts.reach_draft(request.user, pk))
    return _job_reply(draft)


@page_view("POST")
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    draft, given = drafts.reach_draft(request.user, pk), read_body(request, Correction)
    source, by = parse(TableFile, given.source), request.user.get_username()
    draft_distractors.correct_distractors(
        draft, given.revision, source, given.column, given.row, given.text, by
    )
    return JsonResponse({})
