"""Drafts: beginning one, saving it without overwriting anyone, and making a study of it."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import listed
from experiments.materials.passages.settings import PassageSettings
from experiments.materials.passages.study import Passages, make_passages
from experiments.materials.sampling import Corpus
from experiments.materials.settings import MaterialsSettings
from experiments.materials.study import Materials, make_materials
from experiments.models.draft import Draft, DraftFile
from experiments.models.study import Study
from experiments.operations import media_store
from experiments.operations.access import Right, reach
from experiments.operations.refusals import NotFound, Refusal
from experiments.operations.studies import draft_media, publishing_as_user
from experiments.operations.studies.publishing import Loaded, files_of
from experiments.operations.study_lock_and_log import locked, log_change
from experiments.spec.build.design import read_design
from experiments.spec.files.archive import refuse_too_much
from experiments.spec.files.examples import example_files, starting_point
from experiments.spec.files.folder import STUDY_FILE, Files, leaves_folder, media_file_of, normal_name
from experiments.spec.files.media import LazyMedia, MediaFile, MediaFiles, has_media_ending, sort_out
from experiments.spec.files.rewriting import read_definition, write_definition

MOST_TABS = 50


def drafts_of(user: Any) -> QuerySet[Draft]:
    """The user's new studies that are still unfinished."""
    return Draft.objects.filter(creator=user, study=None).order_by("-saved_at")


def reach_draft(user: Any, pk: int) -> Draft:
    draft = Draft.objects.filter(pk=pk).first()
    if draft and draft.study_id:
        draft.study = reach(user, Right.EDIT, pk=draft.study_id)
    elif not (draft and (user.is_superuser or draft.creator_id == user.pk)):
        raise NotFound("There is no such study, or you are not on its team.")
    return draft


def files_in(draft: Draft) -> dict[str, bytes]:
    return {path: bytes(content) for path, content in draft.files.values_list("path", "content")}


def folder_of(draft: Draft) -> draft_media.DraftFolder:
    return draft_media.DraftFolder(files_in(draft), media_store.draft_media(draft.media.all()))


def as_folder(draft: Draft) -> tuple[str, Files, MediaFiles]:
    """Return a folder name, the files and the media. If the draft has no faults, unused ones are left out."""
    folder = folder_of(draft)
    try:
        design = read_design(folder)
    except FlorpError:
        return "study", folder.files, sort_out(folder.offered)[0]
    return design.spec.slug, design.files, design.media


def _taken_in(media: MediaFiles | None) -> tuple[dict[str, MediaFile], dict[str, Message]]:
    """Check and store media before anything is locked."""
    for name in media or ():
        draft_media.path_for(name)
    usable, faults = sort_out(media or {})
    media_store.store(usable)
    return usable, faults


def begin(user: Any, files: Files, media: MediaFiles | None = None) -> Draft:
    publishing_as_user.require_author(user)
    taken = _taken_in(media)
    with transaction.atomic():
        by = user.get_username()
        draft = Draft.objects.create(creator=user, is_edited=True, saved_by=by, editors=[by])
        draft_media.write_rows(draft, *taken)
        _write(draft, files)
        return draft


def begin_task(user: Any, name: str) -> Draft:
    return begin(user, starting_point(name, free_slug("study")))


def begin_example(user: Any, name: str) -> Draft:
    return _begin_copy(user, example_files(name))


def begin_from_corpus(
    user: Any, corpora: Sequence[Corpus], settings: MaterialsSettings
) -> tuple[Draft, Materials]:
    publishing_as_user.require_author(user)
    made = make_materials(corpora, settings, free_slug("missing-word"))
    return begin(user, made.files), made


def begin_from_passages(
    user: Any, corpora: Sequence[Corpus], settings: PassageSettings
) -> tuple[Draft, Passages]:
    publishing_as_user.require_author(user)
    made = make_passages(corpora, settings, free_slug("competing-verbs"))
    return begin(user, made.files), made


def duplicate(user: Any, study: Study) -> Draft:
    """Copy a study, including the changes in its draft, since those are what the editor shows."""
    draft = Draft.objects.filter(study=study, is_edited=True).first()
    media = media_store.draft_media(draft.media.all()) if draft else media_store.media_of(study.version)
    draft = _begin_copy(user, files_in(draft) if draft else files_of(study), study.slug, media)
    log_change(study, "Duplicated the design.", user.get_username())
    return draft


