"""The change in accuracy between two respondents who labelled the same arguments."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom, norm

from analysis.base import Context
from analysis.errors import FlorpError, suggestion
from analysis.mixed.inference.marginal_means import adjusted_p
from analysis.prose import counted, p_clause
from analysis.results import Result
from analysis.roles.charts import dots
from analysis.roles.labels import OF_ARGUMENT, Labels, gold_for, no_gold, read_labels
from analysis.roles.property_effect.declaration import EffectSettings
from analysis.roles.role_scores.run import MOST_IN_WORDS
from analysis.roles.scoring import scored_roles

ALL = "all"
FEWEST_DRAWN = 10
"""A rarer role is not drawn, since its interval is so wide that the others could not be read."""
OF_PROPERTIES = ("properties", "property_source", "allow_na")
"""The settings in which a condition may differ from its baseline."""


def paired_change(before: pd.Series, after: pd.Series, sentence: pd.Series) -> dict[str, Any]:
    """McNemar's exact test, and a 95% Wald interval with one added to the gains and one to the losses.

    The arguments of a sentence change together, as when two roles are swapped, so both go by sentence.
    """
    n, gained, lost = len(before), int((after & ~before).sum()), int((before & ~after).sum())
    sentences = (after.astype(int) - before.astype(int)).groupby(sentence.to_numpy()).agg(["sum", "size"])
    nets, sizes = np.append(sentences["sum"], [1, -1]), np.append(sentences["size"], [1, 1])
    centre = nets.sum() / sizes.sum()
    reach = norm.ppf(0.975) * np.linalg.norm(nets - centre * sizes) / sizes.sum()
    return {
        "arguments": n,
        "baseline_accuracy": before.mean(),
        "accuracy": after.mean(),
        "change": (gained - lost) / n,
        "low": max(-1.0, centre - reach),
        "high": min(1.0, centre + reach),
        "gained": gained,
        "lost": lost,
        "p": _sign_test(sentences["sum"].to_numpy()),
    }


def _sign_test(nets: np.ndarray) -> float:
    """Return the probability of so large a total, if each sentence's net change had a random sign."""
    chances = np.ones(1)
    for size, count in zip(*np.unique(np.abs(nets[nets != 0]), return_counts=True), strict=True):
        gains = np.zeros(size * count + 1)
        gains[::size] = binom.pmf(np.arange(count + 1), count, 0.5)
        chances = np.convolve(chances, gains)
    totals = 2 * np.arange(len(chances)) - np.abs(nets).sum()
    return min(float(chances[np.abs(totals) >= abs(nets.sum())].sum()), 1.0)


def _pairs(labels: Labels, respondents: list[str], baseline: str | None) -> Iterator[tuple[str, str]]:
    if baseline is not None:
        if baseline not in respondents:
            raise FlorpError(
                "No respondent '{baseline}' gave roles. {hint}",
                code="no_such_respondent",
                baseline=baseline,
                hint=suggestion(baseline, respondents),
            )
        yield from ((baseline, who) for who in respondents if who != baseline)
    elif "properties" in labels.conditions:
        conditions = labels.conditions.reindex(respondents).dropna(subset="properties")
        # The two are compared on the arguments that they share, whichever each was asked about.
        others = conditions.drop(columns=[*OF_PROPERTIES, "rated_only"], errors="ignore")
        for _, alike in conditions.groupby([cells for _, cells in others.items()], dropna=False, sort=False):
            is_plain = alike["properties"] == "none"
            yield from ((plain, who) for who in alike.index[~is_plain] for plain in alike.index[is_plain])


def run(table: pd.DataFrame, settings: EffectSettings, context: Context) -> Result:
    labels = read_labels(table)
    roles = scored_roles(labels, gold_for(labels, context))
    if roles.empty:
        raise no_gold(context)
    if "oracle" in labels.conditions:
        # An oracle puts the earlier steps right, so only the role is the model's own.
        has_oracle = labels.conditions["oracle"].str.lower().isin(["1", "1.0", "true"])
        roles["exact"] = roles["exact"].mask(roles["who"].isin(labels.conditions.index[has_oracle]))
    by_respondent = dict(iter(roles.groupby("who", sort=False)))
    rows = []
    for baseline, who in _pairs(labels, list(by_respondent), settings.baseline):
        both = by_respondent[baseline].merge(by_respondent[who], on=[*OF_ARGUMENT, "gold"])
        is_exact = both["exact_x"].notna().any() and both["exact_y"].notna().any()
        for side in "xy":
            right = both[f"right_{side}"]
            both[f"hit_{side}"] = right & (both[f"exact_{side}"] != 0) if is_exact else right
        for role, each in [(ALL, both), *both.groupby("gold")] if len(both) else ():
            names = {"respondent": who, "baseline": baseline, "role": role}
            names["measure"] = "exact match" if is_exact else "accuracy"
            rows.append(names | paired_change(each["hit_x"], each["hit_y"], each["sentence"]))
    if not rows:
        raise FlorpError(
            "There is nothing to compare. Ask a model about the same arguments with and without properties "
            "(properties=none,all), or name a respondent with {--baseline}.",
            code="nothing_to_compare",
        )
    changes = pd.DataFrame(rows)
    changes["p_holm"] = changes.groupby(changes["role"] == ALL)["p"].transform(
        lambda p: adjusted_p(p.to_frame("p"), "holm", len(p))
    )
    overall = changes[changes["role"] == ALL].drop(columns="role").reset_index(drop=True)
    series = {
        role: each.drop_duplicates("respondent")
        .set_index("respondent")[["change", "low", "high"]]
        .rename(columns={"change": "value"})
        * 100
        for role, each in changes.groupby("role", sort=False)
        if role == ALL or each["arguments"].max() >= FEWEST_DRAWN
    }
    caption = (
        "The change in accuracy from the baseline, with 95% intervals, on all core roles and on each that "
        f"has {FEWEST_DRAWN} arguments or more."
    )
    return Result(
        {"comparisons": len(overall)} | (overall.iloc[0].to_dict() if len(overall) == 1 else {}),
        {"overall": overall, "by_role": changes[changes["role"] != ALL].reset_index(drop=True)},
        labels.warnings,
        {"changes": dots(caption, series, "Change in accuracy (percentage points)", line=0)},
        " ".join([*map(_in_words, overall.head(MOST_IN_WORDS).itertuples()), _method(len(overall))]),
    )


def _method(comparisons: int) -> str:
    corrected = (
        f", and p values have Holm's correction for {comparisons} comparisons" if comparisons > 1 else ""
    )
    return f"Tests and intervals are clustered by sentence{corrected}."


def _in_words(row: Any) -> str:
    p = p_clause(row.p_holm)
    return (
        f"On {counted(row.arguments, 'core argument')}, {row.measure} was {row.accuracy:.1%} for "
        f"{row.respondent} and {row.baseline_accuracy:.1%} for {row.baseline}: a change of "
        f"{row.change * 100:+z.1f} points (95% CI {row.low * 100:z.1f} to {row.high * 100:z.1f}; McNemar's "
        f"exact {p})."
    )
