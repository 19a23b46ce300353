"""Agreement on which words are targets."""

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.columns import natural_order
from analysis.snacs.annotations import TARGET


def target_agreement(marked: pd.DataFrame, read: pd.DataFrame) -> pd.DataFrame:
    """Compare every two annotators on the sentences that both read. Targets match if all their words do."""
    annotators = pd.Index(natural_order(read["annotator"].unique()))
    sentences = pd.Index(read["sentence"].unique())

    def counts(rows: pd.DataFrame, columns: np.ndarray, width: int) -> sparse.csr_array:
        places = (annotators.get_indexer(pd.Index(rows["annotator"])), columns)
        return sparse.csr_array((np.ones(len(rows), dtype=int), places), shape=(len(annotators), width))

    has_read, in_sentence = (
        counts(rows, sentences.get_indexer(pd.Index(rows["sentence"])), len(sentences))
        for rows in (read, marked)
    )
    has_marked = counts(marked, marked.groupby(TARGET).ngroup().to_numpy(), len(marked))
    shared = sparse.triu(has_read @ has_read.T, 1).tocoo()
    own, both = (in_sentence @ has_read.T).todok(), (has_marked @ has_marked.T).todok()
    rows = [
        (annotators[a], annotators[b], n, own[a, b], own[b, a], both[a, b])
        for a, b, n in sorted(zip(shared.row, shared.col, shared.data, strict=True))
    ]
    pairs = pd.DataFrame(
        rows, columns=["annotator_1", "annotator_2", "sentences", "targets_1", "targets_2", "both"]
    )
    total = (pairs["targets_1"] + pairs["targets_2"]).astype(float)
    return pairs.assign(f=2 * pairs["both"] / total.where(total > 0))
