"""Which figures describe one subset's judgments."""

from collections.abc import Iterator

import pandas as pd

from analysis.describe import charts
from analysis.describe.charts import Measure
from analysis.describe.judgments import Judgments
from analysis.figure_labels import joined
from analysis.prose import capitalised, spoken
from analysis.results import Figure

MAX_ROWS = 40
"""The most conditions, levels or choices that one figure names."""
MAX_SEGMENTS = 11
MIN_STIMULI = 10
BEHIND = {"means": "value", "z_scores": "z", "accuracy": "correct"}
"""The judgments' column that each figure averages."""


def figures(
    judgments: Judgments, tables: dict[str, pd.DataFrame], value: str
) -> Iterator[tuple[str, Figure]]:
    conditions = tables["conditions"]
    about = f" ({judgments.subset.name})" if judgments.subset.name else ""
    ticks = {int(point): label for point, label in judgments.point_labels.items()}
    for name, columns, measure in (
        (
            "means",
            ["mean", "ci_low", "ci_high"],
            Measure(f"mean {spoken(value)}", _scale_ends(judgments), ticks=ticks),
        ),
        ("z_scores", ["mean_z", "z_ci_low", "z_ci_high"], Measure("mean z-score", reference=0)),
        ("accuracy", ["accuracy", "accuracy_ci_low", "accuracy_ci_high"], Measure("accuracy", (0, 1))),
    ):
        if columns[0] not in conditions or (name == "z_scores" and len(conditions) == 1):
            continue
        if conditions[columns[0]].notna().any():
            points = conditions[columns].set_axis(charts.POINT, axis=1)
            frame = judgments.frame
            points = charts.with_spread(points, frame[BEHIND[name]], frame["cell"], frame["participant"])
            yield name, _by_condition(judgments, points, measure, about)
        if len(conditions) == 1 and len(tables.get("stimuli", ())) >= MIN_STIMULI:
            caption = f"How the stimuli differ in {measure.title}{about}."
            values = tables["stimuli"][columns[0]].dropna()
            yield f"{name}_by_stimulus", charts.histogram(caption, values, measure, "stimuli")
    if judgments.is_slider:
        caption, measure = f"Where the slider was set{about}.", Measure(spoken(value), judgments.ends)
        yield "responses", charts.histogram(caption, judgments.frame["value"], measure, "judgments")
    if "similarity" in tables:
        choices = tables["choices"].set_index("choice")[["share", "ci_low", "ci_high"]]
        caption = (
            f"How often each choice was picked when offered, with 95% intervals{about}. Chance is dashed."
        )
        measure = Measure("share picked", (0, 1), reference=1 / 3)
        yield "choices", _ranked(caption, choices.set_axis(charts.POINT, axis=1), measure)
        if len(choices) <= MAX_ROWS:
            caption = (
                f"How often neither of two choices was picked when both were offered{about}. "
                "Grey pairs never were."
            )
            yield "similarity", charts.similarity(caption, tables["similarity"])
        if len(conditions) == 1:
            return
    if "responses" in tables and len(conditions) <= MAX_ROWS:
        long = tables["responses"]
        shares = long.pivot(columns=judgments.shown_as, values="share")[long[judgments.shown_as].unique()]
        if not judgments.rated or shares.shape[1] <= MAX_SEGMENTS:
            named = {point: f"{point}: {label}" for point, label in judgments.point_labels.items()}
            shares = shares.set_axis(_row_labels(judgments)).rename(columns=named)
            yield "responses", charts.shares(f"Shares of the responses{about}.", shares, judgments.rated)


def _by_condition(judgments: Judgments, points: pd.DataFrame, measure: Measure, about: str) -> Figure:
    """The chart that suits the number of factors and levels."""
    what = capitalised(measure.title)
    factors = judgments.factors.fillna("(none)")
    factors = factors.loc[:, factors.nunique() > 1]
    levels = factors.nunique()
    detail = " by condition, with 95% intervals" if len(points) > 1 else ", with 95% interval"
    caption = f"{what}{detail}{about}."
    if charts.SPREAD in points:
        caption += " Behind each mean are the participants' own means."
    if len(levels) in (2, 3) and levels.max() <= charts.MAX_SERIES and levels.prod() <= 100:
        return charts.interaction(caption, points, factors, measure)
    if len(levels) == 2 and levels.max() <= MAX_ROWS:
        factors = factors[levels.sort_values(ascending=False, kind="stable").index]
        if levels.min() <= charts.MAX_DODGED:
            return charts.dots(caption, points.set_axis(pd.MultiIndex.from_frame(factors)), measure)
        grid = points["mid"].set_axis(pd.MultiIndex.from_frame(factors)).unstack(sort=False)
        gaps = " Grey cells have no data." if grid.isna().any(axis=None) else ""
        return charts.grid(f"{what} by condition{about}.{gaps}", grid, measure)
    points = points.set_axis(_row_labels(judgments))
    return _ranked(caption, points, measure) if len(points) > 16 else charts.dots(caption, points, measure)


def _row_labels(judgments: Judgments) -> pd.Index:
    labels = [joined(levels) or "all" for levels in judgments.factors.fillna("(none)").to_numpy()]
    return pd.Index(labels, name=joined(judgments.by))


def _ranked(caption: str, points: pd.DataFrame, measure: Measure) -> Figure:
    points = points.dropna(subset="mid").sort_values("mid", ascending=False, kind="stable")
    if len(points) > MAX_ROWS:
        caption += f" Of {len(points):,}, the {MAX_ROWS // 2} highest and lowest are shown."
        points = pd.concat([points.head(MAX_ROWS // 2), points.tail(MAX_ROWS // 2)])
    return charts.dots(caption, points, measure)


def _scale_ends(judgments: Judgments) -> tuple[float, float] | None:
    if judgments.level != "ordinal":
        return judgments.ends if judgments.is_slider else None
    scale, values = judgments.subset.scale, judgments.frame["value"]
    points = pd.to_numeric(pd.Series(scale.categories if scale else ()), errors="coerce").dropna()
    low, high = min([values.min(), *points]), max([values.max(), *points])
    return (low, high) if low < high else None
