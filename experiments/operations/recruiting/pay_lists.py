"""Lists to approve and to bonus, for any recruiter. Exclusion from analysis does not affect them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import reduce
from operator import or_
from typing import NamedTuple

from django.db.models import Q, QuerySet

from experiments.models.participation import Status
from experiments.models.payment import PaymentKind, PaymentLine, PaymentState
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.recruiting.submission_statuses import CLAIMED, SETTLED, WORKING
from experiments.operations.refusals import Invalid
from experiments.spec.schema.recruitment import Connect, Prolific, Sona

WITHDRAWN = Q(participation__withdrawn_at__isnull=False)
"""Someone who withdraws keeps their id only while they are owed pay."""
HELD_BACK = {
    "Asked to return the study": Q(return_requested=True),
    "Not among Prolific's submissions at the last comparison": Q(finding="not_on_prolific"),
    "Had not submitted on Prolific at the last comparison": Q(finding="finished_not_submitted"),
    "Timed out on Prolific, where you can approve them one by one": Q(recruiter_status="TIMED-OUT"),
}
# Whoever holds the link chooses their id, and could otherwise add a line, an amount or a formula to a list.
PLAIN_ID = re.compile(r"\w[\w .@+/=:|-]*")
AMOUNT = re.compile(r"[£$€]?\s*(?=[.,]?[0-9])([0-9]{0,6}(?:[.,][0-9]{1,2})?)")


class PayList(NamedTuple):
    ids: list[str]
    unfit: list[str]
    """The pseudonyms of those whose ids cannot safely be written in a list."""


class Bonus(NamedTuple):
    listed_id: str
    participation_id: int
    cents: int


def _recruits(study: Study) -> QuerySet[Recruit]:
    return Recruit.objects.filter(participation__study=study).order_by("participation__number")


def sent_lines(study: Study, kind: str) -> QuerySet[PaymentLine]:
    """Return the lines of the payments that Prolific has accepted, or may have."""
    return PaymentLine.objects.filter(
        payment__study=study,
        payment__kind=kind,
        payment__state__in=[PaymentState.ACCEPTED, PaymentState.UNKNOWN],
    )


def finishers(study: Study) -> QuerySet[Recruit]:
    """Those who finished here, unless a comparison found that Prolific does not know them."""
    return _recruits(study).filter(participation__status=Status.COMPLETED).exclude(finding="not_on_prolific")


def _owed(study: Study) -> QuerySet[Recruit]:
    """Return who is owed pay. That includes those screened out, unless Prolific has paid them itself."""
    is_screened_out = Q(participation__status=Status.SCREENED_OUT, platform="prolific")
    approved = sent_lines(study, PaymentKind.APPROVAL).values("participation")
    owed = _recruits(study).filter(Q(participation__status=Status.COMPLETED) | is_screened_out | WITHDRAWN)
    return owed.exclude(recruiter_status__in=SETTLED).exclude(participation__in=approved)


def screened_out_and_paid(study: Study) -> int:
    """How many keep a place on Prolific because they are approved, or will be, after failing a screener."""
    screened = _recruits(study).filter(participation__status=Status.SCREENED_OUT, return_requested=False)
    return screened.filter(recruiter_status__in=["", *WORKING, *CLAIMED]).count()


def held_back(study: Study) -> dict[str, list[str]]:
    """Return by reason the pseudonyms of those who reached an ending and are not on the list to approve."""
    found = {
        reason: list(_owed(study).filter(condition).values_list("participation__participant", flat=True))
        for reason, condition in HELD_BACK.items()
    }
    return {reason: names for reason, names in found.items() if names}


def unapproved(study: Study) -> QuerySet[Recruit]:
    """Those who have earned payment or credit, and are not known to have had it or been refused it."""
    if isinstance(sona := study.spec.recruitment, Sona):
        credited = _recruits(study).filter(credited_at__isnull=False).values("person_id")
        earned = _recruits(study).filter(Q(participation__status__in=sona.credit_for) | WITHDRAWN)
        return earned.exclude(person_id__in=credited)
    return _owed(study).exclude(reduce(or_, HELD_BACK.values()))


def unpaid(study: Study) -> QuerySet[Recruit]:
    """Those to approve, and those who are held back for now but may yet be paid."""
    if isinstance(study.spec.recruitment, Sona):
        return unapproved(study)
    return _owed(study).filter(return_requested=False).exclude(finding="not_on_prolific")


def pay_list(study: Study, recruits: QuerySet[Recruit]) -> PayList:
    """List people's ids, or submission ids where one person can be paid for several submissions."""
    recruitment, ids, unfit = study.spec.recruitment, [], []
    several = isinstance(recruitment, Prolific | Connect) and recruitment.lists_per_person > 1
    for person, submission, pseudonym in recruits.values_list(
        "person_id", "submission_id", "participation__participant"
    ):
        if PLAIN_ID.fullmatch(listed := submission if several and submission else person):
            ids.append(listed)
        else:
            unfit.append(pseudonym)
    return PayList(list(dict.fromkeys(ids)), unfit)


def as_amount(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def read_amount(text: str) -> int:
    """Parse an amount into cents. A thousands separator is refused, since 1,500 is ambiguous."""
    if not (found := AMOUNT.fullmatch(text.strip())) or not (amount := Decimal(found[1].replace(",", "."))):
        raise Invalid(
            "invalid", f"“{text.strip():.40}” is not an amount. Write one above zero, such as 1.50."
        )
    return int(amount * 100)


def bonus_lines(bonuses: Iterable[tuple[str, int]]) -> str:
    return "".join(f"{listed_id},{as_amount(cents)}\n" for listed_id, cents in bonuses)


def read_bonuses(study: Study, text: str) -> list[Bonus]:
    """Parse lines of a person's or submission's id and an amount, typed or pasted from a spreadsheet."""
    known: dict[str, int] = {}
    # Later entries overwrite earlier ones, so a person's id maps to the last participation they finished.
    for recruits in (_recruits(study), finishers(study)):
        for participation, *ids in recruits.values_list("participation", "person_id", "submission_id"):
            known |= {each: participation for each in ids if PLAIN_ID.fullmatch(each)}
    bonuses: dict[int, Bonus] = {}
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if not line.strip():
            continue
        listed_id, *amount = (
            cell.strip().strip('"') for cell in re.split(r"[,;\t]", line.strip(), maxsplit=1)
        )
        try:
            if listed_id not in known:
                raise Invalid("invalid", f"nobody in this study has the id “{listed_id:.60}”.")
            if known[listed_id] in bonuses:
                raise Invalid("invalid", "this person is on an earlier line too. Keep one.")
            if not amount:
                raise Invalid("invalid", "there is no amount. Write the id, a comma and an amount.")
            bonuses[known[listed_id]] = Bonus(listed_id, known[listed_id], read_amount(amount[0]))
        except Invalid as fault:
            raise Invalid("invalid", f"Line {number}: {fault}") from None
    if not bonuses:
        raise Invalid(
            "invalid", "The list is empty. Write a line for each person: their id, a comma and an amount."
        )
    return list(bonuses.values())
