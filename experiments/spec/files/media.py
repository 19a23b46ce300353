"""Pictures, audio and video: what is known about one, and where its bytes are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import IO, Literal

from analysis.base import Declaration

MediaKind = Literal["picture", "audio", "video"]


class Medium(Declaration):
    """A file that is whole, and that every browser can show or play."""

    digest: str
    """SHA-256, in hex."""
    kind: MediaKind
    size: int
    """In bytes."""
    content_type: str
    width: int = 0
    height: int = 0
    seconds: float = 0


@dataclass(frozen=True)
class MediaFile:
    """A medium, and a way to read it. Its bytes stay on disk."""

    medium: Medium
    open: Callable[[], IO[bytes]]


MediaFiles = Mapping[str, MediaFile]
"""By name. Looking up a file that is damaged or unplayable raises a FlorpError."""
