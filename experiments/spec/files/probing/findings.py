"""What the reader of one format finds."""

from typing import NamedTuple

from experiments.spec.files.media import MediaKind


class Found(NamedTuple):
    kind: MediaKind
    content_type: str
    width: int = 0
    height: int = 0
    seconds: float = 0


class Damaged(Exception):
    pass


class Unplayable(Exception):
    def __init__(self, kind: MediaKind, format: str) -> None:
        self.kind, self.format = kind, format
