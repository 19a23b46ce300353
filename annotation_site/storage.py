from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from analysis.formats.whole_file import whole_file


class WholeFileStorage(FileSystemStorage):
    """A file appears whole or not at all, even while several processes write it."""

    def _save(self, name: str, content: "File[Any]") -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as file:
            file.writelines(content.chunks())
        return name
