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
