"""Checks an MP4 or M4A file: that its boxes are whole, and that every browser has its codecs."""

import re
import struct
from collections import Counter
from collections.abc import Iterator
from typing import IO, NamedTuple

from experiments.spec.files.media import MediaKind
from experiments.spec.files.probing.findings import Damaged, Found, Unplayable

_H264_PROFILES = (66, 77, 100)  # Baseline, Main and High, which have 8 bits and 4:2:0 colour.
_AAC_OR_MP3 = re.compile(
    rb"esds.{4}\x03[\x80-\xff]{0,3}.{4}\x04[\x80-\xff]{0,3}.[\x40\x66\x67\x69\x6b]", re.S
)
_CODECS = {
    b"hvc1": "HEVC",
    b"hev1": "HEVC",
    b"av01": "AV1",
    b"vp09": "VP9",
    b"mp4v": "MPEG-4 Part 2",
    b"alac": "Apple Lossless",
    b"ac-3": "Dolby sound",
    b"ec-3": "Dolby sound",
    b"Opus": "Opus sound",
}


class _Box(NamedTuple):
    file: IO[bytes]
    name: bytes
    start: int
    end: int

    def children(self, skip: int = 0) -> Iterator["_Box"]:
        place = self.start + skip
        while place + 8 <= self.end:
            self.file.seek(place)
            size, name = struct.unpack(">I4s", self.file.read(8))
            if size == 1:
                (size,) = struct.unpack(">Q", self.file.read(8))
            start, place = self.file.tell(), place + size if size else self.end
            if not start <= place <= self.end:
                raise Damaged
            yield _Box(self.file, name, start, place)

    def all(self, name: bytes) -> list["_Box"]:
        return [box for box in self.children() if box.name == name]

    def one(self, *path: bytes) -> "_Box":
        box = self.all(path[0])[0]
        return box.one(*path[1:]) if path[1:] else box

    def read(self) -> bytes:
        self.file.seek(self.start)
        return self.file.read(min(self.end - self.start, 1 << 22))


def read_mp4(file: IO[bytes], size: int) -> Found:
    whole = _Box(file, b"", 0, size)
    movie, _ = whole.one(b"moov"), whole.one(b"mdat")
    tracks = [(track.one(b"mdia", b"hdlr").read()[8:12], track) for track in movie.all(b"trak")]
    video = [track for handler, track in tracks if handler == b"vide"]
    sound = [track for handler, track in tracks if handler == b"soun"]
    kind: MediaKind = "video" if video else "audio"
    for track in video + sound:
        _check_codec(track, kind)
    seconds = max(_scale_and_seconds(movie.one(b"mvhd"))[1], _seconds_in_fragments(whole, (video + sound)[0]))
    if not video:
        return Found("audio", "audio/mp4", seconds=seconds)
    upright, width, height = struct.unpack(">i32xII", video[0].one(b"tkhd").read()[-44:])
    width, height = (width, height) if upright else (height, width)
    return Found("video", "video/mp4", width >> 16, height >> 16, seconds)


def _check_codec(track: _Box, kind: MediaKind) -> None:
    for entry in track.one(b"mdia", b"minf", b"stbl", b"stsd").children(skip=8):
        content = entry.read()
        if entry.name in (b"avc1", b"avc3"):
            if content.partition(b"avcC")[2][1] not in _H264_PROFILES:
                raise Unplayable(kind, "H.264 with 10 bits, or with 4:2:2 or 4:4:4 colour")
        elif not (entry.name == b"mp4a" and _AAC_OR_MP3.search(content)):
            raise Unplayable(kind, f"MP4 with {_CODECS.get(entry.name, 'a rare codec')}")


def _scale_and_seconds(header: _Box) -> tuple[int, float]:
    content = header.read()
    scale, length = struct.unpack_from(">20xIq" if content[0] else ">12xIi", content)
    return scale, length / scale


def _seconds_in_fragments(whole: _Box, track: _Box) -> float:
    """Recorders write a file in fragments, and do not give its length at the start."""
    usual = dict(
        struct.unpack_from(">4xI4xI", box.read())
        for extends in whole.one(b"moov").all(b"mvex")
        for box in extends.all(b"trex")
    )
    ticks = Counter[int]()
    for fragment in (each for box in whole.all(b"moof") for each in box.all(b"traf")):
        header = fragment.one(b"tfhd").read()
        flags, number = struct.unpack_from(">II", header)
        at = 8 + 8 * (flags & 1) + 2 * (flags & 2)
        each = struct.unpack_from(">I", header, at)[0] if flags & 8 else usual[number]
        ticks[number] += sum(_ticks_in_run(run.read(), each) for run in fragment.all(b"trun"))
    header = track.one(b"tkhd").read()
    (number,) = struct.unpack_from(">I", header, 20 if header[0] else 12)
    return ticks[number] / _scale_and_seconds(track.one(b"mdia", b"mdhd"))[0]


def _ticks_in_run(run: bytes, usual: int) -> int:
    flags, samples = struct.unpack_from(">II", run)
    if not flags & 0x100:
        return int(samples * usual)
    start, step = 8 + 4 * (flags & 5).bit_count(), 4 * (flags & 0xF00).bit_count()
    return sum(struct.unpack_from(">I", run, start + step * sample)[0] for sample in range(samples))
