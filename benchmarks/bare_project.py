"""The least that storing an answer could take: Django with no middleware, one read and one insert."""

import json
import os

import environ
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import models
from django.http import HttpRequest, JsonResponse
from django.urls import path

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": f"{os.environ['FLORP_HOME']}/florp.sqlite3",
    "OPTIONS": {"init_command": "PRAGMA synchronous=FULL", "timeout": 30},
}
database = environ.Env.db_url_config(url) if (url := os.environ.get("DATABASE_URL")) else SQLITE
settings.configure(
    ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], DATABASES={"default": database | {"CONN_MAX_AGE": None}}
)
application = get_wsgi_application()


class Participation(models.Model):  # noqa: DJ008
    token = models.CharField(max_length=64)

    class Meta:
        app_label, db_table = "bare", "experiments_participation"


class Answer(models.Model):  # noqa: DJ008
    participation = models.ForeignKey(Participation, models.CASCADE)
    position = models.IntegerField()
    stimulus_id = models.IntegerField(default=1)
    response = models.JSONField()
    judgments = models.JSONField(default=list)
    rt_ms = models.FloatField()

    class Meta:
        app_label, db_table = "bare", "experiments_answer"


def store(request: HttpRequest, token: str) -> JsonResponse:
    (given,) = json.loads(request.body)["answers"]
    Answer.objects.create(participation=Participation.objects.get(token=token), **given)
    return JsonResponse({"saved": [given["position"]]})


urlpatterns = [path("participations/<slug:token>/answers", store)]
