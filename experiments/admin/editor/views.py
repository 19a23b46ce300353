"""Designing a study: beginning one, and the editor's page and requests."""

from typing import Any

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import include, path, reverse
from pydantic import BaseModel, Field, Json

from analysis.errors import FlorpError
from analysis.pydantic_faults import parse
from experiments.admin.editor import chunked_texts, media, preview
from experiments.admin.editor.proposed_settings import guess_for, read_like
from experiments.admin.editor.state import draft_state
from experiments.admin.forms.fields import describe_study, summary_of
from experiments.admin.pages import page_view, show, study_view
from experiments.api.base import read_body
from experiments.api.files import folder_reply
from experiments.models.study import State, Study
from experiments.operations.access import Right
from experiments.operations.display.setting_labels import label_for
from experiments.operations.public_address import check_before_opening
from experiments.operations.results.second_tables import tables_for
from experiments.operations.studies import drafts
from experiments.operations.studies.publishing_as_user import require_author
from experiments.operations.study_lock_and_log import log_change
from experiments.spec.files.archive import open_folder
from experiments.spec.files.examples import example_names, paradigm_of
from experiments.spec.review.as_screens import as_screens
from experiments.task_types.base import MAX_FILE_BYTES
from experiments.task_types.registry import get_task_type, task_names


class AtRevision(BaseModel):
    revision: int


class Edit(AtRevision):
    definition: dict[str, Any]
    pages: dict[str, str] = {}
    tab: str = Field(default="", pattern=r"^[0-9-]{0,40}$")
    number: int = Field(default=0, ge=0, lt=2**31)


class Upload(BaseModel):
    replaces: str = ""
    seen: str = ""
    """The digest of the file that it replaces, as the editor last saw it."""
    source: Json[dict[str, Any]] | None = None
    """How the table that it replaces was read: its sheet, encoding and reshaping."""
    block: Json[dict[str, Any]] | None = None
    """The block whose items these are."""


class OneBlock(BaseModel):
    block: dict[str, Any]


class PublishRequest(AtRevision):
    open: bool = False
    reset_quotas: bool = False
    correction: bool = False
    over: int | None = None


def _uploaded(request: HttpRequest) -> UploadedFile:
    if not isinstance(file := request.FILES.get("file"), UploadedFile):
        raise FlorpError("Choose a file first.", code="no_file")
    return file


@page_view("GET", "POST")
def new_study(request: HttpRequest) -> HttpResponse:
    require_author(request.user)
    fault = ""
    if request.method == "POST":
        try:
            if task := request.POST.get("task"):
                return redirect("admin:draft", drafts.begin_task(request.user, task).pk)
            if task := request.POST.get("example"):
                return redirect("admin:draft", drafts.begin_example(request.user, task).pk)
            file = _uploaded(request)
            zipped = open_folder(file, str(file.name))
            return redirect("admin:draft", drafts.begin(request.user, zipped.files, zipped.offered).pk)
        except FlorpError as error:
            fault = str(error)
    paradigms = [(name, *words) for name in example_names() if (words := paradigm_of(name))]
    names = [name for name in example_names() if name in task_names() and not paradigm_of(name)]
    tasks = [(name, label_for(name, "task"), summary_of(get_task_type(name))) for name in names]
    offers = {"What will participants do?": paradigms, "Or start from another task": tasks}
    return show(
        request, "editor/new_study", "New study", status=400 if fault else 200, offers=offers, fault=fault
    )


@study_view(Right.EDIT)
def design(request: HttpRequest, study: Study) -> HttpResponse:
    return redirect("admin:draft", drafts.draft_of(study).pk)


@study_view(Right.EDIT, "POST")
def duplicate(request: HttpRequest, study: Study) -> HttpResponse:
    draft = drafts.duplicate(request.user, study)
    if study.spec.recruitment.platform != "link":
        messages.warning(request, "This copy has the original's codes for the recruiter. Give it its own.")
    return redirect("admin:draft", draft.pk)


@page_view()
def editor(request: HttpRequest, pk: int) -> HttpResponse:
    draft = drafts.reach_draft(request.user, pk)
    draft = drafts.draft_of(draft.study) if draft.study else draft
    setup = {
        "url": request.path,
        "schema": describe_study(),
        "state": draft_state(request.user, draft),
        "user": request.user.get_username(),
        "tables": tables_for(request.user),
    }
    title = "Design" if draft.study else "New study"
    return show(request, "editor/editor", title, study=draft.study, tab="design", draft=draft, setup=setup)


