"""Loading a design into the database, and opening, pausing and closing its study."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from django.db import transaction

from analysis.prose import counted, some
from analysis.pydantic_faults import InvalidDeclaration
from experiments.models.annotation import Proposal
from experiments.models.media import VersionMedium
from experiments.models.participation import Answer
from experiments.models.study import Event, State, Study
from experiments.models.version import Stimulus, StimulusList, StudyFile, Version
from experiments.operations import media_store
from experiments.operations.annotation.row_numbers import keep_row_numbers
from experiments.operations.jobs.scheduling import data_changed, queue_analyses, queue_proposals
from experiments.operations.judgments.pooling import inherited_fingerprints
from experiments.operations.places.assigning_lists import loads_by_fingerprint
from experiments.operations.recruiting.polling import start_polling
from experiments.operations.recruiting.setting_up import study_loaded
from experiments.operations.refusals import Refusal
from experiments.operations.studies.changes import Edit, design_edits, edits_of
from experiments.operations.study_lock_and_log import locked, log_change
from experiments.spec.build.design import Design
from experiments.spec.build.fingerprints import Comparison, digest, list_fingerprint
from experiments.spec.credit_token import credit_token_faults, with_credit_token
from experiments.spec.schema.recruitment import FOR_THE_LOG
from experiments.spec.schema.study import FROZEN_KEYS, StudySpec

BATCH = 2000


@dataclass(frozen=True)
class Loaded:
    study: Study
    changes: list[str]  # The entries that were logged.
    is_new: bool


@dataclass(frozen=True)
class LostLists:
    """The lists that an edit changes, and the people on them, in words."""

    lists: str
    people: str
    annotation: str
    """What the edit does to annotated items, if anything."""
    excludes: bool
    """Whether those people's judgments stop counting. An annotator's are kept item by item."""


@dataclass(frozen=True)
class Consequences:
    edits: list[Edit]
    makes_version: bool
    under_way: int  # How many participants are under way.
    resets: LostLists | None  # The lists whose quotas would start again.
    is_correctable: bool
    """Whether only wording changes on those lists, so that they could keep their people."""


class _Frozen:
    """A design in its stored form, with its fingerprints. It is worked out before the study is locked."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.script = design.script.model_dump(mode="json")
        self._own = list(map(Comparison(design.script).fingerprint, design.stimuli))
        self._set_fingerprints({})
        rows = [(each.key, each.item, each.condition, each.cells) for each in design.stimuli]
        # Without defaults, so that an option which a later Florp adds makes no new version.
        stated = design.script.model_dump(mode="json", exclude_defaults=True)
        self.fingerprint = digest([stated, rows, design.lists])

    def inherit_from(self, study: Study, *, correction: bool = False) -> Self:
        """Reuse the fingerprints of the stimuli that the study has shown before."""
        self._set_fingerprints(inherited_fingerprints(study, self.design, correction=correction))
        return self

    def _set_fingerprints(self, inherited: dict[str, str]) -> None:
        design = self.design
        self.stimuli = [
            inherited.get(each.key, own) for each, own in zip(design.stimuli, self._own, strict=True)
        ]
        self.lists = [
            list_fingerprint(design.script, number, contents, self.stimuli)
            for number, contents in enumerate(design.lists, 1)
        ]


