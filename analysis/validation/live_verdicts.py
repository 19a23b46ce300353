"""The verdicts of a running study, without the report on them."""

from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.participants.columns import with_participant_columns
from analysis.pydantic_faults import parse
from analysis.rows.rows_to_analyse import plain_table
from analysis.validation.defaults import with_defaults
from analysis.validation.run import excluded_trial_table, participation_table
from analysis.validation.sample import Sample
from analysis.validation.settings import ValidationSettings
from analysis.validation.verdicts import Verdicts


class Verdict(NamedTuple):
    excluded: bool
    exclusion_reason: str
    excluded_trials: dict[str, str]
    """The reason for each dropped trial by its position, and for each chunk by position/question/element."""
    is_settled: bool
    """Whether the verdict is final, and no later verdict needs this participation's answers."""


class Judged(NamedTuple):
    verdicts: dict[int, Verdict]
    has_a_fault: bool
    """Whether a rule could not run at all."""


def judge_finishers(table: pd.DataFrame, everyone: pd.DataFrame, context: Context) -> Judged:
    """The verdict on each participation in `table`.

    `everyone` is empty, or has a row for each finisher in the order of finishing, with the text columns
    `participation`, `participant`, `list` and `excluded`. Finishers not in `table` only fill quotas.
    """
    assert context.study
    asked = set(table["participation"].unique())
    settled = everyone[~everyone["participation"].isin(asked)]
    supplied = dict(context.study.settings["validation"])
    known = zip(settled["participation"], settled["excluded"], strict=True)
    supplied["decisions"] = [
        *supplied["decisions"],
        *(
            {"participation": name, "excluded": excluded == "1", "reason": "settled"}
            for name, excluded in known
        ),
    ]
    if len(settled):
        table = pd.concat([table, settled.assign(kind="questionnaire", position="0")], ignore_index=True)
        place = pd.Index(everyone["participation"]).get_indexer(pd.Index(table["participation"]))
        table = table.iloc[place.argsort(kind="stable")].reset_index(drop=True)
    settings, table = parse(ValidationSettings, supplied), plain_table(table, [], [])
    # A column that cannot be worked out is left to its rule, which reports it and stops no other.
    with suppress(FlorpError):
        table = with_participant_columns(table, settings.named_columns(), context.study, [], True)
    sample = Sample.of(table, with_defaults(settings, table, context.study))
    verdicts = Verdicts(sample, sample.settings.rules, context)

    found: dict[int, Verdict] = {}
    people = participation_table(verdicts).assign(excluded=verdicts.excluded, settled=verdicts.settled)
    for row in people[people["participation"].isin(asked)].to_dict("records"):
        reason = f"{row['rule']}: {row['reason']}" if row["excluded"] else ""
        found[int(row["participation"])] = Verdict(row["excluded"], reason, {}, row["settled"])
    for row in excluded_trial_table(verdicts, with_rows=False).to_dict("records"):
        trials = found[int(row["participation"])].excluded_trials
        key = str(int(row["position"]))
        if pd.notna(row.get("element")):
            key += f"/{'' if pd.isna(row['question']) else row['question']}/{row['element']}"
        trials[key] = f"{row['rule']}: {row['reason']}"
    return Judged(found, any(step.fault for step in verdicts.steps))
