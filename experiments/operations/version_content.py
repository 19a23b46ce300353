"""A version's script and stimuli. They never change, so each process keeps those that it has read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache, partial
from typing import Any, Generic, TypeVar

from pydantic_core import from_json, to_json

from experiments.models.version import Stimulus as StoredStimulus
from experiments.models.version import StimulusList, Version
from experiments.spec.build.script import ListContents, Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.steps.kinds import Step, step_of
from experiments.spec.steps.plan import PlannedStep, make_plan

MOST_NUMBERS_IN_A_QUERY = 5000
PAGE_SIZE = 100
T = TypeVar("T")


@dataclass(frozen=True)
class LoadedVersion:
    """Stimuli by their numbers: those of one list, or of a whole version."""

    script: Script
    stimuli: Mapping[int, Stimulus]
    ids: Mapping[int, int]  # Each stimulus's primary key, by its number.

    def step(self, planned: PlannedStep) -> Step:
        return step_of(self.script, planned, self.stimuli)


@dataclass(frozen=True)
class LoadedList(LoadedVersion):
    number: int
    contents: ListContents

    def plan(self, *, turn: int, participation: int) -> list[PlannedStep]:
        return make_plan(
            self.script,
            self.contents,
            self.stimuli,
            list_number=self.number,
            turn=turn,
            participation=participation,
        )


@dataclass(frozen=True)
class KeptStep:
    """A step that is filled in once, for everyone on a list who gets it in the same layout."""

    step: Step

    @cached_property
    def shown(self) -> dict[str, Any]:
        return self.step.show()


class _OnDemand(Mapping[int, T], Generic[T]):
    """Iterates over one list's stimulus numbers, and fetches any of the version's, a page at a time."""

    def __init__(self, numbers: list[int], page: Callable[[int], Mapping[int, T]]) -> None:
        self._numbers, self._page = numbers, page

    def __getitem__(self, number: int) -> T:
        return self._page(number // PAGE_SIZE)[number]

    def __iter__(self) -> Iterator[int]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


def script_of(version: Version) -> Script:
    return _script(version.pk, version.created_at)


def loaded_list(version: Version, list_id: int) -> LoadedList:
    return _loaded_list(version.pk, version.created_at, list_id)


def kept_step(version: Version, list_id: int, planned: PlannedStep) -> KeptStep:
    return _kept_step(version.pk, version.created_at, list_id, to_json(planned))


def loaded_version(version: Version) -> LoadedVersion:
    return _loaded(script_of(version), list(version.stimuli.order_by("number")))


# The time is part of each cache key because a restored database reuses ids.
@lru_cache(maxsize=64)
def _script(version_id: int, created_at: datetime) -> Script:
    return Script.model_validate(Version.objects.values_list("frozen", flat=True).get(pk=version_id))


@lru_cache(maxsize=512)
def _loaded_list(version_id: int, created_at: datetime, list_id: int) -> LoadedList:
    number, contents = StimulusList.objects.values_list("number", "contents").get(pk=list_id)
    script, listed = _script(version_id, created_at), [each for _, numbers in contents for each in numbers]
    if script.annotation_blocks:
        page = partial(_page, version_id, created_at)
        on_demand = _OnDemand(listed, lambda at: page(at).stimuli), _OnDemand(listed, lambda at: page(at).ids)
        return LoadedList(script, *on_demand, number, contents)
    wanted = set(listed)
    stored = StoredStimulus.objects.filter(version_id=version_id)
    stored = stored.filter(number__in=wanted) if len(wanted) <= MOST_NUMBERS_IN_A_QUERY else stored
    whole = _loaded(script, [row for row in stored if row.number in wanted])
    return LoadedList(script, whole.stimuli, whole.ids, number, contents)


@lru_cache(maxsize=2048)
def _kept_step(version_id: int, created_at: datetime, list_id: int, planned: bytes) -> KeptStep:
    return KeptStep(_loaded_list(version_id, created_at, list_id).step(PlannedStep(*from_json(planned))))


@lru_cache(maxsize=256)
def _page(version_id: int, created_at: datetime, page: int) -> LoadedVersion:
    numbers = (page * PAGE_SIZE, (page + 1) * PAGE_SIZE - 1)
    rows = list(StoredStimulus.objects.filter(version_id=version_id, number__range=numbers))
    return _loaded(_script(version_id, created_at), rows)


def _loaded(script: Script, rows: list[StoredStimulus]) -> LoadedVersion:
    stimuli = {row.number: row.as_designed() for row in rows}
    return LoadedVersion(script, stimuli, {row.number: row.pk for row in rows})