def load(
    design: Design, *, open: bool = False, reset_quotas: bool = False, correction: bool = False, by: str = ""
) -> Loaded:
    """Create or update the design's study, wholly or not at all.

    With `correction`, stimuli whose wording changes count as the same, and their lists keep their people.
    """
    design = _as_stored(design, Study.objects.filter(slug=design.spec.slug).first())
    if faults := credit_token_faults(design, None):
        raise InvalidDeclaration(faults)
    frozen, spec = _Frozen(design), design.spec
    definition = spec.model_dump(mode="json", exclude_unset=True)
    fields = {"title": spec.title, "language": spec.language, "definition": definition}
    media_store.store(design.media)
    media = {path: file.medium.digest for path, file in design.media.items()}
    with transaction.atomic():
        study, is_new = Study.objects.get_or_create(slug=spec.slug, defaults=fields)
        with locked(study) as study:
            by_key = {} if is_new else dict(_setting_changes(study.spec, spec))
            changes = ["Created the study."] if is_new else []
            version = study.versions.order_by("number").last()
            is_same = not is_new and files_of(study) == design.files and _digests(study.version) == media
            revision = study.revision if is_same else study.revision + 1
            if version is None or version.fingerprint != frozen.fingerprint:
                changes += _edit_design(study, frozen, reset_quotas, correction) if version else []
                version = _freeze(study, frozen, version)
                # The edit may have turned proposals off. If not, they are made again below.
                Proposal.objects.filter(stimulus__version__study=study).delete()
                changes += [] if is_new else [f"Froze the edited design as version {version.number}."]
            version.files.all().delete()
            StudyFile.objects.bulk_create(
                StudyFile(version=version, path=path, content=content)
                for path, content in design.files.items()
            )
            version.media.all().delete()
            VersionMedium.objects.bulk_create(
                (VersionMedium(version=version, path=path, medium_id=media[path]) for path in media), BATCH
            )
            Study.objects.filter(pk=study.pk).update(**fields, revision=revision)
            study = Study.objects.get(pk=study.pk)
            study_loaded(study)
            queue_proposals(study)
            for key, change in by_key.items():
                log_change(study, change, by, event=Event.SETTING_CHANGED, key=key)
            for change in changes:
                log_change(study, change, by)
            changes = [*by_key.values(), *changes]
            if changes and study.participations.exists():
                data_changed(study, revalidate=True)
            return Loaded(set_state(study, State.OPEN, by) if open else study, changes, is_new)


def _as_stored(design: Design, study: Study | None) -> Design:
    """Add what only the server knows to a design: Sona's token, and the numbers of annotated rows."""
    return keep_row_numbers(study, with_credit_token(design, study.spec if study else None))


def files_of(study: Study) -> dict[str, bytes]:
    """Return the study's files, as last loaded."""
    return study.version.folder()


def _digests(version: Version) -> dict[str, str]:
    return dict(version.media.values_list("path", "medium"))


def consequences(study: Study, design: Design) -> Consequences:
    """What loading this design would do, without doing it."""
    design = _as_stored(design, study)
    frozen = _Frozen(design)
    is_edited = study.version.fingerprint != frozen.fingerprint
    resets = _lost_lists(study, frozen.inherit_from(study)) if is_edited else None
    return Consequences(
        edits=edits_of(study, design),
        makes_version=is_edited and not _is_untried(study, study.version),
        under_way=sum(load.holds for load in loads_by_fingerprint(study).values()),
        resets=resets,
        is_correctable=bool(resets) and not _lost_lists(study, frozen.inherit_from(study, correction=True)),
    )


def set_state(study: Study, state: State, by: str = "") -> Study:
    """Only an open study admits newcomers. People under way can always finish."""
    with locked(study) as study:
        if study.state != state:
            log_change(study, f"Changed the state from {study.state} to {state}.", by)
            study.state = state
            study.archived_at = None if state == State.OPEN else study.archived_at
            study.save(update_fields=["state", "archived_at"])
            if state == State.CLOSED:
                queue_analyses(study)
            elif state == State.OPEN:
                start_polling(study)
        return study


def _setting_changes(old: StudySpec, new: StudySpec) -> Iterator[tuple[str, str]]:
    before, after = (spec.model_dump(mode="json", exclude=FROZEN_KEYS) for spec in (old, new))
    for key, value in after.items():
        if value != before[key]:
            yield key, f"Changed {key} from {_written(old, key)} to {_written(new, key)}."


def _written(spec: StudySpec, key: str) -> str:
    value: Any = spec.model_dump(mode="json", include={key}, exclude_unset=True, context=FOR_THE_LOG).get(key)
    return "its default" if value is None else json.dumps(value, ensure_ascii=False)


def _lost_lists(study: Study, frozen: _Frozen) -> LostLists | None:
    loads, kept = loads_by_fingerprint(study), set(frozen.lists)
    lost = {
        number: loads[fingerprint].total
        for number, fingerprint in study.version.lists.order_by("number").values_list("number", "fingerprint")
        if fingerprint not in kept and loads[fingerprint].total
    }
    if not lost:
        return None
    lists = f"{'lists' if len(lost) > 1 else 'list'} {some(list(lost), 10)}"
    return LostLists(
        lists,
        counted(sum(lost.values()), "participant"),
        _lost_annotation(study, frozen),
        excludes=not frozen.design.spec.has_annotation,
    )


