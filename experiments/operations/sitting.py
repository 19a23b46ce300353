"""A participation as its page sees it."""

from datetime import UTC
from functools import cached_property
from typing import Any, Self

from django.db import connection
from django.utils import timezone

from experiments.models.participation import Participation, Status
from experiments.models.version import Version
from experiments.operations.materials import ListMaterials, list_materials
from experiments.operations.recruiting.endings import participation_ended
from experiments.operations.refusals import NotFound, Refusal
from experiments.spec.page_words import WORDS
from experiments.spec.steps import Step, screener_positions
from experiments.spec.stored_plan import StoredPlan

# Every answer asks this, and having the ORM write it out took nearly half of an answer's time.
BY_TOKEN = """
    SELECT p.*, v.created_at AS frozen_at
    FROM experiments_participation p JOIN experiments_version v ON v.id = p.version_id
    WHERE p.token = %s AND p.source = 'human'"""


class Sitting:
    def __init__(self, participation: Participation) -> None:
        self.participation = participation

    @classmethod
    def by_token(cls, token: str, *, lock: bool = False) -> Self:
        locking = " FOR NO KEY UPDATE OF p" if lock and connection.features.has_select_for_update else ""
        for participation in Participation.objects.raw(BY_TOKEN + locking, [token]):
            # SQLite does not say that it is UTC. The version's other fields load on demand.
            frozen_at = vars(participation)["frozen_at"].replace(tzinfo=UTC)
            fields = {"id": participation.version_id, "created_at": frozen_at}
            participation.version = Version.from_db(connection.alias, list(fields), list(fields.values()))
            return cls(participation)
        raise NotFound("There is no such participation.")

    @cached_property
    def materials(self) -> ListMaterials:
        assert self.participation.stimulus_list_id is not None
        return list_materials(self.participation.version, self.participation.stimulus_list_id)

    @cached_property
    def plan(self) -> StoredPlan:
        return StoredPlan(self.participation.plan)

    @property
    def is_in_batches(self) -> bool:
        return bool(self.materials.script.annotation_blocks)

    @cached_property
    def answered(self) -> set[int]:
        return set(self.participation.answers.values_list("position", flat=True))

    @cached_property
    def unfinished(self) -> set[int]:
        """Where an annotator has left a draft."""
        if not self.is_in_batches:
            return set()
        return set(self.participation.edits.exclude(draft="").values_list("position", flat=True))

    @cached_property
    def screeners(self) -> list[int]:
        return screener_positions(self.materials.script, self.plan)

    def step(self, position: int) -> Step:
        return self.materials.step(self.plan.at(position))

    def reach(self) -> int:
        """The last position that may be shown. Nobody sees what lies behind a screener until they pass it."""
        unpassed = [position for position in self.screeners if position not in self.answered]
        if self.participation.status == Status.SCREENED_OUT:
            return max(self.answered.intersection(self.screeners))
        return min(unpassed, default=len(self.plan))

    def shown(self, after: int = 0) -> list[dict[str, Any]]:
        return [self.show(position) for position in range(after + 1, self.reach() + 1)]

    def show(self, position: int) -> dict[str, Any]:
        return {"position": position} | self.step(position).show()

    def missing(self) -> list[int]:
        done = self.answered - self.unfinished
        return [position for position in self.plan.asked() if position not in done]

    def touch(self) -> Self:
        """Any request renews the hold, and wins it back if it was lost. After a withdrawal, none gets by."""
        if self.participation.withdrawn_at:
            raise Refusal("withdrawn", WORDS["withdrawn"])
        if self.participation.status == Status.STARTED:
            self.participation.holding, self.participation.last_seen = True, timezone.now()
            self.participation.save(update_fields=["holding", "last_seen"])
        return self

    def end(self, status: Status) -> None:
        """Only for a participation that was fetched with its lock."""
        self.participation.status = status
        self.participation.finished_at = self.participation.last_seen = timezone.now()
        self.participation.save(update_fields=["status", "finished_at", "last_seen"])
        participation_ended(self.participation)
