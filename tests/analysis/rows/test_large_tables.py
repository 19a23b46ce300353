"""Sharing a table's constant columns changes no cell."""

import numpy as np
import pandas as pd
import pytest

from analysis.rows import large_tables


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(large_tables, "LARGE", 2)
    columns = {
        "same": ["a"] * 300,
        "late": ["a"] * 299 + ["b"],
        "none": [None] * 300,
        "gap": ["a"] * 299 + [None],
    }
    return pd.DataFrame(columns, dtype="str").assign(number=range(300))


@pytest.mark.parametrize(
    "rows", [np.arange(300) % 2 == 1, np.array([299, 5, 0]), np.arange(300), np.arange(0)]
)
def test_taking_rows_gives_what_iloc_gives(table, rows):
    table = table.set_axis(range(1000, 1300)).rename(columns={"gap": "late"})
    pd.testing.assert_frame_equal(large_tables.take_rows(table, rows), table.iloc[rows])


def test_pieces_of_any_length_make_the_whole(table):
    pieces = [
        table[first:last].copy() for first, last in [(0, 10), (10, 10), (10, 200), (200, 205), (205, 300)]
    ]
    pd.testing.assert_frame_equal(large_tables.from_pieces(pieces), table)
