"""Reads the files of a study, from disk or from memory."""

import io
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from analysis.errors import FlorpError, suggestion
from analysis.formats.packing import check_size
from experiments.task_types.base import MAX_FILE_BYTES, File

STUDY_FILE = "study.yaml"
Files = Mapping[str, bytes]


def normal_name(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


def leaves_folder(name: str) -> bool:
    return normal_name(name).startswith(("/", "../")) or normal_name(name) == ".."


def write_folder(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


class StudyFolder(ABC):
    """Reads files from inside one folder, and remembers those that the study used."""

    def __init__(self) -> None:
        self.used: dict[str, bytes] = {}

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
    def _files_in(self, name: str) -> list[str] | None:
        """List a folder's files at any depth, relative to it. Return None if it is not a folder."""


class FolderInMemory(StudyFolder):
    def __init__(self, files: Files) -> None:
        super().__init__()
        self.files = files

    def _read(self, name: str) -> bytes:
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
            raise FlorpError(
                "{file} cannot be read: {reason}.",
                code="unreadable_file",
                reason=getattr(error, "strerror", error),
                file=path,
            ) from None
