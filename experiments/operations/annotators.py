import secrets
from collections.abc import Mapping
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Count, Q
from pydantic import BaseModel

from analysis.errors import suggestion
from experiments.models.annotator import LONGEST_NAME, Annotator
from experiments.models.participation import Answer, Participation, Status, new_token
from experiments.models.study import Event, State, Study
from experiments.operations.places.assigning_lists import Places
from experiments.operations.refusals import Invalid, NotFound, Refusal
from experiments.operations.study_lock_and_log import locked, log_change, take_numbers
from experiments.operations.version_content import loaded_list
from experiments.spec.schema.page_words import WORDS
from experiments.spec.schema.recruitment import Invitation
from experiments.spec.steps.plan import PlannedStep
from experiments.spec.steps.stored_plan import StoredPlan, pack

MOST_ANNOTATORS = 1000
LOG_ENTRIES = {
    Event.INVITED: "Invited the annotator {}.",
    Event.REVOKED: "Revoked the link of the annotator {}.",
}
PROGRESS: dict[str, str] = {Status.STARTED: "under_way", Status.COMPLETED: "finished"}


class AnnotatorRow(BaseModel):
    name: str
    link: str | None
    """Empty once it is revoked, and null for a role that may not see it."""
    status: str
    """invited, under_way, finished, declined, screened_out or revoked."""
    list: int | None
    answered: int
    total: int | None
    last_seen: datetime | None


def is_by_invitation(study: Study) -> bool:
    return isinstance(study.spec.recruitment, Invitation)


def invite(
    study: Study, name: str, *, list_number: int | None = None, user: User | None = None, by: str = ""
) -> Annotator:
    """Inviting a name again returns the same link. After a revocation, a new link opens the same work."""
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name[0].isalnum()):
        raise Invalid(
            "invalid", f"A name has 1 to {LONGEST_NAME} characters, and starts with a letter or digit."
        )
    with locked(study) as study:
        if not is_by_invitation(study):
            raise Refusal(
                "not_by_invitation",
                f"'{study.slug}' recruits by {study.spec.recruitment.platform}. For personal links, write "
                "`recruitment: {platform: invitation}`.",
            )
        lists = study.version.lists.count()
        if list_number is not None and not 1 <= list_number <= lists:
            raise Invalid("invalid", f"There is no list {list_number}: the study has lists 1 to {lists}.")
        annotator = _named(study, name) or _new(study, name)
        if list_number is not None and list_number != annotator.list_number:
            if annotator.participations.exists():
                raise Refusal("has_a_list", f"{annotator} has begun, so their list cannot change.")
            annotator.list_number = list_number
        if not annotator.secret:
            annotator.secret = secrets.token_urlsafe(24)
            _log(study, Event.INVITED, annotator, by)
        annotator.user = user or annotator.user
        annotator.save()
        return annotator


def _named(study: Study, name: str) -> Annotator | None:
    return next((each for each in study.annotators.all() if each.name.casefold() == name.casefold()), None)


def _new(study: Study, name: str) -> Annotator:
    if study.annotators.count() >= MOST_ANNOTATORS:
        raise Refusal("too_many", f"A study can have {MOST_ANNOTATORS:,} annotators at most.")
    if study.participations.filter(participant=name).exists():
        raise Refusal("name_taken", f"Someone in this study's data is called '{name}'. Choose another name.")
    return study.annotators.create(name=name)


def invitation_of(study: Study, user: User) -> Annotator:
    """Return or create a team member's invitation. A clash of names never opens someone else's work."""
    if annotator := study.annotators.filter(user=user).first():
        if not annotator.secret:
            raise Refusal("revoked", "Your invitation was revoked. Ask the study's owner for a new one.")
        return annotator
    stem = user.get_username().lstrip("@.+-_")[: LONGEST_NAME - 10] or "member"
    name = f"{stem} ({user.pk})" if _named(study, stem) else stem
    return invite(study, name, user=user, by=user.get_username())


def revoke(study: Study, name: str, by: str = "") -> None:
    """End an annotator's link and open pages, and free their place. Their answers stay."""
    with locked(study) as study:
        if (annotator := _named(study, name)) is None:
            names = list(study.annotators.values_list("name", flat=True))
            raise NotFound(
                f"There is no annotator '{name}'. {suggestion(name, names) if names else ''}".strip()
            )
        if annotator.secret:
            annotator.secret = ""
            annotator.save()
            for pk in annotator.participations.values_list("pk", flat=True):
                Participation.objects.filter(pk=pk).update(token=new_token(), holding=False)
            _log(study, Event.REVOKED, annotator, by)


