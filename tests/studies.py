"""Small studies, and people who take them, for the tests."""

import io
import json
from datetime import timedelta
from itertools import product
from zipfile import ZipFile

from django.db.models import F

# Two lists of four targets and two fillers.
ITEMS = "item,voice,sentence\n" + "".join(
    f"{item},{voice},Sentence {item} in the {voice}.\n"
    for item, voice in product("1234", ["active", "passive"])
)
FILLERS = "item,sentence\n1,A plain filler.\n2,Another filler.\n"
CHECKS = "sentence,accept\nChoose 7.,6|7\n"
MAIN = {
    "name": "main",
    "task": "likert",
    "options": {"text": "{sentence}"},
    "items": "items.csv",
    "fillers": "fillers.csv",
    "lists": {"design": "latin_square", "item": "item", "factors": ["voice"]},
}
FILES = {"items.csv": ITEMS, "fillers.csv": FILLERS, "checks.csv": CHECKS, "consent.md": "Do you *agree*?"}
CONSENT = {"name": "consent", "consent": "consent.md"}
CHECKED = {"blocks": [MAIN | {"checks": "checks.csv"}], "validation": [{"rule": "checks", "min_accuracy": 1}]}


def write_study(folder, files=None, **keys):
    """A folder with the small study, in which `keys` and `files` replace its own."""
    folder.mkdir(parents=True, exist_ok=True)
    spec = {
        "format": 1,
        "slug": "small",
        "title": "Small",
        "participants_per_list": 2,
        "blocks": [MAIN],
    } | keys
    for name, content in (FILES | {"study.yaml": json.dumps(spec, indent=1)} | (files or {})).items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def unzipped(content):
    """Every file of a downloaded folder, with its media."""
    with ZipFile(io.BytesIO(content)) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def files_in(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def any_response(step):
    """A response that the step allows. It passes the small study's check."""
    return step["choices"][0] if "choices" in step else step["points"]


class Person:
    """A participant, through Django's test client or through an httpx client on the API's base URL."""

    def __init__(self, client, slug="small", **body):
        self.client = client
        self.reply = self.post(f"studies/{slug}/participations", {"params": {}} | body)
        self.state = self.reply.json()
        self.token, self.refusal = self.state.get("token"), self.state.get("code")

    def post(self, path, body):
        if hasattr(self.client, "base_url"):
            return self.client.post(path, json=body)
        return self.client.post(f"/api/v1/{path}", body, content_type="application/json")

    @property
    def trials(self):
        return [step for step in self.state["steps"] if step["task"] != "page"]

    def answer(self, *answers):
        """Each is a position and a response. With none, this is a heartbeat."""
        batch = [
            {"position": position, "response": response, "rt_ms": 1500.5} for position, response in answers
        ]
        return self.post(f"participations/{self.token}/answers", {"answers": batch})

    def finish(self, **body):
        return self.post(f"participations/{self.token}/finish", body)

    def complete(self, respond=any_response):
        reply = self.answer(*((step["position"], respond(step)) for step in self.trials))
        assert reply.status_code == 200, reply.json()
        return self.finish().json()

    @property
    def row(self):
        from experiments.models.participation import Participation

        return Participation.objects.get(token=self.token)

    def fall_silent(self, seconds):
        rows = type(self.row).objects.filter(token=self.token)
        rows.update(last_seen=F("last_seen") - timedelta(seconds=seconds))
