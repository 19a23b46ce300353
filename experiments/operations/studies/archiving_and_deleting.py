from django.utils import timezone

from analysis.prose import counted
from experiments.models.job import JobState
from experiments.models.participation import Answer, Status
from experiments.models.payment import PaymentLine
from experiments.models.study import State, Study
from experiments.operations.accounts.lookup_and_log import log_event
from experiments.operations.jobs.lasting_erasure import clear_log_after_commit
from experiments.operations.jobs.queueing import cancel
from experiments.operations.places.assigning_lists import live_holds
from experiments.operations.refusals import Invalid, Refusal
from experiments.operations.studies.publishing import set_state
from experiments.operations.study_lock_and_log import locked, log_change


def set_archived(study: Study, archived: bool, by: str = "") -> Study:
    """An archived study is closed and off the first page. It keeps everything."""
    with locked(study) as study:
        if archived and study.state in (State.OPEN, State.PAUSED):
            study = set_state(study, State.CLOSED, by)
        if archived != bool(study.archived_at):
            study.archived_at = timezone.now() if archived else None
            study.save(update_fields=["archived_at"])
            log_change(study, "Archived the study." if archived else "Took the study out of the archive.", by)
        return study


def obstacle_to_deleting(study: Study) -> str:
    """Return why the study cannot be deleted yet, or ""."""
    if study.state == State.OPEN:
        return "This study is open. Close or archive it first."
    # Invited annotators are not counted, since their holds never lapse.
    present = study.participations.filter(live_holds(study), source="human", annotator=None)
    if under_way := present.count():
        return f"It has {counted(under_way, 'participant')} under way. Wait until they have finished or left."
    others = Study.objects.exclude(pk=study.pk).exclude(state=State.CLOSED)
    if any(study.slug in getattr(other.spec.recruitment, "exclude_studies", ()) for other in others):
        return "Another study turns away this one's participants, and could then no longer tell who they are."
    return ""


def delete_study(study: Study, *, confirm: str, by: str = "") -> None:
    """`confirm` is the study's slug."""
    with locked(study) as study:
        if confirm.strip() != study.slug:
            raise Invalid("not_confirmed", f"Nothing was deleted. To confirm, type {study.slug}.")
        if obstacle := obstacle_to_deleting(study):
            raise Refusal("in_use", obstacle)
        # Locking the rows waits for answers that are being stored.
        people = study.participations.select_for_update(no_key=True).values_list("status", flat=True)
        finished = list(people).count(Status.COMPLETED)
        for job in study.jobs.filter(state__in=[JobState.QUEUED, JobState.RUNNING]):
            cancel(job)
        # These rows are protected against cascading deletes, so they are deleted explicitly.
        PaymentLine.objects.filter(payment__study=study).delete()
        study.payments.all().delete()
        Answer.every.filter(participation__study=study).delete()
        study.participations.all().delete()
        log_event(f"Deleted the study {study.slug}, with {counted(finished, 'finished participation')}.", by)
        study.delete()
        clear_log_after_commit(None)
