"""Failures that a program can tell apart."""

from typing import Any

from analysis.errors import FlorpError, fault_message
from analysis.messages import Message


class Refusal(FlorpError):
    """The request is valid, but the study's state does not allow it. `code` is stable across releases."""

    def __init__(self, code: str, detail: str, **facts: Any) -> None:
        is_worded = isinstance(detail, Message)
        super().__init__(detail if is_worded else fault_message("{detail}", code=code, detail=detail))
        self.code, self.facts = code, facts


class Invalid(Refusal):
    """The request itself is wrong."""


class TooOften(Refusal):
    """A rate limit was reached. The same request will work shortly."""


class NotFound(FlorpError):
    usual_code = "not_found"


class Forbidden(FlorpError):
    """A team member's role does not allow this. An outsider gets NotFound instead."""

    usual_code = "forbidden"
