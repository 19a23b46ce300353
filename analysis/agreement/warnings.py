"""Ways in which the data can make an agreement figure mislead."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.agreement.ratings import Ratings
from analysis.columns import lookalikes, perhaps_missing
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.subsets import Subset

LOPSIDED = 0.8


def cautions(subset: Subset, value: str, ratings: Ratings, measure: str, level: str) -> Iterator[str]:
    if ratings.incomplete:
        yield Message(
            "Left out {rows} with a missing value, rater, unit or group.",
            code="incomplete_rows",
            rows=counted(ratings.incomplete, "row"),
        )
    if ratings.repeated:
        yield Message(
            "Left out {judgments}: where a rater judged a unit more than once, the first counts. If these "
            "were different things, name a finer unit.",
            code="repeated_judgments",
            judgments=counted(ratings.repeated, "repeated judgment"),
        )
    if ratings.categories.dtype.kind != "f":
        categories = pd.Series(ratings.categories, name=value)
        yield from lookalikes(categories)
        if not (subset.scale and value == "response"):
            yield from perhaps_missing(categories)
    if level == "nominal" and measure != "percent" and is_lopsided(ratings):
        yield Message(
            "One category takes most of the judgments, so {name} can be low although raters mostly agree. "
            "The paragraph gives their raw agreement beside it.",
            code="lopsided_categories",
            severity="note",
            name="alpha" if measure == "alpha" else "kappa",
        )


def is_lopsided(ratings: Ratings) -> bool:
    return len(ratings.categories) > 1 and np.bincount(ratings.category).max() >= LOPSIDED * len(ratings.row)
