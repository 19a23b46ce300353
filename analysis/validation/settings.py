"""The settings of `florp analyze validation`."""

from pydantic import Field

from analysis.base import Settings
from analysis.mixed.formula.terms import parse_formula
from analysis.validation.rules import (
    AccuracyModel,
    ControlMean,
    Decision,
    PeerAgreement,
    ReadsAccuracy,
    ReadsAnswers,
    Rule,
    SameAnswer,
)


class ValidationSettings(Settings):
    rules: list[Rule] = Field(default_factory=list)
    """The rules, in the order in which they apply."""
    decisions: list[Decision] = Field(default_factory=list)
    """A researcher's verdicts, which override the rules."""
    sequential: bool | None = None
    """Judge people in the order in which they finish, so that later data never changes a verdict. By
    default on for a study, and off for a file."""
    participant: str = "participant"
    """The column that identifies a person."""
    participation: str | None = None
    """The column that identifies a participation: `participation`, or else the participant's."""
    unit: str | None = None
    """The column that identifies what was judged: `stimulus`, or else `item`."""
    value: str | None = None
    """The column of answers, where that is not `response` (or `option`, for comparing choices)."""
    list_column: str = "list"
    """The column that names the list."""
    position: str | None = None
    """The column that numbers a participation's trials: `position`, or else `trial`."""
    rt: str = "rt_ms"
    """The column of response times, in milliseconds."""

    def columns(self) -> list[str]:
        names = [
            *(self.participant, self.participation, self.unit, self.value, self.list_column, self.position),
            *(self.rt, "participation", "stimulus", "item", "option", "response", "position", "trial"),
            *("kind", "question", "correct", "accept", "response_position", "away_ms", "condition"),
            *("input_events", "pasted_characters", "times_shown"),
        ]
        for rule in self.rules:
            if isinstance(rule, ReadsAnswers):
                names += rule.where
            if isinstance(rule, ReadsAccuracy | SameAnswer | ControlMean):
                names.append(rule.column)
            if isinstance(rule, ControlMean):
                names += rule.minus
            if isinstance(rule, PeerAgreement):
                names.append(rule.value)
            if isinstance(rule, AccuracyModel) and rule.formula:
                names += parse_formula(rule.formula).columns
        return [name for name in dict.fromkeys(names) if name]
