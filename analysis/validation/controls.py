"""The rule that judges a participation by its mean in a control condition."""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis.errors import FlorpError
from analysis.prose import listed, spoken
from analysis.validation.rules import ControlMean
from analysis.validation.sample import Failure, RuleOutcome, Sample


def control_mean(rule: ControlMean, sample: Sample) -> RuleOutcome:
    column = rule.column or sample.settings.value or "response"
    means, what = _means(rule, column, sample), f"mean {spoken(column)}"
    where = f"where {_rows(rule.where)}"
    needs = f"an answer {where}"
    if rule.minus:
        other = rule.model_copy(update={"where": rule.minus})
        means = means - _means(other, column, sample)
        what, where = f"difference in {what}", f"({where}, less where {_rows(rule.minus)})"
        needs += f", and one where {_rows(rule.minus)}"
        if np.isnan(means).all() and (hint := sample.misspelt(other)) and not sample.settings.sequential:
            raise FlorpError(hint)
    # A mean that equals a limit passes, whatever floating point makes of it.
    means = means.round(9)
    limits = {"below": rule.min, "above": rule.max}
    outside = " or ".join(f"{side} {limit:g}" for side, limit in limits.items() if limit is not None)
    outcome = RuleOutcome(f"a {what} {outside} {where}", ~np.isnan(means), needs, low=rule.min, high=rule.max)
    for (side, limit), is_past in zip(limits.items(), (np.less, np.greater), strict=True):
        for each in np.flatnonzero(is_past(means, limit)).tolist() if limit is not None else ():
            reason = f"Had a {what} of {means[each]:.4g} {where}, which is {side} {limit:g}."
            outcome.failed[each] = Failure(means[each], reason)
    return outcome


def _means(rule: ControlMean, column: str, sample: Sample) -> np.ndarray:
    """Each participation's mean over the rule's rows, or NaN if it has none."""
    values = sample.numbers(column, sample.trials(rule))
    return values.groupby(sample.number[values.index]).mean().reindex(range(len(sample))).to_numpy()


def _rows(where: Mapping[str, Sequence[str]]) -> str:
    return listed(
        [f"{column} is {' or '.join(f'“{each}”' for each in values)}" for column, values in where.items()]
    )
