import numpy as np
import pandas as pd
import pytest

from analysis.columns import as_labels, as_numbers, is_numeric, match_headers
from analysis.errors import FlorpError


def column(*cells):
    return pd.Series(cells, index=range(2, len(cells) + 2), name="rt")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["007", " 2.5 ", "1e3", None], [7, 2.5, 1000, np.nan]),
        (["3,5", "1,250", "1.250,5", "4"], [3.5, 1.25, 1250.5, 4]),
        (["0,125", "2"], [0.125, 2]),
        (["1,250.5", "1,250"], [1250.5, 1250]),
        (["−2", "３", "1\u202f000"], [-2, 3, 1000]),
        (["NA", "1", "#N/A"], [np.nan, 1, np.nan]),
        ([True, None, 2], [1, np.nan, 2]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, numbers):
    np.testing.assert_array_equal(as_numbers(column(*cells)), numbers)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "about 2"], "row 3 holds 'about 2'"),
        (["1", "inf"], "row 3 holds 'inf'"),
        (["900", "1,250"], "row 3 holds '1,250'. That can be read in two ways"),
        (["1.250", "3,5"], "row 2 holds '1.250'. That can be read in two ways"),
    ],
)
def test_other_cells_are_refused_with_their_row(cells, message):
    with pytest.raises(FlorpError, match=f"Column 'rt' needs numbers, but {message}"):
        as_numbers(column(*cells))


def test_na_is_missing_only_among_numbers():
    warnings = []
    as_numbers(column("1", "NA"), warnings)
    assert warnings == ["In column 'rt', 'NA' counts as a missing number (1 of 2 rows, first in row 3)."]
    assert list(as_labels(column("007", "NA")).fillna("")) == ["007", ""]
    assert list(as_labels(column("EU", "NA"))) == ["EU", "NA"]
    assert not is_numeric(column("EU", "NA"))


def test_an_accent_has_one_spelling_in_labels():
    assert as_labels(column("caf\xe9", "cafe\u0301")).nunique() == 1


def test_a_space_can_stand_for_an_underscore_unless_a_header_is_nearer():
    expected = ["response_lemma", "true_word"]
    table = pd.DataFrame(columns=["Response Lemma", "true word", "True_Word"])
    assert list(match_headers(table, expected)) == ["response_lemma", "true word", "true_word"]
