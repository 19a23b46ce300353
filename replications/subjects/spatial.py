"""The spatial experiment of White (2015), section 4.3, on the sentences from dinners.

Why some figures differ from the dissertation's:

- Its total of ratings requires 11 people to be excluded for spread. The rules follow White's scripts, which
  use `weighted: true` and `allow_slips: false`. With Florp's defaults, `accuracy_model` excludes 15. After
  White's 25, unweighted fences exclude 11 for median time and 7 for spread.
- Table 4.8's coefficients need random effects by participation, and its log-likelihood needs them by person.
- The text says that both orders of a pair were pooled, which gives a slope of .424 (`--pool-orders`). The
  table needs the true verb first, so that is Florp's default.
"""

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
    "(Intercept)": -0.095,
    "true_similarity": 0.375,
    "lexicalreal": -0.096,
    "informativityhigh": -0.019,
    "training_sizebig": 0.050,
    "true_similarity:lexicalreal": 0.068,
    "true_similarity:informativityhigh": 0.005,
    "true_similarity:training_sizebig": -0.035,
    "lexicalreal:informativityhigh": -0.026,
    "lexicalreal:training_sizebig": 0.028,
    "informativityhigh:training_sizebig": -0.025,
    "true_similarity:informativityhigh:training_sizebig": 0.114,
}


def replicate(shared: Path) -> Iterator[Figure]:
    folder, dinner = shared / "data" / "white2015", {"context": "dinner"}
    memory = folder / "spatial_memory.csv.gz"
    model = florp.analyze("mixed", memory, where=dinner, formula=MEMORY, family="binomial")
    yield rounded("Table 4.7: log-likelihood", -3852.4, model.summary["loglik"], 1)
    rules = [{"rule": "accuracy_model", "formula": MEMORY, "allow_slips": False}]
    attention = florp.analyze("validation", memory, where=dinner, participation="submission", rules=rules)
    yield Figure("People out by accuracy_model", 25, attention.summary["participants_excluded"])

    ratings = _without(read(folder / "spatial_judgments.csv.gz").query("context == 'dinner'"), attention)
    speed = florp.analyze("validation", ratings, participation="submission", rules=TIMES)
    ratings = _without(ratings.drop(index=speed.tables["excluded_trials"]["row"]), speed)
    yield Figure("Ratings left after the rules on times", 125_412, len(ratings))

    earlier = {"similarity": folder / "similarity_judgments.csv", "similarity_where": {"authors_analysed": 1}}
    result = florp.analyze("spatial", ratings, method="white", **earlier)
    yield Figure("Table 4.8: observations", 60_568, result.summary["n"])
    yield Figure("Table 4.8: slope on true similarity", 0.375, result.summary["slope"], 0, 3, (0.35, 0.39))
    fixed = result.tables["fixed"].set_index("term")["estimate"]
    for term, published in TABLE_4_8.items():
        yield rounded(f"  {term}", published, fixed.get(term), 3)
    note = "The text says that both orders were pooled, but its table comes out with the true verb first."
    pooled = florp.analyze("spatial", ratings, method="white", pool_orders=True, **earlier).summary["slope"]
    yield Figure("The slope with both orders pooled", 0.375, pooled, None, 3, note=note)
    note = "The coefficients come out with random effects by participation, and its log-likelihood by person."
    yield Figure("Table 4.8: log-likelihood", -71_436.7, result.summary["model"]["loglik"], None, 1)
    by_person = florp.analyze(
        "spatial", ratings, method="white", participation="participant", **earlier
    ).summary["model"]
    yield rounded("  with random effects by person", -71_436.7, by_person["loglik"], 1, note)


def _without(ratings: pd.DataFrame, validation: Any) -> pd.DataFrame:
    return ratings[~ratings["submission"].isin(validation.tables["excluded"]["participation"])]
