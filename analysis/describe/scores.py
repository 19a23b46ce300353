"""Putting each participant's ratings on a common footing."""

import pandas as pd


def standardise(values: pd.Series, person: pd.Series, ridit: str) -> pd.DataFrame:
    """Each rating's `z` and `ridit` among its participant's ratings. Without variation, `z` is NaN."""
    own = values.groupby(person)
    spread = own.transform("std").where(own.transform("max") > own.transform("min"))
    rank = own.rank(method="max") if ridit == "cumulative" else own.rank(method="average") - 0.5
    return pd.DataFrame(
        {"z": (values - own.transform("mean")) / spread, "ridit": rank / own.transform("count")}
    )
