"""One look for every figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": matplotlib.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 10,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.hashsalt": "florp",
    "pdf.fonttype": 42,
    # Labels come from users' tables, where a dollar sign is a dollar sign.
    "text.parse_math": False,
}


@contextmanager
def canvas(size: tuple[float, float]) -> Iterator[Figure]:
    with matplotlib.rc_context(STYLE):
        yield Figure(figsize=size, layout="constrained")
