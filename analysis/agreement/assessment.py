"""Agreement in one subset of a table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.agreement import coefficients
from analysis.agreement.compared_values import Compared, categories_differ_by_unit, read_compared, which_level
from analysis.agreement.declaration import AgreementSettings
from analysis.agreement.pairwise import (
    MIN_SHARED,
    compare_pairs,
    named,
    of_two_raters,
    pooled,
    too_many_pairs,
)
from analysis.agreement.ratings import Ratings, collect_ratings
from analysis.agreement.reliability import FEWEST_UNITS, split_half
from analysis.agreement.warnings import cautions, is_lopsided
from analysis.base import Progress
from analysis.columns import as_labels, lookalikes
from analysis.costs import Expect, allow_any, steady
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.subsets import Level, Subset

FEW_UNITS = 20


@dataclass
class Assessment:
    """The agreement found in one subset, on the column `value`, for the units that `unit` identifies."""

    subset: Subset
    value: str
    measure: str
    level: Level
    unit: list[str]
    statistics: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    spread: np.ndarray = field(default_factory=lambda: np.empty(0))
    """The estimate of each pair, or of each resample."""
    resampled: str = "units"
    """What the bootstrap draws: "units", or "items" where an item has several units."""
    splits: int = 0
    """How many splits of the raters the reliability rests on."""

    def warn(self, template: str, code: str, **values: Any) -> None:
        self.warnings.append(Message(template, code=code, **values))


def assess(
    subset: Subset,
    rater: str,
    unit: list[str],
    settings: AgreementSettings,
    progress: Progress,
    expect: Expect = allow_any,
) -> Assessment:
    warnings: list[str] = []
    compared = read_compared(subset, rater, unit, settings, warnings)
    ratings = collect_ratings(subset.rows, compared.values, rater, compared.unit, settings.within)
    shared = np.bincount(ratings.unit)[ratings.unit] >= 2
    if shared.any() and not compared.is_level_known:
        raise which_level(compared.value, settings.measure)
    measure, pairs = _choose_measure(compared, ratings, settings, warnings, progress)
    assessment = Assessment(subset, compared.value, measure, compared.level, compared.unit, warnings=warnings)
    if compared.level == "nominal" and measure != "percent" and not (subset.scale and not subset.is_choice):
        _check_categories(assessment, ratings, settings)
    for name in (rater, *compared.unit, *settings.within):
        warnings += lookalikes(as_labels(subset.rows[name]))
    warnings += cautions(subset, compared.value, ratings, measure, compared.level)
    if not shared.any():
        assessment.warn("Agreement is undefined, because no unit was judged by two raters.", "no_overlap")
    elif alone := int((~shared).sum()):
        assessment.warn(
            "Left out {units} that only one rater judged.", "lone_units", units=counted(alone, "unit")
        )

    # The versions of an item are alike, so they are resampled together.
    rows = subset.rows.loc[:, subset.rows.columns.isin([*unit, "item"])].iloc[ratings.row]
    of_items = unit == ["stimulus"] and "item" in rows and not rows["item"].hasnans
    items = rows.groupby(["item"] if of_items else unit, observed=True).ngroup().to_numpy()
    if len(np.unique(items)) < len(np.unique(ratings.unit)):
        assessment.resampled = "items"
    if pairs is None:
        assessment.statistics = _sample_sizes(ratings, shared)
        _add_coefficient(assessment, ratings, items, settings, steady(progress, expect))
    else:
        _add_pairs(assessment, ratings, pairs, settings)
        if len(pairs) == assessment.statistics["pairs"] == 1:
            assessment.statistics["estimate"] = assessment.statistics["median"]
            weighted = of_two_raters(ratings, measure)
            _add_interval(assessment, weighted, items[shared][::2], settings, steady(progress, expect))
    if compared.level == "nominal" and measure != "percent" and is_lopsided(ratings):
        assessment.statistics["identical"] = pooled(ratings, "percent")
    if compared.level != "nominal" or len(ratings.categories) == 2:
        _add_reliability(assessment, ratings, settings.seed)
    return assessment


def _add_reliability(assessment: Assessment, ratings: Ratings, seed: int) -> None:
    """Ratings have means, and so do two labels: the share of one of them."""
    values = ratings.category if assessment.level == "nominal" else ratings.categories[ratings.category]
    found = split_half(ratings.rater, ratings.unit, values, seed)
    assessment.statistics |= {"split_half": found.split_half, "reliability": found.corrected}
    assessment.splits = found.splits
    if np.isnan(found.corrected):
        assessment.warn(
            "There is no split-half reliability. It needs {fewest} or more shared units, whose means in two "
            "halves of the raters correlate positively.",
            "no_reliability",
            severity="note",
            fewest=FEWEST_UNITS,
        )


def _choose_measure(
    compared: Compared, ratings: Ratings, settings: AgreementSettings, warnings: list[str], progress: Progress
) -> tuple[str, pd.DataFrame | None]:
    """The measure and, if it is one for pairs of raters, the pairs."""
    is_nominal = compared.level == "nominal"
    measure = settings.measure or ("alpha" if settings.level else "cohen" if is_nominal else "spearman")
    if measure == "spearman" and is_nominal:
        raise FlorpError(
            "Spearman's correlation needs ordered numbers, but '{column}' holds categories. If they are "
            "ratings, list them from lowest to highest with {--order}. If not, use the measure cohen, fleiss "
            "or alpha.",
            code="needs_order",
            column=compared.value,
        )
    if measure not in MIN_SHARED:
        return measure, None
    if too_many_pairs(ratings, asked_for=bool(settings.measure)):
        cause = Message(
            "{count:,} raters make too many pairs to compare",
            code="too_many_pairs",
            count=len(ratings.rater_names),
        )
        if settings.measure:
            advice = "{message}. Use the measure alpha or fleiss, or compare {--within:list}."
            raise FlorpError(cause.within(advice).as_severity("fault"))
    else:
        pairs = compare_pairs(ratings, measure, settings.min_shared or MIN_SHARED[measure], progress)
        if not _overlap_is_thin(pairs, ratings):
            return measure, pairs
        cause = Message(
            "A typical pair of raters shares only {units}",
            code="thin_overlap",
            units=counted(int(pairs["n"].median()), "unit"),
        )
        if settings.measure or settings.min_shared:
            warnings.append(cause.within("{message}, so its estimate is rough. Alpha suits this better."))
            return measure, pairs
    warnings.append(cause.within("{message}, so the measure is alpha.").as_severity("note"))
    return "alpha", None


def _overlap_is_thin(pairs: pd.DataFrame, ratings: Ratings) -> bool:
    """Whether a typical pair shares few units, and far fewer than each of them judged."""
    if len(pairs) < 2:
        return False
    judged = np.bincount(ratings.rater)
    fewer = np.minimum(judged[pairs["rater_1"]], judged[pairs["rater_2"]])
    usual = pairs["n"].median()
    return bool(usual < 3 or (usual < FEW_UNITS and np.median(pairs["n"] / fewer) <= 0.75))


def _check_categories(assessment: Assessment, ratings: Ratings, settings: AgreementSettings) -> None:
    rows = assessment.subset.rows.iloc[ratings.row]
    if not categories_differ_by_unit(rows, assessment.value, ratings.unit, ratings.category):
        return
    cause = Message(
        "The categories in '{column}' differ from unit to unit, which makes chance agreement look too low "
        "and inflates {name}.",
        code="categories_differ_by_unit",
        column=assessment.value,
        name="alpha" if assessment.measure == "alpha" else "kappa",
    )
    if settings.value:
        assessment.warnings.append(
            cause.within("{message} Each choice's option is the fair thing to compare.")
        )
        return
    advice = (
        "{message} Add a column for each of a trial's choices, or a column 'option' that numbers them, or "
        "give {--measure:percent}. If every category was open on every unit, give {--value:{column}}."
    )
    raise FlorpError(cause.within(advice, column=assessment.value).as_severity("fault"))


def _sample_sizes(ratings: Ratings, counts: np.ndarray) -> dict[str, Any]:
    return {
        "raters": len(np.unique(ratings.rater[counts])),
        "units": len(np.unique(ratings.unit[counts])),
        "judgments": int(counts.sum()),
    }


def _add_pairs(
    assessment: Assessment, ratings: Ratings, pairs: pd.DataFrame, settings: AgreementSettings
) -> None:
    measure, estimates = assessment.measure, pairs["estimate"].dropna()
    # The sample is that of the pairs that have an estimate, where there are any.
    raters = (pairs.loc[estimates.index] if len(estimates) else pairs)[["rater_1", "rater_2"]]
    counts = np.isin(ratings.rater, np.unique(raters))
    counts &= np.bincount(ratings.unit, counts)[ratings.unit] >= 2
    assessment.spread = estimates.to_numpy()
    q1, median, q3 = estimates.quantile([0.25, 0.5, 0.75])
    assessment.statistics = _sample_sizes(ratings, counts) | {
        "pairs": len(estimates),
        "median": median,
        "mean": estimates.mean(),
        "q1": q1,
        "q3": q3,
        "pooled": pooled(ratings, measure),
    }
    listed = pairs
    if len(pairs) > settings.listed_pairs:
        chosen = np.random.default_rng(settings.seed).choice(len(pairs), settings.listed_pairs, replace=False)
        listed = pairs.iloc[np.sort(chosen)]
        assessment.warn(
            "The table of pairs is a random {listed:,} of {total:,}. The figures use them all; raise "
            "{--listed-pairs} to list more.",
            "pairs_sampled",
            severity="note",
            listed=len(listed),
            total=len(pairs),
        )
    assessment.tables = {"pairs": named(listed, ratings), "raters": _by_rater(pairs, ratings)}
    if len(ratings.groups.columns):
        groups = pairs.groupby("group")["estimate"].agg(pairs="count", median="median", mean="mean")
        names = pd.MultiIndex.from_frame(ratings.groups.iloc[groups.index])
        assessment.tables["groups"] = _with_group_columns(groups.set_axis(names))

    least = settings.min_shared or MIN_SHARED[measure]
    if brief := int((pairs["n"] < least).sum()):
        assessment.warn(
            "No estimate for {pairs} with fewer than {least} shared units.",
            "brief_pairs",
            pairs=counted(brief, "pair"),
            least=least,
        )
    if constant := len(pairs) - len(estimates) - brief:
        who = "one rater gave the same value" if measure == "spearman" else "both raters gave one value"
        assessment.warn(
            "No estimate for {pairs} in which {who} throughout (0/0).",
            "constant_pairs",
            pairs=counted(constant, "pair"),
            who=who,
        )


def _by_rater(pairs: pd.DataFrame, ratings: Ratings) -> pd.DataFrame:
    both = pd.concat([pairs.set_index(side)["estimate"] for side in ("rater_1", "rater_2")])
    raters = both.groupby(level=0).agg(pairs="count", median="median", mean="mean")
    names = pd.Index(ratings.rater_names[raters.index], dtype="str")
    return raters.set_axis(names).reset_index(names="rater")


def _with_group_columns(figures: pd.DataFrame) -> pd.DataFrame:
    """Turn the index into columns. A column whose name is taken becomes item_<name>."""
    return figures.reset_index(
        names=[f"item_{name}" if name in figures else name for name in figures.index.names]
    )


def _add_interval(
    assessment: Assessment,
    weighted: Callable[[np.ndarray], float],
    items: np.ndarray,
    settings: AgreementSettings,
    progress: Progress,
) -> None:
    """`weighted` computes the estimate from a weight for each compared unit. `items` has each unit's item."""
    assessment.statistics |= {"ci_low": np.nan, "ci_high": np.nan}
    if np.isnan(assessment.statistics["estimate"]) or not settings.resamples:
        return
    count, noun = len(np.unique(items)), assessment.resampled
    draws = coefficients.bootstrap(weighted, items, settings.resamples, settings.seed, progress)
    finite = draws[np.isfinite(draws)]
    if not len(finite) or np.ptp(finite) < 1e-9:
        assessment.warn(
            "There is no interval, because every resample of the {noun} gives the same estimate.",
            "no_interval",
            noun=noun,
        )
        return
    assessment.spread = finite
    assessment.statistics |= zip(("ci_low", "ci_high"), np.quantile(finite, [0.025, 0.975]), strict=True)
    if undefined := len(draws) - len(finite):
        assessment.warn(
            "The interval leaves out {resamples} with only one value.",
            "undefined_resamples",
            resamples=counted(undefined, "resample"),
        )
    if count < FEW_UNITS:
        assessment.warn(
            "With only {count} {noun}, the bootstrap interval is rough.", "few_units", count=count, noun=noun
        )


