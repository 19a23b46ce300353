"""What the dashboard says when Prolific will not fill the lists by itself, and the button to refill."""

from typing import Any, Literal

from pydantic import BaseModel

from experiments.models.recruit import ProlificPlaces
from experiments.models.study import State, Study
from experiments.operations.places.progress import StudyOverview
from experiments.operations.recruiting.pay_lists import as_amount, screened_out_and_paid
from experiments.operations.recruiting.paying import authorise
from experiments.operations.recruiting.polling import fetch_submissions, start_polling
from experiments.operations.recruiting.preparing_payments import LISTING_SECONDS
from experiments.operations.recruiting.refilling import allow_restart, look_at_places, refill
from experiments.operations.recruiting.submission_statuses import apply_statuses
from experiments.operations.recruiting.tokens import token_of
from experiments.operations.refusals import Refusal
from experiments.spec.schema.recruitment import Prolific


class Shortfall(BaseModel):
    remedy: Literal["refill", "raise_the_maximum", "start_by_hand", "raise_by_hand"]
    short: int
    """How many more usable participants the lists need."""
    total: int
    """The places that the study on Prolific should have in all."""
    further: int
    """How many of those are new. With no token, how many places are used up without filling a list."""
    cost: str = ""
    """The cost of the further places, with fees, if Prolific gives it."""
    waits_for_you: bool = False
    """`refill: true` does nothing, because a researcher may have paused the study on Prolific."""


def shortfall_of(study: Study, now: StudyOverview) -> Shortfall | None:
    """Use the latest poll's figures, so that no page waits for Prolific."""
    short = now.quota - now.filled
    if not (isinstance(study.spec.recruitment, Prolific) and study.state == State.OPEN and short):
        return None
    seen = ProlificPlaces.objects.filter(study=study).first() if token_of(study) else None
    if seen is None:
        return _estimate_without_a_poll(study, now, short)
    if not seen.is_stalled:
        return None
    cost = "" if seen.cents is None else f"{as_amount(seen.cents)} {seen.currency}".strip()
    shortfall = Shortfall(
        remedy="refill", short=short, total=seen.total + seen.further, further=seen.further, cost=cost
    )
    is_left_alone = seen.status != "ACTIVE" and not seen.is_florps_to_start
    shortfall.waits_for_you = study.spec.recruitment.refill and seen.can_be_refilled and is_left_alone
    if not seen.can_be_refilled:
        shortfall.remedy = "start_by_hand" if seen.wanted > seen.taken else "raise_the_maximum"
    return shortfall


def _estimate_without_a_poll(study: Study, now: StudyOverview, short: int) -> Shortfall | None:
    finished = study.participations.filter(source="human", status="completed").count()
    unused = finished - now.filled + screened_out_and_paid(study)
    total = min(now.quota + unused, now.max_participants)
    is_rejected = study.participations.filter(status="rejected").exists()
    if finished >= now.max_participants or not (unused or is_rejected):
        return None
    return Shortfall(remedy="raise_by_hand", short=short, total=total, further=unused)


def refill_as_shown(study: Study, user: Any, total: int) -> int:
    """Raise the places to the `total` that someone agreed to, or less if enough. Returns the new total."""
    authorise(user, study)
    submissions, _ = fetch_submissions(study, LISTING_SECONDS)
    apply_statuses(study, submissions)
    seen = look_at_places(study, submissions)
    if study.state != State.OPEN or seen is None or not seen.can_be_refilled:
        raise Refusal(
            "nothing_due", "Nothing was changed, as the study on Prolific needs no more places now."
        )
    if (total := max(seen.total, min(total, seen.wanted))) <= seen.taken:
        raise Refusal("changed", "Nothing was changed, as the numbers have moved. Look at them again.")
    if seen.status != "ACTIVE":
        allow_restart(seen, True)
    try:
        refill(study, seen, total, user.get_username())
    finally:
        start_polling(study)
    return total
