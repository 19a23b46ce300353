"""The error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class FlorpError(Exception):
    """A foreseeable failure. Its message names the file, the row or key, and the fix."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    by_folded = {name.casefold(): name for name in names}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."
