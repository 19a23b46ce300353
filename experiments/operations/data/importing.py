"""Storing judgments that were collected elsewhere."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from django.utils import timezone

from analysis.coding.codes import NAMES as CODING_COLUMNS
from analysis.columns import require
from analysis.errors import FlorpError, suggestion
from analysis.formats.tables import read_table
from analysis.prose import counted
from analysis.rows.rows_to_analyse import keep_where
from experiments.models.participation import ABANDONED, Answer, Decision, Participation, Status
from experiments.models.study import Study
from experiments.operations.coding.sheets import add_missing_codings, codes_in_judgments
from experiments.operations.jobs.scheduling import data_changed
from experiments.operations.judgments.staging import Stage, staged
from experiments.operations.recruiting.people import id_pattern
from experiments.operations.size_limit import require_room
from experiments.operations.study_lock_and_log import locked, log_change, take_numbers
from experiments.operations.validation.verdicts import validate_if_due
from experiments.operations.version_content import LoadedVersion, loaded_version
from experiments.spec.build.fingerprints import digest
from experiments.spec.build.script import further_columns
from experiments.spec.importing.outside_table import (
    COLUMNS,
    OutsideParticipation,
    OutsideTable,
    with_authors_items,
)
from experiments.spec.schema.columns import RESERVED


@dataclass(frozen=True)
class ImportOptions:
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    """Maps Florp's column names to the file's. An empty value means that the column is ignored."""
    skip_unmatched: bool = False
    encoding: str | None = None
    sheet: str | None = None
    keep_names: bool = False
    """Show people under the file's names. Those are often recruiter ids, so pseudonyms are the default."""


@dataclass(frozen=True)
class Imported:
    participations: int
    judgments: int
    warnings: list[str]


def import_file(study: Study, path: Path, options: ImportOptions) -> Imported:
    """Store all of the file or none of it. Participations that are already stored are skipped."""
    version = study.version
    loaded, rows = loaded_version(version), version.lists.order_by("number")
    lists = {str(each.number): {n for _, numbers in each.contents for n in numbers} for each in rows}
    list_ids = {str(each.number): each.pk for each in rows}
    details = [column.name for column in further_columns([loaded.script])]
    table, warnings = _read(
        path, options, [*COLUMNS, *RESERVED, *CODING_COLUMNS, *details, *loaded.script.own_columns()]
    )
    outside = OutsideTable(table, str(path), loaded.script, loaded.stimuli, lists)
    participations = outside.participations(skip_unmatched=options.skip_unmatched)
    codes, coding_warnings = codes_in_judgments(study, table, str(path))
    new = [each for each in participations if not _is_stored(study, each, path)]
    judgments = sum(len(answer.judgments) for imported in new for answer in imported.answers)
    require_room(study, judgments)
    with locked(study) as current:
        numbers = take_numbers(current, len(new))
    names = _Names(study, {each.participant for each in participations}, keep=options.keep_names)
    with staged(study) as stage:
        for imported, number in zip(new, numbers, strict=True):
            place = Participation(version=version, number=number)
            place.stimulus_list_id = list_ids.get(_list_of(imported, lists))
            _stage(imported, place, loaded, stage, names)
        stage.write()
        # Another import may have ended meanwhile.
        require_room(study, judgments)
        with locked(study) as study:
            stage.publish(study)
            if options.keep_names:
                _put_back_names(study, {each.participant for each in participations})
            if new:
                log_change(study, f"Imported {counted(judgments, 'judgment')} from {path.name}.")
                data_changed(study, revalidate=True)
            warnings += coding_warnings + add_missing_codings(study, codes, str(path))
    validate_if_due(study)
    if repeated := len(participations) - len(new):
        warnings.append(f"Passed over {counted(repeated, 'participation')}, imported before.")
    return Imported(len(new), judgments, warnings + outside.warnings)


class _Names:
    """Gives each person in a file a name. Someone who was imported before keeps their earlier name."""

    def __init__(self, study: Study, in_file: Collection[str], *, keep: bool) -> None:
        self._private = id_pattern(() if keep else in_file)
        self._keep, self._taken = keep, set(study.participations.values_list("participant", flat=True))
        earlier = study.participations.filter(source="imported", withdrawn_at=None)
        pairs = earlier.values_list("imported_name", "participant")
        self._known = {private or shown: shown for private, shown in pairs}

    def of(self, name: str, number: int) -> str:
        if self._keep:
            return name
        if name not in self._known:
            pseudonym = f"I{number:04}"
            while pseudonym in self._taken:
                pseudonym += "b"
            self._known[name] = pseudonym
        return self._known[name]

    def hidden_in(self, text: str, name: str, shown: str) -> str:
        """Replace `name` in the text with `shown`, and the file's other names with "someone"."""
        return self._private.sub(lambda found: shown if found[0].lower() == name.lower() else "someone", text)


