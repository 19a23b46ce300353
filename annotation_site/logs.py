"""Log lines that hold no credential."""

import logging
import re

_TOKEN = re.compile(
    r"(/participations/)[\w-]{20,}"
    r"|((?:/|%2F)admin(?:/|%2F)(?:sign-in|join|new-password|first-account)(?:/|%2F))[\w/%-]+"
)


class WithoutTokens(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return _TOKEN.sub(r"\1\2…", super().format(record))
