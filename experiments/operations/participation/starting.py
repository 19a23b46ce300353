"""Pressing Start: resuming a participation, or taking a place for a new one."""

from collections.abc import Mapping

from experiments.models.participation import Participation
from experiments.models.prepared_sql import insert
from experiments.models.study import State, Study
from experiments.operations.annotators import enter, is_by_invitation
from experiments.operations.participation.visit import Visit
from experiments.operations.places.assigning_lists import take_place
from experiments.operations.rate_limits import count_start
from experiments.operations.recruiting.admitting import Visitor
from experiments.operations.refusals import Refusal
from experiments.operations.study_lock_and_log import locked, take_numbers
from experiments.operations.version_content import loaded_list
from experiments.spec.build.fingerprints import digest
from experiments.spec.steps.stored_plan import pack


def start(study: Study, params: Mapping[str, str], key: str = "", network: str = "") -> Visit:
    if is_by_invitation(study) and not _began_earlier(study, key):
        with locked(study) as study:
            return Visit(enter(study, params)).touch()
    visitor = Visitor(study, params, key_digest=digest(["key", key]) if key else "")
    with locked(study) as study:
        if earlier := visitor.resumable(study):
            return Visit(earlier).touch(study)
        if study.state != State.OPEN:
            raise Refusal("closed", "This study is not taking participants.")
        admission = visitor.admit(study)
        place, turn = take_place(study, admission.barred_lists)
        count_start(network)
        (number,) = take_numbers(study, 1)
        participation = Participation(
            study=study,
            version=study.version,
            stimulus_list_id=place.id,
            number=number,
            participant=admission.pseudonym or f"P{number:04}",
            key_digest=visitor.key_digest,
            turn=turn,
            plan=pack(loaded_list(study.version, place.id).plan(turn=turn, participation=number)),
        )
        insert(participation)
        visitor.record(participation)
    visit = Visit(participation)
    visit.answered = set()
    return visit


def _began_earlier(study: Study, key: str) -> bool:
    """Whether this browser took a place while the study still had an open link."""
    return bool(key) and study.participations.filter(key_digest=digest(["key", key])).exists()
