"""Mean times and accuracy by condition."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from analysis.describe.intervals import clustered_mean
from analysis.reading_times.chunk_times import ChunkTimes
from analysis.reading_times.regions import Regions

ACCURACY = ["measure", "region", "condition", "n", "accuracy", "ci_low", "ci_high"]


def mean_times(times: pd.DataFrame, regions: list[str], conditions: list[str]) -> pd.DataFrame:
    """By region and condition: the mean, its 95% interval within participants, and the geometric mean."""
    keys = ["region", "condition"]
    means = times.assign(log=np.log(times["rt_ms"])).groupby(keys)
    table = means.agg(
        n=("rt_ms", "size"),
        participants=("participant", "nunique"),
        mean_ms=("rt_ms", "mean"),
        geometric_mean_ms=("log", "mean"),
    )
    table["geometric_mean_ms"] = np.exp(table["geometric_mean_ms"])
    spread = _deviations(times).groupby(keys).agg(["sem", "count"])
    reach = spread["sem"] * stdtrit(spread["count"] - 1, 0.975)
    table.insert(3, "ci_low", table["mean_ms"] - reach)
    table.insert(4, "ci_high", table["mean_ms"] + reach)
    wanted = pd.MultiIndex.from_product([regions, conditions], names=keys)
    return table.reindex(wanted[wanted.isin(table.index)]).reset_index()


def _deviations(times: pd.DataFrame) -> pd.Series:
    """People's condition means, less what each person's have in common (Cousineau 2005; Morey 2008).

    Where most people have one condition, their means are left as they are.
    """
    means = times.groupby(["region", "condition", "participant"])["rt_ms"].mean()
    # Without the conditions' means, a person who lacks a condition is not shifted by its effect.
    centred = means - means.groupby(["region", "condition"]).transform("mean")
    own = centred.groupby(["region", "participant"])
    count = own.transform("size")
    within = (centred - own.transform("mean")) * np.sqrt(count / (count - 1).where(count > 1))
    return within.where(count.groupby("region").transform("median") > 1, centred)


def accuracy(chunk_times: ChunkTimes, regions: Regions, kept: pd.Series) -> pd.DataFrame:
    """The share of right answers and of right choices, among all the targets of the people who are kept."""
    chunks = chunk_times.chunks
    counts = chunks["participant"].isin(chunks["participant"][kept]) & chunks["is_target"]
    chunks = chunks[counts & ~chunks["excluded"] & ~chunks["repeat"]]

    def measures() -> Iterator[tuple[str, str | None, pd.DataFrame]]:
        trials = chunks.drop_duplicates("trial")
        yield "questions", None, trials.assign(value=trials["right"] / trials["asked"])
        if chunk_times.is_maze:
            choices = chunks[chunks["element"] > 1].assign(value=chunks["choice"])
            yield "choices", None, choices
            for name in regions.tested:
                inside = regions.members["chunk"][regions.members["region"] == name]
                yield "choices", name, choices[choices.index.isin(inside)]

    tables = []
    for measure, region, rows in measures():
        if rows["value"].notna().any():
            table = clustered_mean(rows["value"], rows["condition"], rows["participant"], True, rows["item"])
            table = table.loc[[name for name in chunk_times.conditions if name in table.index]]
            tables.append(
                table.assign(measure=measure, region=region, condition=table.index, accuracy=table["mean"])
            )
    return pd.concat(tables, ignore_index=True)[ACCURACY] if tables else pd.DataFrame(columns=ACCURACY)
