"""The rule on agreement with the others on a list (White 2015, section 2.2.3)."""

import numpy as np
import pandas as pd

from analysis.agreement.pairwise import pair_table
from analysis.coding.words import plain_word
from analysis.columns import require
from analysis.messages import Message
from analysis.prose import coefficient, counted
from analysis.rows.trials import has_florp_column, is_element
from analysis.validation.chance import cutoffs_above_chance, guessers_reach, lowest_real_mean
from analysis.validation.fences import decision_times, nth_time, tukey_fences
from analysis.validation.rules import SMALLEST_SAMPLE, PeerAgreement
from analysis.validation.sample import NEVER_JUDGED, Failure, RuleOutcome, Sample

MEASURES = {"spearman": "Spearman correlation", "cohen": "Cohen's kappa", "percent": "share of like answers"}
# Two people's correlation over two stimuli is always 1 or -1.
FEWEST_SHARED = 3
FEWEST_CONSTANT = 10
"""One rating given to fewer stimuli may be an honest opinion of them all."""
MOST_PEERS = 50
"""Only the first this many people on a stimulus serve as peers. Later ones are compared with them."""
MOST_IN_A_FILE = 500
"""In a file with at most this many people on a stimulus, everyone is compared with everyone."""


def peer_agreement(rule: PeerAgreement, sample: Sample) -> RuleOutcome:
    answers = _answers(rule, sample)
    is_peer = _who_is_a_peer(answers, rule, sample)
    pairs = _pairs(answers, is_peer, rule, sample)
    measure = MEASURES[rule.measure or "cohen"]
    outcome = RuleOutcome(
        "",
        np.zeros(len(sample), bool),
        f"someone else on the list with {FEWEST_SHARED} stimuli in common, and answers that vary",
        pairs=pairs,
    )
    reference, fixed_at, seen_until = pairs, np.inf, np.full(len(sample), np.inf)
    if sample.settings.sequential:
        fixed_at, seen_until = _schedule(rule, answers, pairs, outcome)
        reference = pairs[pairs["later"] <= fixed_at] if np.isfinite(fixed_at) else pairs[:0]
        outcome.rests_on = is_peer | (np.arange(len(sample)) <= fixed_at)

    if rule.min is not None:
        cutoff, source = rule.min, "a fixed cut-off"
    elif len(reference) >= SMALLEST_SAMPLE:
        q1, q3 = reference["estimate"].quantile([0.25, 0.75])
        cutoff = tukey_fences(q1, q3, rule.iqrs, "low")[0]
        which = f"the first {len(reference):,}" if sample.settings.sequential else "all"
        source = f"the low Tukey fence of {which} pairings"
    else:
        outcome.needs = f"{SMALLEST_SAMPLE} pairings of people on one list, with stimuli in common"
        return outcome
    known = answers[answers["rater"] <= fixed_at] if rule.min is None else answers
    choices = known.groupby("unit")["value"].nunique().max() if len(known) else 2
    seen = _pairs_when_judged(pairs, seen_until)
    peers = seen.groupby("person")["n"].transform("size").to_numpy()
    luck = guessers_reach(rule.measure or "cohen", seen["n"].to_numpy(), peers, choices)
    seen["cutoff"] = cutoff
    outcome.low, bar = cutoff, f"{coefficient(cutoff)}, {source}"
    raised, spared = luck > cutoff, pd.Index([])
    if raised.any() and rule.min is None and rule.above_chance:
        # The upper quartile stands for real raters, even where a third of the people guess.
        usual = reference["estimate"].quantile(0.75)
        higher = cutoffs_above_chance(rule.measure or "cohen", seen["n"].to_numpy(), peers, choices, usual)
        spared = _like_real_raters(rule, seen, reference, choices).intersection(seen["person"][raised])
        seen = seen.assign(cutoff=np.where(raised, np.maximum(higher, cutoff), cutoff)).dropna()
        outcome.needs = "enough stimuli in common, and enough agreement on them, to tell who is guessing"
        outcome.low = seen["cutoff"].median() if len(seen) else None
        if (seen["cutoff"] > cutoff).any():
            bar = f"a cut-off set above chance, typically {coefficient(seen['cutoff'].median())}"
    elif raised.any() and np.median(luck) > cutoff:
        outcome.warnings.append(_near_chance(cutoff, np.median(luck), seen["n"].median()))
    all_are_peers = is_peer[answers["rater"]].all()
    others = "nobody else" if all_are_peers else f"none of the first {_most_peers(rule)} finishers"
    when = " who had finished by the time of the verdict" if sample.settings.sequential else ""
    outcome.criterion = f"agreeing with {others} on their list{when} (every {measure} below {bar})"
    if len(spared):
        outcome.criterion += " and far less than is usual on average"

    seen = seen.assign(margin=seen["estimate"] - seen["cutoff"]).reset_index(drop=True)
    partners = np.bincount(seen["person"], minlength=len(sample))
    outcome.judged = partners > 0
    decided = np.isfinite(seen_until) | (not sample.settings.sequential)
    best = seen.loc[seen.groupby("person")["margin"].idxmax()]
    failed = best[(best["margin"] < 0) & decided[best["person"]] & ~best["person"].isin(spared)]
    for person, estimate, own_cutoff in failed[["person", "estimate", "cutoff"]].itertuples(index=False):
        reason = (
            f"Compared with {counted(partners[person], 'other')} on the list, the best {measure} was "
            f"{estimate:.3f}, below the cut-off of {own_cutoff:.3f}."
        )
        outcome.failed[person] = Failure(estimate, reason)
    if rule.measure == "spearman" and len(reference) and reference["estimate"].median() > max(cutoff, 0):
        # A constant rater has no correlation. If the others clearly agree, that rater fails.
        own = answers.groupby("rater")["value"].agg(["size", "nunique"])
        constant = own.index[(own["nunique"] == 1) & (own["size"] >= FEWEST_CONSTANT)].to_numpy()
        outcome.judged[constant] = True
        outcome.criterion += ", or giving one rating throughout" if decided[constant].any() else ""
        for person in constant[decided[constant]].tolist():
            outcome.failed[person] = Failure(0, "Gave one rating throughout, and so agreed with nobody.")
    return outcome


