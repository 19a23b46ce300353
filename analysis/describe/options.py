"""Questions in which any number of options can be ticked. Each option is described by itself."""

from dataclasses import replace

import pandas as pd

from analysis.columns import as_labels, natural_order
from analysis.describe import charts, summaries
from analysis.describe.declaration import DescribeSettings
from analysis.describe.description import Description
from analysis.describe.judgments import Judgments, prepare
from analysis.figure_labels import joined
from analysis.prose import counted, listed
from analysis.results import Figure
from analysis.rows.factors import design_factors
from analysis.rows.subsets import Subset
from analysis.rows.trials import ELEMENT_COLUMNS, once_for_each_answer

MAX_LISTED, MAX_ROWS = 12, 40


def option_names(rows: pd.DataFrame) -> pd.Series:
    """Each row's option: its text, or its number where each item has its own texts."""
    texts, numbers = as_labels(rows["element_text"]), as_labels(rows["element"])
    return texts if texts.nunique() == numbers.nunique() and not texts.hasnans else "option " + numbers


def describe_options(subset: Subset, participant: str | None, settings: DescribeSettings) -> Description:
    by = settings.by or design_factors(subset, [participant, *ELEMENT_COLUMNS])
    by = [name for name in by if name not in ELEMENT_COLUMNS]
    rows = subset.rows.dropna(subset=["element", "response"])
    rows = rows.assign(element_text=option_names(rows)).drop(columns="correct", errors="ignore")

    def shares_by(*columns: str) -> tuple[Judgments, pd.DataFrame]:
        own = settings.model_copy(update={"by": [*columns, "element_text"], "level": "interval", "order": []})
        ticks = prepare(replace(subset, rows=rows, scale=None), participant, own)
        table = summaries.by_condition(ticks).drop(columns=["sd", "median"]).rename(columns={"mean": "share"})
        table.insert(
            table.columns.get_loc("share"), "ticked", (table["share"] * table["n"]).round().astype(int)
        )
        return ticks, table

    ticks, table = shares_by(*by)
    overall = shares_by()[1] if by else table
    answers = len(once_for_each_answer(rows))
    counts = {"judgments": answers, "participants": ticks.frame["participant"].nunique()}
    counts |= {"stimuli": ticks.frame["stimulus"].nunique()} if "stimulus" in ticks.frame else {}
    tables = {"options": table}
    if "stimulus" in ticks.frame:
        keys = [ticks.frame["stimulus"], *(as_labels(subset.rows[name]) for name in ELEMENT_COLUMNS)]
        each = ticks.frame["value"].groupby(keys, dropna=False).agg(n="size", share="mean").reset_index()
        place = {name: number for number, name in enumerate(natural_order(each["stimulus"].unique()))}
        tables["stimulus_options"] = each[each["n"] > 0].sort_values(
            "stimulus", key=lambda names: names.map(place), kind="stable"
        )
    opening = f"{counted(counts['participants'], 'participant')} gave {counted(answers, 'answer')}."
    return Description(
        counts | {"mean_ticked": ticks.frame["value"].sum() / answers},
        tables,
        {"options": _figure(ticks, table)},
        f"{subset.sentence(opening)} {_sentence(overall)}",
        ticks.warnings,
        list(summaries.over_items(ticks)),
    )


def _sentence(shares: pd.DataFrame) -> str:
    top = shares.sort_values("share", ascending=False, kind="stable").head(MAX_LISTED)
    said = [
        f"{row['share']:.1%}"
        + ("" if pd.isna(row["ci_low"]) else f" (95% CI {row['ci_low']:.1%} to {row['ci_high']:.1%})")
        + f" for “{row['element_text']}”"
        for row in top.to_dict("records")
    ]
    which = "an option" if len(top) == len(shares) else f"one of the {len(top)} commonest options"
    return f"The share of answers in which {which} was ticked was {listed(said)}."


def _figure(ticks: Judgments, table: pd.DataFrame) -> Figure:
    points = table[["share", "ci_low", "ci_high"]].set_axis(charts.POINT, axis=1)
    levels = ticks.factors.fillna("(none)")
    options = pd.Index(levels["element_text"], name="option")
    conditions = pd.Index([joined(row[:-1]) for row in levels.to_numpy()], name=joined(ticks.by[:-1]))
    measure, about = charts.Measure("share ticked", (0, 1)), ticks.subset.name
    caption = f"How often each option was ticked, with 95% intervals ({about})."
    if conditions.nunique() == 1:
        return charts.dots(caption, points.set_axis(options), measure)
    if conditions.nunique() <= charts.MAX_DODGED:
        return charts.dots(
            caption, points.set_axis(pd.MultiIndex.from_arrays([options, conditions])), measure
        )
    grid = points["mid"].set_axis(pd.MultiIndex.from_arrays([conditions, options])).unstack()
    cut = f" The first {MAX_ROWS} conditions are shown." if len(grid) > MAX_ROWS else ""
    return charts.grid(f"How often each option was ticked ({about}).{cut}", grid.head(MAX_ROWS), measure)
