"""The suggestions against the hand coding of White (2015)."""

import pytest

import florp
from replications.subject import read
from replications.subjects.coding import replicate
from tests.paths import SHARED, needs_shared

pytestmark = [needs_shared, pytest.mark.slow]
DATA = SHARED / "data" / "white2015"


def test_the_figures_are_those_of_suggestions_made_blind():
    theirs = read(DATA / "hsp_norming_responses.csv")
    shown = theirs[["item", "response"]].merge(read(DATA / "hsp_items.csv"), on="item")
    sheet = florp.analyze("coding", shown[["response", "sentence", "placeholder"]]).tables["codings"]
    both = theirs.merge(sheet.filter(regex="^response$|^suggested_"), on="response")
    assert len(both) == 27_119

    expected = []
    respelled = both["suggested_corrected"] != both["response"]
    for ours, hand, same in (
        (
            respelled,
            both["response_corrected"] != both["response"],
            both["suggested_corrected"] == both["response_corrected"],
        ),
        (both["suggested_nonword"] == 1, both["nonword"].notna(), True),
    ):
        for count in ("nunique", "count"):
            agreed, *wholes = (both["response"][rows].agg(count) for rows in (ours & hand & same, ours, hand))
            expected += [agreed / whole for whole in wholes]
    assert [figure.florp for figure in replicate(SHARED)][:8] == pytest.approx(expected)
