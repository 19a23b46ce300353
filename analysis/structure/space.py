"""A space holds the similarity or distance of every pair of labels."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from analysis.structure.judgments import Judgments

Measure = Literal["similarity", "distance"]


@dataclass(frozen=True)
class Space:
    labels: list[str]
    values: np.ndarray
    """Square and symmetric. NaN on the diagonal, and for a pair that was not measured."""
    measure: Measure
    meaning: str
    """What the values are, in a few words."""

    def among(self, places: np.ndarray) -> "Space":
        labels = [self.labels[place] for place in places]
        return replace(self, labels=labels, values=self.values[np.ix_(places, places)])

    def pairs(self, **others: np.ndarray) -> pd.DataFrame:
        """A row for each measured pair, with its cell of any other square matrices."""
        first, second = np.nonzero(np.triu(~np.isnan(self.values)))
        labels = np.array(self.labels, dtype=object)
        cells = {
            name: matrix[first, second] for name, matrix in {self.measure: self.values, **others}.items()
        }
        return pd.DataFrame({"first": labels[first], "second": labels[second], **cells})

    def matrix(self) -> pd.DataFrame:
        return with_labels(pd.DataFrame(self.values, self.labels, self.labels), self.measure)


def with_labels(matrix: pd.DataFrame, heading: str) -> pd.DataFrame:
    """The matrix as a table, with its rows' labels in a first column."""
    while heading in matrix.columns:
        heading += "_"
    return matrix.rename_axis(index=heading, columns=None).reset_index()


def from_points(labels: list[str], points: np.ndarray, metric: str, meaning: str) -> Space:
    distances = squareform(pdist(points, metric))
    np.fill_diagonal(distances, np.nan)
    return Space(labels, distances, "distance", meaning)


def pair_means(size: int, pairs: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Square matrices of each pair's mean and count, with its two orders pooled."""
    cells = pairs[:, 0] * size + pairs[:, 1]
    sums, counts = (np.bincount(cells, each, size**2).reshape(size, size) for each in (values, None))
    sums, counts = sums + sums.T, counts + counts.T
    np.fill_diagonal(counts, 0)
    return sums / np.where(counts, counts, np.nan), counts


def from_judgments(judgments: Judgments, score: str) -> tuple[Space, np.ndarray]:
    """Return the similarities, and the number of judgments of each pair."""
    values, meaning = judgments.answer, f"mean {score} of the pair"
    if judgments.are_triads:
        values, meaning = np.eye(3)[judgments.answer], "share of triads in which the pair was left together"
    means, counts = pair_means(len(judgments.labels), judgments.pairs().reshape(-1, 2), values.ravel())
    return Space(judgments.labels, means, "similarity", meaning), counts
