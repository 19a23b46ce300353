"""The count models of White (2015), chapters 3 and 5, on simulated data and two small corpora."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import florp
from replications import known_features
from replications.subject import Figure, read

# Model-labelled, after the dissertation's representationals and preferentials. Each occurs 10 times or more.
LIKE_THINK = ["think", "believe", "bet", "forget", "guess", "hear", "know", "remember", "say", "see"]
LIKE_THINK += ["suppose", "tell", "understand"]
LIKE_WANT = ["want", "let", "like", "love", "need", "try"]
VERBS = LIKE_THINK + LIKE_WANT


def replicate(shared: Path) -> Iterator[Figure]:
    for count in (3, 5):
        data = known_features.simulated_counts(verbs=60, frames=12 * count, count=count, seed=count)
        yield from known_features.recovery("bootstrapping", data, min_count=1, curve=0)

    table = known_features.count_table(known_features.TINY_COUNTS).replace("v000", "ASSERT")
    tiny = florp.analyze(
        "bootstrapping", table, features=2, main_clauses=True, min_count=1, curve=0, chains=24, sweeps=2500
    )
    exact = known_features.exact_counts(known_features.TINY_COUNTS, 2, True, 2**18)
    for line in tiny.tables["features"].query("row != 'ASSERT'").to_dict("records"):
        verb, feature = int(line["row"][1:]), line["feature"]
        name = f"Enumeration: verb {verb} has feature {feature}"
        yield Figure(name, exact.features[verb, feature - 1], line["probability"], 0.03, 3)

    path = shared / "data" / "white2015" / "gleason_verb_frame_counts.csv"
    for name, verbs in (("All verbs", []), (f"The {len(VERBS)} verbs alone", VERBS)):
        for main_clauses in (False, True):
            result = florp.analyze(
                "bootstrapping",
                path,
                features=2,
                verbs=verbs,
                main_clauses=main_clauses,
                curve=0,
                sweeps=2000,
            )
            yield _separation(f"{name}, {'with' if main_clauses else 'without'} ASSERT", result.tables)
    counts = read(path).astype({"count": int})
    tensed = counts["count"].where(counts["embtense"] == "TENSED", 0).groupby(counts["verb"]).sum()
    share = (tensed / counts.groupby("verb")["count"].sum())[VERBS]
    yield Figure("No model, the share of tensed complements: AUC", None, _areas(share.to_numpy()), digits=2)

    corpus = shared / "data" / "streusle" / "v4.7.1" / "streusle.ud_train.rebuilt.conllulex.gz"
    result = florp.analyze("bootstrapping", corpus, features=2, main_clauses=True, curve=0)
    yield Figure(
        f"STREUSLE: verbs with ASSERT's feature, of {result.summary['verbs']}",
        None,
        result.summary["verbs_like_assert"],
        note=result.tables["overview"]["rows"][0],
    )


def _separation(name: str, tables: dict[str, pd.DataFrame]) -> Figure:
    """By ASSERT's feature, or else by the better of the two, whichever way it points."""
    chances = tables["features"].pivot_table("probability", "row", "feature")
    own = chances.loc[VERBS].to_numpy()
    best = 0 if "ASSERT" in chances.index else np.abs(_areas(own) - 0.5).argmax()
    think, want = (
        ", ".join(verb for verb in verbs if chances.loc[verb, best + 1] > 0.5) or "none"
        for verbs in (LIKE_THINK, LIKE_WANT)
    )
    note = f"With that feature, like think: {think}. Like want: {want}."
    rhat = tables["convergence"]["rhat_max"].max()
    return Figure(f"{name}: AUC", None, _areas(own[:, best]), digits=2, note=f"{note} R-hat {rhat:.2f}.")


def _areas(values: np.ndarray) -> Any:
    """How often a verb like think has a higher value than a verb like want. Chance is a half."""
    first = len(LIKE_THINK)
    return (rankdata(values, axis=0)[:first].mean(axis=0) - (first + 1) / 2) / len(LIKE_WANT)
