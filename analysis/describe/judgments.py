"""One subset's judgments, made ready to describe."""

from dataclasses import dataclass, field

import pandas as pd

from analysis.base import TIME_COLUMNS
from analysis.columns import (
    as_labels,
    as_numbers,
    find_column,
    first_present,
    is_numeric,
    lookalikes,
    natural_order,
    perhaps_missing,
)
from analysis.describe.declaration import DescribeSettings
from analysis.design import MAX_POINTS, Scale
from analysis.messages import Message, setting
from analysis.prose import counted
from analysis.rows.factors import design_factors
from analysis.rows.missing_values import refuse_stray_codes
from analysis.rows.subsets import Level, Subset, measured
from analysis.rows.trials import has_florp_column

# A factor with one of these names is shown as item_<name>, like a reserved column in the judgments table.
RESULT_COLUMNS = {
    *("n", "participants", "mean", "sd", "median", "ci_low", "ci_high", "mean_z", "z_ci_low", "z_ci_high"),
    *("mean_ridit", "accuracy", "accuracy_ci_low", "accuracy_ci_high", "response", "option", "share"),
    "point_label",
}
TRUTH = {"true": "1", "false": "0"}
DURATIONS = {*TIME_COLUMNS, "memory_rt_ms", "away_ms"}
"""Other columns in milliseconds may be differences, whose mean can be below 0."""


@dataclass
class Judgments:
    subset: Subset
    level: Level
    by: list[str]
    """The columns that define a condition."""
    frame: pd.DataFrame
    """By judgment: `participant`, `cell`, `value`, and `stimulus`, `item` and `correct` where known."""
    cells: pd.DataFrame
    """A row for each condition, which `cell` points to, with the `by` columns."""
    shown_as: str = "response"
    """What the values are: `response`, or `option` where each item has its own choices."""
    warnings: list[str] = field(default_factory=list)
    order: tuple[str, ...] = ()
    """The words that the values 1, 2, 3 and so on stand for."""
    unplaced: pd.DataFrame | None = None
    """Like `frame`, for the rows that have no condition. They are used only for z-scores and ridits."""
    points: tuple[float, ...] = ()
    """The values that the study's rating scale allows."""

    point_labels: dict[str, str] = field(default_factory=dict)
    """What the study calls each point of its scale, if it names them."""
    are_times: bool = False
    """Whether the values are durations, which end at 0 and have no upper end."""

    @property
    def is_slider(self) -> bool:
        return bool(self.points and self.subset.scale and self.subset.scale.bounds)

    @property
    def rated(self) -> bool:
        return self.level != "nominal"

    @property
    def scored(self) -> bool:
        return "correct" in self.frame

    @property
    def ends(self) -> tuple[float, float] | None:
        """The rating scale's ends. If none are declared, a slider's, or else from 1 to the highest rating."""
        if self.order:
            return 1, len(self.order)
        if self.are_times:
            return None
        values = self.frame["value"]
        if not self.points and self.level != "ordinal":
            top = 100 if values.max() > MAX_POINTS else 1
            return (0, top) if values.between(0, top).all() else None
        return min([values.min(), *(self.points or [1])]), max([values.max(), *self.points])

    @property
    def factors(self) -> pd.DataFrame:
        """The `by` columns of `cells`, without the `condition` column that may come before them."""
        return self.cells.iloc[:, self.cells.shape[1] - len(self.by) :]

    @property
    def labels(self) -> list[str]:
        """Each condition's name."""
        return ["/".join(levels) or "all" for levels in self.factors.fillna("(none)").to_numpy()]


