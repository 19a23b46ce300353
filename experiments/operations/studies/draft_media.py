"""A draft's pictures, audio and video: finding the one that a table names, and writing their rows."""

import posixpath
import unicodedata
from collections.abc import Collection, Mapping
from functools import cached_property

from django.db.models import Count, Max, Sum

from analysis.errors import FlorpError
from analysis.messages import Message
from experiments.models.draft import Draft
from experiments.models.media import DraftMedium
from experiments.operations.media_store import BATCH, batches
from experiments.spec.files.folder import FolderInMemory, file_name_key, leaves_folder, normal_name
from experiments.spec.files.media import MediaFiles, refuse_too_many_media

LONGEST_NAME = 500


class DraftFolder(FolderInMemory):
    """A browser uploads files without their folders, and a zip often adds one.

    So where a draft has no file of that very name, `dog.png` and `pictures/dog.png` stand for each other.
    """

    add_it = "Add it under Pictures and sounds"

    def _paths_like(self, name: str) -> list[str]:
        return super()._paths_like(name) or self._names.like(name)

    @cached_property
    def _names(self) -> "_Names":
        return _Names(self.offered)


class _Names:
    def __init__(self, paths: Collection[str]) -> None:
        self._by_base: dict[str, list[str]] = {}
        for path in paths:
            self._by_base.setdefault(file_name_key(posixpath.basename(path)), []).append(path)

    def like(self, name: str) -> list[str]:
        """Return the paths that are this name with more or fewer folders before it."""
        alike = self._by_base.get(file_name_key(posixpath.basename(name)), [])
        return [path for path in alike if _is_nested(file_name_key(name), file_name_key(path))]


def _is_nested(one: str, other: str) -> bool:
    return one.endswith(f"/{other}") or other.endswith(f"/{one}")


def path_for(name: str) -> str:
    path = normal_name(unicodedata.normalize("NFC", name))
    is_text = not any(unicodedata.category(character) in ("Cc", "Cs") for character in path)
    if leaves_folder(path) or path == "." or len(path) > LONGEST_NAME or not is_text:
        raise FlorpError("A file cannot be named {name:.100}.", code="bad_file_name", name=repr(name))
    return path


def destinations(names: Collection[str], present: Collection[str]) -> dict[str, str]:
    """Say where each upload goes: in place of the one file that it stands for, or else under its own name."""
    known, others = set(present), _Names(set(present) - set(names))
    claims: dict[str, list[str]] = {}
    for name in names:
        alike = [] if name in known else [path for path in others.like(name) if _is_nested(name, path)]
        if len(alike) == 1:
            claims.setdefault(alike[0], []).append(name)
    return {name: name for name in names} | {by[0]: path for path, by in claims.items() if len(by) == 1}


def write_rows(draft: Draft, usable: MediaFiles, faults: Mapping[str, Message]) -> None:
    """Call this in a transaction, with files that have been stored."""
    delete_rows(draft, [*usable, *faults])
    rows = [
        DraftMedium(draft=draft, path=path, medium_id=file.medium.digest) for path, file in usable.items()
    ]
    rows += [DraftMedium(draft=draft, path=path, fault=fault.to_dict()) for path, fault in faults.items()]
    if rows:
        DraftMedium.objects.bulk_create(rows, BATCH)
        held = totals(draft)
        refuse_too_many_media(held["files"], held["size"], "This study")


def delete_rows(draft: Draft, paths: list[str]) -> None:
    for batch in batches(paths):
        draft.media.filter(path__in=batch).delete()


def totals(draft: Draft) -> dict[str, int]:
    """These change whenever the draft's media do."""
    return draft.media.aggregate(
        files=Count("pk"), size=Sum("medium__size", default=0), latest=Max("pk", default=0)
    )
