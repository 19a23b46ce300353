"""Fills the fuzzer's Florp with studies, people and results, and prints what its routes call them."""

import json
from pathlib import Path
from types import SimpleNamespace

from django.test import Client

from experiments.operations.accounts.api_tokens import issue_token
from experiments.operations.studies.publishing import load
from experiments.spec.build.design import read_design
from tests.experiments.access.world import make_world
from tests.experiments.operations.coding import typed_study
from tests.studies import Person, write_study


def seed(folder, address):
    """`address` is the server's own. It stands in for Sona, so that no credit is sent elsewhere."""
    sona = SimpleNamespace(credit_url=lambda token: f"{address}/?experiment_id=1&credit_token={token}")
    world = make_world(Path(folder), sona)
    files = {"items.csv": typed_study.ITEMS}
    load(read_design(write_study(Path(folder) / "typed", files, slug="typed", **typed_study.KEYS)), open=True)
    for words in typed_study.TYPED:
        typed_study.take(Client(), words, "typed")
    under_way = [
        Person(Client(), "theirs"),
        Person(Client(), "typed"),
        Person(Client(), "corpus", params={"invitation": world.ids["annotator_secret"]}),
    ]
    tokens = {"tokens": [person.token for person in under_way], "authorization": issue_token("superuser")}
    print(json.dumps(world.ids | tokens))
