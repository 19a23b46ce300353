"""Comparisons by stimulus: how well the respondents correlate, and where they differ."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.agreement.reliability import split_half
from analysis.language_models.human_vs_model.answers import Answers
from analysis.language_models.human_vs_model.respondents import PEOPLE
from analysis.messages import Message

ALL_MODELS = "mean of the models"
FEWEST_ITEMS = 4
LEAST_SHARED = 0.9
"""A ceiling needs two people's answers to at least this share of the stimuli."""
Z_95 = 1.959963984540054


class ByStimulus:
    """Tables with a row for each stimulus, and a column for people and for each model."""

    def __init__(self, answers: Answers) -> None:
        self.answers = answers
        groups = answers.rows.groupby(["stimulus", "respondent"])
        names = [PEOPLE, *answers.models] if len(answers.people) else answers.models
        self.values, self.strengths, self.counts = (
            table.unstack().reindex(index=answers.cells.index, columns=names)
            for table in (groups["value"].mean(), groups["strength"].mean(), groups.size())
        )
        self.items = answers.rows.groupby("stimulus")["item"].first().reindex(answers.cells.index)

    @cached_property
    def comparable(self) -> pd.DataFrame:
        """Ratings and log-probabilities have different scales, and so become z scores."""
        strengths = self.strengths
        if self.answers.measure != "rating":
            return strengths
        return (strengths - strengths.mean()) / strengths.std()

    def correlations(self, notes: list[str], seed: int) -> pd.DataFrame:
        models, table = self.answers.models, self.strengths
        pairs = list(combinations(table, 2))
        if len(models) > 1 and PEOPLE in table:
            table = table.assign(**{ALL_MODELS: self.comparable[models].mean(axis="columns", skipna=False)})
            pairs.insert(len(models), (PEOPLE, ALL_MODELS))
        records = []
        for first, second in pairs:
            both = table[[first, second]].dropna()
            items, record = self.items[both.index].nunique(), {"first": first, "second": second}
            figures = dict.fromkeys(("spearman", "ci_low", "ci_high", "pearson"), np.nan)
            if items < FEWEST_ITEMS:
                notes.append(
                    Message(
                        "{first} and {second} have no correlation: they share under {fewest_items} items.",
                        code="undefined_correlation",
                        first=first,
                        second=second,
                        fewest_items=FEWEST_ITEMS,
                    )
                )
            elif flat := [name for name in both if both[name].nunique() == 1]:
                notes.append(
                    Message(
                        "{first} and {second} have no correlation: all stimuli are alike for {flat}.",
                        code="undefined_correlation",
                        first=first,
                        second=second,
                        flat=flat[0],
                    )
                )
            else:
                rho = both.corr("spearman").iloc[0, 1]
                figures = dict(
                    zip(figures, (rho, *_interval(rho, items), both.corr().iloc[0, 1]), strict=True)
                )
            ceiling = np.nan
            if first == PEOPLE and not np.isnan(figures["spearman"]):
                ceiling = self.ceiling(both.index, seed, notes)
            records.append(record | {"stimuli": len(both)} | figures | {"ceiling": ceiling})
        return pd.DataFrame(records)

    def ceiling(self, stimuli: pd.Index, seed: int, notes: list[str]) -> float:
        """The Spearman correlation with people's means that knowing their true means would give."""
        people = self.answers.people[self.answers.people["stimulus"].isin(stimuli)]
        values = people.groupby(["person", "stimulus"])["value"].mean()
        person, stimulus = (pd.factorize(values.index.get_level_values(level))[0] for level in (0, 1))
        if self.answers.measure == "agreement":
            cause = "each person is scored against the others, so two halves of them are not independent"
        elif (np.bincount(stimulus) >= 2).mean() < LEAST_SHARED:
            cause = "too many stimuli were answered by only one person"
        elif np.isnan(ceiling := split_half(person, stimulus, values.to_numpy(), seed, "spearman").ceiling):
            cause = "two halves of the people do not correlate positively"
        else:
            return ceiling
        note = Message(
            "There is no ceiling, because {cause}.", code="no_ceiling", severity="note", cause=cause
        )
        notes += [] if note in notes else [note]
        return np.nan

    def means(self, stimuli: pd.Index) -> pd.DataFrame:
        own = self.strengths.loc[stimuli]
        columns = {"stimuli": own.count(), "mean": own.mean(), "mean_z": self.comparable.loc[stimuli].mean()}
        return pd.DataFrame(columns).rename_axis("respondent").reset_index()

    def failures(self, stimuli: pd.Index) -> pd.DataFrame:
        """People fail a stimulus unless more than half of them are right."""
        records = []
        for model in self.answers.models:
            both = self.values.loc[stimuli, [PEOPLE, model]].dropna()
            people, own = (both[name] <= 0.5 for name in both)
            records.append(
                {
                    "model": model,
                    "stimuli": len(both),
                    "neither_fails": int((~people & ~own).sum()),
                    "only_people_fail": int((people & ~own).sum()),
                    "only_model_fails": int((~people & own).sum()),
                    "both_fail": int((people & own).sum()),
                    "both_by_chance": people.sum() * own.sum() / len(both) if len(both) else 0.0,
                }
            )
        return pd.DataFrame(records)

    def gaps(self, count: int) -> pd.DataFrame:
        return self._with_cells(pd.concat(self._gaps(count)))

    def _gaps(self, count: int) -> Iterator[pd.DataFrame]:
        higher = "rated_higher_by" if self.answers.measure == "rating" else "easier_for"
        for model in self.answers.models:
            table = self._people_and_model(model).assign(gap=self.comparable[model] - self.comparable[PEOPLE])
            # Among equal gaps, those that rest on more people come first.
            table = table.sort_values("people_asked", ascending=False, kind="stable")
            for side, largest in (
                (PEOPLE, table[table["gap"] < 0].nsmallest(count, "gap")),
                ("the model", table[table["gap"] > 0].nlargest(count, "gap")),
            ):
                yield largest.assign(**{higher: side})

    def table(self) -> pd.DataFrame:
        """A row for each stimulus and respondent."""
        stacked = {"judgments": self.counts, self.answers.measure: self.values}
        if self.answers.measure == "accuracy":
            stacked["probability"] = self.strengths.drop(columns=PEOPLE, errors="ignore")
        table = pd.DataFrame({name: each.stack() for name, each in stacked.items()}).dropna(
            subset="judgments"
        )
        table = table.astype({"judgments": int}).reset_index("respondent")
        return self._with_cells(table, self.answers.by)

    def _people_and_model(self, model: str) -> pd.DataFrame:
        columns = {"model": model, "people_asked": self.counts[PEOPLE].fillna(0).astype(int)}
        return pd.DataFrame(
            columns | {"of_people": self.strengths[PEOPLE], "of_model": self.strengths[model]}
        )

    def _with_cells(self, table: pd.DataFrame, names: list[str] | None = None) -> pd.DataFrame:
        cells = self.answers.cells.loc[table.index, slice(None) if names is None else names]
        table = table.rename_axis("stimulus").reset_index()
        return pd.concat([table, without_name_clashes(cells, table).reset_index(drop=True)], axis="columns")


def without_name_clashes(cells: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Rename the item columns whose names the table already uses."""
    return cells.rename(columns=lambda name: f"item_{name}" if name in table else name)


def _interval(rho: float, items: int) -> tuple[float, float]:
    """Use Bonett and Wright's (2000) interval. An item's versions are not independent, so they count once."""
    with np.errstate(divide="ignore"):
        centre, reach = np.arctanh(np.clip(rho, -1, 1)), Z_95 * np.sqrt((1 + rho**2 / 2) / (items - 3))
    return float(np.tanh(centre - reach)), float(np.tanh(centre + reach))
