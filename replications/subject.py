"""What a subject's module needs. It has a docstring, and `replicate(shared)`, which yields its figures."""

import json
import subprocess
import sys
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Figure:
    name: str
    published: float | None
    """None where there is nothing to compare with, and Florp's figure is only reported."""
    florp: float | None
    within: float | None = 0
    """The largest difference that passes. None for a figure that is known to differ, and only reported."""
    digits: int = 0
    bounds: tuple[float, float] | None = None
    """The range that passes, in place of `within`."""
    note: str = ""

    @property
    def difference(self) -> float | None:
        return None if self.published is None or self.florp is None else self.florp - self.published

    @property
    def is_checked(self) -> bool:
        return bool(self.bounds) or (self.published is not None and self.within is not None)

    @property
    def holds(self) -> bool:
        """An undefined figure never does."""
        if self.florp is None or pd.isna(self.florp):
            return False
        if self.bounds:
            return self.bounds[0] <= self.florp <= self.bounds[1]
        return self.difference is None or self.within is None or abs(self.difference) <= self.within


def rounded(name: str, published: float, florp: float | None, digits: int, note: str = "") -> Figure:
    """Florp's figure must round to the published one."""
    return Figure(name, published, florp, 0.5 * 10**-digits, digits, note=note)


def command(*arguments: str | Path) -> str:
    """What the `florp` command prints."""
    line = [sys.executable, "-m", "florp", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise RuntimeError(f"florp {' '.join(line[3:])} failed: {done.stderr.strip()}")
    return done.stdout


def analysis_by_command(*arguments: str | Path) -> dict[str, Any]:
    return json.loads(command("analyze", *arguments, "--json"))


def read(path: Path | StringIO) -> pd.DataFrame:
    """Every cell as text. Only an empty one is missing, since `null` and `none` are among the answers."""
    return pd.read_csv(path, dtype="str", keep_default_na=False, na_values=[""])
