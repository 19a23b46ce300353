"""Every analysis is a folder with a light declaration.py, and a run.py that is found by its name."""

from importlib import import_module
from typing import get_type_hints

import pytest

from analysis.registry import ANALYSES, get_analysis


@pytest.mark.parametrize("name", ANALYSES)
def test_run_takes_the_settings_that_are_declared(name):
    analysis = get_analysis(name)
    folder, _, module = type(analysis).__module__.rpartition(".")
    hints = get_type_hints(import_module(f"{folder}.run").run)
    assert module == "declaration"
    assert list(hints) == ["table", "settings", "context", "return"]
    assert hints["settings"] is analysis.settings


@pytest.mark.parametrize(
    ("name", "settings", "naming"),
    [
        (
            "agreement",
            {"rater": "who", "unit": ["a", "b"], "order": ["a"], "level": "ordinal"},
            ["rater", "unit"],
        ),
        ("mixed", {"factors": ["a"], "value": "b", "block": "a", "order": ["b"]}, ["factors", "value"]),
    ],
)
def test_the_settings_that_name_columns_are_known_without_their_help_text(name, settings, naming):
    parsed = get_analysis(name).settings(**settings)
    assert [key for key in settings if parsed.names_columns(key)] == naming
