"""Numbers and lists as a paper writes them."""

import math
from collections.abc import Iterable, Sequence

COLUMNS = {"rt_ms": "reaction time (ms)", "correct": "accuracy"}
Z_ENDING = "_z"
"""After a column's name, this names its z-scores within each participant."""


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def coefficient(value: float) -> str:
    """Two decimals without the leading zero, for a figure that cannot pass 1."""
    return f"{value:z.2f}".replace("0.", ".", 1) if abs(value) < 1 else f"{value:.2f}"


def number(value: float, digits: int = 2) -> str:
    return "" if math.isnan(value) else f"{value:z.{digits}f}".replace("-", "−")


def degrees(value: float) -> str:
    """Degrees of freedom, which need not be whole."""
    return number(value, 1).removesuffix(".0")


def estimates(se: float, *values: float) -> list[str]:
    """Format the values with two decimals, or with enough to show two digits of the standard error."""
    digits = max(2, 1 - math.floor(math.log10(se))) if se > 0 else 2
    return [number(value, digits) for value in values]


def spoken(column: str) -> str:
    """A column's name as it is written in a sentence."""
    if column.endswith(Z_ENDING) and (value := column.removesuffix(Z_ENDING)) in ("response", "rt_ms"):
        return f"z-scored {spoken(value).removesuffix(' (ms)')}"
    return COLUMNS.get(column) or column.replace("_", " ")


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some(values: Iterable[object], most: int = 5) -> str:
    """The first few values, and how many more there are."""
    names = [str(value) for value in values]
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return listed(names)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def p_value(value: float) -> str:
    if math.isnan(value):
        return ""
    return "< .001" if value < 0.001 else "> .999" if value > 0.999 else f"{value:.3f}".removeprefix("0")


def p_clause(value: float) -> str:
    return f"p {p_value(value)}" if p_value(value)[0] in "<>" else f"p = {p_value(value)}"


def percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{round(100 * share, 1):g}%"