def _log(study: Study, event: Event, annotator: Annotator, by: str) -> None:
    log_change(study, LOG_ENTRIES[event].format(annotator), by, event=event, key=str(annotator.pk))


def erase_annotator(study: Study, annotator: Annotator, pseudonym: str) -> None:
    for event, entry in LOG_ENTRIES.items():
        theirs = study.changes.filter(event=event, key=str(annotator.pk))
        theirs.update(description=entry.format(pseudonym), key="")
    annotator.delete()


def enter(study: Study, params: Mapping[str, str]) -> Participation:
    """Resume or start an invited annotator's participation, ignoring quotas. Lock the study first."""
    secret = params.get("invitation", "").strip()
    if (annotator := study.annotators.filter(secret=secret).first() if secret else None) is None:
        raise Refusal("no_invitation", WORDS["no_invitation"])
    latest = annotator.participations.order_by("number").last()
    has_declined = latest is not None and latest.status == Status.DECLINED
    if latest and not (has_declined or has_more_work(study, latest)):
        return latest
    if study.state != State.OPEN:
        raise Refusal("closed", "This study is not taking participants.")
    if latest and has_declined:
        # They are asked for their consent again.
        latest.status, latest.finished_at = Status.STARTED, None
        latest.save(update_fields=["status", "finished_at"])
        return latest
    list_id, turn, plan = _work_for(study, annotator)
    (number,) = take_numbers(study, 1)
    return annotator.participations.create(
        study=study,
        version=study.version,
        stimulus_list_id=list_id,
        number=number,
        participant=annotator.name,
        turn=turn,
        plan=pack(plan),
    )


def has_more_work(study: Study, latest: Participation) -> bool:
    """Whether the annotator finished an earlier version, and the current one has new items for them."""
    is_behind = latest.status == Status.COMPLETED and latest.version_id != study.version.pk
    if not (is_behind and latest.annotator and study.state == State.OPEN):
        return False
    return any(step.stimulus is not None for step in _work_for(study, latest.annotator)[2])


def _work_for(study: Study, annotator: Annotator) -> tuple[int, int, list[PlannedStep]]:
    """Choose a list and a turn on it, and plan the steps that the annotator has not answered before."""
    lists, earlier = Places(study).lists, annotator.participations.order_by("number")
    wanted = earlier.values_list("stimulus_list__number", flat=True).last() or annotator.list_number
    reserved = list(
        study.annotators.filter(participations=None).exclude(secret="").values_list("list_number", flat=True)
    )
    chosen = next((each for each in lists if each.number == wanted), None) or min(
        lists, key=lambda each: each.load.total + reserved.count(each.number)
    )
    turn, loaded = chosen.load.total, loaded_list(study.version, chosen.id)
    plan = loaded.plan(turn=turn, participation=annotator.pk)
    if wanted and earlier.exists():
        answered = Answer.objects.filter(participation__annotator=annotator).values("stimulus__name")
        done = set(study.version.stimuli.filter(name__in=answered).values_list("number", flat=True))
        plan = _without(done, plan, {block.name for block in loaded.script.task_blocks})
    return chosen.id, turn, plan


def _without(done: set[int], plan: list[PlannedStep], task_blocks: set[str]) -> list[PlannedStep]:
    """Drop the trials in `done`, and each break that no longer follows a trial."""
    kept: list[PlannedStep] = []
    for step in plan:
        is_break = step.stimulus is None and step.block in task_blocks
        follows_trial = bool(kept) and kept[-1].block == step.block and kept[-1].stimulus is not None
        if follows_trial if is_break else step.stimulus not in done:
            kept.append(step)
    return kept


def annotator_rows(study: Study, *, with_links: bool) -> list[AnnotatorRow]:
    theirs = study.participations.filter(annotator__isnull=False).select_related("stimulus_list")
    theirs = theirs.defer("stimulus_list__contents").order_by("number")
    counts = dict(theirs.values_list("pk").annotate(n=Count("answers", filter=Q(answers__superseded=False))))
    rows = {}
    for annotator in study.annotators.order_by("pk"):
        annotator.study = study
        rows[annotator.pk] = AnnotatorRow(
            name=annotator.name,
            link=annotator.link if with_links else None,
            status="invited" if annotator.secret else "revoked",
            list=annotator.list_number,
            answered=0,
            total=None,
            last_seen=None,
        )
    for each in theirs:
        row = rows[each.annotator_id or 0]
        row.list, row.last_seen = each.stimulus_list.number if each.stimulus_list else None, each.last_seen
        row.answered += counts[each.pk]
        row.total = (row.total or 0) + sum(1 for _ in StoredPlan(each.plan).asked())
        if row.status != "revoked":
            row.status = PROGRESS.get(each.status, each.status)
    return list(rows.values())
