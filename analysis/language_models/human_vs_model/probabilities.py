"""How likely a model finds the right option, among those offered (Masis and Anderson 2021, note 12)."""

import numpy as np
import pandas as pd

from analysis.columns import as_numbers, as_text
from analysis.language_models.human_vs_model.declaration import OPTION_SCORES

FEWEST_STIMULI_TO_GENERALISE = 10


def probability_of_right(table: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    """From the options' log-probabilities, `score_1` and on. NaN where it cannot be known.

    `rows` has each row's `stimulus` and `person`, and as `value` whether it is correct.
    """
    names = {number: name for number, name in OPTION_SCORES.items() if name in table}
    if len(names) < 2 or "option" not in table:
        return pd.Series(np.nan, table.index)
    scores = pd.DataFrame(
        {number: as_numbers(table[name].where(rows["person"].isna())) for number, name in names.items()}
    )
    odds = np.exp(scores.sub(scores.max(axis="columns"), axis="index"))
    offered = scores.notna()
    if "model_reply" in table:
        # A prompted model's scores may lack an option that it was offered.
        is_prompted = as_text(table["model_reply"]).fillna("NA") != "NA"
        is_told = (offered.any(axis="columns") & ~is_prompted).groupby(rows["stimulus"]).transform("any")
        offered = offered.mul(~is_prompted, axis="index") | np.outer(~is_told, offered.any())
    is_right = _right_options(as_numbers(table["option"]), rows, offered)
    # A tie of all options leaves the right one unknown, and its probability known.
    share = odds.where(is_right).sum(axis="columns", min_count=1).mask(odds.min(axis="columns") == 1, 1)
    return (share / odds.sum(axis="columns")).where(odds.count(axis="columns") > 1)


def _right_options(option: pd.Series, rows: pd.DataFrame, offered: pd.DataFrame) -> pd.DataFrame:
    """Infer the right option, which the table does not name. It is one that was judged right, else the only
    one not judged wrong, else the one that is right on every other stimulus (as with `answer: target`)."""

    def anywhere(marks: pd.DataFrame) -> pd.DataFrame:
        return marks.groupby(rows["stimulus"]).transform("any")

    chosen = pd.DataFrame({number: option == number for number in offered})
    right, wrong = (anywhere(chosen.mul(rows["value"] == value, axis="index")) for value in (1, 0))
    possible = right.where(right.any(axis="columns"), anywhere(offered) & ~wrong, axis="index")
    is_known = possible.sum(axis="columns") == 1
    ever_right = possible[is_known].any()
    if ever_right.sum() == 1 and rows.loc[is_known, "stimulus"].nunique() >= FEWEST_STIMULI_TO_GENERALISE:
        return possible & ever_right
    return possible.mul(is_known, axis="index")
