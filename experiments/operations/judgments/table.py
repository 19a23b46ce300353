"""The judgments table, from which every export and analysis starts."""

from __future__ import annotations

import json
import pickle
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, compress, count, groupby, repeat
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS
from django.db.models import F, Func, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import In

from analysis.coding import codes
from analysis.formats.writers import Column, ColumnBatch, SharedCells
from analysis.sources import PEOPLE
from experiments.models.participation import Answer, Participation, lapse_time
from experiments.models.prepared_sql import prepared
from experiments.models.study import Study
from experiments.models.version import Stimulus, StimulusList, Version
from experiments.operations.judgments.model_columns import model_columns, run_details
from experiments.operations.judgments.typed_answers import codes_of, typed_in
from experiments.operations.version_content import script_of
from experiments.spec.build.script import further_columns
from experiments.spec.schema.columns import (
    AFTER_ITEM,
    BEFORE_ITEM,
    PLAYBACK_FAILED,
    REVISION,
    TIMED_OUT,
    TIMES_SHOWN,
    export_names,
)
from experiments.task_types.base import Judgment

if TYPE_CHECKING:
    import pandas as pd

PARTICIPATIONS_PER_BATCH = 50
STIMULI_PER_QUERY = 5000
PERSON_FIELDS = (
    *("id", "version_id", "stimulus_list_id", "number", "participant", "source", "model", "annotator_id"),
    *("status", "holding", "last_seen", "excluded", "exclusion_reason", "excluded_trials"),
)
"""In the order of the model's fields, which `from_db` relies on."""
SUPERSEDED = "a later revision stands"
UNMARKED = {TIMED_OUT.name: 0, PLAYBACK_FAILED.name: 0}
"""Answers store these marks only where they are 1."""
Row = tuple[Any, ...]


