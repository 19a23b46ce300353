"""Places on lists, and the budget of `max_participants`.

Both are counted from rows, so a hold lapses with no job to clear it.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from operator import add
from typing import Any, Self

from django.db.models import Count, Q, QuerySet

from experiments.models.participation import Participation, Status, lapse_time, seconds_ago
from experiments.models.prepared_sql import prepared
from experiments.models.study import Study
from experiments.models.version import StimulusList
from experiments.operations.refusals import Refusal
from experiments.spec.schema.study import StudySpec

USABLE = Q(status=Status.COMPLETED, excluded=False)
EXCLUDED = Q(status__in=[Status.COMPLETED, Status.STARTED], excluded=True)
HOLDING = Q(holding=True, excluded=False)
VALIDATION_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Load:
    """Counts of the people on a list, over all versions in which the list was the same."""

    usable: int = 0  # Finished, and not excluded.
    holds: int = 0  # Under way, and holding a place.
    excluded: int = 0
    finished: int = 0  # Usable or excluded.
    over_budget: int = 0  # Finished past `max_participants`.
    answering: int = 0
    """Under way, with an answer given. They count against the maximum, with or without a hold."""
    unanswered: int = 0
    """Under way, with no answer yet. They count against the maximum until they are taken over."""

    @property
    def total(self) -> int:
        return self.usable + self.holds

    @property
    def spent(self) -> int:
        return self.finished + self.answering + self.unanswered

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(add, vars(self).values(), vars(other).values()))


def load_counts(present: Q) -> dict[str, Count]:
    """The aggregates that make a Load, in the order of its fields."""
    conditions = [
        USABLE,
        present & HOLDING,
        EXCLUDED,
        Q(status=Status.COMPLETED),
        Q(status=Status.COMPLETED, over_budget=True),
        present & Q(answering=True),
        present & Q(holding=True, answering=False),
    ]
    return {f"count_{place}": Count("pk", filter=each) for place, each in enumerate(conditions)}


@dataclass(frozen=True)
class ListPlaces:
    id: int  # The StimulusList's primary key.
    number: int
    fingerprint: str
    load: Load


def _humans(study: Study | int) -> QuerySet[Participation]:
    return Participation.objects.filter(study=study, source="human")


def _seen_since(lapse: datetime) -> Q:
    is_recent = Q(last_seen__gt=lapse) | Q(annotator__isnull=False, holding=True)
    return Q(status=Status.STARTED) & is_recent


def still_present(study: Study) -> Q:
    """Match those under way and seen within `abandon_after`. An invited annotator may take any time."""
    return _seen_since(lapse_time(study))


def live_holds(study: Study) -> Q:
    return still_present(study) & HOLDING


@prepared
def _loads(study: int, lapse: datetime) -> QuerySet[Participation, Any]:
    return (
        _humans(study).values_list("stimulus_list__fingerprint").annotate(**load_counts(_seen_since(lapse)))
    )


@prepared
def _turns_taken(study: int, lapse: datetime, fingerprint: str) -> QuerySet[Participation, Any]:
    counting = _humans(study).filter(USABLE | (_seen_since(lapse) & HOLDING))
    return counting.filter(stimulus_list__fingerprint=fingerprint).values_list("turn")


@prepared
def _lists(version: int) -> QuerySet[StimulusList, Any]:
    lists = StimulusList.objects.filter(version=version).order_by("number")
    return lists.values_list("pk", "number", "fingerprint")


def loads_by_fingerprint(study: Study) -> defaultdict[str, Load]:
    rows = _loads(study.pk, lapse_time(study))
    return defaultdict(Load, {fingerprint: Load(*numbers) for fingerprint, *numbers in rows})


def limit_of(spec: StudySpec, lists: int) -> int:
    return math.ceil(spec.max_participants or 2 * spec.participants_per_list * lists)


class Places:
    """A study's lists and their loads at one moment. Pass `loads` or `rows` if they are already fetched."""

    def __init__(
        self,
        study: Study,
        loads: defaultdict[str, Load] | None = None,
        rows: Iterable[tuple[int, int, str]] | None = None,
    ) -> None:
        self.study, self.quota = study, study.spec.participants_per_list
        if loads is None:
            loads = loads_by_fingerprint(study)
        if rows is None:
            rows = _lists(study.version.pk)
        self.lists = [
            ListPlaces(pk, number, fingerprint, loads[fingerprint]) for pk, number, fingerprint in rows
        ]
        # A stated limit is a budget for the whole study; the default starts again with reset quotas.
        stated = study.spec.max_participants
        self.limit = limit_of(study.spec, len(self.lists))
        self.charged = {*loads} if stated else {each.fingerprint for each in self.lists}
        """The fingerprints of the lists whose people count against the limit."""
        self.budget = sum((loads[fingerprint] for fingerprint in self.charged), Load())

    @property
    def short(self) -> int:
        """How many more usable participants the lists need."""
        return sum(max(0, self.quota - each.load.usable) for each in self.lists)

    @property
    def quotas_met(self) -> bool:
        return not self.short

    @property
    def at_limit(self) -> bool:
        """Whether the limit is reached. Starts with no answer do not count, as a newcomer can take them."""
        return self.budget.finished + self.budget.answering >= self.limit

    @property
    def over_budget(self) -> int:
        return min(self.budget.over_budget, max(0, self.budget.spent - self.limit))

    @property
    def is_full(self) -> bool:
        return self.quotas_met or self.at_limit

    @property
    def is_complete(self) -> bool:
        """Full for good: no lapsing hold or pending verdict can open a place again."""
        return (self.quotas_met or self.budget.finished >= self.limit) and not self.study.awaits_validation