def _like_real_raters(
    rule: PeerAgreement, seen: pd.DataFrame, reference: pd.DataFrame, choices: int
) -> pd.Index:
    """The people whose mean agreement is normal. They are kept even if they miss a raised cut-off."""
    sides = reference.melt("estimate", ["earlier", "later"], value_name="person")
    typical = sides.groupby("person")["estimate"].mean().median()
    own = seen.groupby("person").agg(mean=("estimate", "mean"), shared=("n", "mean"), peers=("n", "size"))
    shared, peers = own["shared"].to_numpy(), own["peers"].to_numpy()
    lowest = lowest_real_mean(rule.measure or "cohen", shared, peers, choices, typical)
    return own.index[own["mean"] >= lowest]


def _pairs_when_judged(pairs: pd.DataFrame, seen_until: np.ndarray) -> pd.DataFrame:
    """A row for each `person` and each of the pairings that existed when they were judged."""
    sides = [
        pairs.loc[pairs["later"] <= seen_until[pairs[side]], [side, "n", "estimate"]].rename(
            columns={side: "person"}
        )
        for side in ("earlier", "later")
    ]
    return pd.concat(sides, ignore_index=True)


def _answers(rule: PeerAgreement, sample: Sample) -> pd.DataFrame:
    settings = sample.settings
    assert rule.value and settings.unit
    require(sample.table, settings.unit, rule.value)
    rows = sample.trials(rule, never=(*NEVER_JUDGED, "check"))
    # Without lists, everyone is compared with everyone who saw the same stimuli.
    listed = settings.list_column in sample.table.columns or settings.list_column != "list"
    lists = pd.factorize(sample.attribute(settings.list_column))[0] if listed else np.zeros(len(sample), int)
    stimuli = sample.text(settings.unit) + "\n" + sample.text("question").fillna("")
    if (elements := is_element(sample.table)).any():
        stimuli += "\n" + sample.answers("element").where(elements, "")
    values = sample.text(rule.value).reset_index(drop=True)[rows]
    if rule.measure == "spearman":
        values = sample.numbers(rule.value, rows).reindex(values.index)
    elif rule.value == "response" and has_florp_column(sample.table, "input_events"):
        # As in `agreement`, a typed `Dog.` is `dog`. A sign belongs to its number.
        words = values[pd.to_numeric(values, errors="coerce").isna()].dropna()
        words = words[sample.text("option").isna().to_numpy()[words.index]]
        values.update(words.map({text: plain_word(text) for text in words.unique()}))
    answers = pd.DataFrame(
        {
            "rater": sample.number[rows],
            "list": lists[sample.number[rows]],
            "unit": stimuli.reset_index(drop=True)[rows],
            "value": values,
        }
    )
    return answers.dropna().drop_duplicates(["rater", "unit"])