def prepare(subset: Subset, participant: str | None, settings: DescribeSettings) -> Judgments:
    rows = subset.rows
    warnings: list[str] = []
    by_option = (
        settings.value == "response" and not (settings.level or settings.order) and _choices_vary(subset)
    )
    values, level = measured(
        subset, "option" if by_option else settings.value, settings.level, warnings, settings.order
    )
    if level != "nominal" and settings.level != "interval" and not subset.scale:
        refuse_stray_codes(values, setting("level", "interval"))
    by = list(dict.fromkeys(settings.by)) or design_factors(subset, [participant, settings.value])
    if not settings.by and subset.scale and subset.scale.elements == "chunks":
        by.append(
            "region" if has_florp_column(rows, "region") and first_present(rows, "region") else "element"
        )
    frame = pd.DataFrame({"value": values})
    frame["participant"] = as_labels(rows[participant]) if participant else range(len(rows))
    if missing := int(frame.isna().any(axis="columns").sum()):
        warnings.append(
            Message(
                "Left out {rows} with a missing value or participant.",
                code="incomplete_rows",
                rows=counted(missing, "row"),
            )
        )
        rows = rows[frame.notna().all(axis="columns")]
        frame = frame.dropna()
    if stimulus := first_present(rows, "stimulus", settings.item or "item"):
        frame["stimulus"] = as_labels(rows[stimulus])
    if item := find_column(rows, settings.item, "item", "stimulus"):
        frame["item"] = as_labels(rows[item])
    if settings.value == "response" and first_present(rows, "correct"):
        marks = as_labels(rows["correct"]).str.lower().replace(TRUTH)
        if is_numeric(marks) and set(as_numbers(marks).dropna()) in ({0}, {1}, {0, 1}):
            frame["correct"] = as_numbers(marks)

    labels = pd.DataFrame({name: as_labels(rows[name]) for name in by}, index=rows.index)
    placed, unplaced = labels.notna().any(axis="columns"), None
    if placed.any() and not placed.all():
        rows, labels, frame, unplaced = rows[placed], labels[placed], frame[placed], frame[~placed]
        warnings.append(
            Message(
                "Left out {rows} without a condition.",
                code="no_condition",
                rows=counted(len(unplaced), "row"),
            )
        )
    for name in by:
        warnings += lookalikes(labels[name])
    if participant:
        warnings += lookalikes(frame["participant"].rename(participant))
    # A maze's responses are the words of its sentences, where `The` and `the` are both right.
    is_read = subset.scale and subset.scale.elements == "chunks" and settings.value == "response"
    if level == "nominal" and frame["value"].dtype == "str" and not is_read:
        warnings += lookalikes(frame["value"].rename(settings.value))
        if not (subset.scale and settings.value == "response"):
            warnings += perhaps_missing(frame["value"].rename(settings.value))
    orders = {name: natural_order(labels[name].dropna().unique()) for name in by}
    ranked = pd.DataFrame(
        {name: pd.Categorical(labels[name], orders[name]).codes for name in by}, labels.index
    )
    frame["cell"] = ranked.groupby(by).ngroup() if by and len(frame) else 0
    cells = labels.groupby(frame["cell"]).first()
    if "condition" not in cells and not settings.by and by and first_present(rows, "condition"):
        cells.insert(0, "condition", as_labels(rows["condition"]).groupby(frame["cell"]).first())
    scale = subset.scale if settings.value == "response" else None
    names = {name: f"item_{name}" for name in by if name in RESULT_COLUMNS}
    return Judgments(
        subset,
        level,
        by,
        frame,
        cells.rename(columns=names),
        "option" if by_option else "response",
        warnings,
        tuple(settings.order),
        unplaced,
        _points(scale) if scale else (),
        dict(zip(scale.categories, scale.labels, strict=False)) if scale and not settings.order else {},
        bool(level == "interval" and settings.value.lower() in DURATIONS and (frame["value"] >= 0).all()),
    )


def _points(scale: Scale) -> tuple[float, ...]:
    if scale.level == "nominal" or scale.bounds:
        return scale.bounds or ()
    cells = pd.Series(scale.categories, dtype="str")
    return tuple(as_numbers(cells) if is_numeric(cells) else range(1, len(cells) + 1))


def _choices_vary(subset: Subset) -> bool:
    if not subset.is_choice or (subset.scale and subset.scale.categories):
        return False
    return subset.rows["response"].nunique() > subset.rows["option"].nunique()
