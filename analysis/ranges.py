"""Ranges of numbers, as `accept`, `scale_range` and filters write them."""

import math
import re
from collections.abc import Callable, Collection

_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)"
_RANGE = re.compile(rf"({_NUMBER})?\s*(?<!\.)\.\.(?!\.)\s*({_NUMBER})?")


def parse_range(text: str) -> tuple[float, float] | None:
    """The ends of `0..40`, `60..` or `..40`, which both belong to it. An open end is infinite.

    None for any other text. The ends stay as written, so the caller can refuse a range that runs backwards.
    """
    found = _RANGE.fullmatch(text.strip().replace("−", "-"))
    if not found or not any(found.groups()):
        return None
    return float(found[1] or -math.inf), float(found[2] or math.inf)


def filter_of(values: Collection[str]) -> Callable[[str], bool]:
    """Whether a filter keeps a cell: one of the values, or a number in one that is a range."""
    exact, ranges = set(values), [ends for ends in map(parse_range, values) if ends]

    def is_in_range(cell: str) -> bool:
        return bool(re.fullmatch(_NUMBER, cell)) and any(low <= float(cell) <= high for low, high in ranges)

    return (lambda cell: cell in exact or is_in_range(cell)) if ranges else exact.__contains__