def take_place(study: Study, barred: Collection[int] = ()) -> tuple[ListPlaces, int]:
    """Choose a newcomer's list, not one of `barred`, and a turn on it. Lock the study first."""
    places = Places(study)
    if places.at_limit or not (_unfilled(places, barred) or _verdicts_are_near(study)):
        raise Refusal("full", "This study has all the participants that it needs.")
    chosen = None
    if with_room := _make_room(places):
        unfilled = _unfilled(with_room, barred)
        chosen = min(unfilled, key=lambda each: each.load.total, default=None)
        if chosen is None or chosen.load.total >= places.quota:
            chosen = _take_over(study, unfilled, places.quota)
    if chosen is None:
        raise Refusal("busy", "Every place is taken just now. One may open shortly, so try again.")
    # A replacement inherits the turn that was given back, which keeps choice positions balanced.
    taken = {turn for (turn,) in _turns_taken(study.pk, lapse_time(study), chosen.fingerprint)}
    return chosen, next(turn for turn in count() if turn not in taken)


def _unfilled(places: Places, barred: Collection[int]) -> list[ListPlaces]:
    return [each for each in places.lists if each.load.usable < places.quota and each.number not in barred]


def is_counted(participation: Participation, longest_silence: float) -> bool:
    """Whether someone under way counts against the maximum. An invited annotator always has room."""
    has_claim = participation.holding or participation.answering
    return bool(participation.annotator_id) or (
        has_claim and participation.last_seen > seconds_ago(longest_silence)
    )


def has_room_for(participation: Participation, study: Study) -> bool:
    """Whether `max_participants` lets someone under way go on. Lock the study first."""
    if is_counted(participation, study.spec.abandon_after):
        return True
    places, theirs = Places(study), participation.stimulus_list
    return theirs is None or theirs.fingerprint not in places.charged or bool(_make_room(places))


def _make_room(places: Places) -> Places | None:
    """Make room in the budget for one more by releasing silent starts with no answer. None if impossible."""
    needed = places.budget.spent - places.limit + 1
    if needed <= 0:
        return places
    study = places.study
    idle = _silent(study).filter(still_present(study), holding=True, answering=False)
    charged = idle.filter(stimulus_list__fingerprint__in=places.charged)
    longest = list(charged.order_by("last_seen").values_list("pk", flat=True)[:needed])
    # Filtering again spares someone whose request has arrived meanwhile.
    if len(longest) == needed and idle.filter(pk__in=longest).update(holding=False) == needed:
        return Places(study)
    return None


def _silent(study: Study) -> QuerySet[Participation]:
    return _humans(study).filter(annotator=None, last_seen__lte=seconds_ago(study.spec.takeover_after))


def _verdicts_are_near(study: Study) -> bool:
    """Whether a pending verdict may soon reopen a place. This times out, as there may be no worker."""
    recent = _humans(study).filter(finished_at__gt=seconds_ago(VALIDATION_WAIT_SECONDS))
    return study.awaits_validation and recent.exists()


def _take_over(study: Study, lists: list[ListPlaces], quota: int) -> ListPlaces | None:
    """Release the longest-silent hold whose list then has room. An overfull list takes more than one."""
    silent, holds = _silent(study).filter(live_holds(study)), defaultdict(list)
    for pk, fingerprint in silent.order_by("last_seen").values_list("pk", "stimulus_list__fingerprint"):
        holds[fingerprint].append(pk)
    by_fingerprint = {each.fingerprint: each for each in lists}
    for fingerprint, holders in holds.items():
        if chosen := by_fingerprint.get(fingerprint):
            needed = chosen.load.total - quota + 1
            # Filtering again spares someone whose request has arrived meanwhile.
            if (
                len(holders) >= needed
                and silent.filter(pk__in=holders[:needed]).update(holding=False) == needed
            ):
                return chosen
    return None
