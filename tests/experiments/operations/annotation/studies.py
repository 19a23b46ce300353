"""A small corpus, and people who annotate it."""

from urllib.parse import parse_qsl, urlsplit

from django.test import Client

from experiments.operations.annotators import invite
from tests.studies import Person

SENTENCES = (
    "sent_id,document,tokens,targets\n"
    "s1,one,We sat on the grass by the river .,3=Locus; 6=Locus\n"
    "s2,one,She ran out of the house .,3 4=Source\n"
    "s3,two,It rained .,\n"
)
BLOCK = {"name": "main", "task": "snacs", "items": "sentences.csv"}


def snacs(files=None, block=None, **options):
    """The arguments of `load_study`."""
    blocks = [BLOCK | {"options": options} | (block or {})]
    return {"files": {"sentences.csv": SENTENCES} | (files or {}), "blocks": blocks}


def target(tokens, role="", function="", **more):
    return {"tokens": tokens, "role": role, "function": function, **more}


class Annotator(Person):
    def __init__(self, study, name, **more):
        self.link = invite(study, name, **more).link
        super().__init__(Client(), study.slug, params=dict(parse_qsl(urlsplit(self.link).query)))

    def says(self, position, response, revision=0):
        answer = {"position": position, "response": response, "revision": revision}
        return self.post(f"participations/{self.token}/answers", {"answers": [answer]})

    def labels(self, position, *targets, revision=0):
        reply = self.says(position, {"targets": list(targets)}, revision)
        assert reply.status_code == 200, reply.json()
        return reply.json()

    def reads(self, query=""):
        return self.client.get(f"/api/v1/participations/{self.token}{query}").json()