def _begin_copy(user: Any, files: dict[str, bytes], slug: str = "", media: MediaFiles | None = None) -> Draft:
    definition = read_definition(files[STUDY_FILE])
    definition["slug"] = free_slug(f"{(slug or definition['slug'])[:70]}-copy")
    return begin(user, files | {STUDY_FILE: write_definition(definition, files[STUDY_FILE])}, media)


def free_slug(stem: str) -> str:
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for number in count(1) if (slug := f"{stem}-{number}".removesuffix("-1")) not in taken)


def draft_of(study: Study) -> Draft:
    """Return the draft that the team shares. Until someone edits it, it is kept equal to the study."""
    with locked(study) as study:
        draft, is_new = Draft.objects.select_for_update().get_or_create(study=study)
        if is_new or not (draft.is_edited or draft.based_on == study.revision):
            _reset_to_study(draft, study)
        return draft


def _reset_to_study(draft: Draft, study: Study) -> None:
    draft.files.all().delete()
    draft.media.all().delete()
    draft_media.write_rows(draft, media_store.media_of(study.version), {})
    draft.based_on, draft.is_edited = study.revision, False
    draft.editors = []
    _write(draft, files_of(study))


@contextmanager
def _locked_at_revision(draft: Draft, revision: int | None) -> Iterator[Draft]:
    """Lock the draft, and refuse if it was saved after `revision`. With None, skip that check."""
    with transaction.atomic():
        # Always lock a study before its draft.
        list(Study.objects.select_for_update(no_key=True).filter(pk=draft.study_id or 0).values("pk"))
        now = Draft.objects.select_for_update().filter(pk=draft.pk).first()
        if now is None:
            raise NotFound("This draft has been deleted.")
        if revision not in (None, now.revision):
            detail = f"{now.saved_by or 'Someone'} has changed this study meanwhile."
            raise Refusal("conflict", detail, by=now.saved_by)
        yield now


def save(
    draft: Draft,
    by: str,
    *,
    revision: int,
    definition: dict[str, Any],
    pages: Mapping[str, str],
    tab: str = "",
    number: int = 0,
) -> Draft:
    """Save a draft, even with faults. `revision` is the last that the tab saw; `number` counts its saves."""
    for name in pages:
        if leaves_folder(name) or normal_name(name) == STUDY_FILE or len(name) > 500:
            raise FlorpError("A page cannot be named '{name:.100}'.", code="bad_page_name", name=name)
    with _locked_at_revision(draft, revision) as draft:
        saves = draft.last_saves | {tab: {"number": number, "revision": revision}}
        draft.last_saves = dict(sorted(saves.items(), key=lambda each: each[1]["revision"])[-MOST_TABS:])
        files = {normal_name(name): text.encode() for name, text in pages.items()}
        old = bytes(draft.files.get(path=STUDY_FILE).content)
        return _edit(draft, files | {STUDY_FILE: write_definition(definition, old)}, by)


