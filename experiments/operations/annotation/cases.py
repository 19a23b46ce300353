"""A case is what an adjudicator decides at once: a part of an item, or parts that rule each other out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Literal, get_args

from pydantic import BaseModel

from experiments.models.annotation import Ruling
from experiments.operations.annotation.labels import Item, Labels
from experiments.operations.version_content import loaded_list
from experiments.spec.build.fingerprints import digest
from experiments.spec.steps.plan import PlannedStep
from experiments.task_types.parts import Parts

CaseState = Literal["disputed", "unanimous", "single", "decided"]
"""A case is also `disputed` if it has a flag or a note, or has changed since it was decided."""
CaseOrder = Literal["items", "doubt"]
CASES_AT_ONCE = 50


def short_digest(value: Any) -> str:
    return digest(value)[:16]


@dataclass(frozen=True)
class Case:
    item: Item
    names: list[str]  # The names of its parts.

    def within(self, parts: Parts) -> Parts:
        return {name: parts[name] for name in self.names if name in parts}

    @cached_property
    def said(self) -> dict[str, Parts]:
        return {annotator: self.within(parts) for annotator, parts in self.item.said.items()}

    @cached_property
    def distinct(self) -> list[Parts]:
        said = list(self.said.values())
        return [parts for place, parts in enumerate(said) if parts not in said[:place]]

    @cached_property
    def remarks(self) -> list[tuple[str, bool, str]]:
        """Return the annotator, the flag and the note of each remark."""
        return [
            (annotator, flag, note)
            for annotator, response in sorted(self.item.responses.items())
            for flag, note in self.within(self.item.partition.remarks(response)).values()
            if flag or note
        ]

    @property
    def is_flagged(self) -> bool:
        return any(flag for _, flag, _ in self.remarks)

    @property
    def basis(self) -> str:
        """A digest that changes with a new answer, flag or note, but not when one more person agrees."""
        notes = sorted({note for _, _, note in self.remarks if note})
        return short_digest([sorted(map(short_digest, self.distinct)), self.is_flagged, *notes])

    @property
    def additions(self) -> list[Ruling]:
        """The rulings on other cases that came with an override of this one."""
        others = (each for each in self.item.rulings.values() if each.part not in self.names)
        return [each for each in others if each.came_with and each.came_with in self.names]

    @cached_property
    def state(self) -> CaseState:
        rulings = [self.item.rulings.get(name) for name in self.names]
        if any(rulings):
            is_current = all(ruling and ruling.basis == self.basis for ruling in rulings)
            return "decided" if is_current or (all(rulings) and not self.said) else "disputed"
        if len(self.distinct) > 1 or self.remarks:
            return "disputed"
        return "unanimous" if len(self.said) > 1 else "single"

    def options(self) -> dict[str, Parts]:
        """Return the choices by id: each annotator's answer, and the corpus's own label."""
        given = self.within(self.item.partition.given())
        offered = [*self.distinct, given] if given else self.distinct
        is_blank = self.item.partition.is_blank
        return {short_digest(each): each for each in offered if not any(map(is_blank, each.values()))}


def cases_of(item: Item) -> list[Case]:
    names = {*item.rulings, *(name for parts in item.said.values() for name in parts)}
    names |= set(item.partition.given()) if item.said else set()
    return [Case(item, group) for group in item.partition.cases(names)]


def all_cases(labels: Labels, after: int = -1) -> Iterator[Case]:
    return (case for item in labels.items(after=after) for case in cases_of(item))


def tally(labels: Labels) -> dict[str, int]:
    counts = Counter(case.state for case in all_cases(labels))
    return {state: counts[state] for state in get_args(CaseState)}


class ShownPart(BaseModel):
    title: str
    label: str
    marks: list[int]


class Option(BaseModel):
    id: str
    parts: list[ShownPart]
    """Empty where the item has no such part, such as words that are no target."""
    annotators: list[str]
    in_corpus: bool


class Remark(BaseModel):
    annotator: str
    flagged: bool
    note: str


class CaseRow(BaseModel):
    stimulus: str
    part: str
    basis: str
    """Send it with a decision, which is refused if the annotators have since said something else."""
    state: CaseState
    marks: list[int]
    options: list[Option]
    remarks: list[Remark]
    decision: list[ShownPart] | None
    decided_by: str
    draft: Any
    """A response from which to start an override."""
    step: dict[str, Any]
    """The item as annotators see it."""
    doubt: float | None = None
    """In a queue that is ordered by doubt, the probability that the likeliest answer is wrong."""


class CaseQueue(BaseModel):
    cases: list[CaseRow]
    after: int | None
    """Send this as `after` to get the next cases. Null at the end."""
    simulated: bool


def queue(labels: Labels, state: CaseState, after: int = -1) -> CaseQueue:
    """Return a page of cases. An item's cases are never split between pages."""
    found = (case for case in all_cases(labels, after) if case.state == state)
    cases, last = list(islice(found, CASES_AT_ONCE)), None
    for case in found:
        if case.item is not cases[-1].item:
            last = cases[-1].item.stimulus.number
            break
        cases.append(case)
    return CaseQueue(
        cases=[case_row(labels, each) for each in cases], after=last, simulated=labels.are_simulated
    )


