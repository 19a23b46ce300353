"""The files of a study."""

import posixpath
from pathlib import Path

from analysis.errors import FlorpError, suggestion

STUDY_FILE = "study.yaml"
MAX_FILE_BYTES = 100_000_000


class StudyFolder:
    """Reads files from inside one folder, and remembers those that the study used."""

    def __init__(self, path: str | Path) -> None:
        path = Path(path)
        self.root = path.parent if path.name == STUDY_FILE and path.is_file() else path
        self.used: dict[str, bytes] = {}
        if not self.root.is_dir():
            raise FlorpError(f"{path} is not a folder. Give the folder that holds {STUDY_FILE}.")

    def label(self, name: str) -> str:
        """The file's name in messages."""
        return str(self.root / name)

    def read(self, name: str) -> bytes:
        inside = posixpath.normpath(name.replace("\\", "/"))
        if inside not in self.used:
            self.used[inside] = self._read(inside)
        return self.used[inside]

    def _read(self, name: str) -> bytes:
        path = self.root / name
        try:
            if name.startswith(("/", "../")) or not path.resolve().is_relative_to(self.root.resolve()):
                raise FlorpError(f"'{name}' lies outside the study's folder. Copy it into {self.root}.")
            if not path.is_file():
                present = [entry.name for entry in self.root.iterdir() if entry.is_file()]
                hint = suggestion(name, present) if present else "`florp new` writes a study to start from."
                raise FlorpError(f"{path} does not exist. {hint}")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise FlorpError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB. Split the study.")
            return path.read_bytes()
        except (OSError, ValueError, RuntimeError) as error:
            raise FlorpError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None
