"""What was chosen from what was offered, where each item has its own choices."""

from itertools import combinations

import pandas as pd

from analysis.columns import as_labels, as_numbers, first_present, is_numeric
from analysis.describe.intervals import clustered_mean
from analysis.describe.judgments import Judgments
from analysis.rows.subsets import offered_columns


def choice_tables(judgments: Judgments) -> dict[str, pd.DataFrame]:
    frame = judgments.frame
    rows = judgments.subset.rows.loc[frame.index]
    tables = {}
    if first_present(rows, "response_position") and is_numeric(rows["response_position"]):
        places = as_numbers(rows["response_position"]).dropna().astype(int)
        if len(places):
            counts = places.value_counts().sort_index().rename_axis("response_position")
            tables["positions"] = pd.DataFrame({"n": counts, "share": counts / len(places)}).reset_index()
    by_chance = is_numeric(rows["response"]) and not judgments.subset.is_choice
    if by_chance or not (columns := offered_columns(rows, "response")):
        return tables
    chosen = as_labels(rows["response"])
    offered = [as_labels(rows[name]) for name in columns]
    choices = pd.concat(offered, ignore_index=True)
    picked = pd.concat([(cells == chosen).astype(float) for cells in offered], ignore_index=True)
    people = pd.concat([frame["participant"]] * len(offered), ignore_index=True)
    items = pd.concat([frame["item"]] * len(offered), ignore_index=True) if "item" in frame else None
    shares = clustered_mean(picked, choices, people, True, items).drop(columns=["participants", "over_items"])
    shares = shares.rename(columns={"n": "offered", "mean": "share"})
    shares.insert(1, "chosen", picked.groupby(choices).sum().astype(int))
    tables["choices"] = shares.sort_values("share", ascending=False, kind="stable").reset_index(
        names="choice"
    )
    if len(offered) == 3 and not judgments.scored:
        tables["similarity"] = _similarity(offered, chosen)
    return tables


def _similarity(offered: list[pd.Series], chosen: pd.Series) -> pd.DataFrame:
    """For two choices that were offered together, how often the third was picked as the odd one out."""
    trials = pd.concat(
        pd.DataFrame(
            {
                "choice_1": one.where(one <= other, other),
                "choice_2": other.where(one <= other, one),
                "kept": (one != chosen) & (other != chosen),
            }
        )[one.notna() & other.notna()]
        for one, other in combinations(offered, 2)
    )
    pairs = trials.groupby(["choice_1", "choice_2"])["kept"]
    return pairs.agg(offered="size", neither_chosen="sum", share="mean").reset_index()
