"""The SPR1 and SPR2 tables of judgments, in which words count from 0 and both ends of a span are in it."""

import pandas as pd

from analysis.columns import as_numbers, as_text, match_headers, require
from analysis.errors import FlorpError
from analysis.roles.predicates import Span, spelled_role
from analysis.roles.properties import POINTS

BEGIN, END = "Arg.Tokens.Begin", "Arg.Tokens.End"
KEYS = ("Sentence.ID", "Pred.Token")
COLUMNS = (*KEYS, BEGIN, END, "Arg.Pos", "Arg", "Annotator.ID", "Property", "Response", "Applicable")
_ANSWERS = dict.fromkeys(["yes", "true", "1", "1.0"], True) | dict.fromkeys(
    ["no", "false", "0", "0.0"], False
)


def is_spr(table: pd.DataFrame) -> bool:
    return set(KEYS) <= set(match_headers(table[:0], KEYS).columns)


def read_spr(table: pd.DataFrame) -> pd.DataFrame:
    """Return `who`, `sentence`, `predicate`, `span`, `role`, `question`, `rating` and `applicable`."""
    table = match_headers(table, COLUMNS).replace("", None)
    require(table, "Property", "Response", "Applicable")
    if "Arg.Pos" in table and BEGIN not in table:
        # SPR1 points into a parse tree, which only the licensed treebank has.
        spans = "node " + as_text(table["Arg.Pos"])
    else:
        require(table, BEGIN, END)
        first, last = _position(table[BEGIN]), _position(table[END])
        if (last < first).any():
            raise FlorpError(
                "In row {row}, {end} is before {begin}. Correct it.",
                code="reversed_span",
                row=(last < first).idxmax(),
                end=END,
                begin=BEGIN,
            )
        spans = pd.Series([str(Span(*ends)) for ends in zip(first, last, strict=True)], table.index)
    roles = as_text(table["Arg"]).map(spelled_role, na_action="ignore") if "Arg" in table else None
    rows = {
        "who": as_text(table["Annotator.ID"]).str.removesuffix(".0") if "Annotator.ID" in table else "SPR",
        "sentence": as_text(table["Sentence.ID"]).str.strip(),
        "predicate": _position(table["Pred.Token"]),
        "span": spans,
        "role": roles,
        "question": as_text(table["Property"]).str.strip(),
        "rating": ratings_in(table["Response"]),
        "applicable": applicable_in(table["Applicable"]),
    }
    return pd.DataFrame(rows)


def _position(cells: pd.Series) -> pd.Series:
    numbers = as_numbers(cells)
    _refuse_bad_cells(cells, ~(numbers.between(0, 1e6) & (numbers % 1 == 0)), "a word's number, from 0")
    return numbers.astype(int) + 1


def ratings_in(cells: pd.Series) -> pd.Series:
    numbers = as_numbers(cells)
    _refuse_bad_cells(
        cells, numbers.notna() & ~numbers.isin(range(1, POINTS + 1)), f"a rating from 1 to {POINTS}"
    )
    return numbers


def applicable_in(cells: pd.Series) -> pd.Series:
    """An empty cell means that the question was not asked, and so that the property applies."""
    answers = as_text(cells).str.strip().str.lower().replace(["na", "nan"], None).fillna("yes").map(_ANSWERS)
    _refuse_bad_cells(cells, answers.isna(), "yes or no")
    return answers.astype(bool)


def _refuse_bad_cells(cells: pd.Series, wrong: pd.Series, wanted: str) -> None:
    if wrong.any():
        cell = as_text(cells[wrong]).fillna("").iloc[0]
        raise FlorpError(
            "Column '{name}' needs {wanted}, but row {row} holds '{cell:.40}'.",
            code="bad_cell",
            name=cells.name,
            wanted=wanted,
            row=wrong.idxmax(),
            cell=cell,
        )
