"""What the two analyses of agreement on arguments share."""

import numpy as np
import pandas as pd

from analysis.agreement.ratings import Ratings, collect_ratings
from analysis.columns import natural_order
from analysis.messages import Message
from analysis.prose import coefficient, counted
from analysis.roles.labels import UNIT
from analysis.roles.settings import RoleAgreementSettings

UNDEFINED = Message(
    "A figure is undefined where too little was judged twice, or the judgments never vary.",
    code="undefined_agreement",
)


def compared_rows(rows: pd.DataFrame, settings: RoleAgreementSettings, warnings: list[str]) -> pd.DataFrame:
    """Return the judgments to compare, with a numbered `unit` and a `place` in it, by the raters' ids."""
    order = {who: place for place, who in enumerate(natural_order(rows["who"].unique()))}
    rows = rows[rows["value"] != ""].sort_values("who", key=lambda who: who.map(order), kind="stable")
    again = rows.duplicated(["who", *UNIT])
    repeats = f"{counted(int(again.sum()), 'judgment')} that the same rater had made before"
    if again.any() and settings.drop_repeats:
        rows = rows[~again]
        warnings.append(
            Message("Left out {repeats}.", code="repeats_left_out", severity="note", repeats=repeats)
        )
    elif again.any():
        warnings.append(
            Message(
                "This counts {repeats}, which may raise agreement. Leave out {--drop-repeats:false}.",
                code="repeats_counted",
                repeats=repeats,
            )
        )
    units = rows.groupby(UNIT, sort=False)
    rows, sizes = rows.assign(unit=units.ngroup(), place=units.cumcount()), units["who"].transform("size")
    return rows[sizes == settings.judgments if settings.judgments else sizes > 1]


def ratings_of(rows: pd.DataFrame, values: pd.Series) -> Ratings:
    return collect_ratings(rows, values, "place", ["unit"], [])


def shown(value: float) -> str:
    return "undefined" if np.isnan(value) else coefficient(value)
