"""Ways in which the data can make an agreement figure mislead."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.agreement.ratings import Ratings
from analysis.columns import as_labels, first_present, lookalikes, perhaps_missing
from analysis.parts import Part, offered_columns
from analysis.prose import counted

LOPSIDED = 0.8


def cautions(part: Part, value: str, ratings: Ratings, measure: str, level: str) -> Iterator[str]:
    rows = part.rows.iloc[ratings.row]
    if ratings.incomplete:
        yield f"Left out {counted(ratings.incomplete, 'row')} with a missing value, rater, unit or group."
    if ratings.repeated:
        yield (
            f"Left out {counted(ratings.repeated, 'repeated judgment')}: where a rater judged a unit more "
            "than once, the first counts. If these were different things, name a finer unit."
        )
    if ratings.categories.dtype.kind != "f":
        categories = pd.Series(ratings.categories, name=value)
        yield from lookalikes(categories)
        if not (part.scale and value == "response"):
            yield from perhaps_missing(categories)
    if "condition" in rows.columns:
        spans = as_labels(rows["condition"]).groupby(ratings.unit).nunique()
        if count := int((spans > 1).sum()):
            yield (
                f"A unit spans several conditions in {count:,} of {len(spans):,} cases, so raters are "
                "compared on different stimuli. Use the stimulus as the unit, or compare within condition."
            )
    if level != "nominal" or measure == "percent":
        return
    name = "alpha" if measure == "alpha" else "kappa"
    if len(ratings.categories) > 1 and (share := np.bincount(ratings.category).max() / len(rows)) >= LOPSIDED:
        yield (
            f"One category takes {share:.0%} of the judgments, so {name} can be low although raters mostly "
            "agree. Report the measure percent beside it."
        )
    if _categories_differ(rows, value, ratings):
        position = first_present(rows, "option", "response_position")
        instead = f"'{position}'" if position else "each choice's place among its unit's choices"
        yield (
            f"The categories in '{value}' differ from unit to unit, which makes chance agreement look too "
            f"low and inflates {name}. Compare {instead} instead."
        )


def _categories_differ(rows: pd.DataFrame, value: str, ratings: Ratings) -> bool:
    total = len(ratings.categories)
    if total <= 2 or value in ("option", "response_position"):
        return False
    if position := first_present(rows, "option", "response_position"):
        return 1 < rows[position].nunique() < total
    if ratings.categories.dtype.kind == "f":
        return False
    # Choices belong to the unit, which sets them apart from other people's labels for the same row.
    steady = rows.groupby(ratings.unit).nunique().max() <= 1
    if offered := offered_columns(rows.loc[:, steady | (rows.columns == value)], value):
        return len(offered) < total
    # With nothing but the values: many raters, and yet each unit draws on a few of the many categories.
    widest = pd.Series(ratings.category).groupby(ratings.unit).nunique().max()
    return bool(widest > 1 and total > 4 * widest and (np.bincount(ratings.unit) >= 2 * widest).sum() >= 10)