class JudgmentsTable:
    """Rows come in the order in which people finished, since rules about who came first read that order."""

    def __init__(
        self,
        study: Study,
        sources: Collection[str],
        *,
        distinct_lists: bool = False,
        revisions: bool = False,
        only: Q | None = None,
    ) -> None:
        """With `revisions`, superseded answers are included and marked as excluded."""
        self._lapse, self._answers = lapse_time(study), Answer.every if revisions else Answer.objects
        self._has_revisions = revisions
        participations = study.participations.filter(only or Q(), source__in=sources or PEOPLE)
        in_order = participations.order_by(F("finished_at").asc(nulls_last=True), "number")
        # Pickled to save memory, since a paused download holds them all.
        self._participations = [pickle.dumps(row) for row in in_order.values_list(*PERSON_FIELDS)]
        versions = list(study.versions.defer("frozen").order_by("-number"))
        self._versions = {version.pk: version.number for version in versions}
        self._scripts = {version.pk: script_of(version) for version in versions}
        self._own = _own_columns(versions)
        self._lists = list_labels(study, distinct_lists)
        self._stimuli: dict[int, SharedCells] = {}
        self._blocks: dict[int, str] = {}  # By stimulus.
        self._typed = typed_in(study)
        self._codes = codes_of(study) if self._typed else {}
        self._uncoded: Row = (None,) * len(codes.COLUMNS) if self._typed else ()
        self._runs = run_details(study) if "model" in sources else {}
        self._added = _added_columns(versions, study if self._runs else None)
        self.columns = _columns(self._own, self._added, is_typed=bool(self._typed))

    def batches(self, most: int = PARTICIPATIONS_PER_BATCH) -> Iterator[ColumnBatch]:
        fetch = prepared(self._answers_of)
        # One annotator may have a whole corpus, and so may a model.
        size = 1 if REVISION in self._added or self._runs else most
        for first in range(0, len(self._participations), size):
            rows = map(pickle.loads, self._participations[first : first + size])
            people = {row[0]: Participation.from_db(DEFAULT_DB_ALIAS, PERSON_FIELDS, row) for row in rows}
            theirs = {pk: list(answers) for pk, answers in groupby(fetch(*people), itemgetter(0))}
            answers = list(chain.from_iterable(theirs.get(pk, ()) for pk in people))
            judged = list(map(_read_judgments, map(itemgetter(1), answers)))
            # An answer is repeated for each of its judgments.
            if set(map(len, judged)) != {1}:
                answers = list(chain.from_iterable(map(repeat, answers, map(len, judged))))
            if answers:
                said = list(chain.from_iterable(judged))
                yield self._batch(people, _Answers(*zip(*answers, strict=True)), said)

    def _answers_of(self, *participations: int) -> QuerySet[Answer, Row]:
        """The fields are those of `_Answers`, in its order."""
        fields: list[Any] = ["participation", Cast("judgments", TextField()), "position", "stimulus", "rt_ms"]
        fields += ["times_shown", "away_ms", _AsIsoTime("answered_at"), "revision"]
        found = self._answers.filter(In(F("participation"), participations))
        in_order = found.order_by("participation", "position", "revision")
        return in_order.values_list(*fields, *(["superseded"] if self._has_revisions else []))

    def _batch(
        self, people: Mapping[int, Participation], answers: _Answers, said: list[_Said]
    ) -> ColumnBatch:
        self._fetch_stimuli(set(answers.stimulus))
        blocks = list(map(self._blocks.__getitem__, answers.stimulus))
        who = cache(lambda pk, block: self._who(people[pk], block))
        further = cache(lambda pk, *row: self._further(people[pk], *row))
        strips: list[Sequence[Any]] = [
            list(map(who, answers.participation, blocks)),
            answers.position,
            list(map(self._stimuli.__getitem__, answers.stimulus)),
            said,
            [each.details.get("rt_ms", rt_ms) for each, rt_ms in zip(said, answers.rt_ms, strict=True)],
            answers.away_ms,
            answers.answered_at,
            _exclusions(people, answers, said),
        ]
        if self._typed or self._added:
            strips.append(list(map(further, answers.participation, blocks, said, answers.revision)))
        return ColumnBatch([*strips, answers.times_shown])

    def _fetch_stimuli(self, ids: set[int]) -> None:
        unseen = list(ids.difference(self._stimuli))
        for first in range(0, len(unseen), STIMULI_PER_QUERY):
            for row in Stimulus.objects.filter(pk__in=unseen[first : first + STIMULI_PER_QUERY]):
                cells = self._scripts[row.version_id].own_cells(row.as_designed())
                fields = (row.kind, row.name, row.item, row.condition, *map(cells.get, self._own))
                self._stimuli[row.pk] = SharedCells(tuple(field or None for field in fields))
                self._blocks[row.pk] = row.block

    def _who(self, person: Participation, block: str) -> SharedCells:
        cells: Row = (person.participant, person.number, person.source, person.model or None)
        cells += (person.status_at(self._lapse), self._versions[person.version_id])
        return SharedCells((*cells, self._lists.get(person.stimulus_list_id), block))

    def _further(self, person: Participation, block: str, said: _Said, revision: int) -> SharedCells:
        """The cells that only some studies have: a typed answer's code, and the added columns."""
        script, asked = self._scripts[person.version_id], (block, said.question)
        code = self._codes.get(codes.distinct_form(said.response)) if asked in self._typed else None
        revised = {REVISION.name: revision} if block in script.annotation_blocks else {}
        run, scale = self._runs.get(person.pk, {}), script.scale_cells.get(asked, {})
        added = detail_cells(self._added, {**UNMARKED, **run, **said.details, **revised, **scale})
        return SharedCells((code.cells() if code else self._uncoded) + added)


class _Answers(NamedTuple):
    """The stored answers of a batch, by column. Each has an entry for every row of the table."""

    participation: Sequence[int]
    judgments: Sequence[str]
    position: Sequence[int]
    stimulus: Sequence[int]
    rt_ms: Sequence[float | None]
    times_shown: Sequence[int | None]
    away_ms: Sequence[float | None]
    answered_at: Sequence[str | None]
    revision: Sequence[int]
    superseded: Sequence[bool] = ()


@dataclass(eq=False, slots=True)
class _Said(SharedCells):
    """One judgment. Its cells run from `question` to `score`."""

    question: str
    response: str
    details: Mapping[str, Any]


