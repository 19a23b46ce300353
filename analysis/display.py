"""A result's values as people read them."""

import math
from numbers import Integral, Real
from typing import Any

P_VALUES = ("p", "p adjusted", "p bootstrap")
LARGEST_BAYES_FACTOR = 1000
"""Beyond this, a Bayes factor rests on too few draws to be exact."""
_WORDS = {
    word: word.upper() for word in ("ci", "sd", "se", "aic", "bic", "rt", "reml", "lrt", "q1", "q3", "waic")
}
_WORDS |= {"loglik": "log-likelihood", "rhat": "R-hat", "ess": "ESS", "bf10": "BF10", "bf01": "BF01"}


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


def heading_of(key: str) -> str:
    return " ".join(_WORDS.get(word, word) for word in key.split("_"))


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def column_cells(heading: str, cells: list[Any]) -> list[str]:
    """Format a column's cells. Its numbers get the same decimals, so that they line up."""
    sizes = [abs(cell) for cell in cells if is_number(cell)]
    decimals = 0 if all(size == int(size) for size in sizes) else 2 if max(sizes) >= 10 else 3

    def number(value: float) -> str:
        if heading == "ESS":
            return f"{value:,.0f}"
        if heading.startswith(("BF10", "BF01")) and value > 0:
            return bayes_factor(value)
        if heading in P_VALUES and 0 <= value <= 1:
            return "< .001" if value < 0.001 else f"{value:.3f}".removeprefix("0")
        # A small effect must not be shown as zero.
        is_lost = 1e-9 < abs(value) < 0.5 * 10**-decimals
        return (f"{value:.2g}" if is_lost else f"{value:z,.{decimals}f}").replace("-", "−")

    return [number(cell) if is_number(cell) else as_text(cell) for cell in cells]


def bayes_factor(value: float) -> str:
    if not 1 / LARGEST_BAYES_FACTOR <= value <= LARGEST_BAYES_FACTOR:
        return f"> {LARGEST_BAYES_FACTOR:,}" if value > 1 else f"< {1 / LARGEST_BAYES_FACTOR}"
    return f"{value:,.{max(1 - math.floor(math.log10(value)), 0)}f}"


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # Text keeps its joiners and direction marks, which `as_cell` strips for a terminal.
    return value if isinstance(value, str) else as_cell(value)
