"""A study's folder as a zip file."""

import io
import posixpath
import stat
import unicodedata
import zlib
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from analysis.errors import FlorpError
from analysis.fault_locations import file_fault
from experiments.spec.files.folder import STUDY_FILE, Files, leaves_folder, normal_name

MAX_BYTES = 200_000_000
MAX_FILES = 1000
_NAMES_ARE_UTF8 = 0x800


def pack(name: str, files: Files) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for path, content in sorted(files.items()):
            archive.writestr(f"{name}/{path}", content)
    return packed.getvalue()


def unpack(file: IO[bytes], label: str) -> dict[str, bytes]:
    """Return the files beside and below study.yaml, wherever that is in the zip."""
    try:
        with ZipFile(file) as archive:
            entries = _entries(archive, label)
            root = _root(list(entries), label)
            return {
                name.removeprefix(root): _content(archive, entry)
                for name, entry in entries.items()
                if name.startswith(root)
            }
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError):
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
    refuse_too_much([entry.file_size for entry in archive.infolist()], f"Unpacked, {label}")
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


def _root(names: list[str], label: str) -> str:
    roots = [name.removesuffix(STUDY_FILE) for name in names if posixpath.basename(name) == STUDY_FILE]
    if len(roots) != 1:
        found = f"{len(roots)} studies" if roots else f"no {STUDY_FILE}"
        raise FlorpError(
            "{file} holds {found}. Compress the folder of one study.",
            code="not_one_study",
            found=found,
            file=label,
        )
    return roots[0]
