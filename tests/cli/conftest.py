import pytest


@pytest.fixture
def stored(db, monkeypatch):
    """For commands that use the database, which the tests have migrated already."""
    monkeypatch.setattr("annotation_site.startup.start", lambda: None)
