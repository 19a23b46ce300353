"""Erasing a person's answers and recruiter id, with every copy that the database holds."""

from collections.abc import Collection
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from analysis.errors import FlorpError
from analysis.prose import some
from analysis.pydantic_faults import parse
from experiments.models.annotation import LatestEdit
from experiments.models.job import JobState, saying
from experiments.models.model_run import ModelRun
from experiments.models.participation import Answer, Decision, Participation, Status
from experiments.models.payment import PaymentLine, PaymentState
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.annotators import erase_annotator
from experiments.operations.jobs.lasting_erasure import (
    clear_log_after_commit,
    mark_of,
    record_erasure,
    recorded_marks,
)
from experiments.operations.jobs.queueing import cancel
from experiments.operations.jobs.scheduling import (
    ANALYSIS_KINDS,
    data_changed,
    planned_analyses,
    queue_analysis,
)
from experiments.operations.judgments.typed_answers import erase_unused_codings
from experiments.operations.monitoring.participations import numbered
from experiments.operations.recruiting.pay_lists import unpaid
from experiments.operations.recruiting.people import SHORTEST_ID, id_pattern
from experiments.operations.recruiting.withdrawn import erase_withdrawn_ids, remember_withdrawn
from experiments.operations.refusals import Invalid
from experiments.operations.results.second_tables import check_for_team
from experiments.operations.study_lock_and_log import locked, log_change
from experiments.operations.validation.verdicts import DECISION_ENTRIES
from experiments.spec.schema.study import PlannedAnalysis

ERASED = "[erased]"


def same_person(participation: Participation) -> QuerySet[Participation]:
    """All of this person's participations in the study, which are withdrawn together."""
    return Participation.objects.filter(
        study=participation.study_id,
        source=participation.source,
        participant=participation.participant,
        withdrawn_at=None,
    ).order_by("number")


def withdraw(study: Study, number: int, *, confirm: str, paid: bool = False, by: str = "") -> list[int]:
    """Erase a person, whose pseudonym is `confirm`. Returns the numbers erased: none, the second time.

    Each participation keeps its row, as `returned`, so that an open page or a repeated import is refused.
    Someone who is owed pay keeps their id until they are paid, or until `paid` says that they were.
    """
    with locked(study) as study:
        asked = numbered(study, number)
        if asked.withdrawn_at:
            together = {"participation__participant": asked.participant}
            if paid and erase_withdrawn_ids(study, **together):
                log_change(study, f"Erased the id of participation {number}, as paid.", by)
            return []
        if confirm.strip().casefold() != asked.participant.strip().casefold():
            raise Invalid(
                "not_confirmed", f"Nothing was erased. To confirm, give the pseudonym {asked.participant}."
            )
        # Locking the rows waits for answers that are being stored, and blocks any that follow.
        theirs = list(same_person(asked).select_for_update(no_key=True).defer("plan"))
        numbers, recruits = [each.number for each in theirs], Recruit.objects.filter(participation__in=theirs)
        ids = {each for pair in recruits.values_list("person_id", "submission_id") for each in pair}
        owed = (
            [] if paid else list(unpaid(study).filter(participation__in=theirs).values_list("pk", flat=True))
        )
        # An imported person may be shown under the id in their file, which may be a recruiter's.
        is_named = (asked.source == "imported" and not asked.imported_name) or asked.annotator_id
        pseudonym = f"withdrawn-{numbers[0]}" if is_named else asked.participant
        ids |= {asked.participant, asked.imported_name} - {pseudonym}

        remember_withdrawn(study, recruits)
        LatestEdit.objects.filter(participation__in=theirs).delete()
        Decision.objects.filter(participation__in=theirs).delete()
        ModelRun.objects.filter(participation__in=theirs).delete()
        had_answers = Answer.every.filter(participation__in=theirs).delete()[0] > 0
        study.participations.filter(number__in=numbers).update(
            withdrawn_at=timezone.now(),
            status=Status.RETURNED,
            holding=False,
            participant=pseudonym,
            imported_name="",
            plan=[],
            annotator=None,
            excluded=False,
            exclusion_reason="",
            excluded_trials={},
        )
        erase_withdrawn_ids(study, pk__in=recruits.exclude(pk__in=owed))
        if asked.annotator:
            erase_annotator(study, asked.annotator, pseudonym)
        PaymentLine.objects.filter(participation__in=theirs).update(submission_id="")
        unsent = study.payments.filter(state=PaymentState.PREPARED, lines__participation__in=theirs)
        unsent.update(state=PaymentState.DISCARDED)
        _erase_reasons(study, numbers)
        if had_answers:
            erase_unused_codings(study)
            _redo_results(study)
        _erase_ids(study, [each for each in ids if len(each) >= SHORTEST_ID])
        erased = "answers, and keeping the id until it is paid" if owed else "answers and ids"
        log_change(study, f"Withdrew participation {some(numbers, 100)}, erasing {erased}.", by)
        data_changed(study, revalidate=True)
        record_erasure("answers", theirs)
        clear_log_after_commit(study)
        return numbers


