"""Who sees which item in which condition, for any number of participants and items."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from analysis.mixed.defaults.default_formula import check_conditions
from analysis.mixed.formula.variables import as_factor


@dataclass(frozen=True)
class Assignment:
    levels: dict[str, tuple[str, ...]]
    """The levels of each factor. A cell is one combination of levels."""
    trials: pd.DataFrame
    """The `list`, `item` and `cell` of each target, as numbers from 0. The last factor varies fastest."""

    @property
    def list_count(self) -> int:
        return int(self.trials["list"].max()) + 1

    @property
    def item_count(self) -> int:
        return int(self.trials["item"].max()) + 1

    @property
    def cells(self) -> pd.DataFrame:
        return pd.DataFrame(product(*self.levels.values()), columns=list(self.levels))

    @property
    def labels(self) -> list[str]:
        return ["/".join(cell) for cell in self.cells.to_numpy()]

    def without_repeated_lists(self) -> Assignment:
        """Drop repeated lists, and order the rest to alternate among between-subjects conditions."""
        ordered = self.trials.sort_values(["list", "item", "cell"])
        contents = ordered.groupby("list")[["item", "cell"]].apply(lambda rows: rows.to_numpy().tobytes())
        trials = ordered[ordered["list"].isin(contents.drop_duplicates().index)]
        lists = pd.factorize(trials["list"])[0]
        return Assignment(self.levels, trials.assign(list=_interleaved(trials["cell"], lists)[lists]))

    def assign(self, participants: int, items: int) -> pd.DataFrame:
        """Return each judgment's `participant`, `item` and `cell`, cycling through the lists and items."""
        people = pd.DataFrame({"participant": range(participants)})
        people["list"] = people["participant"] % self.list_count
        copies = pd.DataFrame({"copy": range(items)})
        copies["item"] = copies["copy"] % self.item_count
        trials = people.merge(self.trials.merge(copies, on="item"), on="list")
        return trials[["participant", "copy", "cell"]].rename(columns={"copy": "item"})

    def rows(self, participants: int, items: int) -> int:
        """About how many judgments `assign` would give."""
        return math.ceil(len(self.trials) * participants / self.list_count * items / self.item_count)

    def table(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Turn assigned trials into a judgments table without responses."""
        levels = self.cells.iloc[trials["cell"]].reset_index(drop=True)
        return levels.assign(participant=trials["participant"].to_numpy(), item=trials["item"].to_numpy())


def make_assignment(lists: pd.Series, targets: pd.DataFrame, factors: Sequence[str]) -> Assignment:
    coded = {name: as_factor(targets[name]) for name in factors}
    coded = {name: factor for name, factor in coded.items() if len(factor.levels) > 1}
    check_conditions(coded)
    cell = np.zeros(len(targets), dtype=int)
    for factor in coded.values():
        cell = cell * len(factor.levels) + factor.codes
    trials = pd.DataFrame(
        {"list": as_factor(lists).codes, "item": as_factor(targets["item"]).codes, "cell": cell}
    )
    slots = trials["list"] * (cell.max() + 1) + cell
    trials["item"] = _interleaved(slots, trials["item"].to_numpy())[trials["item"]]
    return Assignment({name: factor.levels for name, factor in coded.items()}, trials)


def _interleaved(slots: pd.Series, owners: np.ndarray) -> np.ndarray:
    """Renumber the owners (lists or items) so that those with the same set of slots are evenly spaced."""
    roles = pd.Series(pd.factorize(slots.groupby(owners).agg(lambda each: tuple(sorted(set(each)))))[0])
    turn = (roles.groupby(roles).cumcount() + 0.5) / roles.groupby(roles).transform("size")
    return np.argsort(np.lexsort([roles, turn]))
