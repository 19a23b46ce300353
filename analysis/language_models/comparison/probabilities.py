"""How likely a model finds the right option, among those offered (Masis and Anderson 2021, note 12)."""

import re

import numpy as np
import pandas as pd

OPTION_SCORE = re.compile(r"score_([0-9]+)")


def probability_of_right(table: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    return pd.Series(np.nan, table.index)
