from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from analysis.results import Figure


@dataclass
class Description:
    """What one subset adds to the result."""

    overall: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    figures: dict[str, Figure]
    sentences: str
    warnings: list[str] = field(default_factory=list)
    over_items: list[bool] = field(default_factory=list)
    """For each condition that has an interval, whether that allows for the sampling of items."""
