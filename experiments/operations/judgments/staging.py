"""Adding many participations without holding up anyone's answers.

They are written in small batches with no study, which hides them, and then join the study in one statement.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, IntegrityError, InterfaceError, models, transaction
from django.utils import timezone

from analysis.errors import FlorpError
from experiments.models.participation import Answer, Decision, Participation, Staging
from experiments.models.prepared_sql import insert_all
from experiments.models.study import Study

ROWS_PER_STEP = 200
DEAD_AFTER = timedelta(minutes=15)
BATCHES_PER_SWEEP = 10


class Stage:
    def __init__(self, study: Study) -> None:
        self.row = Staging.objects.create(version=study.version)
        self._people: list[tuple[Participation, Sequence[Answer], Decision | None]] = []
        self._rows = 0

    def add(
        self, participation: Participation, answers: Sequence[Answer], decision: Decision | None = None
    ) -> None:
        """Add unsaved rows. The participation must have its number and no study."""
        participation.staging = self.row
        self._people.append((participation, answers, decision))
        self._rows += 1 + len(answers)
        if self._rows >= 10 * ROWS_PER_STEP:
            self.write()

    def write(self) -> None:
        """Store whatever has been added. Call this before locking the study for `publish`."""
        people, self._people, self._rows = self._people, [], 0
        self._heartbeat()
        insert_all([person for person, _, _ in people])
        tokens = [person.token for person, _, _ in people]
        ids = dict(Participation.objects.filter(token__in=tokens).values_list("token", "pk"))
        for person, answers, decision in people:
            rows: Sequence[Answer | Decision] = [*answers, decision] if decision else answers
            for row in rows:
                row.participation_id = ids[person.token]
        insert_all([answer for _, answers, _ in people for answer in answers])
        insert_all([decision for _, _, decision in people if decision])

    def publish(self, study: Study) -> None:
        """Move the staged participations into the study. Lock the study first."""
        assert not self._people
        self._heartbeat()
        try:
            with transaction.atomic():
                self.row.participations.update(study=study, staging=None)
        except IntegrityError:
            raise FlorpError(
                "Some of these people were imported meanwhile. Nothing was imported, so run this again.",
                code="imported_meanwhile",
            ) from None
        Staging.objects.filter(pk=self.row.pk).delete()

    def _heartbeat(self) -> None:
        if not Staging.objects.filter(pk=self.row.pk, is_given_up=False).update(written_at=timezone.now()):
            raise FlorpError(
                "This was held up too long, or the study was replaced. Nothing was added, so run it again.",
                code="staging_given_up",
            )


@contextmanager
def staged(study: Study) -> Iterator[Stage]:
    """Yield a Stage. If the block raises, whatever it has staged is deleted."""
    stage = Stage(study)
    try:
        yield stage
    except BaseException:
        # If this fails too, or the process is killed, a sweep clears up.
        with suppress(DatabaseError, InterfaceError):
            Staging.objects.filter(pk=stage.row.pk).update(is_given_up=True)
            while _delete_some(stage.row):
                pass
        raise


def clear_dead_stagings() -> None:
    """Delete abandoned stagings a little at a time, since a supervisor calls this every second."""
    dead = Staging.objects.filter(
        models.Q(is_given_up=True) | models.Q(written_at__lt=timezone.now() - DEAD_AFTER)
    )
    if (row := dead.first()) and dead.filter(pk=row.pk).update(is_given_up=True):
        all(_delete_some(row) for _ in range(BATCHES_PER_SWEEP))


def _delete_some(staging: Staging) -> bool:
    """Delete one batch of the staging's rows. Returns False once all are gone."""
    people = list(Participation.objects.filter(staging=staging).values_list("pk", flat=True)[:50])
    answers = Answer.every.filter(participation__in=people).values_list("pk", flat=True)
    if batch := list(answers[: 5 * ROWS_PER_STEP]):
        Answer.every.filter(pk__in=batch).delete()
    elif people:
        Participation.objects.filter(pk__in=people).delete()
    else:
        Staging.objects.filter(pk=staging.pk).delete()
    return bool(people)
