"""A mixed model of how much more often a model is right than a person, on the same stimulus.

The model is linear, as in Masis and Anderson (2021). A language model answers each stimulus once, so on
the logit scale its own variation by item cannot be estimated. In the difference it can.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.base import Progress
from analysis.errors import FlorpError
from analysis.language_models.human_vs_model.answers import Groups
from analysis.language_models.human_vs_model.stimuli import ByStimulus
from analysis.messages import Message
from analysis.mixed.defaults.default_formula import FEW_LEVELS
from analysis.mixed.defaults.simplify import written
from analysis.mixed.fit.fitting import estimate
from analysis.mixed.fit.model import build_model
from analysis.mixed.formula.terms import parse_formula
from analysis.mixed.formula.variables import Coding
from analysis.mixed.inference.marginal_means import adjusted_p
from analysis.mixed.inference.wald import Wald
from analysis.rows.factors import partition_key

SHOWN = ["estimate", "se", "ci_low", "ci_high", "statistic", "df", "p"]


class Difference:
    """The difference between one model's accuracy and people's."""

    def __init__(self, table: ByStimulus, model: str, progress: Progress, notes: list[str]) -> None:
        people = table.answers.people.rename(columns={"person": "participant"})
        rows = people.assign(difference=people["stimulus"].map(table.values[model]) - people["value"])
        self._rows, self._model, self._notes = rows.dropna(subset="difference"), model, notes
        done = 0.2 + 0.8 * table.answers.models.index(model) / len(table.answers.models)
        self._tick = partial(progress, done, f"Fitting the difference for {model}")

    def overall(self) -> dict[str, Any]:
        record, why_not = self._mean(self._rows)
        if why_not:
            self._notes.append(
                Message(
                    "There is no test of the difference for {model}: {why_not}",
                    code="no_difference_test",
                    model=self._model,
                    why_not=why_not,
                )
            )
        return record

    def by_group(self, groups: Groups) -> pd.DataFrame:
        """Each group has its own fit, since accuracies near 50% vary more than those near 100%."""
        fits = [self._mean(rows) for rows in self._split(groups)]
        if reasons := [why_not for _, why_not in fits if why_not]:
            self._notes.append(
                Message(
                    "For {model}, {count} of the {total} groups have no test of the difference. In "
                    "the first, {reason}",
                    code="no_difference_test",
                    model=self._model,
                    count=len(reasons),
                    total=len(groups),
                    reason=reasons[0],
                )
            )
        table = pd.DataFrame([record for record, _ in fits])
        tested = table.dropna(subset="p")
        return table.assign(p_holm=pd.Series(adjusted_p(tested, "holm", len(tested)), tested.index))

    def interaction(self, groups: Groups) -> dict[str, Any]:
        """Test whether the difference is the same in every group."""
        rows = pd.concat(own.assign(group=n) for n, own in enumerate(self._split(groups)))
        each = np.eye(rows["group"].nunique())
        try:
            if not 1 < len(each) < rows["stimulus"].nunique():
                raise FlorpError(
                    "that takes two groups or more, and more stimuli than groups.", code="too_few_groups"
                )
            test = self._fit(rows, "0 + group").joint(each[1:] - each[0])._asdict()
            del test["test"]
        except FlorpError as error:
            self._notes.append(
                error.message.within(
                    "For {model} there is no test of whether the groups differ: {message}", model=self._model
                ).as_severity("warning")
            )
            test = dict.fromkeys(("statistic", "df", "den_df", "p"), np.nan)
        return {"model": self._model, **test}

    def _split(self, groups: Groups) -> Iterator[pd.DataFrame]:
        return (self._rows[self._rows["stimulus"].isin(stimuli)] for stimuli in groups.values())

    def _mean(self, rows: pd.DataFrame) -> tuple[dict[str, Any], str]:
        record: dict[str, Any] = {"model": self._model, "stimuli": rows["stimulus"].nunique()}
        try:
            wald = self._fit(rows, "1")
        except FlorpError as error:
            record |= dict.fromkeys([*SHOWN, "formula"], np.nan) | {"estimate": rows["difference"].mean()}
            return record, error.message
        record |= wald.table(np.eye(1))[SHOWN].iloc[0].to_dict()
        return record | {"formula": written(wald.fit.model.formula)}, ""

    def _fit(self, rows: pd.DataFrame, fixed: str) -> Wald:
        if rows["item"].nunique() < FEW_LEVELS:
            raise FlorpError(
                "the model and people share fewer than {few_levels} items.",
                code="too_few_items",
                few_levels=FEW_LEVELS,
            )
        if rows["difference"].nunique() == 1:
            raise FlorpError("the difference never varies.", code="constant_response")
        rows, coding = _collapse_if_unanimous(rows), Coding(["group"] if "group" in rows else [])
        # Where few people have two answers, their variance can swallow the residual.
        for tried in (rows, rows.assign(participant="all")):
            model = build_model(tried, parse_formula(_formula(tried, fixed)), "gaussian", coding=coding)
            if (fit := estimate(model, tick=self._tick)).converged:
                return Wald(fit, "t")
        raise FlorpError("the fit did not converge.", code="not_converged")


def _collapse_if_unanimous(rows: pd.DataFrame) -> pd.DataFrame:
    """Where people are unanimous on every stimulus there is no residual, so each stimulus is one row."""
    if rows.groupby("stimulus")["difference"].nunique().max() > 1:
        return rows
    return rows.drop_duplicates("stimulus").assign(participant="all")


def _formula(rows: pd.DataFrame, fixed: str) -> str:
    """Include each random effect that has a variance to estimate and groups the rows unlike the others."""
    groups = [["participant"], ["item"], ["stimulus"]]
    if "group" in rows:
        # People and items differ in how much the group matters, and that is the error of its test.
        groups += [["participant", "group"], ["item", "group"]]
    random: dict[bytes, str] = {}
    for columns in groups:
        is_fixed = "group" in columns and rows[columns[0]].nunique() == 1
        if 1 < rows.groupby(columns).ngroups < len(rows) and not is_fixed:
            random.setdefault(partition_key(rows, columns), f" + (1 | {':'.join(columns)})")
    return f"difference ~ {fixed}{''.join(random.values())}"
