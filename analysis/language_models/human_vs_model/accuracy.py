"""Accuracy, with intervals that treat both the people and the items as samples."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from analysis.describe.intervals import wilson
from analysis.language_models.human_vs_model.answers import MAJORITY, Answers
from analysis.language_models.human_vs_model.respondents import PEOPLE

COLUMNS = ("respondent", "judgments", "stimuli", "accuracy", "ci_low", "ci_high")


def with_majority(answers: Answers) -> pd.DataFrame:
    """Add the majority as one more respondent. It is right where more than half of the people are."""
    votes = answers.people.groupby("stimulus", sort=False).agg(
        item=("item", "first"), share=("value", "mean")
    )
    majority = votes.assign(respondent=MAJORITY, value=(votes["share"] > 0.5).astype(float)).reset_index()
    has_vote = len(votes) and answers.measure == "accuracy"
    return pd.concat([answers.rows, majority], ignore_index=True) if has_vote else answers.rows


def accuracy_table(rows: pd.DataFrame, models: list[str]) -> pd.DataFrame:
    groups = dict(list(rows.groupby("respondent")))
    present = [(name, groups[name]) for name in (PEOPLE, MAJORITY, *models) if name in groups]
    records = [
        (name, len(own), own["stimulus"].nunique(), *share_with_interval(own)) for name, own in present
    ]
    return pd.DataFrame(records, columns=list(COLUMNS))


def share_with_interval(rows: pd.DataFrame) -> tuple[float, float, float]:
    """Wilson's 95% interval, at the sample size that the clustering by item and by person leaves.

    The two jackknife variances are combined as by Cameron, Gelbach and Miller (2011).
    """
    values, share = rows["value"].to_numpy(), float(rows["value"].mean())
    items, people = (pd.factorize(rows[name])[0] for name in ("item", "person"))
    clusters = [items, people] if people.max() > 0 else [items]
    size = fewest = min(each.max() + 1 for each in clusters)
    if fewest < 2:
        return share, np.nan, np.nan
    if 0 < share < 1:
        variances = [_jackknife(values, each) for each in clusters]
        if len(clusters) == 2:
            both = pd.factorize(items * (people.max() + 1) + people)[0]
            variances.append(sum(variances) - _jackknife(values, both))
        size = share * (1 - share) / max(*variances, share * (1 - share) / len(values))
    low, high = wilson(np.array(share), stdtrit(fewest - 1, 0.975) ** 2 / size)
    return share, float(low), float(high)


def _jackknife(values: np.ndarray, cluster: np.ndarray) -> float:
    without = (values.sum() - np.bincount(cluster, values)) / (len(values) - np.bincount(cluster))
    return float(without.var() * (len(without) - 1))
