"""The rule on answers that were pasted, or that a script put in the box."""

import numpy as np

from analysis.prose import percent
from analysis.rows.trials import recorded_numbers
from analysis.validation.rules import TypedByHand
from analysis.validation.sample import Failure, RuleOutcome, Sample


def typed_by_hand(rule: TypedByHand, sample: Sample) -> RuleOutcome:
    events, pasted = (recorded_numbers(sample.table, name) for name in ("input_events", "pasted_characters"))
    lengths = sample.text(sample.settings.value or "response").str.len()
    rows = sample.rows(rule) & ((sample.kinds() != "practice") & events.notna() & (lengths > 0)).to_numpy()
    # One event can bring a whole sentence, as in dictation, so only no event at all counts against anyone.
    # Someone who deletes what they pasted and types instead has an event for each character.
    untyped = np.minimum(pasted.fillna(0), (lengths - events + 1).clip(lower=0)).where(events > 0, lengths)
    written, foreign = (
        np.bincount(sample.number[rows], each[rows], minlength=len(sample)).astype(int)
        for each in (lengths, untyped)
    )
    outcome = RuleOutcome(
        f"written answers of which more than {percent(rule.max_share)} was pasted or appeared without typing",
        written > 0,
        "written answers with a record of input events",
        high=rule.max_share,
    )
    shares = foreign / np.maximum(written, 1)
    for each in np.flatnonzero(shares > rule.max_share).tolist():
        reason = f"Of {written[each]:,} characters, {foreign[each]:,} were pasted or appeared without typing."
        outcome.failed[each] = Failure(shares[each], reason)
    return outcome
