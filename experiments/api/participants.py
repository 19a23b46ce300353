"""The participant protocol. The token is the only credential."""

from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema

from experiments.api.base import read_body
from experiments.api.client_ip import network_of
from experiments.api.errors import Error
from experiments.api.open_view import OpenView, as_json
from experiments.api.protocol import AnswerReceipt, Answers, Finish, FinishReply, ParticipationState, Start
from experiments.models.study import with_slug
from experiments.operations.participation.annotator_batches import batch, opening
from experiments.operations.participation.answering import finish, record_answers, resume
from experiments.operations.participation.devices import check_device, device_of
from experiments.operations.participation.starting import start
from experiments.operations.participation.visit import Visit
from experiments.operations.refusals import NotFound

REFUSALS = dict.fromkeys((400, 404, 409, 413), Error)


def _state(visit: Visit, number: str = "") -> dict[str, Any]:
    state = {
        "token": visit.participation.token,
        "status": visit.status,
        "answered": sorted(visit.answered),
        "total": len(visit.plan),
    }
    if not visit.is_in_batches:
        return state | {"steps": visit.shown()}
    if number:
        return state | batch(visit, int(number) if number.isdecimal() and len(number) < 10 else 0)
    return state | opening(visit)


class StartView(OpenView):
    @extend_schema(
        request=Start, responses={200: ParticipationState, 429: Error, **REFUSALS}, tags=["participants"]
    )
    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        """Take a place, or resume. A 409 has the code `busy`, `full`, `closed` or `wrong_device`."""
        body, study = read_body(request, Start), next(iter(with_slug(slug)), None)
        if study is None:
            raise NotFound(f"There is no study '{slug}'.")
        check_device(study, device_of(request.headers.get("User-Agent", ""), body.device))
        return as_json(_state(start(study, body.params, body.key or "", network_of(request))))


class StateView(OpenView):
    @extend_schema(
        parameters=[OpenApiParameter("batch", int, description="For annotation: the batch, from 1.")],
        responses={200: ParticipationState, **REFUSALS},
    )
    def get(self, request: HttpRequest, token: str) -> HttpResponse:
        """Get the steps, and the positions that have been answered."""
        return as_json(_state(resume(token), request.GET.get("batch", "")))


class AnswersView(OpenView):
    @extend_schema(request=Answers, responses={200: AnswerReceipt, **REFUSALS})
    def post(self, request: HttpRequest, token: str) -> HttpResponse:
        """Store all of these answers or none. Sending them again changes nothing."""
        body = read_body(request, Answers)
        receipt = record_answers(token, body.answers, since=body.since, answered_count=body.answered_count)
        reply = AnswerReceipt(**vars(receipt)).model_dump_json(exclude_defaults=True)
        return HttpResponse(reply, content_type="application/json")


class FinishView(OpenView):
    @extend_schema(request=Finish, responses={200: FinishReply, **REFUSALS})
    def post(self, request: HttpRequest, token: str) -> HttpResponse:
        """End the participation. A 409 has the code `incomplete`, and the positions that are `missing`."""
        return as_json(asdict(finish(token, declined=read_body(request, Finish).declined)))