def _most_peers(rule: PeerAgreement) -> int:
    return max(MOST_PEERS, (rule.peers or 0) + 1)


def _who_is_a_peer(answers: pd.DataFrame, rule: PeerAgreement, sample: Sample) -> np.ndarray:
    """For each participation, whether it is among the first on its list to answer some stimulus."""
    in_order = answers.sort_values("rater", kind="stable")
    earlier = in_order.groupby(["list", "unit"]).cumcount()
    is_bounded = sample.settings.sequential or earlier.max() >= MOST_IN_A_FILE
    peers = in_order["rater"][earlier < _most_peers(rule)] if is_bounded else in_order["rater"]
    return np.isin(np.arange(len(sample)), peers)


def _pairs(answers: pd.DataFrame, is_peer: np.ndarray, rule: PeerAgreement, sample: Sample) -> pd.DataFrame:
    """Pair each participation with the peers before it only, so that work is linear in the sample."""
    people, by_a_peer = pd.factorize(sample.participants())[0], is_peer[answers["rater"]]
    found = [_all_pairs(answers[by_a_peer], people, rule)]
    peers = dict(iter(answers[by_a_peer].groupby("list")))
    for number, others in answers[~by_a_peer].groupby("list"):
        # All pairs within a batch are computed, so a batch of about the number of peers wastes least work.
        size = 2 * peers[number]["rater"].nunique()
        for _, group in others.groupby(pd.factorize(others["rater"])[0] // size):
            pairs = _all_pairs(pd.concat([peers[number], group]), people, rule)
            found.append(pairs[is_peer[pairs["earlier"]] & ~is_peer[pairs["later"]]])
    return pd.concat(found, ignore_index=True)


def _all_pairs(answers: pd.DataFrame, people: np.ndarray, rule: PeerAgreement) -> pd.DataFrame:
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
    return pairs[(pairs["n"] >= FEWEST_SHARED) & (people[first] != people[second])].dropna()


def _schedule(
    rule: PeerAgreement, answers: pd.DataFrame, pairs: pd.DataFrame, outcome: RuleOutcome
) -> tuple[float, np.ndarray]:
    """When the fence is fixed, and when each participation is judged against those who came before."""
    assert rule.wait_for and rule.peers
    size = len(outcome.judged)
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
    outcome.decided_at = decision_times(answered, np.maximum(list_ready_at, fixed_at))
    outcome.awaits = (
        f"{rule.peers + 1} finishers on each list"
        if np.isfinite(fixed_at)
        else f"{rule.wait_for} finishers who share a list, and has {np.isfinite(paired_at).sum()}"
    )
    return fixed_at, outcome.decided_at


def _near_chance(cutoff: float, luck: float, shared: float) -> Message:
    return Message(
        "The cut-off that was set for peer_agreement, {cutoff:.2f}, is near chance or below it: on "
        "{shared:.0f} stimuli, random answers can reach {luck:.2f}, so people who gave them may pass. "
        "Leave out {key min} and {key above_chance} for a cut-off that guessing does not reach.",
        code="cutoff_near_chance",
        cutoff=cutoff,
        shared=shared,
        luck=luck,
    )
