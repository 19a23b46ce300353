"""The error that users are meant to read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from analysis.messages import Message, as_message, joined

MOST_FAULTS = 10


class FlorpError(Exception):
    """A foreseeable failure. Its message names the file, the row or key, and the fix.

    With a `code`, the first argument is a template for the values, as `analysis.messages` explains.
    """

    usual_code = "other"
    """The code of a message that was given as plain words."""

    def __init__(self, message: str = "", /, *, code: str = "", **values: Any) -> None:
        if code:
            message = fault_message(message, code=code, **values)
        elif not isinstance(message, Message):
            message = fault_message("{text}", code=self.usual_code, text=message)
        super().__init__(message)

    @property
    def message(self) -> Message:
        return as_message(self, "fault")


class InvalidValue(FlorpError, ValueError):
    """Raise this in a validator, because pydantic turns only a ValueError into a fault at the key."""


def fault_message(template: str, /, *, code: str, **values: Any) -> Message:
    return Message(template, code=code, severity="fault", **values)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    by_folded = {name.casefold(): name for name in names}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."


def faulty_rows(faults: Sequence[str], advice: str = "") -> FlorpError:
    """The first faults, a line each, and how many more there are."""
    last: list[str] = []
    if (more := len(faults) - MOST_FAULTS) > 0:
        last.append(Message("… and {count:,} more rows.", code="more_rows", count=more))
    if advice:
        last.append(advice)
    lines = [*faults[:MOST_FAULTS], *([joined(last)] if last else [])]
    return FlorpError(joined(lines, "\n").as_severity("fault"))


@contextmanager
def about_table(setting: str, notes: list[str]) -> Iterator[list[str]]:
    """Prefix the setting's name to errors, and to the notes that are added to the yielded list."""
    template = "In the table for '{setting}': {message}"
    own: list[str] = []
    try:
        yield own
    except FlorpError as error:
        error.args = (error.message.within(template, setting=setting),)
        raise
    notes += [as_message(note).within(template, setting=setting) for note in own]
