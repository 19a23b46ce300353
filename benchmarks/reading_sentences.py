"""Sentences of a given length for the benchmarks of reading, from the Natural Stories corpus."""

from pathlib import Path

import pandas as pd


def natural_stories(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "natural_stories_words.csv.gz", keep_default_na=False)


def sentences(folder: Path) -> list[list[str]]:
    """The corpus's sentences, each as its words."""
    words = natural_stories(folder)["word"]
    ends = words.str.contains(r"[.!?]['\"]?$") & ~words.isin(["Mr.", "Mrs.", "Dr."])
    return [list(each) for _, each in words.groupby(ends.shift(fill_value=False).cumsum())]
