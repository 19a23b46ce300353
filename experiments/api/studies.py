"""Studies, for researchers: checking, creating, changing, opening and closing them."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.errors import FlorpError
from analysis.pydantic_faults import parse
from experiments.api.base import ApiModel, read_body, study_for
from experiments.api.errors import Error
from experiments.api.files import folder_reply
from experiments.api.paging import PAGING, Page, page_of
from experiments.models.study import State, Study
from experiments.operations.access import Right, studies_for
from experiments.operations.media_store import media_of
from experiments.operations.places.progress import StudyOverview, overviews_of
from experiments.operations.public_address import check_before_opening
from experiments.operations.studies import publishing_as_user
from experiments.operations.studies.draft_review import read_files, review
from experiments.operations.studies.publishing import Loaded, files_of, set_state
from experiments.operations.study_lock_and_log import log_change
from experiments.spec.build.design import read_design
from experiments.spec.files.archive import open_folder
from experiments.spec.files.folder import STUDY_FILE, FolderInMemory, leaves_folder, normal_name
from experiments.spec.files.rewriting import write_definition

REFUSALS = dict.fromkeys((400, 401, 403, 404, 409), Error)
OPEN = OpenApiParameter("open", bool, description="Also start admitting participants.")
SKIP = OpenApiParameter("skip_address_check", bool, description="Open even if FLORP_URL does not lead here.")


class FolderAsJson(ApiModel):
    definition: dict[str, Any] | None = None
    """The keys of study.yaml, unless that is among the files."""
    files: dict[str, str] = {}
    """The text of each table and page, by its name."""


FOLDER = {
    "application/json": FolderAsJson,
    "multipart/form-data": {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}},
}


class OpenOptions(ApiModel):
    skip_address_check: bool = False

    def check_address(self, study: Study | None) -> None:
        if not self.skip_address_check:
            check_before_opening(study, "add skip_address_check=true")


class LoadOptions(OpenOptions):
    open: bool = False


class ReloadOptions(LoadOptions):
    revision: int = Field(ge=0)
    reset_quotas: bool = False
    correction: bool = False


class StudyRow(StudyOverview, ApiModel):
    revision: int
    """The number of changes to the study's folder. Send it as `?revision=` to update the study."""


class Studies(Page):
    studies: list[StudyRow]


class LoadedStudy(StudyRow):
    changes: list[str]
    """What loading changed, in words."""
    warnings: list[str]


class FolderCheck(ApiModel):
    valid: bool
    faults: list[dict[str, Any]]
    """Each has a `message`, a `code`, the `path` of its key, and any `file` and `rows`."""
    warnings: list[str]
    design: dict[str, Any] | None
    """The design's `lists`, `trials`, `participants` and `minutes`, and each block's balance."""
    effects: dict[str, Any] | None
    """What loading it would do to the study of the same slug, if the caller may edit one."""


def _rows(studies: list[Study]) -> list[dict[str, Any]]:
    pairs = zip(studies, overviews_of(studies), strict=True)
    return [overview.model_dump() | {"revision": study.revision} for study, overview in pairs]


class FolderView(APIView):
    parser_classes = [MultiPartParser]

    def folder(self, request: Request) -> FolderInMemory:
        if request.content_type.startswith("multipart/"):
            if not isinstance(file := request.FILES.get("file"), UploadedFile):
                raise FlorpError("Send the study's folder as a zip, in the field `file`.", code="no_file")
            return open_folder(file, str(file.name))
        folder = read_body(request, FolderAsJson)
        if outside := [name for name in folder.files if leaves_folder(name)]:
            raise FlorpError(
                "'{outside:.100}' leads outside the study's folder.",
                code="outside_folder",
                outside=outside[0],
            )
        files = {normal_name(name): text.encode() for name, text in folder.files.items()}
        files |= {STUDY_FILE: write_definition(folder.definition)} if folder.definition else {}
        return FolderInMemory(files)

    def reply(self, loaded: Loaded, warnings: list[str]) -> Response:
        (row,) = _rows([loaded.study])
        return Response(
            row | {"changes": loaded.changes, "warnings": warnings}, 201 if loaded.is_new else 200
        )


