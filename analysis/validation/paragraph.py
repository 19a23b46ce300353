"""The exclusions as a paragraph for a paper."""

import numpy as np
import pandas as pd

from analysis.validation.verdicts import NO_STEP, Verdicts
from analysis.validation.wording import count, listing, percent


def write_paragraph(verdicts: Verdicts, agreement: pd.DataFrame | None) -> str:
    total, excluded = len(verdicts.sample), int(verdicts.excluded.sum())
    grounds, unmet, trials = [], [], []
    for index, step in enumerate(verdicts.steps):
        ruling = step.ruling
        # A rule that has judged nobody is no ground for saying that nobody failed it.
        if not (ruling.judged & ~step.waiting).any():
            continue
        if failed := int(verdicts.excluded_by(index).sum()):
            grounds.append((failed, f"for {ruling.criterion}"))
        elif ruling.criterion and not ruling.failed:
            unmet.append(f"for {ruling.criterion}")
        if ruling.trial_criterion:
            trials.append(f"{count(len(verdicts.dropped_by(index)), 'trial')} for {ruling.trial_criterion}")
    if struck := int(verdicts.struck.sum()):
        grounds.append((struck, "by the researcher's decision"))

    participants = verdicts.sample.participants()
    repeats = len(set(participants)) < total

    def sittings(which: np.ndarray) -> str:
        people = f" by {count(len(set(participants[which])), 'participant')}" if repeats else ""
        return count(int(which.sum()), "participation") + people

    opening = f"Of {sittings(np.ones(total, bool))}, we excluded "
    if not grounds:
        sentences = [opening + "none."]
    elif len(grounds) == 1:
        sentences = [opening + f"{excluded:,} ({percent(excluded / total)}) {grounds[0][1]}."]
    else:
        parts = listing([f"{n:,} {ground}" for n, ground in grounds], ";")
        sentences = [opening + f"{excluded:,} ({percent(excluded / total)}): {parts}."]
    if unmet:
        sentences.append(f"None was excluded {', or '.join(unmet)}.")
    if restored := int((verdicts.restored & (verdicts.failed_step != NO_STEP)).sum()):
        sentences.append(f"We kept {count(restored, 'participation')} that a rule would have excluded.")
    if trials:
        sentences.append(f"From the rest we dropped {listing(trials)}.")
    judgments = count(int(verdicts.kept_rows.sum()), "judgment")
    sentences.append(f"This left {sittings(~verdicts.excluded)}, with {judgments}.")
    if agreement is not None and agreement["pairings"].all():
        applied, without = agreement.itertuples()
        sentences.append(
            f"Median agreement between two people on a list was {applied.median_agreement:.2f}; without the "
            f"rule on agreement it would be {without.median_agreement:.2f}, with "
            f"{count(without.participations, 'participation')}."
        )
    if waiting := int(verdicts.waiting.sum()):
        sentences.append(f"[Provisional: a rule has yet to judge {count(waiting, 'participation')}.]")
    return " ".join(sentences)
