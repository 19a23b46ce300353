"""Reads the files of a study, from disk or from memory."""

import io
import os
import posixpath
import shutil
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property, lru_cache, partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from analysis.errors import FlorpError, suggestion
from analysis.formats.packing import check_size
from experiments.spec.files.media import MediaFile, MediaFiles, Medium, refuse_too_many_media
from experiments.spec.files.probing.probe import probe
from experiments.task_types.base import MAX_FILE_BYTES, File

STUDY_FILE = "study.yaml"
Files = Mapping[str, bytes]
MOST_SUGGESTIONS = 10


def normal_name(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


def leaves_folder(name: str) -> bool:
    return normal_name(name).startswith(("/", "../")) or normal_name(name) == ".."


def file_name_key(name: str) -> str:
    """The name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def write_folder(folder: Path, files: Files, media: MediaFiles | None = None) -> None:
    for name in [*files, *(media or ())]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    for name, file in (media or {}).items():
        with file.open() as source, (folder / name).open("wb") as copy:
            shutil.copyfileobj(source, copy)


class StudyFolder(ABC):
    """Reads files from inside one folder, and remembers those that the study used."""

    add_it = "Add it"

    def __init__(self) -> None:
        self.used: dict[str, bytes] = {}
        self.media: dict[str, Medium] = {}
        """The media that the study used, by their names as it writes them."""
        self.media_files: dict[str, MediaFile] = {}
        """The same, by their normal names, to be stored."""
        self.found_as: dict[str, str] = {}
        """The name under which each file was found, by its path."""
        self._missing = self._media_bytes = 0

    def label(self, name: str) -> str:
        """The file's name in messages."""
        return name

    def read(self, name: str) -> bytes:
        if (inside := normal_name(name)) not in self.used:
            if leaves_folder(inside):
                raise self._outside(name)
            self.used[inside] = self._read(inside)
        return self.used[inside]

    def file(
        self, name: str, encoding: str | None = None, sheet: str | None = None, *, folder_of: str = ""
    ) -> File:
        packed = self._zipped(normal_name(name), folder_of) if folder_of and not leaves_folder(name) else None
        return File(packed or self.read(name), self.label(name), encoding, sheet)

    def medium(self, name: str) -> Medium:
        """Check a picture, audio or video file. Case and the coding of accents count only to break a tie."""
        if name not in self.media:
            if leaves_folder(name):
                raise self._outside(name)
            if (inside := normal_name(name)) not in self.media_files:
                self.media_files[inside] = self._new_medium(inside)
            self.media[name] = self.media_files[inside].medium
        return self.media[name]

    def _new_medium(self, name: str) -> MediaFile:
        refuse_too_many_media(len(self.media_files) + 1, self._media_bytes, "This study")
        path, written = self._find_medium(name), unicodedata.normalize("NFC", name)
        # `s.wav` and `S.wav` may well be two sounds, of which one is missing.
        if (other := self.found_as.setdefault(path, written)) != written:
            raise FlorpError(
                "'{other}' and '{name}' would both be the file {file}. Write them alike, or add the other.",
                code="medium_named_twice",
                other=other,
                name=name,
                file=self.label(path),
            )
        file = self._media_file(path)
        self._media_bytes += file.medium.size
        refuse_too_many_media(0, self._media_bytes, "This study")
        return file

    def _find_medium(self, name: str) -> str:
        alike = self._paths_like(name)
        exact = [path for path in alike if path == name]
        if len(found := exact or alike) == 1:
            return found[0]
        if found:
            raise FlorpError(
                "'{name}' could be '{one}' or '{other}'. Write it exactly as one of them.",
                code="ambiguous_medium",
                name=name,
                one=found[0],
                other=found[1],
            )
        raise FlorpError(
            "{file} is not among the study's files. {hint}",
            code="no_such_medium",
            file=self.label(name),
            hint=self._hint(name),
        )

    def _hint(self, name: str) -> str:
        """Searching is slow among thousands of files, and only the first faults are ever shown."""
        self._missing += 1
        if self._missing <= MOST_SUGGESTIONS:
            paths = self._media_paths()
            stem = file_name_key(posixpath.splitext(posixpath.basename(name))[0])
            same = [
                path
                for path in paths
                if file_name_key(posixpath.splitext(posixpath.basename(path))[0]) == stem
            ]
            if nearest := get_close_matches(name, same, 1, 0) or get_close_matches(name, paths, 1, 0.8):
                return f"{self.add_it}, or did you mean '{nearest[0]}'?"
        return f"{self.add_it}, or correct its name."

    def _zipped(self, name: str, ending: str) -> bytes | None:
        """Zip a subfolder, which may hold more files than a study can. The study stores only the zip."""
        below, kept_as = self._files_in(name), f"{name}{ending}.zip".lstrip(".")
        paths = [path for path in below or () if path.lower().endswith(ending) and "/." not in f"/{path}"]
        if paths:
            with ZipFile(packed := io.BytesIO(), "w") as archive:
                for path in sorted(paths):
                    archive.writestr(ZipInfo(path), self._read(normal_name(f"{name}/{path}")), ZIP_DEFLATED)
                    check_size(packed.tell(), self.label(name), MAX_FILE_BYTES)
            self.used[kept_as] = packed.getvalue()
        with suppress(FlorpError):
            return self.read(kept_as)
        if below is not None:
            raise FlorpError(
                "The folder {folder} has no {ending} files. Copy them into it.",
                code="empty_folder",
                folder=self.label(name),
                ending=ending,
            )
        return None

    def _outside(self, name: str) -> FlorpError:
        return FlorpError(
            "'{name}' lies outside the study's folder. Copy it in beside {beside}.",
            code="outside_folder",
            name=name,
            beside=self.label(STUDY_FILE),
        )

    @abstractmethod
    def _read(self, name: str) -> bytes: ...

    @abstractmethod
    def _media_file(self, path: str) -> MediaFile: ...

    @abstractmethod
    def _media_paths(self) -> Collection[str]: ...

    @abstractmethod
    def _paths_like(self, name: str) -> list[str]:
        """Return the paths that differ from the name at most in case or in the coding of accents."""

    @abstractmethod
    def _files_in(self, name: str) -> list[str] | None:
        """List a folder's files at any depth, relative to it. Return None if it is not a folder."""


class FolderInMemory(StudyFolder):
    def __init__(self, files: Files, media: MediaFiles | None = None) -> None:
        super().__init__()
        self.files = files
        self.offered: MediaFiles = {} if media is None else media
        """All of the folder's media, used or not."""

    def _media_file(self, path: str) -> MediaFile:
        return self.offered[path] if path in self.offered else media_file_of(self.files[path], path)

    def _media_paths(self) -> Collection[str]:
        return dict.fromkeys([*self.offered, *self.files])

    @cached_property
    def _by_folded(self) -> dict[str, list[str]]:
        return _by_folded(self._media_paths())

    def _paths_like(self, name: str) -> list[str]:
        return self._by_folded.get(file_name_key(name), [])

    def _read(self, name: str) -> bytes:
        if name not in self.files and name in self.offered:
            # A page's picture is embedded in the page, which refuses one that is too large.
            with self.offered[name].open() as file:
                return file.read(MAX_FILE_BYTES)
        if name not in self.files:
            raise FlorpError(
                "{file} is not among the study's files. {hint}",
                code="no_such_file",
                hint=suggestion(name, self.files),
                file=name,
            )
        return self.files[name]

    def _files_in(self, name: str) -> list[str] | None:
        start = "" if name == "." else f"{name}/"
        return [path.removeprefix(start) for path in self.files if path.startswith(start)] or None


class FolderOnDisk(StudyFolder):
    def __init__(self, path: str | Path) -> None:
        super().__init__()
        path = Path(path)
        self._listings: dict[str, dict[str, list[str]]] = {}
        self.root = path.parent if path.name == STUDY_FILE and path.is_file() else path
        if not self.root.is_dir():
            raise FlorpError(
                "{file} is not a folder. Give the folder that holds {study_file}.",
                code="no_folder",
                study_file=STUDY_FILE,
                file=path,
            )

    def label(self, name: str) -> str:
        return str(self.root / name)

    def _media_file(self, path: str) -> MediaFile:
        try:
            if not (real := (self.root / path).resolve()).is_relative_to(self._real_root):
                raise self._outside(path)
            return _media_file_at(real, self.label(path))
        except (OSError, RuntimeError) as error:
            raise _unreadable(self.root / path, error) from None

    @cached_property
    def _real_root(self) -> Path:
        return self.root.resolve()

    def _media_paths(self) -> Collection[str]:
        return self._all_paths

    @cached_property
    def _all_paths(self) -> list[str]:
        paths: list[str] = []
        for folder, below, names in os.walk(self.root):
            below[:] = [name for name in below if not name.startswith(".") and len(paths) < 50_000]
            paths += [normal_name(f"{os.path.relpath(folder, self.root)}/{name}") for name in names]
        return paths

    def _paths_like(self, name: str) -> list[str]:
        paths = [""]
        for part in name.split("/"):
            paths = [
                posixpath.join(up, each)
                for up in paths
                for each in self._listing(up).get(file_name_key(part), [])
            ]
        return [path for path in paths if (self.root / path).is_file()]

    def _listing(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._listings:
            self._listings[folder] = {}
            with suppress(OSError):
                self._listings[folder] = _by_folded([each.name for each in (self.root / folder).iterdir()])
        return self._listings[folder]

    def _files_in(self, name: str) -> list[str] | None:
        with suppress(OSError):
            if (folder := self.root / name).is_dir():
                if not folder.resolve().is_relative_to(self.root.resolve()):
                    raise self._outside(name)
                return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
        return None

    def _read(self, name: str) -> bytes:
        path = self.root / name
        try:
            if not path.resolve().is_relative_to(self.root.resolve()):
                raise self._outside(name)
            if not path.is_file():
                present = [entry.name for entry in self.root.iterdir() if entry.is_file()]
                hint = suggestion(name, present) if present else "`florp new` writes a study to start from."
                raise FlorpError("{file} does not exist. {hint}", code="no_such_file", hint=hint, file=path)
            if path.stat().st_size > MAX_FILE_BYTES:
                raise FlorpError(
                    "{file} is larger than {megabytes} MB. Split the study.",
                    code="file_too_large",
                    megabytes=MAX_FILE_BYTES // 10**6,
                    file=path,
                )
            return path.read_bytes()
        except (OSError, ValueError, RuntimeError) as error:
            raise _unreadable(path, error) from None


def media_file_of(content: bytes, label: str) -> MediaFile:
    return MediaFile(probe(io.BytesIO(content), label), partial(io.BytesIO, content))


def _media_file_at(path: Path, label: str) -> MediaFile:
    stat = path.stat()
    medium = _probe_once(path, label, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return MediaFile(medium, lambda: path.open("rb"))


@lru_cache(maxsize=20_000)
def _probe_once(path: Path, label: str, state: tuple[int, ...]) -> Medium:
    with path.open("rb") as file:
        return probe(file, label)


def _by_folded(names: Collection[str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for name in sorted(names):
        grouped.setdefault(file_name_key(name), []).append(name)
    return grouped


def _unreadable(path: Path, error: Exception) -> FlorpError:
    return FlorpError(
        "{file} cannot be read: {reason}.",
        code="unreadable_file",
        reason=getattr(error, "strerror", error),
        file=path,
    )
