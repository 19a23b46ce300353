"""Pictures, audio and video: what is known about one, and where its bytes are."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Literal

from analysis.base import Declaration
from analysis.errors import FlorpError
from analysis.messages import Message

MediaKind = Literal["picture", "audio", "video"]
MAX_MEDIA_FILES = 20_000
MAX_MEDIA_BYTES = 2_500_000_000
_ENDINGS = frozenset(
    re.findall(
        r"\w+",
        "png jpg jpeg jfif gif webp avif bmp svg tif tiff heic heif jxl "
        "wav wave mp3 m4a flac aac ogg oga opus aif aiff au caf amr wma "
        "mp4 m4v mov webm mkv avi wmv ogv mpg mpeg flv 3gp",
    )
)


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


def has_media_ending(name: str) -> bool:
    """Whether a file in a zip is meant as a medium. That includes formats which will be refused."""
    return posixpath.splitext(name)[1][1:].lower() in _ENDINGS


def refuse_too_many_media(files: int, size: int, label: str) -> None:
    if files > MAX_MEDIA_FILES or size > MAX_MEDIA_BYTES:
        raise FlorpError(
            "{file} would hold more than {limit:,} pictures, sounds and videos, or more than "
            "{megabytes:,} MB of them. Compress them, or split the study.",
            code="too_many_media",
            limit=MAX_MEDIA_FILES,
            megabytes=MAX_MEDIA_BYTES // 10**6,
            file=label,
        )


class LazyMedia(MediaFiles):
    """Looks at a file only when it is asked for."""

    def __init__(self, makers: Mapping[str, Callable[[], MediaFile]]) -> None:
        self._makers = makers

    def __getitem__(self, name: str) -> MediaFile:
        return self._makers[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


def sort_out(media: MediaFiles) -> tuple[dict[str, MediaFile], dict[str, Message]]:
    """Return the files that can be used, and what is wrong with each of the others."""
    usable, faults = {}, {}
    for name in media:
        try:
            usable[name] = media[name]
        except FlorpError as error:
            faults[name] = error.message
    return usable, faults