class ValidateView(FolderView):
    @extend_schema(request=FOLDER, responses={200: FolderCheck, **REFUSALS})
    def post(self, request: Request) -> Response:
        """Check a study's folder, and store nothing."""
        checked, editable = read_files(self.folder(request)), studies_for(request.user, Right.EDIT)
        study = editable.filter(slug=checked.design.spec.slug).first() if checked.design else None
        found = review(request.user, checked, study)
        return Response({"valid": not found["faults"]} | found)


class StudiesView(FolderView):
    @extend_schema(operation_id="list_studies", parameters=PAGING, responses={200: Studies, **REFUSALS})
    def get(self, request: Request) -> Response:
        """The studies whose data the caller may read, with the places on their lists."""
        studies, page = page_of(request, studies_for(request.user, Right.READ).order_by("slug"))
        return Response(page | {"studies": _rows(list(studies))})

    @extend_schema(request=FOLDER, parameters=[OPEN, SKIP], responses={201: LoadedStudy, **REFUSALS})
    def post(self, request: Request) -> Response:
        """Create a study, with the caller as its owner."""
        publishing_as_user.require_author(request.user)
        asked, design = parse(LoadOptions, request.query_params.dict()), read_design(self.folder(request))
        if asked.open:
            asked.check_address(None)
        return self.reply(publishing_as_user.create(request.user, design, open=asked.open), design.warnings)


class StudyView(FolderView):
    @extend_schema(responses={200: StudyRow, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """A study, with the places on its lists."""
        return Response(_rows([study_for(request, slug)])[0])

    @extend_schema(
        request=FOLDER,
        parameters=[
            OpenApiParameter("revision", int, required=True, description="The study's last known revision."),
            OpenApiParameter("reset_quotas", bool, description="Refill the changed lists from zero."),
            OpenApiParameter("correction", bool, description="Only typos changed: keep lists' participants."),
            OPEN,
            SKIP,
        ],
        responses={200: LoadedStudy, **REFUSALS},
    )
    def put(self, request: Request, slug: str) -> Response:
        """Load a study's folder again. A 409 has the code `edited_elsewhere` or `quotas_would_reset`."""
        study, asked = study_for(request, slug, Right.EDIT), parse(ReloadOptions, request.query_params.dict())
        design = read_design(self.folder(request))
        if asked.open:
            asked.check_address(study)
        options = asked.model_dump(exclude={"skip_address_check"})
        return self.reply(publishing_as_user.update(request.user, study, design, **options), design.warnings)


class ArchiveView(APIView):
    @extend_schema(responses={(200, "application/zip"): bytes, **REFUSALS})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The study's folder, as last loaded, without Sona's credit token."""
        study = study_for(request, slug, Right.EDIT)
        log_change(study, "Downloaded the study's folder.", request.user.get_username())
        return folder_reply(study.slug, files_of(study), media_of(study.version))


def _state_view(state: State, description: str) -> Any:
    class StateView(APIView):
        @extend_schema(
            description=description,
            request=None,
            parameters=[SKIP] if state == State.OPEN else [],
            responses={200: StudyRow, **REFUSALS},
        )
        def post(self, request: Request, slug: str) -> Response:
            study = study_for(request, slug, Right.EDIT)
            if state == State.OPEN:
                asked = {"skip_address_check": request.query_params.get("skip_address_check", False)}
                parse(OpenOptions, asked).check_address(study)
            return Response(_rows([set_state(study, state, request.user.get_username())])[0])

    return StateView.as_view()


PAUSE = "Admit nobody new for now. People under way can finish."
CLOSE = "End recruiting, so that hypothesis tests run. People under way can finish."


urlpatterns = [
    path("validate", ValidateView.as_view()),
    path("studies", StudiesView.as_view()),
    path("studies/<slug:slug>", StudyView.as_view()),
    path("studies/<slug:slug>/folder.zip", ArchiveView.as_view()),
    path("studies/<slug:slug>/open", _state_view(State.OPEN, "Start admitting participants.")),
    path("studies/<slug:slug>/pause", _state_view(State.PAUSED, PAUSE)),
    path("studies/<slug:slug>/close", _state_view(State.CLOSED, CLOSE)),
]
