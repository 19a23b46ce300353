"""The pictures, audio and video in a backup: one entry for each file that a study or draft uses."""

import hashlib
import re
import shutil
import zlib
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

from analysis.base import Progress
from analysis.errors import FlorpError
from experiments.operations import media_store

FOLDER = "media/"
ENTRY = re.compile(FOLDER + "[0-9a-f]{64}")
STORED = "experiments.storedmedium"
USES = ("experiments.versionmedium", "experiments.draftmedium")


def used_media(models: dict[str, Any]) -> dict[str, tuple[str, int]]:
    """By digest, a name and the size. A database from before media were stored has none."""
    return {
        digest: (path, size)
        for label in USES
        if label in models
        for digest, path, size in models[label]
        ._base_manager.exclude(medium=None)
        .values_list("medium", "path", "medium__size")
    }


def write_media(archive: ZipFile, used: dict[str, tuple[str, int]], progress: Progress) -> list[str]:
    """Return the names of files that the disk has lost. They must not keep answers from being backed up."""
    lost = []
    for done, (digest, (name, size)) in enumerate(used.items()):
        progress(done / len(used), "Backing up pictures, audio and video")
        if _is_whole(digest, size):
            with (
                media_store.open_stored(digest) as file,
                archive.open(ZipInfo(FOLDER + digest), "w") as entry,
            ):
                shutil.copyfileobj(file, entry)
        else:
            lost.append(name)
    return lost


def _is_whole(digest: str, size: int) -> bool:
    """A damaged file in a backup would keep the whole of it from being restored."""
    if not media_store.is_stored(digest, size):
        return False
    with media_store.open_stored(digest) as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == digest  # type: ignore[call-overload]


def restore_media(path: Path, progress: Progress) -> None:
    """Copy the files in before the rows that name them."""
    try:
        with ZipFile(path) as archive:
            entries = [each for each in archive.infolist() if ENTRY.fullmatch(each.filename)]
            for done, entry in enumerate(entries):
                progress(done / len(entries), "Restoring pictures, audio and video")
                digest, source = entry.filename.removeprefix(FOLDER), partial(archive.open, entry)
                media_store.write_file(digest, entry.file_size, source, entry.filename)
    except (FlorpError, BadZipFile, EOFError, zlib.error) as error:
        raise FlorpError(
            "{path} could not be restored, and nothing has changed: {reason:.200}.",
            code="restore_failed",
            path=path,
            reason=str(error).rstrip("."),
        ) from None
