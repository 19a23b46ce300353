import os

import pytest

from replications.chat_server import ChatServer
from tests.deployment import read_csv
from tests.paths import ROOT


@pytest.fixture
def chat(monkeypatch):
    """The only endpoint, called lab."""
    server = ChatServer()
    for name in [name for name in os.environ if name.startswith("FLORP_ENDPOINT_")]:
        monkeypatch.delenv(name)
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("analysis.language_models.prompting.remote.FIRST_WAIT", 0.001)
    yield server
    server.close()


@pytest.fixture
def ask(florp, stored):
    def ask(*flags, slug="small", model="lab:talker"):
        return florp("ask", slug, "--model", model, *flags)

    return ask


@pytest.fixture
def rows(florp, stored):
    def rows(*flags, slug="small"):
        return read_csv(florp("export", slug, "--source", "model", *flags)[1])

    return rows


@pytest.fixture
def example(db):
    """Loads a task's example study, and gives its slug."""
    from experiments.operations.studies.publishing import load
    from experiments.spec.build.design import read_design

    return lambda task: load(read_design(ROOT / "experiments/examples" / task)).study.slug
