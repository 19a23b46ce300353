"""The requests of the editor's "Pictures and sounds"."""

from functools import partial
from typing import IO, Any, cast

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from pydantic import BaseModel, Json

from analysis.errors import FlorpError
from analysis.pydantic_faults import parse
from experiments.admin.pages import page_view
from experiments.api.base import read_body
from experiments.models.draft import Draft
from experiments.operations.refusals import Invalid
from experiments.operations.studies import drafts
from experiments.operations.studies.draft_media import path_for
from experiments.operations.studies.draft_review import check_draft
from experiments.spec.files.archive import media_in_zip
from experiments.spec.files.media import LazyMedia, MediaFile, MediaFiles, sort_out
from experiments.spec.files.probing.probe import probe


class Upload(BaseModel):
    names: Json[list[str]] = []
    """The path of each file, since an upload keeps only the last part."""


class Removal(BaseModel):
    names: list[str]


@page_view("GET", "POST")
def media(request: HttpRequest, pk: int) -> HttpResponse:
    draft = drafts.reach_draft(request.user, pk)
    if request.method == "GET":
        return JsonResponse({"address": reverse("medium", args=["0"])[:-1], "files": _listed(draft)})
    try:
        added = drafts.add_media(draft, _uploads(request), request.user.get_username())
    except FlorpError as error:
        if error.message.code != "too_many_media":
            raise
        # With this code, the editor sends no more of the files that wait.
        raise Invalid(error.message.code, error.message) from None
    return JsonResponse(added._asdict())


@page_view("POST")
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    draft, names = drafts.reach_draft(request.user, pk), read_body(request, Removal).names
    return JsonResponse({"revision": drafts.remove_media(draft, names, request.user.get_username()).revision})


def _uploads(request: HttpRequest) -> MediaFiles:
    files = request.FILES.getlist("file")
    names = parse(Upload, request.POST.dict()).names or [str(file.name) for file in files]
    if not files or len(names) != len(files):
        raise FlorpError("Choose a file first.", code="no_file")
    if len(files) == 1 and names[0].lower().endswith(".zip"):
        return media_in_zip(cast(IO[bytes], files[0]), names[0])
    paths = map(path_for, names)
    return LazyMedia({path: partial(_checked, file, path) for path, file in zip(paths, files, strict=True)})


def _checked(file: UploadedFile, path: str) -> MediaFile:
    return MediaFile(probe(cast(IO[bytes], file), path), partial(cast(Any, file).open, "rb"))


def _listed(draft: Draft) -> list[dict[str, Any]]:
    """`unused` is known only while the study has no faults."""
    checked = check_draft(draft)
    usable, faults = sort_out(checked.folder.offered)
    used = checked.design and {*checked.folder.found_as, *checked.design.files}
    return [{"name": name, "fault": str(fault)} for name, fault in faults.items()] + [
        {"name": name, "unused": bool(used) and name not in (used or ()), **dict(file.medium)}
        for name, file in usable.items()
    ]
