import pytest


@pytest.fixture(autouse=True)
def no_default_parser(monkeypatch):
    """Results are then the same whether or not this machine has spaCy's English pipeline."""
    monkeypatch.setattr("analysis.snacs.tagging.run.DEFAULT_PARSER", "xx_not_installed")