class _AsIsoTime(Func):
    """A time as text in UTC, cut to milliseconds: 2027-01-15T09:30:00.250Z."""

    output_field = TextField()
    template = """to_char(%(expressions)s AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')"""

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        # SQLite holds the time as text, which has no fraction on a whole second.
        template = "replace(substr(%(expressions)s || '.000', 1, 23), ' ', 'T') || 'Z'"
        return self.as_sql(compiler, connection, template=template, **context)


def _exclusions(
    people: Mapping[int, Participation], answers: _Answers, said: list[_Said]
) -> list[SharedCells]:
    """Each row's `excluded` and `exclusion_reason`."""
    whole = {pk: person.exclusion_reason for pk, person in people.items() if person.excluded}
    reasons = list(map(whole.get, answers.participation))
    if dropping := {pk for pk, person in people.items() if person.excluded_trials and pk not in whole}:
        for row, (pk, position, each) in enumerate(
            zip(answers.participation, answers.position, said, strict=True)
        ):
            if pk in dropping:
                reasons[row] = people[pk].why_dropped(position, each.question, each.details)
    for row in compress(count(), answers.superseded):
        reasons[row] = SUPERSEDED
    return list(map(_exclusion, reasons))


@lru_cache(maxsize=256)
def _exclusion(reason: str | None) -> SharedCells:
    return SharedCells((int(reason is not None), reason))


@lru_cache(maxsize=1024)
def _read_judgments(stored: str) -> list[_Said]:
    """Parse an answer's judgments. Cached, as most answers repeat."""
    said = []
    for row in (Judgment(*fields) for fields in json.loads(stored)):
        cells: Row = (row.question or None, row.response or None, row.option, row.response_position)
        said.append(_Said((*cells, row.correct, row.score), row.question, row.response, row.details or {}))
    return said


def detail_cells(columns: Sequence[Column], details: Mapping[str, Any]) -> Row:
    return tuple(None if (cell := details.get(column.name)) == "" else cell for column in columns)


def _columns(own: list[str], added: list[Column], *, is_typed: bool) -> list[Column]:
    last = [*(codes.COLUMNS if is_typed else ()), *added, TIMES_SHOWN]
    # An earlier version without these columns may have an item column with one of their names.
    own_columns = (Column(name, "text") for _, name in export_names(own, (), [each.name for each in last]))
    return [*BEFORE_ITEM, *own_columns, *AFTER_ITEM, *last]


def _added_columns(versions: Sequence[Version], with_models_of: Study | None) -> list[Column]:
    columns = further_columns(list(map(script_of, versions)))
    return list(dict.fromkeys([*columns, *(model_columns(with_models_of) if with_models_of else ())]))


def _own_columns(versions: Sequence[Version]) -> list[str]:
    return list(dict.fromkeys(name for version in versions for name in script_of(version).own_columns()))


def column_names(study: Study) -> list[str]:
    versions = list(study.versions.defer("frozen").order_by("-number"))
    columns = _columns(
        _own_columns(versions), _added_columns(versions, study), is_typed=bool(typed_in(study))
    )
    return [column.name for column in columns]


def list_labels(study: Study, distinct: bool) -> dict[int | None, int | str]:
    """Label each list by id. With `distinct`, a list that has been replaced has a label of its own."""
    lists = StimulusList.objects.filter(version__study=study).order_by("-version__number")
    labels: dict[str, int | str] = {}
    by_id: dict[int | None, int | str] = {}
    for pk, number, fingerprint, version in lists.values_list(
        "pk", "number", "fingerprint", "version__number"
    ):
        replaced = distinct and version != study.version.number
        by_id[pk] = labels.setdefault(fingerprint, f"{number} (version {version})" if replaced else number)
    return by_id


def judgments_frame(
    study: Study, sources: Collection[str], *, distinct_lists: bool = False, only: Q | None = None
) -> pd.DataFrame:
    """Return the table with every cell as text, just as an analysis would read its export."""
    import pandas as pd

    from analysis.rows.large_tables import from_pieces

    table = JudgmentsTable(study, sources, distinct_lists=distinct_lists, only=only)
    names = [column.name for column in table.columns]
    whole = from_pieces(
        pd.DataFrame(list(batch), columns=names, dtype=object).astype("str") for batch in table.batches()
    )
    return pd.DataFrame(columns=names, dtype="str") if whole is None else whole
