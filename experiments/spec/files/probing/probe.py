"""Tells from a file's contents what medium it is. Its name is never trusted."""

import hashlib
import re
import struct
from collections.abc import Callable
from typing import IO

from analysis.errors import FlorpError
from experiments.spec.files.media import MediaKind, Medium
from experiments.spec.files.probing import audio, mp4, pictures
from experiments.spec.files.probing.findings import Damaged, Found, Unplayable

MAX_MEDIUM_BYTES = 500_000_000
CONVERT_TO = {"picture": "PNG or JPEG", "audio": "MP3 or 16-bit WAV", "video": "MP4 with 8-bit H.264 and AAC"}

# Each pattern matches the start of a file.
_UNPLAYABLE: list[tuple[bytes, MediaKind, str]] = [
    (rb"II\*\0|MM\0\*", "picture", "TIFF"),
    (rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)", "picture", "HEIC"),
    (rb"%PDF", "picture", "PDF"),
    (rb"8BPS", "picture", "Photoshop"),
    (rb"\xff\x0a|\0\0\0\x0cJXL ", "picture", "JPEG XL"),
    (rb"\0\0\0\x0cjP  ", "picture", "JPEG 2000"),
    (rb"OggS.*theora", "video", "Ogg"),
    (rb"OggS", "audio", "Ogg"),
    (rb"FORM....AIF", "audio", "AIFF"),
    (rb"(RIFX|RF64)....WAVE", "audio", "RIFX or RF64"),
    (rb"\.snd", "audio", "AU"),
    (rb"caff", "audio", "CAF"),
    (rb"#!AMR", "audio", "AMR"),
    (rb"NIST_1A", "audio", "NIST SPHERE"),
    (rb"\xff[\xf0\xf1\xf8\xf9]", "audio", "raw AAC"),
    (rb"\x1a\x45\xdf\xa3(?!.*V_).*A_(OPUS|VORBIS)", "audio", "WebM"),
    (rb"\x1a\x45\xdf\xa3", "video", "WebM or Matroska"),
    (rb"RIFF....AVI ", "video", "AVI"),
    (rb"\x30\x26\xb2\x75", "video", "Windows Media"),
    (rb"FLV\x01", "video", "Flash"),
    (rb"\0\0\x01[\xba\xb3]", "video", "MPEG"),
    (rb"....(ftypqt  |moov|mdat|wide)", "video", "QuickTime"),
]
_READERS: list[tuple[bytes, Callable[[IO[bytes], int], Found]]] = [
    (rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|BM....\0\0\0\0|....ftypavi[fs]", pictures.read_bitmap),
    (rb"(\xef\xbb\xbf)?\s*<(?i:(?!!doctype html|html))", pictures.read_svg),
    (rb"RIFF....WAVE", audio.read_wav),
    (rb"fLaC", audio.read_flac),
    (rb"ID3|\xff[\xe2-\xe7\xf2-\xf7\xfa-\xfd]", audio.read_mp3),
    (rb"....ftyp", mp4.read_mp4),
]


def probe(file: IO[bytes], label: str) -> Medium:
    """Check a seekable file, a piece at a time."""
    size = file.seek(0, 2)
    check_medium_size(size, label)
    try:
        found = _read(file, size, label)
    except (Damaged, struct.error, IndexError, KeyError, ZeroDivisionError):
        raise FlorpError(
            "{file} is damaged or cut short. Save or copy it again.", code="damaged_medium", file=label
        ) from None
    except Unplayable as error:
        raise FlorpError(
            "{file} is in a format that some browsers cannot {verb} ({format}). Convert it to {instead}.",
            code="unplayable_medium",
            file=label,
            verb="show" if error.kind == "picture" else "play",
            format=error.format,
            instead=CONVERT_TO[error.kind],
        ) from None
    file.seek(0)
    digest = hashlib.sha256()
    while piece := file.read(1 << 20):
        digest.update(piece)
    return Medium(
        digest=digest.hexdigest(), size=size, **found._replace(seconds=round(found.seconds, 3))._asdict()
    )


def check_medium_size(size: int, label: str) -> None:
    if size > MAX_MEDIUM_BYTES:
        raise FlorpError(
            "{file} is larger than {megabytes} MB. Shorten or compress it.",
            code="file_too_large",
            megabytes=MAX_MEDIUM_BYTES // 10**6,
            file=label,
        )


def _read(file: IO[bytes], size: int, label: str) -> Found:
    file.seek(0)
    if not (start := file.read(1024)):
        raise Damaged
    for pattern, kind, name in _UNPLAYABLE:
        if re.match(pattern, start, re.DOTALL):
            raise Unplayable(kind, name)
    for pattern, reader in _READERS:
        if re.match(pattern, start, re.DOTALL):
            file.seek(0)
            found = reader(file, size)
            if found.kind != "picture" and found.seconds <= 0:
                raise Damaged
            return found
    raise FlorpError(
        "{file} is damaged, or is no picture, audio or video. Save it as PNG, JPEG, MP3, WAV or MP4.",
        code="no_medium",
        file=label,
    )