def _add_coefficient(
    assessment: Assessment,
    ratings: Ratings,
    items: np.ndarray,
    settings: AgreementSettings,
    progress: Progress,
) -> None:
    measure, level = assessment.measure, assessment.level
    units = coefficients.tally(ratings)
    observed, expected = coefficients.disagreement(units, measure, level)
    if expected == 0:
        assessment.warn(
            "Agreement is undefined (0/0), because every judgment has the same value.", "one_value"
        )
    if measure == "fleiss" and len(set(units.sizes)) > 1:
        assessment.warn(
            "Units differ in their number of raters. Fleiss's kappa weighs each unit equally.",
            "unequal_raters",
            severity="note",
        )
    assessment.statistics["estimate"] = coefficients.estimate(units, measure, level)
    _, firsts, sizes = np.unique(ratings.unit, return_index=True, return_counts=True)
    weighted = partial(coefficients.estimate, units, measure, level)
    _add_interval(assessment, weighted, items[firsts[sizes >= 2]], settings, progress)
    assessment.statistics |= {"observed_disagreement": observed, "expected_disagreement": expected}
    if len(ratings.groups.columns) and len(ratings.groups):
        tallies = [coefficients.tally(ratings, places) for places in ratings.by_group()]
        groups = pd.DataFrame(
            [(len(each.sizes), coefficients.estimate(each, measure, level)) for each in tallies],
            index=pd.MultiIndex.from_frame(ratings.groups),
            columns=["units", "estimate"],
        )
        assessment.tables["groups"] = _with_group_columns(groups)
        if undefined := int(groups["estimate"].isna().sum()):
            assessment.warn(
                "No estimate for {groups} with one value or no shared unit.",
                "undefined_groups",
                groups=counted(undefined, "group"),
            )
