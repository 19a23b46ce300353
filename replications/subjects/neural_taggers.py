"""The BiLSTM of Schneider et al. (2018), Table 5, and a transformer. Both need the extra `models`."""

from collections.abc import Iterator
from pathlib import Path

from replications.subject import Figure
from replications.subjects.taggers import LABELS, at_most_three_below, trained


def replicate(shared: Path) -> Iterator[Figure]:
    yield from at_most_three_below("BiLSTM", trained(shared, "bilstm"), (71.7, 82.5, 67.5))
    summary = trained(shared, "transformer")
    for label, least in zip(LABELS, (79, 88, 76), strict=True):
        yield Figure(f"Transformer: {label}", None, 100 * summary[label], digits=1, bounds=(least, 100))
