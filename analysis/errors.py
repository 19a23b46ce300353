"""The error that users are meant to read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

MOST_FAULTS = 10


class FlorpError(Exception):
    """A foreseeable failure. Its message names the file, the row or key, and the fix."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    by_folded = {name.casefold(): name for name in names}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."


def faulty_rows(faults: Sequence[str], advice: str = "") -> FlorpError:
    """The first faults, a line each, and how many more there are."""
    more = f"… and {len(faults) - MOST_FAULTS:,} more rows. " * (len(faults) > MOST_FAULTS)
    return FlorpError("\n".join([*faults[:MOST_FAULTS], more + advice]).rstrip())


@contextmanager
def about_table(setting: str, notes: list[str]) -> Iterator[list[str]]:
    """Has errors, and the notes put in the list that it gives, say which second table they are about."""
    lead = f"In the table for '{setting}':"
    own: list[str] = []
    try:
        yield own
    except FlorpError as error:
        error.args = (f"{lead} {error}",)
        raise
    notes += [f"{lead} {note}" for note in own]
