"""The rules on response times (White 2015, section 4.2)."""

import numpy as np
import pandas as pd

from analysis.messages import Message
from analysis.prose import counted, percent
from analysis.rows.rows_to_analyse import is_judgments_table
from analysis.validation.fences import decision_times, nth_time, tukey_fences
from analysis.validation.rules import SMALLEST_SAMPLE, Fenced, RtFloor, RtMedian, RtSpread, RtTrial
from analysis.validation.sample import Failure, RuleOutcome, Sample
from analysis.validation.timed_rows import read_times

BEYOND = {
    "low": "below the low Tukey fence",
    "high": "above the high Tukey fence",
    "both": "outside the Tukey fences",
}
TIMED_TRIALS = counted(SMALLEST_SAMPLE, "timed trial")


def rt_floor(rule: RtFloor, sample: Sample) -> RuleOutcome:
    times, notes = read_times(rule, sample)
    fast = times[times < rule.min_ms]
    timed = np.bincount(sample.number[times.index], minlength=len(sample))
    floor = f"{rule.min_ms:,g} ms"
    outcome = RuleOutcome(
        "", timed > 0, "response times", trial_criterion=f"taking less than {floor}", low=rule.min_ms
    )
    outcome.warnings = notes
    for row, time in fast.items():
        outcome.dropped[row] = Failure(time, f"Answered in {time:,g} ms, which is less than {floor}.")
    if rule.max_share is not None:
        what = "words or phrases" if sample.is_chunk[times.index].any() else "trials"
        outcome.criterion = (
            f"answering more than {percent(rule.max_share)} of the {what} in less than {floor}"
        )
        rushed = np.bincount(sample.number[fast.index], minlength=len(sample))
        shares = rushed / np.maximum(timed, 1)
        for each in np.flatnonzero(shares > rule.max_share).tolist():
            reason = f"Answered {rushed[each]} of {timed[each]} {what} in less than {floor}."
            outcome.failed[each] = Failure(shares[each], reason)
    return outcome


def rt_trial(rule: RtTrial, sample: Sample) -> RuleOutcome:
    times, notes = read_times(rule, sample)
    criterion = f"a log response time {BEYOND[rule.side]} of that person's times{_width(rule)}"
    outcome = RuleOutcome(
        "", np.zeros(len(sample), bool), TIMED_TRIALS, trial_criterion=criterion, warnings=notes
    )
    if rule.side == "high":
        outcome.warnings += _impossible(rule, times)
    # In another program's table, a column of questions may hold each trial's own words.
    questions = sample.questions if is_judgments_table(sample.table) else 0
    for _, own in times.groupby((2 * questions + sample.is_chunk)[times.index]):
        _drop_beyond_fences(rule, own, sample, outcome)
    return outcome


def _drop_beyond_fences(rule: RtTrial, times: pd.Series, sample: Sample, outcome: RuleOutcome) -> None:
    logs = np.log(times[times > 0])
    profiles = _profiles(logs, sample)
    low, high = tukey_fences(profiles["q1"].to_numpy(), profiles["q3"].to_numpy(), rule.iqrs, rule.side)
    judged = profiles["q1"].notna().to_numpy() & sample.members
    outcome.judged |= judged
    number = sample.number[logs.index]
    for row, log in logs[(logs < low[number]) | (logs > high[number])].items():
        each = sample.number[row]
        side, fence = ("below", low[each]) if log < low[each] else ("above", high[each])
        reason = f"Answered in {np.exp(log):,.0f} ms, {side} this person's fence of {np.exp(fence):,.0f} ms."
        outcome.dropped[row] = Failure(round(np.exp(log), 3), reason)
    if rule.side != "high":
        # Times of 0 or less have no logarithm, and lie below any fence.
        for row, time in times[(times <= 0) & judged[sample.number[times.index]]].items():
            outcome.dropped[row] = Failure(time, f"Answered in {time:g} ms, below this person's fence.")


def rt_profile(rule: RtMedian | RtSpread, sample: Sample) -> RuleOutcome:
    times, warnings = read_times(rule, sample)
    warnings += _impossible(rule, times)
    profiles = _profiles(np.log(times[times > 0]), sample)
    median = isinstance(rule, RtMedian)
    values = (profiles["median"] if median else profiles["q3"] - profiles["q1"]).to_numpy()
    judged = ~np.isnan(values) & sample.members
    statistic = "a median" if median else "an interquartile range of"
    criterion = f"{statistic} log response time {BEYOND[rule.side]} of {{}}{_width(rule)}"
    if rule.weighted:
        criterion += ", with each person weighted by their number of trials"
    outcome = RuleOutcome(criterion.format("the whole sample"), judged, TIMED_TRIALS, warnings=warnings)

    reference = np.flatnonzero(judged)
    if rule.wait_for and sample.settings.sequential:
        outcome.decided_at = decision_times(judged, nth_time(reference, rule.wait_for))
        outcome.awaits = f"{rule.wait_for} finishers with response times, and has {len(reference)}"
        if len(reference) < rule.wait_for:
            return outcome
        reference = reference[: rule.wait_for]
        outcome.rests_on = np.isin(np.arange(len(sample)), reference)
        outcome.criterion = criterion.format(f"the first {rule.wait_for} finishers")
    reference = reference[~pd.Index(sample.persons()[reference]).duplicated()]
    if len(reference) < SMALLEST_SAMPLE:
        outcome.judged = np.zeros(len(sample), bool)
        outcome.needs = f"{SMALLEST_SAMPLE} people with {TIMED_TRIALS}"
        return outcome

    weights = profiles["trials"].to_numpy()[reference].astype(int) if rule.weighted else 1
    q1, q3 = np.quantile(np.repeat(values[reference], weights), [0.25, 0.75])
    low, high = tukey_fences(q1, q3, rule.iqrs, rule.side)
    shown = np.exp if median else float
    outcome.low, outcome.high = (shown(fence) if np.isfinite(fence) else None for fence in (low, high))
    for each in np.flatnonzero(judged & ((values < low) | (values > high))).tolist():
        value = shown(values[each])
        side, fence = ("below", shown(low)) if values[each] < low else ("above", shown(high))
        reason = (
            f"Had a median time of {value:,.0f} ms, {side} the fence of {fence:,.0f} ms."
            if median
            else f"Had an interquartile range of {value:.3f} in log time, {side} the fence of {fence:.3f}."
        )
        outcome.failed[each] = Failure(round(value, 3), reason)
    return outcome


def _width(rule: Fenced) -> str:
    return "" if rule.iqrs == 1.5 else f" ({rule.iqrs:g} interquartile ranges beyond the quartile)"


def _impossible(rule: Fenced, times: pd.Series) -> list[str]:
    warnings: list[str] = []
    if impossible := int((times <= 0).sum()):
        warnings.append(
            Message(
                "{rule} passed over {times} of 0 ms or less, for want of a logarithm. Put rt_floor before "
                "it to drop such trials.",
                code="impossible_times",
                rule=rule.rule,
                times=counted(impossible, "time"),
            )
        )
    return warnings


def _profiles(logs: pd.Series, sample: Sample) -> pd.DataFrame:
    """For each participation, the quartiles of its person's log times, or NaN where there are too few."""
    persons = sample.persons()
    by_person = logs.groupby(persons[sample.number[logs.index]])
    quartiles = {"q1": by_person.quantile(0.25), "median": by_person.median(), "q3": by_person.quantile(0.75)}
    profiles = pd.DataFrame(quartiles | {"trials": by_person.size()})
    return profiles[profiles["trials"] >= SMALLEST_SAMPLE].reindex(persons)
