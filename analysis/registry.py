"""The analyses by name. Each is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import Any

from analysis.base import Analysis
from analysis.errors import FlorpError, suggestion

ANALYSES = {
    "describe": "analysis.describe.declaration:Describe",
    "agreement": "analysis.agreement.declaration:Agreement",
    "validation": "analysis.validation.declaration:Validation",
    "mixed": "analysis.mixed.declaration:Mixed",
    "power": "analysis.power.declaration:Power",
}


def get_analysis(name: str) -> Analysis[Any]:
    if name not in ANALYSES:
        raise FlorpError(f"There is no analysis '{name}'. {suggestion(name, ANALYSES)}")
    return resolve_name(ANALYSES[name])()
