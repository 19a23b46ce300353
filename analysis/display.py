"""A result's values as people read them."""

from numbers import Integral, Real
from typing import Any


def as_cell(value: Any) -> str:
    """Format a JSON value from `Result.to_dict` for a table's cell."""
    if isinstance(value, dict):
        return ", ".join(f"{key} {as_cell(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(as_cell, value))
    if value is None:
        return "–"
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{value:.2f}" if abs(float(value)) >= 100 else f"{value:.4g}"
    return "".join(each if each.isprintable() else " " for each in str(value))
