"""The agreement result: each subset assessed by itself, with figures and a paragraph."""

from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.agreement.assessment import Assessment, assess
from analysis.agreement.compared_values import each_subset, rater_and_unit
from analysis.agreement.declaration import NAMES, AgreementSettings
from analysis.agreement.pairwise import MIN_SHARED
from analysis.base import Context
from analysis.messages import Message
from analysis.prose import coefficient, counted, listed, spoken
from analysis.references import cite
from analysis.results import Figure, Result
from analysis.rows.subsets import stack

if TYPE_CHECKING:
    import matplotlib.figure

WORKS = {
    "spearman": "spearman1904",
    "cohen": "cohen1960",
    "fleiss": "fleiss1971",
    "alpha": "krippendorff2004",
}


def run(table: pd.DataFrame, settings: AgreementSettings, context: Context) -> Result:
    rater, unit = rater_and_unit(table, settings, settings.within)
    work = partial(
        assess, rater=rater, unit=unit, settings=settings, progress=context.progress, expect=context.expect
    )
    assessments, skipped = each_subset(
        table, context.study, settings.value, work, "No agreement was computed: {message}"
    )
    main, first = assessments[0], assessments[0].subset
    result = Result(
        summary=first.heading | {"measure": main.measure} | main.statistics,
        warnings=[each.subset.note(warning) for each in assessments for warning in each.warnings] + skipped,
        paragraph=" ".join(_sentences(each, settings) for each in assessments),
        method=[
            Message(
                "Agreement between raters was measured by {measure}.",
                code="agreement_measure",
                severity="note",
                measure=NAMES[main.measure],
            )
        ],
        references=_references(assessments),
        settings={
            "rater": rater,
            "unit": unit,
            "factors": main.unit[len(unit) :],
            "value": main.value,
            "measure": main.measure,
            "level": main.level,
        },
    )
    if main.measure in MIN_SHARED:
        result.settings["min_shared"] = settings.min_shared or MIN_SHARED[main.measure]
    for each in assessments[1:]:
        if each.subset.keys == first.keys | {"kind": "filler"}:
            result.summary["fillers"] = each.statistics
    result.tables["overview"] = stack(
        [
            (each.subset, pd.DataFrame([{"value": each.value, "measure": each.measure} | each.statistics]))
            for each in assessments
        ]
    )
    for name in ("pairs", "raters", "groups"):
        if tables := [(each.subset, each.tables[name]) for each in assessments if name in each.tables]:
            result.tables[name] = stack(tables)
    if drawn := [each for each in assessments if len(each.spread)][:6]:
        caption = (
            "Agreement of each pair of raters, with the median."
            if _is_of_pairs(main)
            else "Agreement in bootstrap resamples, with the estimate and its 95% interval."
        )
        result.figures["agreement"] = Figure(caption, partial(_draw, drawn), (6.4, 0.8 + 2.2 * len(drawn)))
    return result


def _references(assessments: list[Assessment]) -> list[str]:
    works = [WORKS[each.measure] for each in assessments if each.measure in WORKS]
    is_split = any(pd.notna(each.statistics.get("reliability")) for each in assessments)
    return cite(*works, spearman1910=is_split, brown1910=is_split)


def _measure_name(assessment: Assessment) -> str:
    name = NAMES[assessment.measure].removeprefix("the ")
    return f"{name} ({assessment.level})" if assessment.measure == "alpha" else name


def _is_of_pairs(assessment: Assessment) -> bool:
    """Whether there is an estimate for each pair of raters, rather than one estimate with resamples."""
    return "estimate" not in assessment.statistics


def _sentences(assessment: Assessment, settings: AgreementSettings) -> str:
    found, name = assessment.statistics, _measure_name(assessment)
    of_stimuli = assessment.resampled == "items" or assessment.unit == ["stimulus"]
    noun = ("stimulus", "stimuli") if of_stimuli and "element" not in assessment.unit else ("unit",)
    sample = f"{counted(found['raters'], 'rater')} and {counted(found['units'], *noun)}"
    if np.isnan(found["median" if _is_of_pairs(assessment) else "estimate"]):
        return assessment.subset.sentence(f"agreement was undefined, with {sample} to compare.")
    if assessment.value == "option":
        name += " for the option chosen"
    if _is_of_pairs(assessment):
        within = f" within the same {listed(list(map(spoken, settings.within)))}" if settings.within else ""
        text = (
            f"the median {name} over {counted(found['pairs'], 'pair')} of raters{within} was "
            f"{coefficient(found['median'])} (mean {coefficient(found['mean'])}, interquartile range "
            f"{coefficient(found['q1'])} to {coefficient(found['q3'])}; {sample})."
        )
    else:
        article = "the " if assessment.measure == "percent" else ""
        text = f"{article}{name} was {coefficient(found['estimate'])} over {sample}"
        if not np.isnan(found["ci_low"]):
            text += (
                f" (95% CI {coefficient(found['ci_low'])} to {coefficient(found['ci_high'])}, "
                f"from {len(assessment.spread):,} bootstrap resamples of the {assessment.resampled})"
            )
        text += "."
    if "identical" in found:
        text += f" One category took most judgments, and raw agreement was {found['identical']:.1%}."
    if pd.notna(found.get("reliability")):
        text += (
            f" The split-half reliability of the {noun[0]} means was {coefficient(found['reliability'])} "
            f"(Spearman–Brown corrected, over {counted(assessment.splits, 'random split')} of the raters)."
        )
    return assessment.subset.sentence(text)


def _draw(assessments: list[Assessment], figure: "matplotlib.figure.Figure") -> None:
    from matplotlib.ticker import MaxNLocator

    panels = figure.subplots(len(assessments), squeeze=False)[:, 0]
    for axes, assessment in zip(panels, assessments, strict=True):
        found, spread = assessment.statistics, assessment.spread
        if _is_of_pairs(assessment):
            lowest = min(np.floor(min(each.spread.min() for each in assessments) * 10) / 10, 0)
            edges = np.linspace(lowest, 1, round((1 - lowest) * (20 if len(spread) < 200 else 40)) + 1)
            axes.hist(spread.clip(lowest, 1), bins=edges, edgecolor="white", linewidth=0.5)
            centre, label = found["median"], "median"
        else:
            axes.hist(spread.round(9), bins=30, edgecolor="white", linewidth=0.5)
            if not np.isnan(found["ci_low"]):
                axes.axvspan(found["ci_low"], found["ci_high"], color="0.9", zorder=0, label="95% interval")
            centre, label = found["estimate"], "estimate"
        axes.axvline(centre, color="C1", label=f"{label} {coefficient(centre)}")
        axes.set(
            xlabel=_measure_name(assessment), ylabel="pairs" if _is_of_pairs(assessment) else "resamples"
        )
        axes.set_title(shorten(assessment.subset.name, 40, placeholder="…"), loc="left", fontsize="medium")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
