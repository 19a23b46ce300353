"""Failures that a program can tell apart."""

from typing import Any

from analysis.errors import FlorpError


class Refusal(FlorpError):
    """The request is sound, but the study's state does not allow it. `code` never changes."""

    def __init__(self, code: str, detail: str, **facts: Any) -> None:
        super().__init__(detail)
        self.code, self.facts = code, facts


class Invalid(Refusal):
    """The request itself is wrong."""


class TooOften(Refusal):
    """The same request will do in a little while."""


class NotFound(FlorpError):
    pass


class Forbidden(FlorpError):
    """Someone on the study's team whose role does not allow this. An outsider gets NotFound."""
