import numpy as np
import pandas as pd
import pytest

from analysis.columns import as_labels, as_numbers, as_ranks, is_numeric, match_headers
from analysis.errors import FlorpError
from analysis.registry import ANALYSES, get_analysis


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


@pytest.mark.parametrize("mark", ["NA", "null", "NULL", "None", "?", "-"])
def test_a_mark_beside_numbers_is_missing_and_noted(mark):
    warnings = []
    assert as_numbers(column("1", mark), warnings).isna().tolist() == [False, True]
    assert warnings == [f"In column 'rt', '{mark}' counts as a missing number (1 of 2 rows, first in row 3)."]


def test_null_and_none_alone_are_words():
    assert not is_numeric(column("null", "none"))


def test_an_order_ranks_words_and_numbers_by_value():
    ranks = as_ranks(column("good", "bad", None), ["bad", "fair", "good"])
    np.testing.assert_array_equal(ranks, [3, 1, np.nan])
    np.testing.assert_array_equal(as_ranks(column("1.0", "2", "null"), ["2", "1"]), [2, 1, np.nan])
    with pytest.raises(FlorpError, match="Row 3 of 'rt' holds 'god', which is not on the scale"):
        as_ranks(column("bad", "god"), ["bad", "good"])


def test_an_accent_has_one_spelling_in_labels():
    assert as_labels(column("caf\xe9", "cafe\u0301")).nunique() == 1


def test_a_space_can_stand_for_an_underscore_unless_a_header_is_nearer():
    expected = ["response_lemma", "true_word"]
    table = pd.DataFrame(columns=["Response Lemma", "true word", "True_Word"])
    assert list(match_headers(table, expected)) == ["response_lemma", "true word", "true_word"]


@pytest.mark.parametrize("name", ANALYSES)
def test_an_analysis_with_factors_takes_an_order(name):
    fields = get_analysis(name).settings.model_fields
    assert "order" in fields or not {"factors", "by"} & set(fields)


def test_an_order_with_words_at_its_ends_reads_numbers_by_value():
    assert as_ranks(column("2.0", "3", "4.0"), ["low", "2", "3", "4", "high"]).tolist() == [2, 3, 4]
