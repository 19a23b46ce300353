"""Choosing the rows of a judgments table, and reading their labels, raters and scores."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import (
    as_labels,
    find_column,
    first_present,
    fold,
    is_numeric,
    lookalikes,
    natural_order,
    need_column,
)
from analysis.describe.scores import standardise
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.formats.writers import without_guard
from analysis.hsp.shared_columns import words
from analysis.messages import Message
from analysis.prose import counted, listed
from analysis.rows.rows_to_analyse import no_rows
from analysis.rows.subsets import Subset, rating_numbers, split_subsets
from analysis.structure.settings import JudgmentSettings, Score

MAX_LABELS = 2000
SCORES = {"raw": "rating", "z": "z-score", "ridit": "ridit score"}


def main_subset(
    table: pd.DataFrame, study: StudyDesign | None, suits: Callable[[Subset], object], notes: list[str]
) -> tuple[Subset, Subset]:
    """Return the first suitable targets (or else the first subset), without and with their fillers."""
    subsets = split_subsets(table, study)
    suitable = [subset for subset in subsets if subset.kind == "target" and suits(subset)]
    first, *others = suitable or subsets[:1]
    if others:
        notes.append(
            Message(
                "Only “{name}” was analysed, and not {quoted}. Choose with {--where:block=NAME} or "
                "{--where:question=NAME}.",
                code="other_parts",
                name=first.name,
                quoted=quoted([subset.name for subset in others]),
            )
        )
    fillers = [
        subset.rows
        for subset in subsets
        if subset is not first and subset.keys == first.keys | {"kind": "filler"}
    ]
    return first, replace(first, rows=pd.concat([first.rows, *fillers]))


def read_raters(
    rows: pd.DataFrame, settings: JudgmentSettings, notes: list[str], needed: bool = False
) -> tuple[str | None, pd.Series]:
    """Return the raters' column name and labels. Without such a column, all rows have one rater."""
    if needed:
        need_column(rows, settings.rater, PERSON_COLUMNS, "the raters", "rater")
    name = find_column(rows, settings.rater, *PERSON_COLUMNS)
    raters = as_labels(rows[name]) if name else pd.Series("", rows.index)
    notes += lookalikes(raters)
    return name, raters


def read_ratings(subset: Subset, value: str, order: Sequence[str], notes: list[str]) -> pd.Series:
    need_column(subset.rows, value, (), "the ratings", "value")
    ratings = None if order else _two_answers(subset, value, notes)
    return rating_numbers(subset, value, order, notes) if ratings is None else ratings


def read_scores(
    subset: Subset, settings: JudgmentSettings, raters: pd.Series, score: Score, notes: list[str]
) -> pd.Series:
    """Return each rating raw, as a z-score or as a ridit. Fillers help to show a rater's use of the scale."""
    ratings = read_ratings(subset, settings.value, settings.order, notes)
    if score == "raw":
        return ratings
    scores = standardise(ratings, raters, "midpoint")[score]
    if constant := raters[ratings.notna() & scores.isna()].nunique():
        notes.append(
            Message(
                "Left out {raters} whose ratings never vary, and have no z-score.",
                code="constant_raters_left_out",
                severity="note",
                raters=counted(constant, "rater"),
            )
        )
    return scores


def _two_answers(subset: Subset, value: str, notes: list[str]) -> pd.Series | None:
    """Code yes and no, or a forced choice's first and second labels, as 1 and 0. Otherwise return None."""
    if is_numeric(subset.rows[value]):
        return None
    answers, known = words(subset.rows[value]), [["yes", "no"], ["true", "false"]]
    if value == "response" and first_present(subset.rows, "option"):
        offered = pd.DataFrame({"label": answers, "option": as_labels(subset.rows["option"])})
        offered = offered.dropna().drop_duplicates().sort_values("option")
        if list(offered["option"]) == ["1", "2"] and offered["label"].is_unique:
            known.append(list(offered["label"]))
    for high, low in known:
        if answers.isin([high, low]).any() and answers.dropna().isin([high, low]).all():
            notes.append(
                Message(
                    "The answer '{high}' counts as 1, and '{low}' as 0.",
                    code="success_level",
                    high=high,
                    low=low,
                )
            )
            return answers.map({high: 1, low: 0}).astype(float)
    return None


def complete_rows(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    kept = frame.dropna()
    if kept.empty:
        raise no_rows(
            Message(
                "No judgment has its labels, its rater and its answer filled in.", code="all_rows_missing"
            ),
            notes,
        )
    if missing := len(frame) - len(kept):
        first = frame.index.difference(kept.index, sort=False)[0]
        notes.append(
            Message(
                "Left out {judgments} with something missing, first in row {first}.",
                code="missing_left_out",
                severity="note",
                judgments=counted(missing, "judgment"),
                first=first,
            )
        )
    return kept


def distinct_labels(cells: pd.Series, notes: list[str], least: int = 3) -> list[str]:
    """Return the labels in natural order. Refuse too few or too many for a matrix."""
    count = cells.nunique()
    if count < least:
        raise FlorpError(
            "'{name}' holds {labels}, and at least {least} are needed.",
            code="too_few_labels",
            name=cells.name,
            labels=counted(count, "label"),
            least=least,
        )
    if count > MAX_LABELS:
        raise FlorpError(
            "'{name}' holds {count:,} different labels, and {max_labels:,} is the limit. Check that it is "
            "the right column, or keep fewer with {--where}.",
            code="too_many_labels",
            name=cells.name,
            count=count,
            max_labels=MAX_LABELS,
        )
    notes += lookalikes(cells)
    return natural_order(cells.unique())


def places_in(known: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """Return each label's index in `known`, or -1. Case is ignored unless that would merge two labels."""
    for plain in (lambda label: fold(without_guard(label)), without_guard):
        if all(len(set(map(plain, each))) == len(each) for each in (known, labels)):
            return pd.Index(map(plain, known)).get_indexer(pd.Index(map(plain, labels)))
    return pd.Index(known).get_indexer(pd.Index(labels))


def quoted(labels: Sequence[str], most: int = 5) -> str:
    more = [counted(len(labels) - most, "other")] if len(labels) > most else []
    return listed([*(f"'{label}'" for label in labels[:most]), *more])
