"""White's (2015) raw Ibex files, converted and set beside his tidy tables."""

import io
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from replications.subject import Figure, command, read

FILES = {"acceptability": ("frame", 9792), "triad": ("triad", 12_789), "similarity": ("similarity", 3782)}
COMPARED = ["item", "response", "rt_ms"]


def replicate(shared: Path) -> Iterator[Figure]:
    folder = shared / "data" / "white2015"
    for name, (kind, size) in FILES.items():
        ours = read(io.StringIO(command("convert", folder / "raw" / f"{name}.ibex")))
        ours = ours[(ours["type"] == kind) & (ours["controller"] != "Form")]
        rows = [
            table[COMPARED].to_numpy().tolist() for table in (ours, read(folder / f"{name}_judgments.csv"))
        ]
        yield Figure(f"{name}.ibex: judgments", size, len(ours))
        differing = sum(one != other for one, other in zip_longest(*rows))
        yield Figure(f"{name}.ibex: rows with another item, response or time", 0, differing)
