"""Numbers and lists as a paper writes them."""

import math
from collections.abc import Iterable, Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def coefficient(value: float) -> str:
    """Two decimals without the leading zero, for a figure that cannot pass 1."""
    return f"{value:z.2f}".replace("0.", ".", 1) if abs(value) < 1 else f"{value:.2f}"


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
