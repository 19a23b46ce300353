"""What agreement compares in one subset of a table: which values, on which units, at which level."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from analysis.agreement.declaration import UNIT_COLUMNS, AgreementSettings, RaterSettings
from analysis.agreement.subsets import comparable_subsets
from analysis.base import PERSON_COLUMNS
from analysis.columns import as_labels, first_present, is_numeric, need_column, require
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.formats.ibex.answers import holds_ratings
from analysis.messages import Message, setting
from analysis.prose import listed, some
from analysis.rows.factors import acts_as_a_factor, version_columns
from analysis.rows.missing_values import refuse_stray_codes
from analysis.rows.rows_to_analyse import is_judgments_table
from analysis.rows.subsets import Level, Subset, measured, offered_columns

T = TypeVar("T")
PLACES = ("option", "response_position")
MOST_LABELS = 101
"""Whole numbers with more distinct values than this are measurements."""


@dataclass(frozen=True)
class Compared:
    value: str
    """The column, or `option` where that was worked out from the choices on offer."""
    values: pd.Series
    level: Level
    unit: list[str]
    """The columns that identify a unit, including those that tell its versions apart."""
    is_level_known: bool
    """False for whole numbers that could as well be labels as ratings."""


def rater_and_unit(
    table: pd.DataFrame, settings: RaterSettings, within: Sequence[str] = ()
) -> tuple[str, list[str]]:
    rater = need_column(table, settings.rater, PERSON_COLUMNS, "who judged", "rater")
    unit = settings.unit or [need_column(table, None, UNIT_COLUMNS, "what was judged", "unit")]
    require(table, *unit, *within)
    if rater in (*unit, *within, *(settings.factors or [])):
        raise FlorpError(
            "The column '{column}' cannot be the rater and also a unit or group. Name another.",
            code="rater_is_unit",
            column=rater,
        )
    return rater, unit


def each_subset(
    table: pd.DataFrame,
    study: StudyDesign | None,
    value: str | None,
    work: Callable[[Subset], T],
    failure: str,
) -> tuple[list[T], list[str]]:
    """Work on the first subset, and on other targets and fillers. A fault in a later one is a warning."""
    skipped: list[str] = []
    first, *others = comparable_subsets(table, study, value, skipped)
    found = [work(first)]
    for subset in others:
        try:
            found.append(work(subset))
        except FlorpError as error:
            skipped.append(subset.note(error.message.within(failure).as_severity("warning")))
    return found, skipped


def read_compared(
    subset: Subset, rater: str, unit: list[str], settings: AgreementSettings, warnings: list[str]
) -> Compared:
    rows = subset.rows
    value = settings.value or ("option" if subset.is_choice else "response")
    wants_options = not (settings.value or settings.order) or (value == "option" and value not in rows)
    if wants_options and value not in rows and "response" in rows:
        value = "response"
    need_column(rows, value, (), "the values to compare", "value")
    unit = list(dict.fromkeys([*unit, "element"])) if subset.scale and subset.scale.elements else unit
    offered = [] if subset.scale else _offered(rows.drop(columns=[rater, *PLACES], errors="ignore"), value)
    unit = [*unit, *_versions(rows.drop(columns=offered), rater, unit, value, settings, warnings)]
    if wants_options and (options := _options(rows, offered, unit)) is not None:
        warnings.append(
            Message(
                "Each trial offers its own words, so raters are compared on which of {columns} they chose. "
                "{--value:response} compares the words themselves, which inflates kappa.",
                code="compared_by_option",
                severity="note",
                columns=listed(offered),
            )
        )
        return Compared("option", options, "nominal", unit, True)
    require(rows, settings.value or value)

    level = settings.level
    if settings.measure in ("cohen", "fleiss", "percent"):
        if level not in (None, "nominal"):
            warnings.append(
                Message(
                    "The measure {measure} ignores order. For {level} values, use alpha.",
                    code="measure_ignores_order",
                    measure=settings.measure,
                    level=level,
                )
            )
        level = "nominal"
    is_known = bool(level or settings.order or settings.measure == "spearman" or _has_a_task(subset))
    values, level = measured(subset, value, level, warnings, settings.order)
    is_rating = level != "nominal" and (is_known or settings.measure == "alpha")
    if is_rating and settings.level != "interval" and not subset.scale:
        refuse_stray_codes(values, setting("level", "interval"))
    if not is_known and level != "nominal":
        points = values.dropna().unique()
        if len(points) == 2:
            # With two values, treating them as labels or as ratings gives the same result.
            level = "nominal"
        is_known = not 2 < len(points) <= MOST_LABELS or bool((points % 1).any())
    return Compared(value, values, level, unit, is_known or level == "nominal")


def which_level(value: str, measure: str | None) -> FlorpError:
    advice = (
        "For labels, give {--level:nominal}. For ratings, give {--level:ordinal} or {--level:interval}."
        if measure
        else "For labels, give {--level:nominal} or {--measure:cohen}. For ratings, give {--level:ordinal} "
        "or {--measure:spearman}."
    )
    return FlorpError(
        "The whole numbers in '{column}' could be labels or ratings, and agreement differs between the two. "
        + advice,
        code="which_level",
        column=value,
    )


def _has_a_task(subset: Subset) -> bool:
    """Florp's own tasks write labels as words or options, so the numbers in an export are ratings."""
    return bool(subset.scale) or is_judgments_table(subset.rows) or holds_ratings(subset.rows)


