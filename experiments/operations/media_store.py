"""Keeps pictures, audio and video by their digests, in the storage called `media`.

A file's row is written before the file and deleted after it, so a crash leaves no file that nothing knows of.
Only files that have a row are ever deleted, so a server that is given the wrong database deletes none.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import storages
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.errors import FlorpError
from analysis.messages import Message
from experiments.models.media import DraftMedium, StoredMedium, VersionMedium
from experiments.models.version import Version
from experiments.spec.files.media import LazyMedia, MediaFile, MediaFiles, Medium

KEPT_UNUSED_FOR = timedelta(hours=1)
"""Long enough for an upload to come into use, and for a backup that has begun to copy the file."""
BATCH = 500
FIELDS = list(Medium.model_fields)
IS_USED = Q(Exists(VersionMedium.objects.filter(medium=OuterRef("pk")))) | Q(
    Exists(DraftMedium.objects.filter(medium=OuterRef("pk")))
)


def _name(digest: str) -> str:
    return f"{digest[:2]}/{digest}"


def open_stored(digest: str) -> IO[bytes]:
    return storages["media"].open(_name(digest))


def is_stored(digest: str, size: int) -> bool:
    with suppress(FileNotFoundError):
        return storages["media"].size(_name(digest)) == size
    return False


def require_stored(media: MediaFiles) -> None:
    """Check before a download begins, since a fault could later only break it off."""
    for name, file in media.items():
        if not is_stored(file.medium.digest, file.medium.size):
            raise _lost(name)


def _lost(name: str) -> FlorpError:
    return FlorpError(
        "{file} is no longer on the disk. Add it again, or restore a backup.", code="medium_lost", file=name
    )


def store(media: MediaFiles) -> None:
    """Copy in the files that are not there yet. Do this before any transaction, since it can take minutes."""
    files = list({file.medium.digest: (name, file) for name, file in media.items()}.values())
    for batch in batches(files):
        rows = StoredMedium.objects.filter(pk__in=[file.medium.digest for _, file in batch])
        # This waits for a clearing of these rows that is under way, and keeps another from beginning.
        rows.exclude(unused_since=None).update(unused_since=None)
        known = set(rows.values_list("pk", flat=True))
        new = [StoredMedium(**dict(file.medium)) for _, file in batch if file.medium.digest not in known]
        StoredMedium.objects.bulk_create(new, ignore_conflicts=True)
        for name, file in batch:
            write_file(file.medium.digest, file.medium.size, file.open, name)


def batches(entries: list[Any]) -> Iterator[list[Any]]:
    return (entries[start : start + BATCH] for start in range(0, len(entries), BATCH))


def write_file(digest: str, size: int, source: Callable[[], IO[bytes]], label: str) -> None:
    if is_stored(digest, size):
        return
    try:
        with source() as file:
            storages["media"].save(_name(digest), File(CheckedReader(file, digest, label)))  # type: ignore[arg-type]
    except FileNotFoundError:
        raise _lost(label) from None
    except OSError as error:
        raise FlorpError(
            "{file} could not be stored: {reason}.",
            code="medium_not_stored",
            file=label,
            reason=error.strerror,
        ) from None


class CheckedReader:
    """Raises at the end of a file that has another digest, so that the copy is never finished."""

    def __init__(self, file: IO[bytes], digest: str, label: str) -> None:
        self._file, self._digest, self._label, self._hash = file, digest, label, hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        self._hash.update(piece := self._file.read(size))
        if (size < 0 or not piece) and self._hash.hexdigest() != self._digest:
            raise FlorpError(
                "{file} has changed or been damaged since it was checked.",
                code="medium_changed",
                file=self._label,
            )
        return piece


def media_of(version: Version) -> MediaFiles:
    return LazyMedia(_makers(version.media.all()))


def draft_media(rows: QuerySet[DraftMedium]) -> MediaFiles:
    faulty = rows.filter(medium=None).values_list("path", "fault")
    return LazyMedia(_makers(rows) | {path: partial(_raise, fault) for path, fault in faulty})


def _makers(rows: QuerySet[Any]) -> dict[str, Callable[[], MediaFile]]:
    values = rows.order_by("path").values_list("path", *(f"medium__{name}" for name in FIELDS))
    return {path: partial(_stored_file, facts) for path, *facts in values}


def _stored_file(facts: Iterable[Any]) -> MediaFile:
    medium = Medium(**dict(zip(FIELDS, facts, strict=True)))
    return MediaFile(medium, partial(open_stored, medium.digest))


def _raise(fault: Any) -> MediaFile:
    raise FlorpError(Message.from_dict(fault))


def clear_unused_media() -> None:
    """Mark the files that nothing uses, and delete a batch of those that were marked long enough ago."""
    now, marked = timezone.now(), StoredMedium.objects.exclude(unused_since=None)
    # Looking before writing spares SQLite a write lock.
    if (used_again := marked.filter(IS_USED)).exists():
        used_again.update(unused_since=None)
    if (unused := StoredMedium.objects.filter(~IS_USED, unused_since=None)).exists():
        unused.update(unused_since=now)
    if (due := marked.filter(~IS_USED, unused_since__lt=now - KEPT_UNUSED_FOR)).exists():
        with transaction.atomic():
            digests = list(due.select_for_update().values_list("pk", flat=True)[:BATCH])
            StoredMedium.objects.filter(pk__in=digests).delete()
            for digest in digests:
                storages["media"].delete(_name(digest))
