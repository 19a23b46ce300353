import pytest
from django.core.cache import cache

from experiments.operations.recruiting import http_calls, prolific_api
from tests.experiments.operations.recruiting.recruiters import API_TOKEN, FakeProlific, FakeSona


@pytest.fixture
def prolific(settings):
    server = FakeProlific()
    settings.FLORP_PROLIFIC_URL, settings.FLORP_PROLIFIC_TOKEN = server.url, API_TOKEN
    cache.clear()
    yield server
    server.stop()


@pytest.fixture
def sona():
    server = FakeSona()
    yield server
    server.stop()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(http_calls, "SECONDS", 0.5)
    # Its default was read at import. It gets longer, so that a busy machine's replies still come in time.
    monkeypatch.setattr(prolific_api.post_to_prolific, "__defaults__", ("POST", 3))
