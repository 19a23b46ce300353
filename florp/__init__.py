"""Florp's public Python names: `analyze`, `Result` and `FlorpError`."""

from pkgutil import resolve_name
from typing import Any

from florp.packages import claim_packages

claim_packages()

__all__ = ["FlorpError", "Result", "analyze"]
_HOMES = {"FlorpError": "analysis.errors", "Result": "analysis.results", "analyze": "florp.analyzing"}


def __getattr__(name: str) -> Any:
    # On demand, so that the command starts without pandas.
    if name not in _HOMES:
        raise AttributeError(f"module 'florp' has no attribute '{name}'")
    return resolve_name(f"{_HOMES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
