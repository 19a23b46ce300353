"""Deciding cases. A decision is a new row, and no annotator's answer is touched."""

from itertools import chain
from typing import Any, Self

from pydantic import BaseModel, StrictBool, model_validator

from analysis.prose import counted
from experiments.models.annotation import How, Ruling
from experiments.models.study import Study
from experiments.operations.annotation.cases import Case, CaseRow, all_cases, case_row, cases_of
from experiments.operations.annotation.labels import Item, Labels
from experiments.operations.jobs.scheduling import annotation_arrived
from experiments.operations.refusals import Invalid, NotFound, Refusal
from experiments.operations.study_lock_and_log import locked, log_change
from experiments.task_types.base import BadResponse
from experiments.task_types.capabilities import Adjudication
from experiments.task_types.parts import Parts


class CaseDecision(BaseModel, extra="forbid"):
    """Give one of `pick` (an option's id), `response` (as an annotator would answer) and `undo`."""

    stimulus: str
    part: str = ""
    basis: str
    pick: str | None = None
    response: Any = None
    undo: StrictBool = False

    @model_validator(mode="after")
    def _has_one_choice(self) -> Self:
        if (self.pick is not None) + (self.response is not None) + self.undo != 1:
            raise ValueError("give one of `pick`, `response` and `undo`.")
        return self


def decide_case(study: Study, decision: CaseDecision, by: str = "") -> CaseRow:
    """Store the decision, and return the updated case."""
    with locked(study) as study:
        labels = Labels(study)
        case = _find(labels, decision.stimulus, [decision.part])
        if case.basis != decision.basis:
            detail = "An annotator has changed their answer since this case was shown. Look at it again."
            raise Refusal("changed", detail, case=case_row(labels, case).model_dump(mode="json"))
        if decision.undo:
            rulings = _rulings(labels, case, dict.fromkeys(case.within(case.item.rulings)), How.UNDONE, by)
        elif decision.pick is None:
            rulings = _override(labels, case, decision.response, by)
        elif (parts := case.options().get(decision.pick)) is not None:
            rulings = _rulings(labels, case, dict.fromkeys(case.names) | dict(parts), How.PICKED, by)
        else:
            raise Invalid("invalid", f"This case has no option '{decision.pick:.40}'.")
        Ruling.objects.bulk_create([*_undo_additions(labels, case, by), *rulings])
        annotation_arrived(study)
        try:
            return case_row(labels, _find(labels, decision.stimulus, case.names))
        except NotFound:
            # The case consisted only of the rulings that were just undone.
            return case_row(labels, Case(Item(case.item.stimulus, case.item.block, {}, {}), case.names))


def _find(labels: Labels, stimulus: str, names: list[str]) -> Case:
    cases = cases_of(item) if (item := labels.item(stimulus)) else []
    if case := next((each for each in cases if set(each.names) & set(names)), None):
        return case
    raise NotFound("There is no such case. An annotator may have removed it.")


def _undo_additions(labels: Labels, case: Case, by: str) -> list[Ruling]:
    """Return rulings that undo what an earlier override of this case changed in other cases."""
    rulings = []
    for added in case.additions:
        earlier = labels.study.rulings.filter(
            stimulus=added.stimulus, part=added.part, simulated=added.simulated, pk__lt=added.pk
        )
        if before := earlier.exclude(came_with__in=case.names).order_by("pk").last():
            before.pk = None
            rulings.append(before)
        else:
            rulings += _rulings(labels, case, {added.part: None}, How.UNDONE, by)
    return rulings


def _override(labels: Labels, case: Case, response: Any, by: str) -> list[Ruling]:
    """Return an override's rulings. It may add new parts, and removes the parts that conflict with them."""
    item, partition = case.item, case.item.partition
    try:
        Adjudication(item.block.task_type).check_decision(item.stimulus.cells, response)
    except BadResponse as fault:
        raise Invalid("invalid_response", f"That cannot be the decision: {fault}.") from None
    parts = partition.split(response)
    if any(map(partition.is_blank, parts.values())):
        raise Invalid("invalid_response", "A decision needs a label for each of its parts.")
    known = {name for each in cases_of(item) for name in each.names}
    conflicting = [name for name in known for new in parts if len(partition.cases({name, new})) == 1]
    values = dict.fromkeys([*case.names, *conflicting]) | dict(parts)
    rulings = []
    for each in (Case(item, names) for names in partition.cases({*known, *parts})):
        for ruling in _rulings(labels, each, each.within(values), How.OVERRIDDEN, by):
            ruling.came_with = "" if ruling.part in case.names else case.names[0]
            rulings.append(ruling)
    return rulings


def _rulings(labels: Labels, case: Case, values: Parts, how: How, by: str) -> list[Ruling]:
    facts = {"how": how, "basis": case.basis, "simulated": labels.are_simulated, "by": by}
    return [
        Ruling(study=labels.study, stimulus=case.item.stimulus.name, part=name, value=value, **facts)
        for name, value in values.items()
    ]


def accept_agreed(study: Study, *, single: bool = False, by: str = "") -> int:
    """Accept every unanimous case, and with `single` also those that only one annotator has answered."""
    labels, states = Labels(study), ("unanimous", "single") if single else ("unanimous",)
    latest = study.rulings.order_by("pk").values_list("pk", flat=True).last() or 0
    # This runs before the lock is taken. If an answer changes meanwhile, its new `basis` reopens the case.
    agreed = [
        _rulings(labels, case, dict.fromkeys(case.names) | dict(case.distinct[0]), How.ACCEPTED, by)
        for case in all_cases(labels)
        if case.state in states
    ]
    with locked(study) as study:
        meanwhile = set(study.rulings.filter(pk__gt=latest).values_list("stimulus", flat=True))
        agreed = [rulings for rulings in agreed if rulings[0].stimulus not in meanwhile]
        Ruling.objects.bulk_create(chain.from_iterable(agreed), 500)
        if agreed:
            which = "that nobody disputes" if single else "on which the annotators agree"
            log_change(study, f"Accepted {counted(len(agreed), 'case')} {which}.", by)
            annotation_arrived(study)
    return len(agreed)
