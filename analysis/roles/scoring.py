"""Answers beside their gold labels, and the measures of Spaulding et al. (2025), section 4.1."""

import numpy as np
import pandas as pd

from analysis.roles.labels import OF_ARGUMENT, OF_PREDICATE, STEPS, UNIT, Labels
from analysis.roles.predicates import CORE, PREDICATE, ROLE, SENSE, SPANS
from analysis.roles.properties import INAPPLICABLE, SPR2_NAMES, TRUE

MODES = ("false", "skip")
ANSWERED = "answered"


def is_listed(wanted: pd.Series, answers: pd.Series) -> list[bool]:
    return [str(one) in each.split("; ") for one, each in zip(wanted, answers, strict=True)]


def scored_roles(labels: Labels, gold: pd.DataFrame) -> pd.DataFrame:
    """A row for each core argument that was put to each respondent, with `right`, and `exact` if there were
    earlier steps. An argument that someone failed to find is wrong."""
    core = gold[(gold["question"] == ROLE) & gold["gold"].str.fullmatch(CORE)][[*OF_ARGUMENT, "gold"]]
    senses, found = labels.of(SENSE), labels.of(PREDICATE)
    # The pipeline has a row for each argument that it misses. People have rows only for those they mark.
    unmarked = senses.loc[~senses["who"].isin(found["who"]), ["who", *OF_PREDICATE]].merge(core)
    rows = pd.concat([labels.of(ROLE).merge(core), unmarked]).drop_duplicates(["who", *OF_ARGUMENT])
    rows = rows.fillna({"value": "", "outcome": ANSWERED, "reply": ""}).reset_index(drop=True)
    rows["right"] = rows["value"] == rows["gold"]

    def look_up(step: pd.DataFrame, column: str, keys: list[str]) -> pd.Series:
        return rows[keys].merge(step[[*keys, column]].drop_duplicates(keys), how="left")[column]

    def step_found(step: str, wanted: pd.Series) -> pd.Series:
        said = look_up(labels.of(step), "value", ["who", *OF_PREDICATE]).fillna(wanted)
        return pd.Series(is_listed(wanted, said), dtype=bool)

    sense = look_up(senses, "value", ["who", *OF_PREDICATE])
    gold_sense = look_up(gold[gold["question"] == SENSE], "gold", OF_PREDICATE)
    exact = rows["right"] & (sense == gold_sense)
    exact &= step_found(PREDICATE, rows["predicate"].astype("str")) & step_found(SPANS, rows["span"])
    had_steps = rows["who"].isin([*senses["who"], *found["who"]]) & gold_sense.notna()
    return rows.assign(exact=exact.astype(float).where(had_steps), question=ROLE)


def scored_senses(labels: Labels, gold: pd.DataFrame) -> pd.DataFrame:
    rows = labels.of(SENSE).merge(gold, on=UNIT)
    return rows.assign(right=rows["value"] == rows["gold"])


def scored_properties(labels: Labels, gold: pd.DataFrame, mode: str) -> pd.DataFrame:
    """Add `truth` and `said`. Where a reply must count as wrong, `said` is the opposite of `truth`."""
    said, known = labels.properties, gold[~gold["question"].isin(STEPS)]
    rows = said.assign(property=said["question"], question=said["question"].replace(SPR2_NAMES)).merge(known)
    is_wrong = rows["value"] == ""
    if mode == "skip":
        is_wrong |= rows["value"] == INAPPLICABLE
    truth = rows["gold"] == TRUE
    rows = rows.assign(truth=truth, said=(rows["value"] == TRUE).mask(is_wrong, ~truth))
    rows = rows.assign(right=rows["said"] == truth, question=rows["property"])
    return rows[rows["gold"] != INAPPLICABLE] if mode == "skip" else rows


def f1_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Score each respondent on each property. F1 is undefined if it is never true and never said to be."""
    counts = rows.assign(n=1, hits=rows["truth"] & rows["said"], true=rows["truth"], predicted=rows["said"])
    table = counts.groupby(["who", "property"], sort=False)[["n", "true", "predicted", "hits"]].sum()
    return with_f1(table).reset_index()


def with_f1(counts: pd.DataFrame) -> pd.DataFrame:
    def share(top: pd.Series, bottom: pd.Series) -> pd.Series:
        return top / bottom.where(bottom > 0, np.nan)

    hits, true, predicted = counts["hits"], counts["true"], counts["predicted"]
    return counts.assign(
        precision=share(hits, predicted), recall=share(hits, true), f1=share(2 * hits, true + predicted)
    )


def f1_averages(table: pd.DataFrame) -> pd.DataFrame:
    """Average F1 for each respondent. The macro average is over the properties that have an F1."""
    groups = table.groupby("who", sort=False)
    micro = with_f1(groups[["n", "true", "predicted", "hits"]].sum())
    return pd.DataFrame({"n": micro["n"], "micro_f1": micro["f1"], "macro_f1": groups["f1"].mean()})


def majority_answers(rows: pd.DataFrame) -> pd.DataFrame:
    """Make the baseline: answer each property with its commoner value among the scored cases."""
    return rows.assign(said=rows.groupby(["who", "property"])["truth"].transform("mean") > 0.5)
