"""Pressing Start: resuming a participation, or taking a place for a new one."""

from collections.abc import Mapping

from experiments.models.participation import Participation
from experiments.models.study import State, Study
from experiments.operations.materials import list_materials
from experiments.operations.places import take_place
from experiments.operations.recruiting.entry import Visitor
from experiments.operations.refusals import Refusal
from experiments.operations.sitting import Sitting
from experiments.operations.studies import locked, take_numbers
from experiments.spec.fingerprints import digest


def start(study: Study, params: Mapping[str, str], key: str = "") -> Sitting:
    visitor = Visitor(study, params, key_digest=digest(["key", key]) if key else "")
    with locked(study) as study:
        if earlier := visitor.resumable(study):
            return Sitting(earlier).touch()
        if study.state != State.OPEN:
            raise Refusal("closed", "This study is not taking participants.")
        admission = visitor.admit(study)
        place, turn = take_place(study, admission.barred_lists)
        (number,) = take_numbers(study, 1)
        participation = Participation.objects.create(
            study=study,
            version=study.version,
            stimulus_list_id=place.id,
            number=number,
            participant=admission.pseudonym or f"P{number:04}",
            key_digest=visitor.key_digest,
            turn=turn,
            plan=list_materials(study.version, place.id).plan(turn=turn, participation=number),
        )
        visitor.record(participation)
        return Sitting(participation)
