"""A study's folder as a zip file."""

import io
import posixpath
import shutil
import stat
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from analysis.errors import FlorpError
from analysis.fault_locations import file_fault
from experiments.spec.files.folder import STUDY_FILE, Files, FolderInMemory, leaves_folder, normal_name
from experiments.spec.files.media import (
    LazyMedia,
    MediaFile,
    MediaFiles,
    has_media_ending,
    refuse_too_many_media,
)
from experiments.spec.files.probing.probe import check_medium_size, probe

MAX_BYTES = 200_000_000
MAX_FILES = 1000
_NAMES_ARE_UTF8 = 0x800
_PIECE = 2**20
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def pack(name: str, files: Files) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for path, content in sorted(files.items()):
            archive.writestr(f"{name}/{path}", content)
    return packed.getvalue()


def pack_in_pieces(name: str, files: Files, media: MediaFiles) -> Iterator[bytes]:
    """Write the zip as it is read, so that its media are neither in memory nor copied on disk."""
    written = _Pipe()
    # Media are compressed already. Some programs cannot read a streamed entry that is only stored.
    with ZipFile(written, "w", ZIP_DEFLATED, compresslevel=0) as archive:
        for path, content in sorted(files.items()):
            archive.writestr(f"{name}/{path}", content, compresslevel=6)
        for path in sorted(media.keys() - files.keys()):
            with media[path].open() as source, archive.open(f"{name}/{path}", "w") as entry:
                while piece := source.read(_PIECE):
                    entry.write(piece)
                    if len(written.held) >= _PIECE:
                        yield written.take()
    yield written.take()


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, piece: Any) -> int:
        self.held += piece
        return len(piece)

    def take(self) -> bytes:
        taken, self.held = bytes(self.held), bytearray()
        return taken


def open_folder(file: IO[bytes], label: str) -> FolderInMemory:
    """Open the folder around study.yaml, wherever that is in the zip. Its media stay in the open file."""
    with _reading(label):
        entries = _entries(archive := ZipFile(file), label)
        root = _root(list(entries), label)
        inside = {name.removeprefix(root): entry for name, entry in entries.items() if name.startswith(root)}
        others = {name: entry for name, entry in inside.items() if not has_media_ending(name)}
        refuse_too_much([entry.file_size for entry in others.values()], f"Unpacked, {label}")
        files = {name: _content(archive, entry) for name, entry in others.items()}
    return FolderInMemory(files, _media(archive, inside))


def unpack(file: IO[bytes], label: str) -> dict[str, bytes]:
    """Return a zipped folder's files, apart from its media."""
    return dict(open_folder(file, label).files)


def media_in_zip(file: IO[bytes], label: str) -> MediaFiles:
    """A zip of a whole study gives the paths from its study.yaml."""
    with _reading(label):
        entries = _entries(archive := ZipFile(file), label)
    roots = _roots(list(entries))
    root = roots[0] if len(roots) == 1 else ""
    if not (media := _media(archive, {name.removeprefix(root): entry for name, entry in entries.items()})):
        raise FlorpError("{file} holds no pictures, audio or video.", code="no_media", file=label)
    return media


def _media(archive: ZipFile, entries: dict[str, ZipInfo]) -> MediaFiles:
    names = filter(has_media_ending, entries)
    return LazyMedia({name: partial(_media_file, archive, entries[name], name) for name in names})


def _media_file(archive: ZipFile, entry: ZipInfo, name: str) -> MediaFile:
    check_medium_size(entry.file_size, name)
    # Checking a file seeks in it, which is slow inside a zip.
    with SpooledTemporaryFile(8 * _PIECE) as copy:
        try:
            with archive.open(entry) as source:
                shutil.copyfileobj(source, copy)
        except _ZIP_ERRORS:
            raise FlorpError(
                "{file} is damaged in the zip, or has a password. Compress it again.",
                code="damaged_medium",
                file=name,
            ) from None
        return MediaFile(probe(copy, name), partial(archive.open, entry))


@contextmanager
def _reading(label: str) -> Iterator[None]:
    try:
        yield
    except (*_ZIP_ERRORS, OSError):
        raise FlorpError(
            "{file} is no zip file, or is damaged or has a password. Compress the study's folder again.",
            code="damaged_zip",
            file=label,
        ) from None


def refuse_too_much(sizes: list[int], label: str) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise FlorpError(
            "{file} would hold more than {megabytes} MB or {limit:,} files. Leave out what the "
            "study does not use.",
            code="folder_too_large",
            megabytes=MAX_BYTES // 10**6,
            limit=MAX_FILES,
            file=label,
        )


def _entries(archive: ZipFile, label: str) -> dict[str, ZipInfo]:
    entries = {}
    for entry in archive.infolist():
        name = _name(entry)
        if leaves_folder(name) or name[1:2] == ":" or stat.S_ISLNK(entry.external_attr >> 16):
            raise file_fault(
                label,
                "'{name:.100}' leads outside the study's folder. Leave it out.",
                code="outside_folder",
                name=name,
            )
        # Only deflate can be unpacked a piece at a time, whatever size an entry claims.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise NotImplementedError
        if not entry.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in name.split("/")):
            entries[name] = entry
    media = [entry.file_size for name, entry in entries.items() if has_media_ending(name)]
    refuse_too_many_media(len(media), sum(media), f"Unpacked, {label}")
    return entries


def _name(entry: ZipInfo) -> str:
    """Decode the entry's name. macOS writes decomposed UTF-8 without setting the UTF-8 flag."""
    name = entry.filename
    if not entry.flag_bits & _NAMES_ARE_UTF8 and "\ufffd" not in (
        meant := name.encode("cp437").decode(errors="replace")
    ):
        name = meant
    return normal_name(unicodedata.normalize("NFC", name))


def _content(archive: ZipFile, entry: ZipInfo) -> bytes:
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)


def _roots(names: list[str]) -> list[str]:
    return [name.removesuffix(STUDY_FILE) for name in names if posixpath.basename(name) == STUDY_FILE]


def _root(names: list[str], label: str) -> str:
    if len(roots := _roots(names)) != 1:
        found = f"{len(roots)} studies" if roots else f"no {STUDY_FILE}"
        raise FlorpError(
            "{file} holds {found}. Compress the folder of one study.",
            code="not_one_study",
            found=found,
            file=label,
        )
    return roots[0]
