"""Checks that WAV, MP3 and FLAC files are whole, and measures how long they play."""

import struct
from functools import cache
from typing import IO

from experiments.spec.files.probing.findings import Damaged, Found, Unplayable

_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_WAV_SAMPLES = {(_PCM, 8), (_PCM, 16), (_PCM, 24), (_PCM, 32), (_FLOAT, 32)}
_UNKNOWN_LENGTHS = (0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000)  # From programs that wrote to a pipe.
_MPEG_1_KBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG_2_KBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)


def read_wav(file: IO[bytes], size: int) -> Found:
    file.seek(12)
    per_second = 0
    for _ in range(1000):
        name, length = struct.unpack("<4sI", file.read(8))
        start = file.tell()
        if name == b"fmt ":
            fields = file.read(min(length, 40))
            coding, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", fields)
            if coding == _EXTENSIBLE:
                (coding,) = struct.unpack_from("<H", fields, 24)
            if (coding, bits) not in _WAV_SAMPLES:
                raise Unplayable("audio", f"{bits}-bit WAV" if coding in (_PCM, _FLOAT) else "compressed WAV")
            per_second = rate * channels * bits // 8
        elif name == b"data":
            length = size - start if length in _UNKNOWN_LENGTHS else length
            if start + length > size:
                raise Damaged
            return Found("audio", "audio/wav", seconds=length / per_second)
        file.seek(start + length + length % 2)
    raise Damaged


def read_mp3(file: IO[bytes], size: int) -> Found:
    """Walk from frame to frame. Each gives its own length, so a gap or a missing end shows."""
    start = 0
    while (tag := file.read(10)).startswith(b"ID3"):
        start += 10 + (tag[6] << 21 | tag[7] << 14 | tag[8] << 7 | tag[9]) + (10 if tag[5] & 0x10 else 0)
        file.seek(start)
    file.seek(start)
    padded = file.read(65536)
    first = padded.lstrip(b"\0")
    if first[0] == 0xFF and first[1] & 0xE0 == 0xE0 and first[1] & 6 != 2:
        raise Unplayable("audio", "MP2" if first[1] & 6 else "raw AAC")
    place = file.seek(start + len(padded) - len(first))
    frames, seconds = 0, 0.0
    while frame := _mp3_frame(file.read(3)):
        frames, seconds = frames + 1, seconds + frame[1]
        place = file.seek(place + frame[0])
    file.seek(place)
    rest = file.read(4096).lstrip(b"\0")
    if place > size or not frames or (rest and not rest.startswith((b"TAG", b"APETAG", b"LYRICS", b"ID3"))):
        raise Damaged
    # Most encoders put the number of frames in a silent first frame.
    if (at := max(first.find(b"Xing", 0, 42), first.find(b"Info", 0, 42))) > 0:
        flags, promised = struct.unpack_from(">II", first, at + 4)
        if flags & 1 and frames < promised:
            raise Damaged
        seconds -= seconds / frames
    return Found("audio", "audio/mpeg", seconds=seconds)


@cache
def _mp3_frame(header: bytes) -> tuple[int, float] | None:
    """Return a frame's bytes and seconds, or None if this is no frame of layer III."""
    if len(header) < 3 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return None
    divisor = (4, 0, 2, 1)[header[1] >> 3 & 3]
    kbits = (_MPEG_1_KBITS if divisor == 1 else _MPEG_2_KBITS)[header[2] >> 4]
    rate = (44100, 48000, 32000, 0)[header[2] >> 2 & 3]
    if not (divisor and kbits and rate):
        return None
    samples, rate = 1152 if divisor == 1 else 576, rate // divisor
    return samples * 125 * kbits // rate + (header[2] >> 1 & 1), samples / rate


def read_flac(file: IO[bytes], size: int) -> Found:
    """The file is whole if it ends with its last frame, and that frame's checksum is right."""
    _, block, packed = struct.unpack(">8s2xH6xQ", file.read(26))
    rate, samples = packed >> 44, packed & (1 << 36) - 1
    channels, bits = (packed >> 41 & 7) + 1, (packed >> 36 & 31) + 1
    if bits > 24 or not samples:
        raise Unplayable("audio", "32-bit FLAC" if samples else "FLAC of unknown length")
    file.seek(max(0, size - block * channels * 4 - 256))
    end = file.read()
    end = end[:-128] if end[-128:].startswith(b"TAG") else end
    # A frame's number is coded as in UTF-8.
    number = chr(min((samples - 1) // block, 0x10FFFF)).encode(errors="surrogatepass")
    at = len(end)
    for _ in range(100):
        if (at := max(end.rfind(b"\xff\xf8", 0, at), end.rfind(b"\xff\xf9", 0, at))) < 0:
            break
        is_last = end[at + 1] == 0xF9 or end.startswith(number, at + 4)
        if is_last and not _crc16(end[at:]):
            return Found("audio", "audio/flac", seconds=samples / rate)
    raise Damaged


def _crc16(content: bytes) -> int:
    crc = 0
    for byte in content:
        crc = (crc << 8 & 0xFFFF) ^ _crc16_of_byte(crc >> 8 ^ byte)
    return crc


@cache
def _crc16_of_byte(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc
