"""The pairs that a spatial study asks about, chosen to span the scale of earlier ratings."""

import numpy as np
import pandas as pd

from analysis.errors import FlorpError
from analysis.hsp.similarity import Similarities
from analysis.prose import counted

MOST_COMPARISONS = KNOWN_PAIRS = 30
FEWEST_COMPARISONS = 3


def spanning(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """At even steps through the ranks of `true_similarity`, from the lowest to the highest."""
    ranked = rows.sort_values("true_similarity", kind="stable")
    return ranked.iloc[np.linspace(0, len(ranked) - 1, min(count, len(ranked))).round().astype(int)]


def comparisons(similarities: Similarities, verb: str) -> pd.DataFrame:
    """The known verbs, `verb2`, to rate the nonce verb against. The true verb is among them."""
    ratings = similarities.ratings
    partners = {*ratings["second"][ratings["first"] == verb], *ratings["first"][ratings["second"] == verb]}
    rows = pd.DataFrame({"verb1": verb, "verb2": sorted(partners - {verb})}, dtype="str")
    rows["true_similarity"] = similarities.in_either_order(rows["verb1"], rows["verb2"])["z"]
    if len(rows := rows.dropna()) < FEWEST_COMPARISONS:
        raise FlorpError(
            f"The ratings compare '{verb}' with {counted(len(rows), 'other verb')}, and it takes at least "
            f"{FEWEST_COMPARISONS}. Check that they are of the same verbs, and that their study is full."
        )
    chosen = spanning(rows, MOST_COMPARISONS).drop(columns="verb1")
    return pd.concat([chosen, pd.DataFrame({"verb2": [verb], "true_similarity": np.nan})], ignore_index=True)


def known_pairs(similarities: Similarities) -> pd.DataFrame:
    """`verb1` and `verb2`, never a pair in both orders."""
    rated = similarities.ratings[["first", "second"]].drop_duplicates().sort_values(["first", "second"])
    rated = rated[rated["first"] != rated["second"]]
    rated = rated[~pd.Series(map(frozenset, rated.to_numpy()), rated.index).duplicated()]
    rows = rated.assign(true_similarity=similarities.in_both_orders(rated["first"], rated["second"])["z"])
    return spanning(rows.dropna(), KNOWN_PAIRS).rename(columns={"first": "verb1", "second": "verb2"})