def record_withdrawals() -> None:
    """Record every withdrawal before a restore, including those that were made from another machine."""
    withdrawn = Participation.objects.exclude(withdrawn_at=None).only("study", "number", "started_at")
    record_erasure("answers", withdrawn)
    record_erasure("id", withdrawn.filter(recruit=None))


def withdraw_again() -> int:
    """After a restore, erase whoever has withdrawn since the backup. Returns how many participations."""
    marks, count = recorded_marks(), 0
    people = Participation.objects.exclude(study=None).only("number", "started_at", "study", "participant")
    for each in list(people.order_by("pk")) if marks else []:
        if mark_of("answers", each) in marks:
            paid = mark_of("id", each) in marks
            count += len(withdraw(each.study, each.number, confirm=each.participant, paid=paid))
    return count


def _redo_results(study: Study) -> None:
    """Delete all results, as any may show the person. Queue the unplanned ones; planned ones rerun anyway."""
    jobs, planned = study.jobs.filter(kind__in=ANALYSIS_KINDS), planned_analyses(study.spec)
    stored = study.results.values_list("name", "request")
    again = {name: request for name, request in stored if name not in planned}
    # A job that has read the answers would store them again, unless it is cancelled.
    for job in jobs.filter(state__in=[JobState.QUEUED, JobState.RUNNING]):
        cancel(job)
        job.calls.all().delete()
        again[job.subject] = job.arguments
    study.results.all().only("pk").delete()
    # The reason for a failure can quote an answer.
    jobs.filter(state=JobState.FAILED).update(**saying("The reason was erased when someone withdrew."))
    for name, request in again.items():
        # A result stays deleted if its settings are no longer valid, or the team cannot read its table.
        with suppress(FlorpError):
            asked = parse(PlannedAnalysis, request)
            check_for_team(study, asked)
            queue_analysis(study, name, asked)


def _erase_reasons(study: Study, numbers: Collection[int]) -> None:
    for event, entry in DECISION_ENTRIES.items():
        for number in numbers:
            study.changes.filter(event=event, key=str(number)).update(
                description=entry.format(number, ERASED)
            )


def _erase_ids(study: Study, ids: Collection[str]) -> None:
    """Erase the ids wherever a researcher typed one, or an error message quoted one."""
    if not ids:
        return
    whole = id_pattern(ids)

    def matches(rows: QuerySet[Any], field: str) -> list[Any]:
        near = rows.filter(reduce(or_, (Q(**{f"{field}__icontains": each}) for each in ids)))
        return [row for row in near if whole.search(str(getattr(row, field)))]

    for job in matches(study.jobs.all(), "message"):
        study.jobs.filter(pk=job.pk).update(**saying(whole.sub(ERASED, job.message)))
    for rows, field in (
        (study.changes.all(), "description"),
        (study.payments.all(), "message"),
        (study.participations.all(), "exclusion_reason"),
        (Decision.objects.filter(participation__study=study), "reason"),
    ):
        for row in matches(rows, field):
            rows.filter(pk=row.pk).update(**{field: whole.sub(ERASED, getattr(row, field))})
    jobs = study.jobs.filter(kind__in=ANALYSIS_KINDS)
    jobs.filter(pk__in=[job.pk for job in matches(jobs, "subject") + matches(jobs, "arguments")]).delete()