def _edit_design(study: Study, frozen: _Frozen, reset_quotas: bool, correction: bool) -> list[str]:
    """Inherit fingerprints for the edited design, or refuse the edit. Returns the entries for the log."""
    if _is_untried(study, study.version):
        frozen.inherit_from(study)
        return []
    lost = uncorrected = _lost_lists(study, frozen.inherit_from(study))
    as_edited = frozen.stimuli
    if correction:
        lost = _lost_lists(study, frozen.inherit_from(study, correction=True))
    if lost and not reset_quotas:
        raise _refusal(study, lost, correction)
    changes = list(map(str, design_edits(study, frozen.design)))
    if corrected := sum(one != other for one, other in zip(as_edited, frozen.stimuli, strict=True)):
        kept = f" That keeps {uncorrected.people} on {uncorrected.lists}." if uncorrected and not lost else ""
        stimuli = counted(corrected, "stimulus", "stimuli")
        changes.append(f"Counted the edit as a correction of {stimuli}, whose judgments pool.{kept}")
    if lost:
        changes.append(f"Reset the quota of {lost.lists}, which had {lost.people}. {lost.annotation}".strip())
    return changes


def _refusal(study: Study, lost: LostLists, correction: bool) -> Refusal:
    typo = (
        "It changes more than wording, so it is no correction."
        if correction
        else "If it only mends a typo, load it with --correction, which keeps them."
    )
    marked = ", and marked as excluded" if lost.excludes else ""
    return Refusal(
        "quotas_would_reset",
        f"This edit changes {lost.lists} of '{study.slug}', with {lost.people} finished or under way. {typo} "
        f"Load it with --reset-quotas to fill what changed from zero; every answer so far is kept{marked}. "
        "In the API, these are correction=true and reset_quotas=true. "
        f"{lost.annotation}".strip(),
    )


def _lost_annotation(study: Study, frozen: _Frozen) -> str:
    if not (blocks := frozen.design.script.annotation_blocks):
        return ""
    answers = Answer.objects.filter(participation__study=study).exclude(participation__source="simulated")
    items = study.version.stimuli.filter(block__in=blocks, kind="target")
    answered = items.filter(name__in=answers.values("stimulus__name")).values_list("fingerprint", flat=True)
    if not (lost := len(set(answered) - set(frozen.stimuli))):
        return ""
    return (
        f"The edit changes or removes {counted(lost, 'annotated item')}, whose work then leaves "
        "adjudication and the exported corpus."
    )


def _is_untried(study: Study, version: Version) -> bool:
    return study.state == State.DRAFT and not version.participations.exists()


def _freeze(study: Study, frozen: _Frozen, previous: Version | None) -> Version:
    design, number = frozen.design, previous.number + 1 if previous else 1
    if previous and _is_untried(study, previous):
        number = previous.number
        previous.delete()
    version = Version.objects.create(
        study=study,
        number=number,
        frozen=frozen.script,
        task_names=design.script.task_names(),
        fingerprint=frozen.fingerprint,
    )
    earlier = Stimulus.objects.filter(version__study=study)
    names, taken = (
        dict(earlier.values_list("fingerprint", "name")),
        set(earlier.values_list("key", flat=True)),
    )
    rows = (
        Stimulus(
            version=version,
            number=offset,
            key=each.key,
            # An edited sentence is another stimulus, and its judgments must not pool with the old one's.
            name=names.get(fingerprint) or (f"{each.key}@{number}" if each.key in taken else each.key),
            fingerprint=fingerprint,
            block=each.block,
            kind=each.kind,
            item=each.item,
            condition=each.condition,
            cells=each.cells,
        )
        for offset, (each, fingerprint) in enumerate(zip(design.stimuli, frozen.stimuli, strict=True))
    )
    Stimulus.objects.bulk_create(rows, BATCH)
    lists = (
        StimulusList(version=version, number=offset + 1, contents=contents, fingerprint=frozen.lists[offset])
        for offset, contents in enumerate(design.lists)
    )
    StimulusList.objects.bulk_create(lists, 200)
    return version
