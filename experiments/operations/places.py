"""Places on lists. They are counted from rows, so a hold lapses with no job to clear it."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import count

from django.db.models import Count, Q, QuerySet

from experiments.models.participation import Participation, Status, lapse_time, seconds_ago
from experiments.models.study import Study
from experiments.operations.refusals import Refusal

USABLE = Q(status=Status.COMPLETED, excluded=False)
EXCLUDED = Q(status=Status.COMPLETED, excluded=True)
VALIDATION_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Load:
    """The people on a list, in any version in which it was the same."""

    usable: int = 0
    holds: int = 0
    excluded: int = 0

    @property
    def total(self) -> int:
        return self.usable + self.holds

    @property
    def spent(self) -> int:
        return self.total + self.excluded


@dataclass(frozen=True)
class ListPlaces:
    id: int
    number: int
    fingerprint: str
    load: Load


def _humans(study: Study) -> QuerySet[Participation]:
    return study.participations.filter(source="human")


def live_holds(study: Study) -> Q:
    """An invited annotator's hold never lapses."""
    is_present = Q(last_seen__gt=lapse_time(study)) | Q(annotator__isnull=False)
    return Q(status=Status.STARTED, holding=True) & is_present


def loads_by_fingerprint(study: Study) -> defaultdict[str, Load]:
    counts = _humans(study).values_list("stimulus_list__fingerprint")
    rows = counts.annotate(
        usable=Count("pk", filter=USABLE),
        holds=Count("pk", filter=live_holds(study)),
        out=Count("pk", filter=EXCLUDED),
    )
    return defaultdict(Load, {fingerprint: Load(*numbers) for fingerprint, *numbers in rows})


class Places:
    """A study's lists and their loads, at one moment. Whoever has read either already can hand it in."""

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
            rows = study.version.lists.order_by("number").values_list("pk", "number", "fingerprint")
        self.lists = [
            ListPlaces(pk, number, fingerprint, loads[fingerprint]) for pk, number, fingerprint in rows
        ]
        # A stated limit is a budget for the whole study; the default starts again with reset quotas.
        stated = study.spec.max_participants
        self.limit = math.ceil(stated) if stated else 2 * self.quota * len(self.lists)
        self._charged = list(loads.values()) if stated else [each.load for each in self.lists]

    @property
    def quotas_met(self) -> bool:
        return all(each.load.usable >= self.quota for each in self.lists)

    @property
    def at_limit(self) -> bool:
        return sum(load.spent for load in self._charged) >= self.limit

    @property
    def is_full(self) -> bool:
        return self.quotas_met or self.at_limit

    @property
    def is_complete(self) -> bool:
        """Full for good: no lapsing hold or pending verdict can open a place again."""
        finished = sum(load.usable + load.excluded for load in self._charged)
        return (self.quotas_met or finished >= self.limit) and not self.study.awaits_validation


def take_place(study: Study, barred: Collection[int] = ()) -> tuple[ListPlaces, int]:
    """A list for a newcomer to a locked study, other than those numbered in `barred`, and a turn on it."""
    places = Places(study)
    unfilled = [
        each for each in places.lists if each.load.usable < places.quota and each.number not in barred
    ]
    if places.at_limit or not (unfilled or _verdicts_are_near(study)):
        raise Refusal("full", "This study has all the participants that it needs.")
    chosen = min(unfilled, key=lambda each: each.load.total, default=None)
    if chosen is None or chosen.load.total >= places.quota:
        chosen = _take_over(study, unfilled, places.quota)
    if chosen is None:
        raise Refusal("busy", "Every place is taken just now. One may open shortly, so try again.")
    on_list = _humans(study).filter(USABLE | live_holds(study), stimulus_list__fingerprint=chosen.fingerprint)
    # A replacement inherits the turn that was given back, which keeps choice positions balanced.
    taken = set(on_list.values_list("turn", flat=True))
    return chosen, next(turn for turn in count() if turn not in taken)


def _verdicts_are_near(study: Study) -> bool:
    """Whether a place may reopen in a moment. Without a worker it will not, so the wait has an end."""
    recent = _humans(study).filter(finished_at__gt=seconds_ago(VALIDATION_WAIT_SECONDS))
    return study.awaits_validation and recent.exists()


def _take_over(study: Study, lists: list[ListPlaces], quota: int) -> ListPlaces | None:
    """Release the longest-silent hold whose list then has room. An overfull list takes more than one."""
    silent = _humans(study).filter(live_holds(study), last_seen__lte=seconds_ago(study.spec.takeover_after))
    silent, holds = silent.filter(annotator=None), defaultdict(list)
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
