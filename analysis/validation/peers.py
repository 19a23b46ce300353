"""The rule on agreement with the others on a list (White 2015, section 2.2.3)."""

import numpy as np
import pandas as pd

from analysis.agreement.pairwise import pair_table
from analysis.columns import require
from analysis.prose import coefficient, counted
from analysis.validation.fences import decision_times, nth_time, tukey_fences
from analysis.validation.rules import SMALLEST_SAMPLE, PeerAgreement
from analysis.validation.sample import NEVER_JUDGED, Failure, Ruling, Sample

MEASURES = {"spearman": "Spearman correlation", "cohen": "Cohen's kappa", "percent": "share of like answers"}
# Two people's correlation over two stimuli is always 1 or -1.
FEWEST_SHARED = 3


def peer_agreement(rule: PeerAgreement, sample: Sample) -> Ruling:
    answers = _answers(rule, sample)
    pairs = _pairs(answers, rule, sample)
    measure = MEASURES[rule.measure or "cohen"]
    ruling = Ruling(
        "",
        np.zeros(len(sample), bool),
        f"someone else on the list with {FEWEST_SHARED} stimuli in common, and answers that vary",
        pairs=pairs,
    )
    reference, seen_until = pairs, np.full(len(sample), np.inf)
    if sample.settings.sequential:
        fixed_at, seen_until = _schedule(rule, answers, pairs, ruling)
        reference = pairs[pairs["later"] <= fixed_at] if np.isfinite(fixed_at) else pairs[:0]

    if rule.min is not None:
        cutoff, source = rule.min, "a fixed cut-off"
    elif len(reference) >= SMALLEST_SAMPLE:
        q1, q3 = reference["estimate"].quantile([0.25, 0.75])
        cutoff = tukey_fences(q1, q3, rule.iqrs, "low")[0]
        which = f"the first {len(reference):,}" if sample.settings.sequential else "all"
        source = f"the low Tukey fence of {which} pairings"
    else:
        ruling.needs = f"{SMALLEST_SAMPLE} pairings of people on one list, with stimuli in common"
        return ruling
    ruling.low = cutoff
    ruling.criterion = (
        f"agreeing with nobody else on their list (every {measure} below {coefficient(cutoff)}, {source})"
    )
    ruling.warnings += _chance_warnings(rule, cutoff, pairs, answers)

    best, partners = np.full(len(sample), -np.inf), np.zeros(len(sample), int)
    for side in ("earlier", "later"):
        seen = pairs[pairs["later"] <= seen_until[pairs[side]]]
        np.maximum.at(best, seen[side].to_numpy(), seen["estimate"].to_numpy())
        partners += np.bincount(seen[side], minlength=len(sample))
    ruling.judged = partners > 0
    decided = np.isfinite(seen_until) | (not sample.settings.sequential)
    for each in np.flatnonzero(ruling.judged & decided & (best < cutoff)).tolist():
        reason = (
            f"Compared with {counted(partners[each], 'other')} on the list, the best {measure} was "
            f"{best[each]:.3f}, below the cut-off of {cutoff:.3f}."
        )
        ruling.failed[each] = Failure(best[each], reason)
    return ruling


def _answers(rule: PeerAgreement, sample: Sample) -> pd.DataFrame:
    settings = sample.settings
    assert rule.value and settings.unit
    require(sample.table, settings.unit, rule.value)
    rows = sample.trials(rule, never=(*NEVER_JUDGED, "check"))
    # Without lists, everyone is compared with everyone who saw the same stimuli.
    listed = settings.list_column in sample.table.columns or settings.list_column != "list"
    lists = pd.factorize(sample.attribute(settings.list_column))[0] if listed else np.zeros(len(sample), int)
    stimuli = sample.text(settings.unit) + "\n" + sample.text("question").fillna("")
    values = sample.text(rule.value).reset_index(drop=True)[rows]
    if rule.measure == "spearman":
        values = sample.numbers(rule.value, rows).reindex(values.index)
    answers = pd.DataFrame(
        {
            "rater": sample.number[rows],
            "list": lists[sample.number[rows]],
            "unit": stimuli.reset_index(drop=True)[rows],
            "value": values,
        }
    )
    return answers.dropna().drop_duplicates(["rater", "unit"])


def _pairs(answers: pd.DataFrame, rule: PeerAgreement, sample: Sample) -> pd.DataFrame:
    found = pair_table(
        answers, rater="rater", unit="unit", value="value", within="list", measure=rule.measure or "cohen"
    )
    first, second = (found[name].to_numpy().astype(int) for name in ("rater_1", "rater_2"))
    pairs = pd.DataFrame(
        {
            "earlier": np.minimum(first, second),
            "later": np.maximum(first, second),
            "n": found["n"].to_numpy(int),
            # The last digits depend on who else is in the table, and a verdict must not.
            "estimate": found["estimate"].to_numpy(float).round(10),
        }
    )
    people = pd.factorize(sample.participants())[0]
    return pairs[(pairs["n"] >= FEWEST_SHARED) & (people[first] != people[second])].dropna()


def _schedule(
    rule: PeerAgreement, answers: pd.DataFrame, pairs: pd.DataFrame, ruling: Ruling
) -> tuple[float, np.ndarray]:
    """When the fence is fixed, and when each participation is judged against those who came before."""
    assert rule.wait_for and rule.peers
    size = len(ruling.judged)
    answered, paired_at, list_ready_at = np.zeros(size, bool), np.full(size, np.inf), np.full(size, np.inf)
    for _, raters in answers.drop_duplicates("rater").groupby("list")["rater"]:
        on_list = raters.to_numpy()
        answered[on_list] = True
        paired_at[on_list] = np.maximum(on_list, nth_time(on_list, 2))
        list_ready_at[on_list] = nth_time(on_list, rule.peers + 1)
    fixed_at = 0.0
    if rule.min is None:
        fixed_at = max(
            nth_time(paired_at, rule.wait_for), nth_time(pairs["later"].to_numpy(), SMALLEST_SAMPLE)
        )
    ruling.decided_at = decision_times(answered, np.maximum(list_ready_at, fixed_at))
    ruling.awaits = (
        f"{rule.peers + 1} finishers on each list"
        if np.isfinite(fixed_at)
        else f"{rule.wait_for} finishers who share a list, and has {np.isfinite(paired_at).sum()}"
    )
    return fixed_at, ruling.decided_at


def _chance_warnings(
    rule: PeerAgreement, cutoff: float, pairs: pd.DataFrame, answers: pd.DataFrame
) -> list[str]:
    if pairs.empty:
        return []
    shared = pairs["n"].median()
    # Someone who picks among k answers at random matches anyone else on one stimulus in k.
    match = 1 / max(answers.groupby("unit")["value"].nunique().max(), 2)
    mean, variance = {
        "spearman": (0, 1 / (shared - 1)),
        "cohen": (0, match / (1 - match) / shared),
        "percent": (match, match * (1 - match) / shared),
    }[rule.measure or "cohen"]
    chance = mean + 1.96 * np.sqrt(variance)
    if cutoff >= chance:
        return []
    advice = "Attention checks are a better test"
    if rule.min is None:
        advice = "Many such people drag the fence down. Set `min` to a fixed cut-off, or use attention checks"
    return [
        f"The cut-off of peer_agreement, {cutoff:.2f}, is near chance or below it: on {shared:.0f} stimuli, "
        f"random answers can reach {chance:.2f}, so people who gave them may pass. {advice}."
    ]