class AddedFile(NamedTuple):
    draft: Draft
    name: str
    overtaken: bool
    """Whether someone else had changed the file to be replaced. That file is then kept."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def add_file(draft: Draft, name: str, content: bytes, replaces: str, seen: str, by: str) -> AddedFile:
    """Add a file. It overwrites only the file `replaces`, and only if that still has the digest `seen`."""
    name = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", name)).strip("-.")[-100:] or "table"
    with _locked_at_revision(draft, None) as draft:
        old = draft.files.filter(path=replaces).values_list("content", flat=True).first()
        overtaken = bool(seen) and old is not None and digest_of(bytes(old)) not in (seen, digest_of(content))
        others = draft.files.exclude(path="" if overtaken else replaces)
        taken = {path.casefold() for path in others.values_list("path", flat=True)}
        taken |= {path.casefold() for path in draft.media.values_list("path", flat=True)}
        stem, dot, ending = name.partition(".")
        names = (f"{stem}-{number}{dot}{ending}" if number > 1 else name for number in count(1))
        free = next(each for each in names if each.casefold() not in taken | {STUDY_FILE})
        return AddedFile(_edit(draft, {free: content}, by), free, overtaken)


class AddedMedia(NamedTuple):
    added: int
    replaced: int
    faults: dict[str, str]
    """By name, why a file cannot be used."""
    kept: list[str]
    """The names of those among them that were to replace a usable file. That file stays."""


def add_media(draft: Draft, media: MediaFiles, by: str) -> AddedMedia:
    """Add or replace files. The name of a faulty one is kept, so that the draft can say what is wrong."""
    usable, faults = _taken_in(media)
    with _locked_at_revision(draft, None) as draft:
        present = dict(draft.media.values_list("path", "medium"))
        paths = draft_media.destinations(media, present)
        tables = {path for path in draft.files.values_list("path", flat=True) if not has_media_ending(path)}
        if clashes := sorted(tables.intersection(paths.values()).difference(present)):
            raise FlorpError(
                "{file} is one of the study's tables or pages. Leave it out.",
                code="no_medium",
                file=clashes[0],
            )
        kept = {name for name in faults if present.get(paths[name])}
        new = {paths[name]: file for name, file in usable.items()}
        _forget_copies(draft, new)
        draft_media.write_rows(draft, new, {paths[name]: faults[name] for name in faults.keys() - kept})
        _edit(draft, {}, by)
    replaced = sum(bool(present.get(path)) for path in new)
    return AddedMedia(
        len(new) - replaced, replaced, {name: str(faults[name]) for name in faults}, sorted(kept)
    )


def remove_media(draft: Draft, names: Collection[str], by: str) -> Draft:
    with _locked_at_revision(draft, None) as draft:
        paths = set(names).intersection(draft.media.values_list("path", flat=True))
        _forget_copies(draft, paths)
        draft_media.delete_rows(draft, list(paths))
        return _edit(draft, {}, by)


def _forget_copies(draft: Draft, paths: Collection[str]) -> None:
    """A page's picture is also among the draft's files, where it would hide a change."""
    copies = set(paths).intersection(draft.files.values_list("path", flat=True))
    draft.files.filter(path__in=copies).delete()


def replace_files(draft: Draft, revision: int, files: Files, media: MediaFiles, by: str) -> Draft:
    taken = _taken_in(media)
    with _locked_at_revision(draft, revision) as draft:
        draft.files.all().delete()
        draft.media.all().delete()
        draft_media.write_rows(draft, *taken)
        return _edit(draft, files, by)


def discard(draft: Draft, revision: int, by: str) -> None:
    """Reset a study's draft to the loaded study. Delete the draft of a new study."""
    with _locked_at_revision(draft, revision) as draft:
        if draft.study is None:
            draft.delete()
            return
        if draft.is_edited:
            log_change(draft.study, f"Discarded the unapplied changes of {listed(draft.editors)}.", by)
        draft.saved_by = by
        _reset_to_study(draft, draft.study)


def _edit(draft: Draft, files: Files, by: str) -> Draft:
    draft.editors = list(dict.fromkeys([*draft.editors, by]))
    draft.is_edited, draft.saved_by = True, by
    _write(draft, files)
    return draft


def _write(draft: Draft, files: Files) -> None:
    draft.files.filter(path__in=list(files)).delete()
    sizes = [*draft.files.values_list(Length("content"), flat=True), *map(len, files.values())]
    refuse_too_much(sizes, "This study")
    DraftFile.objects.bulk_create(DraftFile(draft=draft, path=path, content=files[path]) for path in files)
    # A picture or sound among the files, as in an example, can be a stimulus too.
    among = {path: partial(media_file_of, files[path], path) for path in files if has_media_ending(path)}
    usable, _ = sort_out(LazyMedia(among))
    media_store.store(usable)
    draft_media.write_rows(draft, usable, {})
    if STUDY_FILE in files:
        draft.title = str(read_definition(files[STUDY_FILE]).get("title") or "")[:200]
    draft.revision, draft.saved_at = draft.revision + 1, timezone.now()
    draft.save()


def publish(
    user: Any,
    draft: Draft,
    revision: int,
    *,
    open: bool,
    reset_quotas: bool,
    correction: bool = False,
    over: int | None = None,
) -> Loaded:
    """Load the draft. `over` is a later revision of the study that the user has agreed to replace."""
    # Making the lists can take seconds, so do it before locking. The revision check catches any later save.
    design = read_design(folder_of(draft))
    with _locked_at_revision(draft, revision) as draft:
        if draft.study is None:
            loaded = publishing_as_user.create(user, design, open=open)
        else:
            based_on = draft.based_on if over is None else over
            loaded = publishing_as_user.update(
                user,
                draft.study,
                design,
                revision=based_on,
                open=open,
                reset_quotas=reset_quotas,
                correction=correction,
            )
        draft.study, draft.creator, draft.saved_by = loaded.study, None, user.get_username()
        _reset_to_study(draft, loaded.study)
        return loaded
