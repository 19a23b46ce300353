"""The rows that a transformer is given, and their batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from analysis.language_models.scoring.predictions import Read
from analysis.language_models.scoring.tokens import Ids


@dataclass
class Row:
    """One sequence, or a tree of several that begin alike."""

    ids: list[int] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)
    """For each sequence, the positions of its tokens in `ids`."""
    reads: dict[int, list[Read]] = field(default_factory=dict)
    """The reads, by the position whose output answers them."""

    @property
    def is_tree(self) -> bool:
        return len(self.paths) > 1

    def add(self, ids: Ids, shared: int, reads: list[Read]) -> None:
        """The first `shared` tokens are those of the sequence that was added last."""
        stem = self.paths[-1][:shared] if shared else []
        if shared and shared == len(self.paths[-1]):
            self.paths.pop()
        self.paths.append([*stem, *range(len(self.ids), len(self.ids) + len(ids) - shared)])
        self.ids += ids[shared:]
        for read in reads:
            self.reads.setdefault(self.paths[-1][read.position], []).append(read)


def separate_rows(reads: Iterable[Read]) -> list[Row]:
    """Give each sequence its own row, since in a masked model each token depends on all the others."""
    rows = []
    for ids, own in _by_sequence(reads):
        rows.append(Row())
        rows[-1].add(ids, 0, own)
    return rows


def shared_rows(reads: Iterable[Read], largest_tree: int) -> list[Row]:
    """Merge sequences with a common prefix into trees, so that a causal model reads the prefix once."""
    rows: list[Row] = []
    last: Ids = ()
    for ids, own in _by_sequence(reads):
        pairs = enumerate(zip(last, ids, strict=False))
        shared = next((at for at, (one, other) in pairs if one != other), len(last))
        continues = bool(rows) and shared == len(rows[-1].ids)
        # Attention costs more in a longer row, so a short common prefix is not worth sharing.
        worth_it = shared > 1 and shared * 8 >= len(ids)
        if not (continues or (worth_it and len(rows[-1].ids) + len(ids) - shared <= largest_tree)):
            rows.append(Row())
            shared = 0
        rows[-1].add(ids, shared, own)
        last = ids
    return rows


def batches(rows: list[Row], tokens: int, outputs: int, *, padded: bool) -> Iterator[list[Row]]:
    """Batch rows of similar length, longest first, so that a lack of memory shows at once."""
    batch: list[Row] = []
    count = 0
    for row in sorted(rows, key=lambda row: (row.is_tree, -len(row.ids))):
        width = len(batch[0].ids) if batch else 0
        alike = len(row.ids) >= (0.9 * width - 2 if padded else width)
        # Trees get batches of their own: their mask replaces the model's, whose window long rows may need.
        alike = alike and all(other.is_tree == row.is_tree for other in batch[:1])
        count += len(row.reads)
        if batch and not (alike and (len(batch) + 1) * width <= tokens and count <= outputs):
            yield batch
            batch, count = [], len(row.reads)
        batch.append(row)
    if batch:
        yield batch


def _by_sequence(reads: Iterable[Read]) -> list[tuple[Ids, list[Read]]]:
    grouped = defaultdict(list)
    for read in reads:
        grouped[read.ids].append(read)
    return sorted(grouped.items())
