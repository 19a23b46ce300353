"""Storing codings: one by one as a coder confirms them, or all the suggestions at once."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from analysis.base import Progress, ignore_progress
from analysis.coding.codes import BadCode, Code, checked_code, distinct_form
from analysis.coding.suggesting import Suggester
from analysis.coding.tally import Tally
from analysis.prose import counted
from experiments.models.coding import Coding, How
from experiments.models.study import Event, Study
from experiments.operations.jobs.queueing import enqueue
from experiments.operations.judgments.typed_answers import (
    ROWS_AT_ONCE,
    tally_of,
    uncoded_answers,
    withdrawals,
)
from experiments.operations.refusals import Invalid
from experiments.operations.study_lock_and_log import locked, log_change
from experiments.spec.build.fingerprints import digest

RERUN_SECONDS = 30
"""While someone codes, analyses run again at most this often."""
ONE_LOG_ENTRY = timedelta(hours=1)
CHANGEABLE = ["corrected", "lemma", "nonword", "nonverb", "how", "by", "at", "revision"]


class SentCoding(NamedTuple):
    """A coding as someone sends it, with the revision that they saw: 0 for none."""

    response: str
    corrected: str
    lemma: str
    nonword: bool
    nonverb: bool
    revision: int


@dataclass
class Outcome:
    saved: list[Coding] = field(default_factory=list)
    conflicts: list[Coding] = field(default_factory=list)
    """Codings that someone else made after the sender loaded the page. They are kept."""
    unknown: list[str] = field(default_factory=list)
    """Texts that nobody gave, or only someone who has withdrawn."""


def confirm(
    study: Study, asked: Sequence[SentCoding], *, sources: Collection[str] = (), by: str = ""
) -> Outcome:
    """Store a coder's codings. Sending the same ones again changes nothing."""
    wanted = {distinct_form(each.response): (_checked(each), each.revision) for each in asked}
    outcome, new, changed = Outcome(), dict[str, tuple[Code, How]](), 0
    with locked_with_tally(study, sources) as tally:
        stored = stored_codings(study, wanted)
        for answer, (code, revision) in wanted.items():
            old = stored.get(answer)
            if answer not in tally.counts:
                outcome.unknown.append(answer)
            elif old and old.code == code and old.how == How.CONFIRMED:
                outcome.saved.append(old)
            elif old and old.code != code and old.revision != revision:
                outcome.conflicts.append(old)
            else:
                new[answer] = code, How.CONFIRMED
                changed += bool(old and old.code != code)
        if new:
            outcome.saved += store(study, new, stored, by, delay=RERUN_SECONDS)
            _log_codings(study, len(new), changed, by)
    return outcome


def _checked(asked: SentCoding) -> Code:
    try:
        return checked_code(
            distinct_form(asked.response), asked.corrected, asked.lemma, asked.nonword, asked.nonverb
        )
    except BadCode as fault:
        raise Invalid(
            "invalid", f"Nothing was stored. The coding of '{asked.response:.40}': {fault}."
        ) from None


def accept_suggestions(
    study: Study,
    *,
    plain_only: bool = False,
    sources: Collection[str] = (),
    by: str = "",
    progress: Progress = ignore_progress,
) -> int:
    """Take the suggestion for each answer that has one and no coding. Returns how many were taken."""
    suggester, answers = Suggester(tally_of(study, sources)), uncoded_answers(study, sources)
    # New answers may have arrived between the two queries.
    answers = [each for each in answers if each in suggester.tally.counts]
    suggestions = suggester.suggest_all(
        list(filter(suggester.is_plain, answers)) if plain_only else answers, progress
    )
    with locked_with_tally(study, sources) as tally:
        stored = stored_codings(study, suggestions)
        new = {
            answer: (suggestion.code, How.ACCEPTED)
            for answer, suggestion in suggestions.items()
            if suggestion and answer in tally.counts and answer not in stored
        }
        if new:
            store(study, new, stored, by)
            which = "plain suggestion" if plain_only else "suggestion"
            log_change(study, f"Accepted {counted(len(new), which)} for coding, unread.", by)
    return len(new)


@contextmanager
def locked_with_tally(study: Study, sources: Collection[str]) -> Iterator[Tally]:
    """Lock the study and yield its tally, counted before the lock and again only after a withdrawal."""
    before, tally = withdrawals(study), tally_of(study, sources)
    with locked(study):
        yield tally if withdrawals(study) == before else tally_of(study, sources)


def stored_codings(study: Study, answers: Collection[str]) -> dict[str, Coding]:
    rows = study.codings.all()
    rows = rows.filter(digest__in=map(digest, answers)) if len(answers) <= ROWS_AT_ONCE else rows
    return {row.answer: row for row in rows}


def store(
    study: Study, new: Mapping[str, tuple[Code, How]], stored: Mapping[str, Coding], by: str, delay: float = 0
) -> list[Coding]:
    """Save `new`. Lock the study first. `stored` has the existing codings of these answers."""
    now, rows = timezone.now(), []
    for answer, (code, how) in new.items():
        revision = stored[answer].revision + 1 if answer in stored else 1
        making = {"how": how, "by": by, "at": now, "revision": revision}
        rows.append(Coding(study=study, answer=answer, digest=digest(answer), **code._asdict(), **making))
    Coding.objects.bulk_create(
        rows, 1000, update_conflicts=True, update_fields=CHANGEABLE, unique_fields=["study", "digest"]
    )
    # The validation job queues the planned analyses.
    enqueue(study, "validation", delay=delay)
    return rows


def _log_codings(study: Study, count: int, changed: int, by: str) -> None:
    """Add to the coder's log entry for up to an hour. Any other kind of entry ends it, to keep the order."""
    entry = None
    for each in study.changes.filter(at__gt=timezone.now() - ONE_LOG_ENTRY).order_by("-pk")[:50]:
        if each.event != Event.CODED:
            break
        if each.by == by:
            earlier, earlier_changed = map(int, each.key.split())
            entry, count, changed = each, count + earlier, changed + earlier_changed
            break
    of_which = f", of which {changed:,} changed an earlier one" if changed else ""
    description, key = f"Confirmed {counted(count, 'coding')}{of_which}.", f"{count} {changed}"
    if entry:
        study.changes.filter(pk=entry.pk).update(description=description, key=key)
    else:
        log_change(study, description, by, event=Event.CODED, key=key)