def queue_by_doubt(labels: Labels, state: CaseState, after: int = -1) -> CaseQueue:
    """Return a page of cases, the most doubtful first.

    `after` is a rank among the cases of every state, so that deciding some of them moves no other.
    """
    from experiments.operations.annotation.doubt import doubts

    cases = list(all_cases(labels))
    ranked = sorted(zip(cases, doubts([each.said for each in cases]), strict=True), key=lambda each: -each[1])
    ranks = [rank for rank, (case, _) in enumerate(ranked) if rank > after and case.state == state]
    page = [ranked[rank] for rank in ranks[:CASES_AT_ONCE]]
    return CaseQueue(
        cases=[case_row(labels, case).model_copy(update={"doubt": doubt}) for case, doubt in page],
        after=ranks[CASES_AT_ONCE - 1] if len(ranks) > CASES_AT_ONCE else None,
        simulated=labels.are_simulated,
    )


def case_row(labels: Labels, case: Case) -> CaseRow:
    item, partition, version = case.item, case.item.partition, labels.study.version

    def shown(parts: Parts) -> list[ShownPart]:
        return [
            ShownPart(
                title=partition.title(name), label=partition.label(name, parts), marks=partition.marks(name)
            )
            for name in parts
        ]

    options = [
        Option(
            id=key,
            parts=shown(parts),
            annotators=[annotator for annotator, theirs in case.said.items() if theirs == parts],
            in_corpus=bool(parts) and parts == case.within(partition.given()),
        )
        for key, parts in case.options().items()
    ]
    rulings = [item.rulings[name] for name in case.names if name in item.rulings]
    decision = {each.part: each.value for each in [*rulings, *case.additions] if each.value is not None}
    loaded = loaded_list(version, version.lists.values_list("pk", flat=True)[0])
    step = loaded.step(PlannedStep(item.block.name, item.stimulus.number)).show()
    draft = next(filter(None, [decision, *case.distinct, case.within(partition.given())]), None)
    return CaseRow(
        stimulus=item.stimulus.name,
        part=case.names[0],
        basis=case.basis,
        state=case.state,
        marks=sorted({mark for name in case.names for mark in partition.marks(name)}),
        options=options,
        remarks=[Remark(annotator=who, flagged=flag, note=note) for who, flag, note in case.remarks],
        decision=shown(decision) if rulings else None,
        decided_by=rulings[0].by if rulings else "",
        draft=draft and partition.join(draft),
        step={key: value for key, value in step.items() if key != "proposal"},
    )
