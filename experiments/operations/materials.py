"""A version's script and stimuli. They never change, so each process keeps those that it has read."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from experiments.models.version import Stimulus as StoredStimulus
from experiments.models.version import StimulusList, Version
from experiments.spec.plan import PlannedStep, make_plan
from experiments.spec.script import ListContents, Script
from experiments.spec.steps import Step, step_of
from experiments.spec.stimuli import Stimulus

MOST_NUMBERS_IN_A_QUERY = 5000


@dataclass(frozen=True)
class Materials:
    """Stimuli by their numbers: those of one list, or of a whole version."""

    script: Script
    stimuli: dict[int, Stimulus]
    ids: dict[int, int]

    def step(self, planned: PlannedStep) -> Step:
        return step_of(self.script, planned, self.stimuli)


@dataclass(frozen=True)
class ListMaterials(Materials):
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


def script_of(version: Version) -> Script:
    return _script(version.pk, version.created_at)


def list_materials(version: Version, list_id: int) -> ListMaterials:
    return _list_materials(version.pk, version.created_at, list_id)


def version_materials(version: Version) -> Materials:
    rows = list(version.stimuli.order_by("number"))
    stimuli = {row.number: row.as_designed() for row in rows}
    return Materials(script_of(version), stimuli, {row.number: row.pk for row in rows})


# The time is part of each key because ids come round again in a database that was restored.
@lru_cache(maxsize=64)
def _script(version_id: int, created_at: datetime) -> Script:
    return Script.model_validate(Version.objects.values_list("frozen", flat=True).get(pk=version_id))


@lru_cache(maxsize=512)
def _list_materials(version_id: int, created_at: datetime, list_id: int) -> ListMaterials:
    number, contents = StimulusList.objects.values_list("number", "contents").get(pk=list_id)
    wanted = {each for _, numbers in contents for each in numbers}
    stored = StoredStimulus.objects.filter(version_id=version_id)
    stored = stored.filter(number__in=wanted) if len(wanted) <= MOST_NUMBERS_IN_A_QUERY else stored
    rows = [row for row in stored if row.number in wanted]
    stimuli, ids = {row.number: row.as_designed() for row in rows}, {row.number: row.pk for row in rows}
    return ListMaterials(_script(version_id, created_at), stimuli, ids, number, contents)