def _versions(
    rows: pd.DataFrame, rater: str, unit: list[str], value: str, settings: AgreementSettings, notes: list[str]
) -> list[str]:
    if settings.factors is not None:
        require(rows, *settings.factors)
        return [name for name in settings.factors if name not in unit]
    if "stimulus" in unit and is_judgments_table(rows):
        return []
    found, doubtful = version_columns(rows, rater, [*dict.fromkeys([*unit, *settings.within])], value)
    for name in doubtful:
        if acts_as_a_factor(rows, name, rater, [*dict.fromkeys([*unit, *settings.within, *found])], value):
            raise FlorpError(
                "Raters agree more where they share a level of '{column}'. If that column says which version "
                "of a unit they saw, give {--factors:{with_it}}. If not, give {--factors:{without_it}}.",
                code="which_versions",
                column=name,
                with_it=",".join([*found, name]),
                without_it=",".join(found) or '""',
            )
    if found:
        notes.append(
            Message(
                "A unit comes in several versions, so raters are compared only where they saw the same "
                "{columns}. To name other columns, give {--factors}.",
                code="versions_kept_apart",
                severity="note",
                columns=listed(found),
            )
        )
    if doubtful:
        notes.append(
            Message(
                "The rows of a unit differ in {columns}, which Florp takes to describe the raters or their "
                "answers. If raters saw different versions, name the columns that say which in {--factors}.",
                code="perhaps_versions",
                columns=some(doubtful),
            )
        )
    return found


def _offered(rows: pd.DataFrame, value: str) -> list[str]:
    """The columns of each trial's own words, in the table's order."""
    if value in PLACES or rows.columns.has_duplicates or is_numeric(rows[value]):
        return []
    offered = offered_columns(rows, value)
    return [name for name in rows if name in offered] if len(offered) < rows[value].nunique() else []


def _options(rows: pd.DataFrame, offered: list[str], unit: list[str]) -> pd.Series | None:
    """Each response's place among its unit's choices. None unless all raters of a unit had the same."""
    if not offered:
        return None
    words = pd.DataFrame({name: as_labels(rows[name]).fillna("") for name in offered})
    units = rows.groupby(unit, observed=True, dropna=False).ngroup()
    if words.groupby(units).nunique().to_numpy().max() > 1:
        # The columns give the order on each rater's screen, so sort the choices alphabetically instead.
        words = pd.DataFrame(np.sort(words.to_numpy(dtype=str)), words.index)
    if words.groupby(units).nunique().to_numpy().max() > 1:
        return None
    chosen = words.eq(as_labels(rows["response"]), axis="index").to_numpy()
    return pd.Series(chosen.argmax(axis=1) + 1.0, rows.index).where(chosen.any(axis=1))


def categories_differ_by_unit(rows: pd.DataFrame, value: str, units: np.ndarray, codes: np.ndarray) -> bool:
    """Whether each unit seems to offer its own few of the many words that were chosen."""
    total = codes.max(initial=-1) + 1
    if total <= 2 or value in PLACES:
        return False
    if position := first_present(rows, *PLACES):
        return bool(1 < rows[position].nunique() < total)
    if is_numeric(rows[value]):
        return False
    # A column of choices is constant within a unit. A column of other people's labels need not be.
    is_constant = rows.groupby(units).nunique().max() <= 1
    if offered := offered_columns(rows.loc[:, is_constant | (rows.columns == value)], value):
        return bool(len(offered) < total)
    # Only the values are left as evidence: units have many raters, yet each uses few of the categories.
    widest = pd.Series(codes).groupby(units).nunique().max()
    return bool(widest > 1 and total > 4 * widest and (np.bincount(units) >= 2 * widest).sum() >= 10)
