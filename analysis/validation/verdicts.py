"""Applying the rules, and a researcher's decisions, to a sample.

In a running study no verdict may depend on anyone who finished after it was reached. So there, a rule that
needs a sample does not narrow the sample of the rules after it (they would have to wait too), and
`first_per_list` comes last, so that a replacement finds the place free.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.validation.answer_and_order_rules import first_per_list
from analysis.validation.rules import Decision, FirstPerList, NeedsSample, RtFloor, RtTrial, Rule
from analysis.validation.sample import RuleOutcome, Sample

JUDGES = {
    "checks": "answer_and_order_rules:checks",
    "first_per_participant": "answer_and_order_rules:first_per_participant",
    "same_answer": "answer_and_order_rules:same_answer",
    "control_mean": "controls:control_mean",
    "time_away": "answer_and_order_rules:time_away",
    "typed_by_hand": "typing_by_hand:typed_by_hand",
    "rt_median": "times:rt_profile",
    "rt_spread": "times:rt_profile",
    "rt_trial": "times:rt_trial",
    "rt_floor": "times:rt_floor",
    "peer_agreement": "peers:peer_agreement",
    "accuracy_model": "accuracy:accuracy_model",
}
NO_STEP = -1


@dataclass(frozen=True)
class AppliedRule:
    """One rule as it was applied. `waiting` marks the participations that it has yet to judge."""

    rule: Rule
    outcome: RuleOutcome
    sample_before: Sample
    waiting: np.ndarray
    fault: str = ""
    """Why the rule could not run at all."""

    @property
    def has_judged(self) -> bool:
        """Whether the rule judged anyone. Only then may a report say that nobody failed it."""
        return bool((self.outcome.judged & ~self.waiting).any())


class Verdicts:
    """Who is excluded, and by which step, once the given rules have been applied.

    A step in `known` is not worked out again where its rule gets the same sample.
    """

    def __init__(
        self, sample: Sample, rules: Sequence[Rule], context: Context, known: Sequence[AppliedRule] = ()
    ) -> None:
        self.sample, self.steps, self._known = sample, list[AppliedRule](), known
        numbers = {name: number for number, name in enumerate(sample.ids)}
        self.decisions: dict[int, Decision] = {
            numbers[each.participation]: each
            for each in sample.settings.decisions
            if each.participation in numbers
        }
        self.manually_excluded, self.restored = np.zeros((2, len(sample)), bool)
        for number, decision in self.decisions.items():
            (self.manually_excluded if decision.excluded else self.restored)[number] = True
        self.failed_step = np.full(len(sample), NO_STEP)
        """For each participation, the step that failed it first, whatever the researcher decided."""
        self._failed_at = np.full(len(sample), np.inf)
        self._undecided = np.zeros(len(sample), bool)

        if sample.settings.sequential:
            rules = sorted(rules, key=lambda rule: isinstance(rule, FirstPerList))
        for done, rule in enumerate(rules):
            context.progress(done / len(rules), f"Applying {rule.rule}")
            sample = self._apply(rule, sample, record_faults=context.study is not None)
        self._undropped = sample.undropped

    @property
    def excluded(self) -> np.ndarray:
        return self.manually_excluded | ((self.failed_step != NO_STEP) & ~self.restored)

    @property
    def waiting(self) -> np.ndarray:
        """The participations that count for now, while a rule has yet to decide on them."""
        return self._undecided & ~self.excluded & ~self.restored

    @property
    def settled(self) -> np.ndarray:
        """The participations whose verdicts are final, and whose answers no later verdict needs."""
        needed = self._undecided.copy()
        for step in self.steps:
            if step.fault or (isinstance(step.rule, NeedsSample) and step.outcome.rests_on is None):
                return np.zeros(len(self.sample), bool)
            if step.outcome.rests_on is not None:
                needed |= step.outcome.rests_on
        return ~needed

    def excluded_by(self, step: int) -> np.ndarray:
        return (self.failed_step == step) & ~self.manually_excluded & ~self.restored

    def dropped_by(self, step: int) -> list[int]:
        """A row for each trial or chunk that a step dropped from the participations that are kept."""
        rows = np.array(sorted(self.steps[step].outcome.dropped), int)
        rows = rows[~self.excluded[self.sample.number[rows]]]
        parts = self.sample.part[rows]
        went_with_trial = self.sample.is_chunk[rows] & np.isin(self.sample.trial[rows], parts)
        return rows[~pd.Index(parts).duplicated() & ~went_with_trial].tolist()

    def count_dropped(self, step: int) -> tuple[int, int]:
        """How many whole trials a step dropped, and how many single chunks."""
        chunks = self.sample.is_chunk[self.dropped_by(step)]
        return int((~chunks).sum()), int(chunks.sum())

    @property
    def kept_rows(self) -> np.ndarray:
        return ~self.excluded[self.sample.number] & self._undropped

    def _apply(self, rule: Rule, sample: Sample, *, record_faults: bool) -> Sample:
        if isinstance(rule, FirstPerList):
            sample = replace(sample, members=self.failed_step == NO_STEP)
        try:
            outcome, fault = self._judge(rule, sample), ""
        except FlorpError as error:
            # One rule that does not suit a running study must not keep the others from refilling its lists.
            if not record_faults:
                raise FlorpError(
                    error.message.within("The rule {rule} cannot run. {message}", rule=rule.rule)
                ) from None
            outcome, fault = RuleOutcome("", np.zeros(len(sample), bool)), error.message

        decided_at = np.arange(len(sample)) if outcome.decided_at is None else outcome.decided_at
        members = sample.members.copy()
        for each in outcome.failed:
            if decided_at[each] < self._failed_at[each]:
                self.failed_step[each], self._failed_at[each] = len(self.steps), decided_at[each]
        if not (sample.settings.sequential and isinstance(rule, NeedsSample)):
            members[list(outcome.failed)] = False
        undropped = sample.without(outcome.dropped)
        self._undecided |= np.isinf(decided_at)
        self.steps.append(AppliedRule(rule, outcome, sample, np.isinf(decided_at), fault))
        return replace(sample, members=members, undropped=undropped)

    def _judge(self, rule: Rule, sample: Sample) -> RuleOutcome:
        if isinstance(rule, FirstPerList):
            return first_per_list(rule, sample, ~self.excluded, self.waiting)
        for step in self._known:
            before = step.sample_before
            same = (before.members == sample.members).all() and (before.undropped == sample.undropped).all()
            if step.rule is rule and same:
                return step.outcome
        if isinstance(rule, RtTrial | RtFloor):
            # If the researcher keeps a person, that person's rushed trials are still dropped.
            sample = replace(sample, members=sample.members | self.restored)
        judge: Callable[[Any, Sample], RuleOutcome] = resolve_name(f"analysis.validation.{JUDGES[rule.rule]}")
        return judge(rule, sample)
