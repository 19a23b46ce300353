"""The exclusions as a paragraph for a paper."""

import numpy as np
import pandas as pd

from analysis.prose import coefficient, counted, listed, percent
from analysis.rows.rows_to_analyse import rows_in_words
from analysis.validation.peers import MEASURES
from analysis.validation.rules import PeerAgreement
from analysis.validation.verdicts import NO_STEP, Verdicts


def write_paragraph(verdicts: Verdicts, agreement: pd.DataFrame | None) -> str:
    sample, participants = verdicts.sample, verdicts.sample.participants()
    noun = sample.noun()

    def people(which: np.ndarray) -> str:
        participations, persons = int(which.sum()), len(set(participants[which]))
        by = f"{counted(participations, 'participation')} by " if participations > persons else ""
        return by + counted(persons, "participant")

    sentences = [f"Of {people(np.ones(len(sample), bool))}, we excluded {_exclusions(verdicts)}"]
    if restored := int((verdicts.restored & (verdicts.failed_step != NO_STEP)).sum()):
        sentences.append(f"By the researcher's decision we kept {counted(restored, noun)} despite a rule.")
    if trials := _dropped_trials(verdicts):
        sentences.append(
            f"{'From the rest we' if verdicts.excluded.any() else 'We'} dropped {listed(trials)}."
        )
    sentences.append(
        f"This left {people(~verdicts.excluded)}, with {rows_in_words(sample.table, verdicts.kept_rows)}."
    )
    if agreement is not None and agreement["pairings"].all():
        applied, without = agreement.itertuples()
        if applied.participations != without.participations:
            rule = next(step.rule for step in verdicts.steps if isinstance(step.rule, PeerAgreement))
            sentences.append(
                f"The median {MEASURES[rule.measure or 'cohen']} between two people on a list was "
                f"{coefficient(applied.median_agreement)} with the rule on agreement, and "
                f"{coefficient(without.median_agreement)} without it "
                f"({counted(without.participations, noun)})."
            )
    if waiting := int(verdicts.waiting.sum()):
        sentences.append(f"[Provisional: a rule has yet to judge {counted(waiting, noun)}.]")
    return " ".join(sentences)


def _exclusions(verdicts: Verdicts) -> str:
    """How many were excluded and on what grounds, and then the grounds that excluded nobody."""
    grounds, unmet = [], []
    for index, step in enumerate(verdicts.steps):
        if failed := int(verdicts.excluded_by(index).sum()):
            grounds.append((failed, f"for {step.outcome.criterion}"))
        elif step.has_judged and step.outcome.criterion and not step.outcome.failed:
            unmet.append(f"for {step.outcome.criterion}")
    if by_researcher := int(verdicts.manually_excluded.sum()):
        grounds.append((by_researcher, "by the researcher's decision"))

    if not grounds:
        return f"none {', or '.join(unmet)}." if unmet else "none."
    total = f"{verdicts.excluded.sum():,} ({percent(verdicts.excluded.mean())})"
    *firsts, last = (f"{n:,} {ground}" for n, ground in grounds)
    said = (
        f"{total}, in this order: {'; '.join(firsts)}; and {last}." if firsts else f"{total} {grounds[0][1]}."
    )
    return f"{said} None was excluded {', or '.join(unmet)}." if unmet else said


def _dropped_trials(verdicts: Verdicts) -> list[str]:
    sample, phrases = verdicts.sample, []
    trials = len(np.unique(sample.trial[~verdicts.excluded[sample.number]]))
    chunks = int(sample.is_chunk[~verdicts.excluded[sample.number]].sum())
    for index, step in enumerate(verdicts.steps):
        if step.has_judged and step.outcome.trial_criterion:
            found = zip(
                verdicts.count_dropped(index), ("trial", "reading time"), (trials, chunks), strict=True
            )
            amounts = [f"{counted(n, noun)} ({percent(n / total)})" for n, noun, total in found if n]
            amount = listed(amounts) or "no trials"
            phrases.append(f"{amount} for {step.outcome.trial_criterion}")
    return phrases
