import pandas as pd
import pytest

from analysis.coding.codes import NAMES
from analysis.coding.from_table import read_rows
from analysis.fault_locations import rows_of


@pytest.mark.parametrize(
    ("cells", "code", "words"),
    [
        (["", "", "go", "0", "0"], "no_response", "'response' is empty."),
        (["went", "", "go", "{x}", "0"], "bad_mark", "'nonword' holds '{x}'. Write 1 or 0."),
        (["went", "", "go", "0", "1"], "lemma_and_mark", "Empty the lemma, or set nonverb to 0."),
        (["went", "went", "", "0", "0"], "no_lemma", "Give one, or set nonword or nonverb to 1."),
        (["went", "", "o" * 201, "0", "0"], "bad_spelling", "at most 200 characters."),
    ],
)
def test_a_faulty_row_has_a_code_and_its_number(cells, code, words):
    rows, (fault,) = read_rows(pd.DataFrame([cells], index=[7], columns=["response", *NAMES]))
    assert (rows, fault.code, fault.severity, rows_of(fault)) == ([], code, "fault", [7])
    assert fault.startswith(f"row 7 ('{cells[0]}'): ") and fault.endswith(words)