def _put_back_names(study: Study, names: Collection[str]) -> None:
    """Restore the file's names for people who were imported earlier under pseudonyms."""
    hidden = study.participations.exclude(imported_name="").values_list("pk", "imported_name")
    if renamed := [(pk, name) for pk, name in hidden if name in names]:
        rows = [Participation(pk=pk, participant=name, imported_name="") for pk, name in renamed]
        Participation.objects.bulk_update(rows, ["participant", "imported_name"], 200)
        study.results.update(basis="")
        log_change(study, f"Put back the imported names of {counted(len(rows), 'participation')}.")
        data_changed(study, revalidate=True)


def _read(path: Path, options: ImportOptions, known: list[str]) -> tuple[pd.DataFrame, list[str]]:
    for name in options.columns:
        if name not in known:
            raise FlorpError(
                "--column: Florp reads no column '{name}'. {hint}",
                code="no_such_column",
                name=name,
                hint=suggestion(name, known),
            )
    theirs = {ours: name for ours, name in options.columns.items() if name}
    expected = [*theirs.values(), *options.where, *known]
    table = read_table(path, expected=expected, encoding=options.encoding, sheet=options.sheet)
    warnings = list(table.attrs.pop("warnings", []))
    try:
        require(table, *theirs.values())
        table = keep_where(table, options.where)
    except FlorpError as error:
        raise FlorpError(error.message.within("{path}: {message}", path=path)) from None
    renamed = {ours: table[name] for ours, name in theirs.items()}
    table = with_authors_items(table.assign(item="") if "item" in options.columns else table)
    ignored = {"rt_ms": ""} if "rt_ms" in options.columns else {}
    return table.drop(columns=list(options.columns), errors="ignore").assign(**ignored | renamed), warnings


def _key(imported: OutsideParticipation) -> str:
    return digest(["import", imported.sender, imported.label])


def _is_stored(study: Study, imported: OutsideParticipation, path: Path) -> bool:
    if study.participations.filter(key_digest=_key(imported), withdrawn_at__isnull=False).exists():
        return True
    answers = Answer.objects.filter(participation__study=study, participation__key_digest=_key(imported))
    stored = list(answers.order_by("position").values_list("response", flat=True))
    if stored and stored != [each.response for each in sorted(imported.answers)]:
        raise FlorpError(
            "{path}: '{participant}' was imported before, with other answers. Nothing was imported. If this "
            "is someone else, give them another id; if they took part again, add a column 'participation'.",
            code="imported_before",
            path=path,
            participant=imported.participant,
        )
    return bool(stored)


def _list_of(imported: OutsideParticipation, lists: Mapping[str, set[int]]) -> str:
    """The list that the file names, or else the only one that holds all of the participation's stimuli."""
    seen = {answer.stimulus for answer in imported.answers}
    if seen <= lists.get(stated := imported.stated("list"), set()):
        return stated
    fitting = [name for name, stimuli in lists.items() if seen <= stimuli]
    return fitting[0] if len(fitting) == 1 else ""


def _stage(
    imported: OutsideParticipation,
    participation: Participation,
    loaded: LoadedVersion,
    stage: Stage,
    names: _Names,
) -> None:
    """Stage one participation. It keeps an export's marks for simulated, unfinished and excluded people."""
    status, source = imported.stated("status"), imported.stated("source")
    status = (
        Status.STARTED if status == ABANDONED else status if status in Status.values else Status.COMPLETED
    )
    participation.participant, participation.key_digest = imported.participant, _key(imported)
    participation.source = source if source in ("simulated", "model") else "imported"
    if participation.source == "imported":
        participation.participant = names.of(imported.participant, participation.number)
    participation.imported_name = (
        "" if participation.participant == imported.participant else imported.participant
    )
    participation.model = imported.stated("model") if source == "model" else ""
    participation.status, participation.holding = status, False
    participation.finished_at = None if status == Status.STARTED else timezone.now()
    decision = None
    if imported.stated("excluded").lower() in ("1", "true"):
        reason = imported.stated("exclusion_reason") or "marked as excluded in the imported file"
        reason = names.hidden_in(reason, imported.participant, participation.participant)
        decision = Decision(excluded=True, reason=reason)
    answers = []
    for each in imported.answers:
        fields = each._asdict()
        answers.append(Answer(stimulus_id=loaded.ids[fields.pop("stimulus")], **fields))
    stage.add(participation, answers, decision)
