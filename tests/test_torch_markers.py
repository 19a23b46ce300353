"""`make test` installs everywhere, with the extra `models` wherever torch has a wheel."""

import tomllib

import pytest
from packaging.requirements import Requirement

from tests.paths import ROOT

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
MODELS = {each.name: each.specifier for each in map(Requirement, EXTRAS["models"])}


@pytest.mark.parametrize(
    ("python", "system", "machine", "kernel", "has_wheel"),
    [
        ("3.11", "linux", "x86_64", "#1 SMP Debian 6.1.0-1", True),
        ("3.14", "darwin", "arm64", "Darwin Kernel Version 23.0.0: Fri Sep 15", True),
        ("3.14", "darwin", "arm64", "Darwin Kernel Version 22.6.0: Wed Jul 5", False),
        ("3.14", "darwin", "x86_64", "Darwin Kernel Version 24.1.0: Thu Oct 10", False),
        ("3.15", "linux", "x86_64", "#1 SMP Debian 6.1.0-1", False),
    ],
)
def test_dev_has_the_models_only_where_torch_has_a_wheel(python, system, machine, kernel, has_wheel):
    here = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    installed = {
        each.name: each.specifier
        for each in map(Requirement, EXTRAS["dev"])
        if each.name in MODELS and each.marker.evaluate(here | {"platform_version": kernel})
    }
    assert installed == (MODELS | {"torch": "==2.13.0"} if has_wheel else {})
    assert "2.13.0" in MODELS["torch"]
