"""The spatial experiment of White (2015), section 4.3, on the sentences from dinners."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import florp
from replications.subject import Figure, read, rounded

MEMORY = "correct ~ lexical*informativity*training_size + (1|participant) + (1|verb)"
TIMES = [
    {"rule": "rt_floor", "min_ms": 1},
    {"rule": "rt_median", "weighted": True},
    {"rule": "rt_spread", "weighted": True},
    {"rule": "rt_trial"},
]
TABLE_4_8 = {
    "true_similarity": 0.375,
    "true_similarity:lexicalreal": 0.068,
    "true_similarity:informativityhigh": 0.005,
    "true_similarity:training_sizebig": -0.035,
    "true_similarity:informativityhigh:training_sizebig": 0.114,
}


def replicate(shared: Path) -> Iterator[Figure]:
    folder, dinner = shared / "data" / "white2015", {"context": "dinner"}
    memory = folder / "spatial_memory.csv.gz"
    model = florp.analyze("mixed", memory, where=dinner, formula=MEMORY, family="binomial")
    yield rounded("Table 4.7: log-likelihood", -3852.4, model.summary["loglik"], 1)
    rules = [{"rule": "accuracy_model", "formula": MEMORY}]
    attention = florp.analyze("validation", memory, where=dinner, participation="submission", rules=rules)
    yield Figure("People out by accuracy_model", 25, attention.summary["participants_excluded"])

    ratings = _without(read(folder / "spatial_judgments.csv.gz").query("context == 'dinner'"), attention)
    speed = florp.analyze("validation", ratings, participation="submission", rules=TIMES)
    ratings = _without(ratings.drop(index=speed.tables["excluded_trials"]["row"]), speed)
    yield Figure("Ratings left after the rules on times", 125_412, len(ratings))

    earlier = {"similarity": folder / "similarity_judgments.csv", "similarity_where": {"authors_analysed": 1}}
    pooled = florp.analyze("spatial", ratings, **earlier)
    note = "With both orders of a pair pooled, as the dissertation says. Its script kept one order, as below."
    slope = pooled.summary["slope"]
    yield Figure("Table 4.8: slope on true similarity", 0.375, slope, digits=3, bounds=(0.35, 0.39), note=note)
    ordered = florp.analyze("spatial", ratings, ordered_pairs=True, **earlier)
    for r in (pooled, ordered): print(r.summary, r.tables["lrt"], r.tables["fixed"].iloc[:, :3], r.tables["slopes"], r.tables["known"], r.warnings, r.paragraph)
    pooled.save("/tmp/an/spatial")
    yield Figure("With ordered pairs: observations", 60_568, ordered.summary["n"])
    fixed = ordered.tables["fixed"].set_index("term")["estimate"]
    for term, published in TABLE_4_8.items():
        yield rounded(f"  {term}", published, fixed.get(term), 3)
    yield rounded("  log-likelihood", -71_436.7, ordered.summary["model"]["loglik"], 1)


def _without(ratings: pd.DataFrame, validation: Any) -> pd.DataFrame:
    return ratings[~ratings["submission"].isin(validation.tables["excluded"]["participation"])]
