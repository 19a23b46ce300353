"""A participation as its page sees it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from functools import cached_property, lru_cache
from typing import Any, Self

from django.db import connection, transaction
from django.utils import timezone

from experiments.models.participation import Participation, Status
from experiments.models.study import Study
from experiments.models.version import Version
from experiments.operations.places.assigning_lists import has_room_for, is_counted
from experiments.operations.recruiting.endings import participation_ended, status_to_show
from experiments.operations.refusals import NotFound, Refusal
from experiments.operations.study_lock_and_log import locked
from experiments.operations.version_content import LoadedList, loaded_list
from experiments.spec.schema.page_words import WORDS
from experiments.spec.schema.study import StudySpec
from experiments.spec.steps.kinds import Step, screener_positions
from experiments.spec.steps.stored_plan import StoredPlan

# Every answer runs this query, and building it with the ORM took nearly half of an answer's time.
BY_TOKEN = """
    SELECT p.*, v.created_at AS frozen_at, s.definition
    FROM experiments_participation p
    JOIN experiments_version v ON v.id = p.version_id JOIN experiments_study s ON s.id = p.study_id
    WHERE p.token = %s AND p.source = 'human'"""
NO_ROOM = "no_room"
"""Never stored: the status of someone who comes back when the maximum has been reached."""


@lru_cache(maxsize=64)
def _abandon_after(definition: str) -> float:
    return StudySpec.model_validate(json.loads(definition)).abandon_after


class Sitting:
    def __init__(self, participation: Participation) -> None:
        self.participation, self.has_room = participation, True

    @classmethod
    @contextmanager
    def visited(cls, token: str, *, answering: bool = False) -> Iterator[Self]:
        """Open a request's transaction and renew the hold. Lock the study only if the hold may be lost."""
        with transaction.atomic():
            sitting = cls.by_token(token, lock=True)
            person = sitting.participation
            # Half of the time leaves a margin, so that no hold is renewed just as a newcomer finds it lapsed.
            if person.status != Status.STARTED or is_counted(
                person, _abandon_after(vars(person)["definition"]) / 2
            ):
                yield sitting.touch(answering=answering)
                return
        with locked(person.study) as study:
            yield cls.by_token(token, lock=True).touch(study, answering=answering)

    @property
    def status(self) -> str:
        """The status that the participant's page is told."""
        is_turned_away = self.participation.status == Status.STARTED and not self.has_room
        return NO_ROOM if is_turned_away else status_to_show(self.participation)

    @classmethod
    def by_token(cls, token: str, *, lock: bool = False) -> Self:
        locking = " FOR NO KEY UPDATE OF p" if lock and connection.features.has_select_for_update else ""
        for participation in Participation.objects.raw(BY_TOKEN + locking, [token]):
            # SQLite returns the time without its zone. The version's other fields load on demand.
            frozen_at = vars(participation)["frozen_at"].replace(tzinfo=UTC)
            fields = {"id": participation.version_id, "created_at": frozen_at}
            participation.version = Version.from_db(connection.alias, list(fields), list(fields.values()))
            return cls(participation)
        raise NotFound("There is no such participation.")

    @cached_property
    def loaded(self) -> LoadedList:
        assert self.participation.stimulus_list_id is not None
        return loaded_list(self.participation.version, self.participation.stimulus_list_id)

    @cached_property
    def plan(self) -> StoredPlan:
        return StoredPlan(self.participation.plan)

    @property
    def is_in_batches(self) -> bool:
        return bool(self.loaded.script.annotation_blocks)

    @cached_property
    def answered(self) -> set[int]:
        return set(self.participation.answers.values_list("position", flat=True))

    @cached_property
    def unfinished(self) -> set[int]:
        """The positions at which an annotator has left a draft."""
        if not self.is_in_batches:
            return set()
        return set(self.participation.edits.exclude(draft="").values_list("position", flat=True))

    @cached_property
    def screeners(self) -> list[int]:
        return screener_positions(self.loaded.script, self.plan)

    def step(self, position: int) -> Step:
        return self.loaded.step(self.plan.at(position))

    def reach(self) -> int:
        """Return the last position that may be shown. A screener hides later steps until it is passed."""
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

    def touch(self, locked_study: Study | None = None, *, answering: bool = False) -> Self:
        """Renew the hold, or refuse someone who has withdrawn.

        With the study locked, a lost hold is restored only if `max_participants` leaves room.
        """
        person = self.participation
        if person.withdrawn_at:
            raise Refusal("withdrawn", WORDS["withdrawn"])
        if person.status != Status.STARTED:
            return self
        if locked_study:
            self.has_room = has_room_for(person, locked_study)
            answering = answering or person.answers.exists()
        if self.has_room:
            person.holding, person.last_seen = True, timezone.now()
            person.answering = person.answering or answering
            person.save(update_fields=["holding", "last_seen", "answering"])
        return self

    def end(self, status: Status) -> None:
        """End the participation with this status. Lock the participation first."""
        self.participation.status = status
        self.participation.finished_at = self.participation.last_seen = timezone.now()
        self.participation.over_budget = status == Status.COMPLETED and not self.has_room
        self.participation.save(update_fields=["status", "finished_at", "last_seen", "over_budget"])
        participation_ended(self.participation)
