"""The result of validation: its tables, summary and warnings."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.base import Context
from analysis.columns import as_numbers, is_numeric
from analysis.messages import Message, joined
from analysis.prose import counted
from analysis.references import cite
from analysis.results import Figure, Result
from analysis.validation.defaults import with_defaults
from analysis.validation.flow import draw_flow, flow_size
from analysis.validation.paragraph import write_paragraph
from analysis.validation.rules import Fenced, PeerAgreement, ReadsAnswers
from analysis.validation.sample import Sample
from analysis.validation.sensitivity import with_and_without
from analysis.validation.settings import ValidationSettings
from analysis.validation.verdicts import NO_STEP, AppliedRule, Verdicts

RESEARCHER = "researcher"


def run(table: pd.DataFrame, settings: ValidationSettings, context: Context) -> Result:
    sample = Sample.of(table, with_defaults(settings, table, context.study))
    rules = sample.settings.rules
    verdicts = Verdicts(sample, rules, context)
    people, counts = participation_table(verdicts), _counts(verdicts)
    trials = excluded_trial_table(verdicts, with_rows=context.study is None)
    excluded = people.loc[verdicts.excluded, ["participation", "rule", "value", "reason"]]
    wholly_excluded = pd.Series(verdicts.excluded).groupby(people["participant"]).all()
    result = Result(
        summary={
            "participations": len(sample),
            "excluded": len(excluded),
            "kept": len(sample) - len(excluded),
            "participants": people["participant"].nunique(),
            "participants_excluded": int(wholly_excluded.sum()),
            "restored": int((verdicts.restored & (verdicts.failed_step != NO_STEP)).sum()),
            "waiting": int(verdicts.waiting.sum()),
            "waiting_rules": list(counts["rule"][counts["waiting"] > 0]),
            "judgments": len(sample.table),
            "excluded_trials": int(counts["excluded_trials"].sum()),
            **(
                {"excluded_chunks": int(counts["excluded_chunks"].sum())}
                if "excluded_chunks" in counts
                else {}
            ),
            "judgments_kept": int(verdicts.kept_rows.sum()),
        },
        tables={
            "counts": counts,
            "excluded": excluded.reset_index(drop=True),
            "excluded_trials": trials,
            "participations": people,
        },
        warnings=_warnings(verdicts),
        references=cite(
            tukey1977=any(isinstance(each, Fenced) and getattr(each, "min", None) is None for each in rules)
        ),
        settings=sample.settings.model_dump(mode="json"),
    )
    caption = "Participations left after each rule."
    result.figures["flow"] = Figure(
        caption, partial(draw_flow, counts=counts, total=len(sample), noun=sample.noun()), flow_size(counts)
    )
    if any(step.outcome.pairs is not None for step in verdicts.steps):
        others = [rule for rule in rules if not isinstance(rule, PeerAgreement)]
        without = Verdicts(sample, others, context, verdicts.steps)
        people["excluded_without_agreement"] = without.excluded.astype(int)
        result.tables |= with_and_without(verdicts, without)
    result.paragraph = write_paragraph(verdicts, result.tables.get("with_and_without_agreement"))
    return result


def participation_table(verdicts: Verdicts) -> pd.DataFrame:
    rows: list[tuple[Any, ...]] = []
    for number, (name, step) in enumerate(zip(verdicts.sample.ids, verdicts.failed_step, strict=True)):
        rule = None if step == NO_STEP else verdicts.steps[step].rule.rule
        if decision := verdicts.decisions.get(number):
            rows.append((name, RESEARCHER, np.nan, decision.reason, rule))
        elif rule:
            rows.append((name, rule, *verdicts.steps[step].outcome.failed[number], None))
        else:
            rows.append((name, None, np.nan, None, None))
    table = pd.DataFrame(rows, columns=["participation", "rule", "value", "reason", "overrides"])
    table.insert(
        1, "verdict", np.select([verdicts.excluded, verdicts.waiting], ["excluded", "waiting"], "kept")
    )
    table.insert(1, "participant", verdicts.sample.participants())
    return table.astype({"rule": "str", "value": float, "reason": "str", "overrides": "str"})


def excluded_trial_table(verdicts: Verdicts, *, with_rows: bool) -> pd.DataFrame:
    sample = verdicts.sample
    dropped = sorted(
        (row, step.rule.rule, *step.outcome.dropped[row])
        for index, step in enumerate(verdicts.steps)
        for row in verdicts.dropped_by(index)
    )
    table = pd.DataFrame(dropped, columns=["row", "rule", "value", "reason"]).astype({"value": float})
    rows = table.pop("row").to_numpy(int)
    table.insert(0, "participation", sample.ids[sample.number[rows]])
    table.insert(1, "position", _positions(sample, rows).array)
    if sample.is_chunk.any():
        for place, name in enumerate(("question", "element"), 2):
            table.insert(place, name, sample.answers(name).iloc[rows].where(sample.is_chunk[rows]).array)
    return table.assign(row=sample.table.index[rows]) if with_rows else table


def _positions(sample: Sample, rows: np.ndarray) -> pd.Series:
    if sample.settings.position is None:
        return (pd.Series(sample.number).groupby(sample.number).cumcount() + 1).iloc[rows]
    positions = sample.text(sample.settings.position).iloc[rows]
    return as_numbers(positions).convert_dtypes() if is_numeric(positions) else positions


def _counts(verdicts: Verdicts) -> pd.DataFrame:
    rows: list[tuple[Any, ...]] = [
        (
            step.rule.rule,
            verdicts.excluded_by(index).sum(),
            *verdicts.count_dropped(index),
            (step.waiting & verdicts.waiting).sum(),
            _unjudged(step, verdicts).sum(),
            step.outcome.low,
            step.outcome.high,
        )
        for index, step in enumerate(verdicts.steps)
    ]
    if verdicts.manually_excluded.any():
        rows.append((RESEARCHER, verdicts.manually_excluded.sum(), 0, 0, 0, 0, None, None))
    whole = ["excluded", "excluded_trials", "excluded_chunks", "waiting", "not_judged"]
    table = pd.DataFrame(rows, columns=["rule", *whole, "low", "high"])
    table = table.astype(dict.fromkeys(whole, int) | {"low": float, "high": float})
    table.insert(2, "remaining", len(verdicts.sample) - table["excluded"].cumsum())
    return table if verdicts.sample.is_chunk.any() else table.drop(columns="excluded_chunks")


def _unjudged(step: AppliedRule, verdicts: Verdicts) -> np.ndarray:
    return step.sample_before.members & ~step.outcome.judged & ~step.waiting & ~verdicts.excluded


def _warnings(verdicts: Verdicts) -> list[str]:
    sample = verdicts.sample
    warnings: list[str] = []
    if not verdicts.steps:
        warnings.append(
            Message(
                "There are no rules, so nobody was checked. List some under {key validation} or {key rules}.",
                code="no_rules",
            )
        )
    for step in verdicts.steps:
        name, outcome = step.rule.rule, step.outcome
        unjudged = sample.ids[_unjudged(step, verdicts)]
        if step.fault:
            warnings.append(
                Message("{name} could judge nobody. {fault}", code="rule_failed", name=name, fault=step.fault)
            )
        elif len(unjudged) and not (outcome.judged | step.waiting).any():
            hint = sample.misspelt(step.rule) if isinstance(step.rule, ReadsAnswers) else ""
            fault = Message(
                "{name} could judge nobody, as it needs {needs}.",
                code="rule_judged_nobody",
                name=name,
                needs=outcome.needs,
            )
            warnings.append(joined([fault, hint]) if hint else fault)
        elif len(unjudged):
            some = ", ".join(unjudged[:5]) + (", …" if len(unjudged) > 5 else "")
            warnings.append(
                Message(
                    "{name} let {participations} pass unjudged ({some}), as it needs {needs}.",
                    code="unjudged",
                    name=name,
                    participations=counted(len(unjudged), "participation"),
                    some=some,
                    needs=outcome.needs,
                )
            )
        if waiting := int((step.waiting & verdicts.waiting).sum()):
            warnings.append(
                Message(
                    "{name} has yet to judge {participations}, kept for now. It waits for {awaits}.",
                    code="rule_waits",
                    name=name,
                    participations=counted(waiting, "participation"),
                    awaits=outcome.awaits,
                )
            )
        warnings += outcome.warnings
    known = set(sample.ids)
    decided = (each.participation for each in sample.settings.decisions)
    if unknown := [name for name in decided if name not in known]:
        warnings.append(
            Message(
                "These participations have a decision, but are not in the table: {unknown}.",
                code="unknown_decisions",
                unknown=", ".join(unknown),
            )
        )
    return warnings
