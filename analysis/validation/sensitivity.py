"""The results with and without the rule on agreement, which can remove a real dialect."""

import pandas as pd

from analysis.columns import as_numbers, is_numeric
from analysis.validation.rules import PeerAgreement
from analysis.validation.sample import NEVER_JUDGED
from analysis.validation.verdicts import Verdicts

# Past this many, the answers are typed text, and their shares say nothing.
MOST_ANSWERS = 12


def with_and_without(applied: Verdicts, without: Verdicts) -> dict[str, pd.DataFrame]:
    rule, pairs = next(
        (step.rule, step.outcome.pairs) for step in applied.steps if step.outcome.pairs is not None
    )
    assert isinstance(rule, PeerAgreement)
    versions = {"with": applied, "without": without}
    overall = []
    for name, verdicts in versions.items():
        kept = ~verdicts.excluded
        estimates = pairs["estimate"][kept[pairs["earlier"]] & kept[pairs["later"]]]
        overall.append(
            {
                "peer_agreement": name,
                "participations": int(kept.sum()),
                "judgments": int(verdicts.kept_rows.sum()),
                "pairings": len(estimates),
                "median_agreement": estimates.median(),
                "mean_agreement": estimates.mean(),
            }
        )
    tables = {"with_and_without_agreement": pd.DataFrame(overall)}
    if len(conditions := _by_condition(rule, versions)):
        tables["conditions_with_and_without_agreement"] = conditions
    return tables


def _by_condition(rule: PeerAgreement, versions: dict[str, Verdicts]) -> pd.DataFrame:
    """Each condition's mean rating or, for choices, the share of each answer."""
    assert rule.value
    sample = versions["with"].sample
    rows = sample.trials(rule, never=(*NEVER_JUDGED, "check"))
    conditions, answers = sample.text("condition").fillna("all"), sample.text(rule.value)
    rows &= answers.notna().to_numpy()
    columns = {}
    if rule.measure == "spearman" and is_numeric(answers[rows]):
        ratings = as_numbers(answers.where(rows))
        for name, verdicts in versions.items():
            columns[f"mean_{name}"] = ratings[rows & verdicts.kept_rows].groupby(conditions).mean()
        return pd.DataFrame(columns).rename_axis("condition").reset_index()
    if answers[rows].nunique() > MOST_ANSWERS:
        return pd.DataFrame()
    for name, verdicts in versions.items():
        kept = answers[rows & verdicts.kept_rows]
        columns[f"share_{name}"] = kept.groupby(conditions).value_counts(normalize=True)
    return pd.DataFrame(columns).fillna(0).sort_index().rename_axis(["condition", "answer"]).reset_index()
