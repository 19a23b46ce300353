"""The matrix of mean ratings, of rows by columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.columns import as_labels, first_present, need_column
from analysis.describe.scores import between_people
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.subsets import Subset
from analysis.structure.from_table import (
    complete_rows,
    distinct_labels,
    main_subset,
    read_raters,
    read_scores,
)
from analysis.structure.settings import COLUMN_COLUMNS, ROW_COLUMNS, StructureSettings


@dataclass(frozen=True)
class Means:
    matrix: pd.DataFrame
    """The mean of each cell, or NaN if nobody rated it. The axes are named after the table's columns."""
    cells: pd.DataFrame
    """One row per rated cell, with its `mean`, `sd` and `n`."""
    raters: int | None
    settings: dict[str, Any]

    @property
    def filled(self) -> np.ndarray:
        return self.matrix.fillna(self.matrix.mean()).to_numpy()


def axes_of(subset: Subset, settings: StructureSettings) -> tuple[str | None, str | None]:
    """Choose the columns for the two axes: those named, or else usual names, or else the design's factors."""
    row = settings.row or first_present(subset.rows, *(n for n in ROW_COLUMNS if n != settings.column))
    column = settings.column or first_present(subset.rows, *(n for n in COLUMN_COLUMNS if n != row))
    spare = [name for name in subset.factors if name not in (row, column)]
    if len(spare) == [row, column].count(None):
        return row or spare.pop(0), column or spare.pop(0)
    return row, column


def has_axes(subset: Subset, settings: StructureSettings) -> bool:
    return all(name and first_present(subset.rows, name) for name in axes_of(subset, settings))


def read_means(
    table: pd.DataFrame, settings: StructureSettings, study: StudyDesign | None, notes: list[str]
) -> Means:
    subset, with_fillers = main_subset(table, study, lambda subset: has_axes(subset, settings), notes)
    row, column = axes_of(subset, settings)
    row = need_column(subset.rows, row or "verb", (), "the matrix's rows", "row")
    column = need_column(subset.rows, column or "frame", (), "the matrix's columns", "column")
    if row == column:
        raise FlorpError(
            "The column '{row}' cannot be both {--row} and {--column}. Name another.",
            code="column_twice",
            row=row,
        )
    rater, raters = read_raters(with_fillers.rows, settings, notes, needed=settings.score != "raw")
    scores = read_scores(with_fillers, settings, raters, settings.score, notes)
    labels = {"row": as_labels(subset.rows[row]), "column": as_labels(subset.rows[column])}
    ratings = complete_rows(pd.DataFrame(labels).assign(score=scores, rater=raters), notes)
    for axis, name in (("row", row), ("column", column)):
        if settings.score != "raw" and between_people(ratings[axis], ratings["rater"]).notna().any():
            raise FlorpError(
                "Most raters met only one level of '{column}', so their own z-scores or ridits would make "
                "the levels look alike. Leave out {--score}.",
                code="scores_between_people",
                column=name,
            )
    rows = distinct_labels(ratings["row"].rename(row), notes, least=2)
    columns = distinct_labels(ratings["column"].rename(column), notes, least=2)
    cells = ratings.groupby(["row", "column"])["score"].agg(mean="mean", sd="std", n="size")
    size = len(rows) * len(columns)
    if len(cells) <= size / 2:
        raise FlorpError(
            "Only {count:,} of the {size:,} combinations of '{row}' and '{column}' have a rating, and more "
            "than half must. Name two columns that are crossed, with {--row} and {--column}.",
            code="sparse_matrix",
            count=len(cells),
            size=size,
            row=row,
            column=column,
        )
    if empty := size - len(cells):
        notes.append(
            Message(
                "There is no rating in {cells} of {size:,}. Distances and components take such a cell to be "
                "its column's mean.",
                code="empty_cells",
                cells=counted(empty, "cell"),
                size=size,
            )
        )
    matrix = cells["mean"].unstack().reindex(index=rows, columns=columns)
    return Means(
        matrix.rename_axis(index=row, columns=column),
        cells.reset_index(),
        ratings["rater"].nunique() if rater else None,
        {"row": row, "column": column, "rater": rater},
    )
