"""The pairs that a spatial study asks about, chosen to span the scale of earlier ratings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.errors import FlorpError
from analysis.hsp.similarity import Similarities
from analysis.prose import counted, listed

MOST_COMPARISONS = KNOWN_PAIRS = 30
FEWEST_COMPARISONS = 3


def spanning(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """Pick rows at even steps through the ranks of `true_similarity`, from lowest to highest."""
    ranked = rows.sort_values("true_similarity", kind="stable")
    return ranked.iloc[np.linspace(0, len(ranked) - 1, min(count, len(ranked))).round().astype(int)]


def comparisons(similarities: Similarities, verbs: Sequence[str], notes: list[str]) -> pd.DataFrame:
    """For each true `verb`, choose the verbs (`verb2`) to rate the nonce verb against, itself included."""
    rated = {verb: _rated_against(similarities, verb) for verb in verbs}
    if few := [verb for verb in verbs if len(rated[verb]) < FEWEST_COMPARISONS]:
        counts = listed([f"'{verb}' with {counted(len(rated[verb]), 'other verb')}" for verb in few[:5]])
        why = (
            f"The ratings compare {counts}, and it takes at least {FEWEST_COMPARISONS}. Check that they are "
            "of the same verbs and that their study is full, or choose the known verbs from other ratings."
        )
        if len(few) == len(verbs):
            raise FlorpError(why)
        notes.append(f"Left out {counted(len(few), 'true verb')}. {why}")
    chosen = []
    for verb in (verb for verb in verbs if verb not in few):
        itself = pd.DataFrame({"verb": [verb], "verb2": [verb], "true_similarity": np.nan})
        chosen += [spanning(rated[verb], MOST_COMPARISONS), itself]
    return pd.concat(chosen, ignore_index=True)


def _rated_against(similarities: Similarities, verb: str) -> pd.DataFrame:
    ratings = similarities.ratings
    partners = {*ratings["second"][ratings["first"] == verb], *ratings["first"][ratings["second"] == verb]}
    rows = pd.DataFrame({"verb": verb, "verb2": sorted(partners - {verb})}, dtype="str")
    rows["true_similarity"] = similarities.in_either_order(rows["verb"], rows["verb2"])["z"]
    return rows.dropna()


def known_pairs(similarities: Similarities) -> pd.DataFrame:
    """Choose pairs of known verbs, as `verb1` and `verb2`. No pair occurs in both orders."""
    rated = similarities.ratings[["first", "second"]].drop_duplicates().sort_values(["first", "second"])
    rated = rated[rated["first"] != rated["second"]]
    rated = rated[~pd.Series(map(frozenset, rated.to_numpy()), rated.index).duplicated()]
    rows = rated.assign(true_similarity=similarities.in_both_orders(rated["first"], rated["second"])["z"])
    return spanning(rows.dropna(), KNOWN_PAIRS).rename(columns={"first": "verb1", "second": "verb2"})
