"""The description in sentences for a paper."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.describe.judgments import Judgments
from analysis.prose import counted, listed

MAX_LISTED = 8


def sentences(
    judgments: Judgments,
    overall: dict[str, Any],
    tables: dict[str, pd.DataFrame],
    value: str,
    has_people: bool,
) -> str:
    who = f"{counted(overall['participants'], 'participant')} gave" if has_people else "the table holds"
    what = f" of {counted(overall['stimuli'], 'stimulus', 'stimuli')}" if "stimuli" in overall else ""
    said = [judgments.part.sentence(f"{who} {counted(overall['judgments'], 'judgment')}{what}.")]
    conditions = tables["conditions"].assign(_label=judgments.labels).to_dict("records")
    if judgments.rated:
        said.append(f"The mean {value} was {_estimate(overall, 'mean')}{_by_condition(conditions, 'mean')}.")
    if judgments.scored:
        said.append(f"Accuracy was {_estimate(overall, 'accuracy')}{_by_condition(conditions, 'accuracy')}.")
    if not judgments.rated and not judgments.scored:
        said.append(_commonest(judgments, tables))
    return " ".join(said)


def method(has_people: bool) -> str:
    if has_people:
        return "Intervals are clustered by participant."
    return "Intervals treat the judgments as independent."


def _estimate(row: Mapping[Any, Any], name: str) -> str:
    prefix, style = ("", "z.2f") if name == "mean" else ("accuracy_", ".1%")
    low, high = row[f"{prefix}ci_low"], row[f"{prefix}ci_high"]
    return f"{row[name]:{style}}" + ("" if np.isnan(low) else f" (95% CI {low:{style}} to {high:{style}})")


def _by_condition(conditions: list[dict[Any, Any]], name: str) -> str:
    rows = [row for row in conditions if not np.isnan(row[name])]
    if len(rows) < 2:
        return ""
    if len(rows) <= MAX_LISTED:
        return " overall: " + listed([f"{_estimate(row, name)} for {row['_label']}" for row in rows])
    low, high = (pick(rows, key=lambda row: row[name]) for pick in (min, max))
    return (
        f" overall, and ranged over {len(rows):,} conditions from {_estimate(low, name)} for {low['_label']} "
        f"to {_estimate(high, name)} for {high['_label']}"
    )


def _commonest(judgments: Judgments, tables: dict[str, pd.DataFrame]) -> str:
    if "similarity" in tables:
        top = tables["choices"].head(3).itertuples()
        picked = [f"“{row.choice}” ({row.share:.0%})" for row in top]
        return f"When offered, the likeliest to be picked were {listed(picked)}."
    counts = tables["responses"].groupby(judgments.shown_as)["n"].sum().nlargest(3)
    form = "option {}" if judgments.shown_as == "option" else "“{}”"
    shares = [f"{form.format(label)} ({n / len(judgments.frame):.0%})" for label, n in counts.items() if n]
    return f"The commonest response{'s were' if len(shares) > 1 else ' was'} {listed(shares)}."
