"""The code and redirect at the end of a participation. Exclusion from analysis does not affect them."""

from dataclasses import dataclass
from itertools import count
from urllib.parse import urlencode

from experiments.models.participation import UNPAID, Participation, Status
from experiments.models.prolific import ProlificDraft
from experiments.models.recruit import Recruit
from experiments.models.study import State, Study
from experiments.operations.annotators import has_more_work
from experiments.operations.places.assigning_lists import Places
from experiments.operations.recruiting.disjoint_lists import lists_left
from experiments.operations.recruiting.people import may_take_another, participations_of
from experiments.operations.recruiting.sona import queue_credit
from experiments.spec.schema.recruitment import Link, Platform, Prolific


@dataclass(frozen=True)
class Ending:
    status: str
    code: str | None
    redirect: str | None


@dataclass(frozen=True)
class EndingWithMore(Ending):
    next: str
    """The link by which this person takes another list."""


def outcome_of(participation: Participation) -> str:
    """Return how far the person got in Florp, whatever they did on the recruiter's site."""
    finished_anyway = participation.status in UNPAID and participation.finished_at
    return Status.COMPLETED if finished_anyway and not participation.withdrawn_at else participation.status


def status_to_show(participation: Participation) -> str:
    """Hide a rejection from the participant. The recruiter tells them of it."""
    if participation.status != Status.REJECTED:
        return participation.status
    return Status.COMPLETED if participation.finished_at else Status.RETURNED


def drafted_codes(study: Study) -> dict[str, str]:
    """Return the codes of the draft that Florp made on Prolific, by the study file's keys."""
    if not isinstance(study.spec.recruitment, Prolific):
        return {}
    return ProlificDraft.objects.filter(study=study).values_list("codes", flat=True).first() or {}


def recruitment_of(study: Study) -> Platform:
    """Return the study file's settings, with the draft's codes where it has none."""
    stated = study.spec.recruitment
    lacking = {key: code for key, code in drafted_codes(study).items() if not getattr(stated, key)}
    return stated.model_copy(update=lacking) if lacking else stated


def ending_of(participation: Participation) -> Ending:
    study, status, person_id = participation.study, status_to_show(participation), _person_id(participation)
    recruitment = recruitment_of(study)
    code, redirect = recruitment.code(outcome_of(participation)), recruitment.redirect(status, person_id)
    if status == Status.COMPLETED and (link := _next_link(study, person_id)):
        return EndingWithMore(status, code, redirect, link)
    if participation.annotator and has_more_work(study, participation):
        # A browser keeps one participation for each address.
        link = f"{participation.annotator.link}&version={study.version.number}"
        return EndingWithMore(status, code, redirect, link)
    return Ending(status, code, redirect)


def participation_ended(participation: Participation) -> None:
    """Queue any Sona credit. Called once, in the transaction that ends the participation."""
    if person_id := _person_id(participation):
        queue_credit(participation.study, person_id)


def _person_id(participation: Participation) -> str:
    ids = Recruit.objects.filter(participation=participation).values_list("person_id", flat=True)
    return ids.first() or ""


def _next_link(study: Study, person_id: str) -> str | None:
    """Link to another list. Only for a plain link: with a recruiter, each list is a paid submission."""
    link = study.spec.recruitment
    if not (isinstance(link, Link) and link.lists_per_person > 1 and person_id and study.state == State.OPEN):
        return None
    theirs, places = participations_of(study, person_id), Places(study)
    done = [each for each in theirs if each.status != Status.STARTED]
    unfilled = {each.number for each in places.lists if each.load.usable < places.quota}
    if places.at_limit or not (
        may_take_another(study, theirs) and unfilled & lists_left(study.version, done)
    ):
        return None
    used, names = {each.recruit.submission_id for each in done}, link.parameters()
    unused = next(number for number in count(2) if str(number) not in used)
    return f"{study.link}?{urlencode({names['person']: person_id, names['submission']: unused})}"
