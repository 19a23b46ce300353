"""A participation during one request from its page: its list, plan and answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import F, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from experiments.models.participation import Answer, Participation, Status
from experiments.models.prepared_sql import prepared, update
from experiments.models.study import Study, spec_of
from experiments.models.version import Version
from experiments.operations.places.assigning_lists import has_room_for, is_counted
from experiments.operations.recruiting.endings import participation_ended, status_to_show
from experiments.operations.refusals import NotFound, Refusal
from experiments.operations.study_lock_and_log import locked
from experiments.operations.version_content import KeptStep, LoadedList, kept_step, loaded_list
from experiments.spec.schema.page_words import WORDS
from experiments.spec.steps.kinds import Step, screener_positions
from experiments.spec.steps.stored_plan import StoredPlan

NO_ROOM = "no_room"
"""Never stored: the status of someone who comes back when the maximum has been reached."""


def _with_token(token: str) -> QuerySet[Participation]:
    definition = Cast("study__definition", TextField())
    theirs = Participation.objects.filter(token=token, source="human", study__isnull=False)
    return theirs.annotate(frozen_at=F("version__created_at"), definition=definition)


_read = prepared(_with_token)
_lock_and_read = prepared(lambda token: _with_token(token).select_for_update(no_key=True, of=["self"]))


@prepared
def _answered(participation: int) -> QuerySet[Answer, tuple[int]]:
    return Answer.objects.filter(participation=participation).values_list("position")


class Visit:
    def __init__(self, participation: Participation) -> None:
        self.participation, self.has_room = participation, True

    @classmethod
    @contextmanager
    def opened(cls, token: str, *, answering: bool = False) -> Iterator[Self]:
        """Open a request's transaction and renew the hold. Lock the study only if the hold may be lost."""
        with transaction.atomic():
            visit = cls.by_token(token, lock=True)
            person = visit.participation
            # Half of the time leaves a margin, so that no hold is renewed just as a newcomer finds it lapsed.
            if person.status != Status.STARTED or is_counted(
                person, spec_of(vars(person)["definition"]).abandon_after / 2
            ):
                yield visit.touch(answering=answering)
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
        for participation in (_lock_and_read if lock else _read)(token):
            # The version's other fields load on demand.
            fields = {"id": participation.version_id, "created_at": participation.frozen_at}
            participation.version = Version.from_db(DEFAULT_DB_ALIAS, list(fields), list(fields.values()))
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
        return {position for (position,) in _answered(self.participation.pk)}

    @cached_property
    def unfinished(self) -> set[int]:
        """The positions at which an annotator has left a draft."""
        if not self.is_in_batches:
            return set()
        return set(self.participation.edits.exclude(draft="").values_list("position", flat=True))

    @cached_property
    def screeners(self) -> list[int]:
        return screener_positions(self.loaded.script, self.plan)

    def _kept(self, position: int) -> KeptStep:
        person = self.participation
        assert person.stimulus_list_id is not None
        return kept_step(person.version, person.stimulus_list_id, self.plan.at(position))

    def step(self, position: int) -> Step:
        return self._kept(position).step

    def reach(self) -> int:
        """Return the last position that may be shown. A screener hides later steps until it is passed."""
        unpassed = [position for position in self.screeners if position not in self.answered]
        if self.participation.status == Status.SCREENED_OUT:
            return max(self.answered.intersection(self.screeners))
        return min(unpassed, default=len(self.plan))

    def shown(self, after: int = 0) -> list[dict[str, Any]]:
        return [self.show(position) for position in range(after + 1, self.reach() + 1)]

    def show(self, position: int) -> dict[str, Any]:
        return {"position": position} | self._kept(position).shown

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
            update(person, "holding", "last_seen", "answering")
        return self

    def end(self, status: Status) -> None:
        """End the participation with this status. Lock the participation first."""
        self.participation.status = status
        self.participation.finished_at = self.participation.last_seen = timezone.now()
        self.participation.over_budget = status == Status.COMPLETED and not self.has_room
        update(self.participation, "status", "finished_at", "last_seen", "over_budget")
        participation_ended(self.participation)