@page_view("GET", "POST")
def state(request: HttpRequest, pk: int) -> HttpResponse:
    draft = drafts.reach_draft(request.user, pk)
    if request.method == "POST":
        edit = read_body(request, Edit)
        draft = drafts.save(draft, request.user.get_username(), **dict(edit))
    return JsonResponse(draft_state(request.user, draft))


@page_view("POST")
def add_file(request: HttpRequest, pk: int) -> HttpResponse:
    draft, by = drafts.reach_draft(request.user, pk), request.user.get_username()
    upload, file = parse(Upload, request.POST.dict()), _uploaded(request)
    if (file.size or 0) > MAX_FILE_BYTES:
        raise FlorpError(
            "{name} is larger than {megabytes} MB. Split the study.",
            code="file_too_large",
            name=file.name,
            megabytes=MAX_FILE_BYTES // 10**6,
        )
    content = file.read()
    draft, name, overtaken = drafts.add_file(draft, str(file.name), content, upload.replaces, upload.seen, by)
    source = read_like(upload.source or {}, name, content)
    return JsonResponse(
        {
            "revision": draft.revision,
            "name": name,
            "digest": drafts.digest_of(content),
            "overtaken": overtaken,
            "source": source,
            "guess": upload.block and guess_for(upload.block, source, {name: content}),
        }
    )


@page_view("POST")
def guess(request: HttpRequest, pk: int) -> HttpResponse:
    draft, block = drafts.reach_draft(request.user, pk), read_body(request, OneBlock).block
    return JsonResponse({"guess": guess_for(block, block.get("items"), drafts.files_in(draft))})


@page_view("POST")
def screens(request: HttpRequest, pk: int) -> HttpResponse:
    drafts.reach_draft(request.user, pk)
    return JsonResponse({"block": as_screens(read_body(request, OneBlock).block)})


@page_view("GET", "POST")
def folder(request: HttpRequest, pk: int) -> HttpResponseBase:
    draft, by = drafts.reach_draft(request.user, pk), request.user.get_username()
    if request.method == "POST":
        revision, file = parse(AtRevision, request.POST.dict()).revision, _uploaded(request)
        zipped = open_folder(file, str(file.name))
        draft = drafts.replace_files(draft, revision, zipped.files, zipped.offered, by)
        return JsonResponse({"revision": draft.revision})
    if draft.study:
        log_change(draft.study, "Downloaded the study's folder.", by)
    return folder_reply(*drafts.as_folder(draft))


@page_view("POST")
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    draft, asked = drafts.reach_draft(request.user, pk), read_body(request, PublishRequest)
    if asked.open:
        check_before_opening(draft.study, "save the study, and open it from its dashboard")
    study = drafts.publish(request.user, draft, **asked.model_dump()).study
    if asked.open:
        messages.success(request, "The study is open.")
    else:
        messages.success(
            request, "Saved. It is not open yet." if study.state == State.DRAFT else "Your changes apply."
        )
    return JsonResponse(
        {name: reverse(f"admin:{name}", args=[study.slug]) for name in ("dashboard", "preregistration")}
    )


@page_view("POST")
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    draft = drafts.reach_draft(request.user, pk)
    drafts.discard(draft, read_body(request, AtRevision).revision, request.user.get_username())
    return JsonResponse(
        {"next": reverse("admin:draft", args=[pk]) if draft.study else reverse("admin:index")}
    )


urlpatterns = [
    path("new/", new_study, name="new-study"),
    path("studies/<slug:slug>/design/", design, name="design"),
    path("studies/<slug:slug>/duplicate/", duplicate, name="duplicate"),
    path("drafts/<int:pk>/", editor, name="draft"),
    path("drafts/<int:pk>/state", state),
    path("drafts/<int:pk>/files", add_file),
    path("drafts/<int:pk>/media", media.media),
    path("drafts/<int:pk>/media/remove", media.remove),
    path("drafts/<int:pk>/distractors", chunked_texts.distractors),
    path("drafts/<int:pk>/distractors/cancel", chunked_texts.cancel),
    path("drafts/<int:pk>/distractors/correct", chunked_texts.correct),
    path("drafts/<int:pk>/guess", guess),
    path("drafts/<int:pk>/screens", screens),
    path("drafts/<int:pk>/folder.zip", folder, name="draft-folder"),
    path("drafts/<int:pk>/publish", publish),
    path("drafts/<int:pk>/discard", discard),
    path("drafts/<int:pk>/preview/<int:number>/<int:start>/", include(preview.urlpatterns)),
    path("drafts/<int:pk>/preview/<int:number>/<int:start>/<int:screen>/", include(preview.urlpatterns)),
]
