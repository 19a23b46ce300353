"""Ranges of numbers, as `accept` and `scale_range` write them."""

import math
import re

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
