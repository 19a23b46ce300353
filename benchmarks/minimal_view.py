"""Florp's web application with one more route: the least that storing an answer could take."""

import json

from django.http import HttpRequest, JsonResponse
from django.urls import get_resolver, path
from django.views.decorators.csrf import csrf_exempt

from annotation_site.asgi import application
from experiments.models.participation import Answer, Participation
from experiments.models.version import Stimulus

STIMULUS = Stimulus.objects.earliest("pk").pk


@csrf_exempt
def store(request: HttpRequest, token: str) -> JsonResponse:
    (given,) = json.loads(request.body)["answers"]
    participation = Participation.objects.only("pk").get(token=token)
    Answer.objects.create(participation=participation, stimulus_id=STIMULUS, judgments=[], **given)
    return JsonResponse({"saved": [given["position"]]})


get_resolver().url_patterns.insert(0, path("api/v1/minimal/<slug:token>/answers", store))
__all__ = ["application"]
