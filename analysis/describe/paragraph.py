"""The description in sentences for a paper."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.columns import as_text, fold
from analysis.describe.intervals import clustered_mean
from analysis.describe.judgments import Judgments
from analysis.prose import counted, listed, spoken

MAX_LISTED = 8
YES = ("yes", "y", "true", "1")


def sentences(
    judgments: Judgments,
    overall: dict[str, Any],
    tables: dict[str, pd.DataFrame],
    value: str,
    has_people: bool,
) -> str:
    who = f"{counted(overall['participants'], 'participant')} gave" if has_people else "the table holds"
    noun = ("stimulus", "stimuli") if "stimulus" in judgments.subset.rows else ("item",)
    what = f" of {counted(overall['stimuli'], *noun)}" if "stimuli" in overall else ""
    said = [judgments.subset.sentence(f"{who} {counted(overall['judgments'], 'judgment')}{what}.")]
    conditions = tables["conditions"].assign(_label=judgments.labels).to_dict("records")
    if judgments.rated:
        order = judgments.order or tuple(judgments.point_labels.values())
        scale = f", from 1 (“{order[0]}”) to {len(order)} (“{order[-1]}”)," if order else ""
        if judgments.is_slider:
            scale = ", on a slider from {:g} to {:g},".format(*judgments.points)
        means = _estimate(overall, "mean") + _by_condition(conditions, "mean")
        said.append(f"The mean {spoken(value)}{scale} was {means}.")
    if judgments.scored:
        said.append(f"Accuracy was {_estimate(overall, 'accuracy')}{_by_condition(conditions, 'accuracy')}.")
    if answer := one_of_two(judgments, tables):
        said.append(_share(judgments, answer, tables["responses"]))
    elif not judgments.rated and not judgments.scored:
        said.append(_commonest(judgments, tables))
    return " ".join(said)


def method(has_people: bool, over_items: list[bool]) -> str:
    """`over_items` says for each condition whether its intervals allow for the sampling of items."""
    if not any(over_items):
        by = "are clustered by participant" if has_people else "treat the judgments as independent"
        return f"Intervals {by}, and hold for these items only."
    text = f"Intervals are clustered by {'participant and item' if has_people else 'item'}"
    return text + (
        "." if all(over_items) else ", except that a condition with too few items takes them as fixed."
    )


def _estimate(row: Mapping[Any, Any], name: str) -> str:
    prefix = "accuracy_" if name == "accuracy" else ""
    style = "z.2f" if name == "mean" else ".1%"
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


def one_of_two(judgments: Judgments, tables: dict[str, pd.DataFrame]) -> str | None:
    """If there are just two answers, the one whose share is reported: a yes, or else the first."""
    if judgments.rated or judgments.scored or "similarity" in tables:
        return None
    answers = list(tables["responses"][judgments.shown_as].unique())
    if len(answers) != 2:
        return None
    yes = (each for each in answers if judgments.shown_as == "response" and fold(each) in YES)
    return str(next(yes, answers[0]))


def _share(judgments: Judgments, answer: str, responses: pd.DataFrame) -> str:
    frame = judgments.frame
    hits = (as_text(frame["value"]) == answer).astype(float)
    whole = clustered_mean(hits, pd.Series(0, frame.index), frame["participant"], True, frame.get("item"))
    overall = _estimate(whole.rename(columns={"mean": "share"}).iloc[0].to_dict(), "share")
    conditions = responses[responses[judgments.shown_as] == answer].assign(_label=judgments.labels)
    what = f"choices of option {answer}" if judgments.shown_as == "option" else f"“{answer}” responses"
    return f"The share of {what} was {overall}{_by_condition(conditions.to_dict('records'), 'share')}."


def _commonest(judgments: Judgments, tables: dict[str, pd.DataFrame]) -> str:
    if "similarity" in tables:
        top = tables["choices"].head(3).itertuples()
        picked = [f"“{row.choice}” ({row.share:.0%})" for row in top]
        return f"When offered, the likeliest to be picked were {listed(picked)}."
    counts = tables["responses"].groupby(judgments.shown_as)["n"].sum().nlargest(3)
    form = "option {}" if judgments.shown_as == "option" else "“{}”"
    shares = [f"{form.format(label)} ({n / len(judgments.frame):.0%})" for label, n in counts.items() if n]
    return f"The commonest response{'s were' if len(shares) > 1 else ' was'} {listed(shares)}."
