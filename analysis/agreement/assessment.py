"""Agreement in one part of a table."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from analysis.agreement import coefficients
from analysis.agreement.cautions import cautions
from analysis.agreement.declaration import AgreementSettings
from analysis.agreement.pairwise import MIN_SHARED, compare_pairs, named, pooled, too_many_pairs
from analysis.agreement.ratings import Ratings, collect_ratings
from analysis.base import Progress
from analysis.columns import as_labels, lookalikes, require
from analysis.errors import FlorpError
from analysis.parts import Level, Part, measured
from analysis.prose import counted

FEW_UNITS = 10
NO_OVERLAP = "Agreement is undefined, because no unit was judged by two raters."


@dataclass
class Assessment:
    part: Part
    value: str
    measure: str
    level: Level
    statistics: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    spread: np.ndarray = field(default_factory=lambda: np.empty(0))
    """The estimate of each pair, or of each resample."""


def assess(
    part: Part, rater: str, unit: list[str], settings: AgreementSettings, progress: Progress
) -> Assessment:
    value = settings.value or ("option" if part.is_choice else "response")
    require(part.rows, value)
    warnings: list[str] = []
    level = settings.level
    if settings.measure in ("cohen", "fleiss", "percent"):
        if level not in (None, "nominal"):
            warnings.append(f"The measure {settings.measure} ignores order. For {level} values, use alpha.")
        level = "nominal"
    values, level = measured(part, value, level, warnings, settings.order)
    measure = settings.measure or (
        "alpha" if settings.level else "cohen" if level == "nominal" else "spearman"
    )
    if measure == "spearman" and level == "nominal":
        raise FlorpError(
            f"Spearman's correlation needs ordered numbers, but '{value}' holds categories. "
            "Use the measure cohen, fleiss or alpha."
        )

    ratings = collect_ratings(part.rows, values, rater, unit, settings.within)
    if measure in MIN_SHARED and too_many_pairs(ratings):
        cause = f"{len(ratings.rater_names):,} raters make too many pairs to compare"
        if settings.measure:
            raise FlorpError(f"{cause}. Use the measure alpha or fleiss, or compare --within list.")
        measure = "alpha"
        warnings.append(f"{cause}, so the measure is alpha.")
    if measure == "alpha" and level != "nominal" and not (settings.level or part.scale):
        warnings.append(f"The numbers in '{value}' were taken as {level}. Set the level if they are not.")
    for name in (rater, *unit, *settings.within):
        warnings += lookalikes(as_labels(part.rows[name]))
    warnings += cautions(part, value, ratings, measure, level)
    assessment = Assessment(part, value, measure, level, warnings=warnings)
    compared = np.bincount(ratings.unit)[ratings.unit] >= 2
    assessment.statistics = {
        "raters": len(np.unique(ratings.rater[compared])),
        "units": len(np.unique(ratings.unit[compared])),
        "judgments": int(compared.sum()),
    }
    if not compared.any():
        warnings.append(NO_OVERLAP)
    elif alone := int((~compared).sum()):
        warnings.append(f"Left out {counted(alone, 'unit')} that only one rater judged.")
    if measure in MIN_SHARED:
        _add_pairs(assessment, ratings, settings, progress)
    else:
        _add_coefficient(assessment, ratings, settings, progress)
    return assessment


def _add_pairs(
    assessment: Assessment, ratings: Ratings, settings: AgreementSettings, progress: Progress
) -> None:
    measure, warnings = assessment.measure, assessment.warnings
    min_shared = settings.min_shared or MIN_SHARED[measure]
    pairs = compare_pairs(ratings, measure, min_shared, progress)
    estimates = pairs["estimate"].dropna()
    assessment.spread = estimates.to_numpy()
    q1, median, q3 = estimates.quantile([0.25, 0.5, 0.75])
    assessment.statistics |= {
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
        warnings.append(
            f"The table of pairs is a random {len(listed):,} of {len(pairs):,}. The figures use them all; "
            "raise --listed-pairs to list more."
        )
    assessment.tables = {"pairs": named(listed, ratings), "raters": _by_rater(pairs, ratings)}
    if len(ratings.groups.columns):
        groups = pairs.groupby("group")["estimate"].agg(pairs="count", median="median", mean="mean")
        names = pd.MultiIndex.from_frame(ratings.groups.iloc[groups.index])
        assessment.tables["groups"] = _beside(groups.set_axis(names))

    brief = int((pairs["n"] < min_shared).sum())
    if brief:
        warnings.append(
            f"No estimate for {counted(brief, 'pair')} with fewer than {min_shared} shared units."
        )
    if constant := len(pairs) - len(estimates) - brief:
        who = "one rater gave the same value" if measure == "spearman" else "both raters gave one value"
        warnings.append(f"No estimate for {counted(constant, 'pair')} in which {who} throughout (0/0).")
    if len(estimates) and (usual := pairs["n"][pairs["estimate"].notna()].median()) < FEW_UNITS:
        warnings.append(
            f"A typical pair shares {usual:g} units, so its estimate is rough. Alpha suits this better."
        )


def _by_rater(pairs: pd.DataFrame, ratings: Ratings) -> pd.DataFrame:
    both = pd.concat([pairs.set_index(side)["estimate"] for side in ("rater_1", "rater_2")])
    raters = both.groupby(level=0).agg(pairs="count", median="median", mean="mean")
    return raters.set_axis(pd.Index(ratings.rater_names[raters.index], dtype="str")).reset_index(
        names="rater"
    )


def _beside(figures: pd.DataFrame) -> pd.DataFrame:
    """The figures with their groups as columns. A group's column that has a figure's name steps aside."""
    return figures.reset_index(
        names=[f"item_{name}" if name in figures else name for name in figures.index.names]
    )


def _add_coefficient(
    assessment: Assessment, ratings: Ratings, settings: AgreementSettings, progress: Progress
) -> None:
    measure, level, warnings = assessment.measure, assessment.level, assessment.warnings
    units = coefficients.tally(ratings)
    observed, expected = coefficients.disagreement(units, measure, level)
    low = high = np.nan
    if expected == 0:
        warnings.append("Agreement is undefined (0/0), because every judgment has the same value.")
    elif len(units.sizes) == 1:
        warnings.append("There is no interval, because only one unit was judged by two raters.")
    elif expected > 0 and settings.resamples:
        draws = coefficients.bootstrap(units, measure, level, settings.resamples, settings.seed, progress)
        assessment.spread = draws[np.isfinite(draws)]
        if len(assessment.spread):
            low, high = np.quantile(assessment.spread, [0.025, 0.975])
        if undefined := len(draws) - len(assessment.spread):
            warnings.append(f"The interval leaves out {counted(undefined, 'resample')} with only one value.")
        if len(units.sizes) < 2 * FEW_UNITS:
            warnings.append(f"With only {len(units.sizes)} units, the bootstrap interval is rough.")
    if measure == "fleiss" and len(set(units.sizes)) > 1:
        warnings.append("Units differ in their number of raters. Fleiss's kappa weighs each unit equally.")
    assessment.statistics |= {
        "estimate": coefficients.estimate(units, measure, level),
        "ci_low": low,
        "ci_high": high,
        "observed_disagreement": observed,
        "expected_disagreement": expected,
    }
    if len(ratings.groups.columns) and len(ratings.groups):
        tallies = [coefficients.tally(ratings, places) for places in ratings.by_group()]
        groups = pd.DataFrame(
            [(len(each.sizes), coefficients.estimate(each, measure, level)) for each in tallies],
            index=pd.MultiIndex.from_frame(ratings.groups),
            columns=["units", "estimate"],
        )
        assessment.tables["groups"] = _beside(groups)
        if undefined := int(groups["estimate"].isna().sum()):
            warnings.append(
                f"No estimate for {counted(undefined, 'group')} with one value or no shared unit."
            )
