"""Which labels annotators confuse."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.snacs.inventory import Inventory

PAIR_COLUMNS = ["label", "label_1", "label_2", "count", "share", "steps", "words"]
LISTED_PAIRS = 25


def confusion_matrix(labels: pd.DataFrame, side: str, inventory: Inventory) -> pd.DataFrame:
    """How often one annotator gave the row's label and another the column's. It is symmetric."""
    used = set(labels[side])
    order = pd.Index([label.name for label in inventory.labels if label.name in used], name="label")
    places = (labels["unit"].to_numpy(), order.get_indexer(pd.Index(labels[side])))
    counts = sparse.csr_array((np.ones(len(labels), dtype=int), places), shape=(len(labels), len(order)))
    matrix = (counts.T @ counts).toarray()
    np.fill_diagonal(matrix, (matrix.diagonal() - counts.sum(axis=0)) // 2)
    return pd.DataFrame(matrix, order, list(order))


def confusion_cells(matrices: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The cells that are not zero, row by row."""
    rows = [
        (side, matrix.index[row], matrix.index[column], matrix.iat[row, column])
        for side, matrix in matrices.items()
        for row, column in np.argwhere(matrix.to_numpy())
    ]
    return pd.DataFrame(rows, columns=PAIR_COLUMNS[:4])


def confused_pairs(
    labels: pd.DataFrame, matrices: dict[str, pd.DataFrame], inventory: Inventory
) -> pd.DataFrame:
    rows = []
    for side, matrix in matrices.items():
        cells = np.triu(matrix.to_numpy(), 1)
        units = labels.groupby(side)["unit"].unique()
        for place in np.argsort(-cells, axis=None, kind="stable")[
            : min(LISTED_PAIRS, np.count_nonzero(cells))
        ]:
            one, other = matrix.index[list(divmod(place, len(cells)))]
            words = labels[labels["unit"].isin(np.intersect1d(units[one], units[other]))].drop_duplicates(
                "unit"
            )
            commonest = Counter(filter(None, words["word"].str.lower())).most_common(3)
            count, steps = cells.flat[place], inventory.distance(one, other)
            rows.append((side, one, other, count, count / cells.sum(), steps, ", ".join(dict(commonest))))
    return pd.DataFrame(rows, columns=PAIR_COLUMNS)
