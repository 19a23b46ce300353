"""Suggested spellings and nonword marks, against the hand coding of White (2015), section 4.2."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import florp
from replications.subject import Figure, read

NAMES = {"correction": "Corrections", "nonword": "Nonword marks"}
UNITS = {"type": "distinct answers", "token": "answers"}
THEIR_RULE = "They left a typo as a nonword where nobody had typed the word rightly (their footnote 12)."


def replicate(shared: Path) -> Iterator[Figure]:
    folder = shared / "data" / "white2015"
    shown = read(folder / "hsp_items.csv")[["item", "sentence", "placeholder"]]
    theirs = read(folder / "hsp_norming_responses.csv").merge(shown, on="item", validate="many_to_one")
    result = florp.analyze("coding", theirs)
    scores = result.tables["precision_recall"]
    for row in scores[scores["coding"].isin(NAMES)].to_dict("records"):
        for figure, out_of in (("precision", "suggested"), ("recall", "confirmed")):
            name = f"{NAMES[row['coding']]}, by {UNITS[row['by']]}: {figure}"
            yield Figure(f"{name} ({row['agreed']}/{row[out_of]})", None, row[figure], digits=2)
    yield _disputed_corrections(result.tables["codings"])


def _disputed_corrections(sheet: pd.DataFrame) -> Figure:
    ours = sheet["suggested_corrected"]
    disputed = sheet[(ours != sheet["response"]) & (ours != sheet["response_corrected"])]
    name = f"Of the {len(disputed)} corrections not theirs, nonwords to them"
    return Figure(name, None, disputed["nonword"].sum(), note=THEIR_RULE)
