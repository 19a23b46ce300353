from math import inf

import pandas as pd
import pytest

from analysis.ranges import parse_range
from analysis.rows.rows_to_analyse import keep_where


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("0..40", (0, 40)),
        (" 60 .. ", (60, inf)),
        ("..40", (-inf, 40)),
        ("-1.5..-.5", (-1.5, -0.5)),
        ("−3..3", (-3, 3)),
        ("40..0", (40, 0)),
    ],
)
def test_a_range_gives_its_ends(text, ends):
    assert parse_range(text) == ends


@pytest.mark.parametrize("text", ["", "..", "40", "4.5", "0...40", "a..b", "1..2..3", "well..", "nan..inf"])
def test_other_text_is_no_range(text):
    assert parse_range(text) is None


def test_a_filter_keeps_its_values_and_the_numbers_in_its_ranges():
    table = pd.DataFrame({"age": ["17", "18", "40.0", "41", "1..2", "adult", None, "100"]}, dtype="str")
    assert list(keep_where(table, {"age": ["18..40", "1..2", "99.."]})["age"]) == [
        "18",
        "40.0",
        "1..2",
        "100",
    ]
