"""What restoring an excluded participant would do to the others on their list."""

from analysis.prose import some
from analysis.validation.rules import FirstPerList
from experiments.models.participation import Participation, Status
from experiments.models.study import Study
from experiments.operations.places.assigning_lists import USABLE, live_holds


def effect_of_restoring(study: Study, person: Participation) -> str:
    """Describe the effect in a sentence. It is empty if the list has room for the person."""
    theirs = person.stimulus_list
    if not (person.excluded and theirs and person.status in (Status.STARTED, Status.COMPLETED)):
        return ""
    on_list = study.participations.filter(source=person.source, stimulus_list__fingerprint=theirs.fingerprint)
    rule = next((each for each in study.spec.validation if isinstance(each, FirstPerList)), None)
    room = (rule and rule.n) or study.spec.participants_per_list
    usable = on_list.filter(USABLE).order_by("finished_at", "number").defer("plan")
    if last := usable[room - 1 : room].first():
        is_later = person.finished_at and last.finished_at and last.finished_at >= person.finished_at
        if rule and is_later and not hasattr(last, "decision"):
            return (
                f"Restoring {person.participant} displaces {last.participant}, whom the rule first_per_list "
                f"then excludes as surplus on list {theirs.number}."
            )
        return (
            f"Restoring {person.participant} displaces nobody. List {theirs.number} has been filled since, "
            f"last by {last.participant}, so it goes over its quota."
        )
    holders = list(on_list.filter(live_holds(study)).order_by("number").values_list("participant", flat=True))
    if surplus := holders[room - usable.count() - 1 :]:
        outcome = "first_per_list excludes the last" if rule else "the list goes over its quota"
        return (
            f"Restoring {person.participant} takes the place of {some(surplus)}, who can still finish. "
            f"If everyone under way on list {theirs.number} does, {outcome}."
        )
    return ""
