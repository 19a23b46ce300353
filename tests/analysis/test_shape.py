"""Every analysis is a folder with a light declaration.py, and a run.py that is found by its name."""

from importlib import import_module
from typing import get_type_hints

import pytest

from analysis.base import Analysis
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


@pytest.mark.parametrize("module", [__name__, "__main__"])
def test_an_analysis_without_a_run_says_so_and_still_has_an_intention(module):
    analysis = type("Unfinished", (Analysis,), {"__module__": module, "__doc__": "Count the words."})()
    with pytest.raises(NotImplementedError, match="Unfinished needs a method `run`"):
        analysis.run(None, None, None)
    assert "Count the words." in repr(analysis.intention(None, None, None))
