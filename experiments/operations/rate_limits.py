"""Limits on how often something may be tried, counted in the database that all web processes share."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from analysis.prose import counted
from experiments.models.account import Attempt
from experiments.models.prepared_sql import insert, prepared
from experiments.operations.refusals import Refusal, TooOften

WINDOW = timedelta(minutes=10)
START_WINDOW = timedelta(minutes=1)


class Limit(NamedTuple):
    most: int  # The attempts allowed within the window.
    subject: tuple[str, ...]  # What is counted, such as ("name", "ana").

    @property
    def counter(self) -> str:
        """A keyed hash of the subject, which may hold an address, or a password typed as a name."""
        return salted_hmac("florp.attempts", repr(self.subject), algorithm="sha256").hexdigest()

    def is_reached(self) -> bool:
        return Attempt.objects.filter(counter=self.counter).count() >= self.most


def count_attempt(limits: Sequence[Limit]) -> list[int]:
    """Count an attempt, or refuse it past any limit. A refused one is not counted, so it prolongs no wait."""
    now = timezone.now()
    forget_old_attempts()
    # Writing before counting means that attempts made at the same moment see each other.
    ours = [Attempt.objects.create(counter=limit.counter, at=now).pk for limit in limits]
    others = Attempt.objects.exclude(pk__in=ours).order_by("-at").values_list("at", flat=True)
    blocking = [at for limit in limits for at in others.filter(counter=limit.counter)[limit.most - 1 :][:1]]
    if blocking:
        take_back(ours)
        minutes = math.ceil((min(max(blocking), now) + WINDOW - now) / timedelta(minutes=1))
        raise Refusal("too_many_attempts", f"Too many attempts. Try again in {counted(minutes, 'minute')}.")
    return ours


@prepared
def _attempts_since(counter: str, since: datetime) -> QuerySet[Attempt, Any]:
    attempts = Attempt.objects.filter(counter=counter, at__gt=since)
    return attempts.values("counter").annotate(count=Count("pk")).values_list("count")


def count_start(network: str) -> None:
    """Count a start. Call this in the transaction that takes the place, so a refused start is not counted."""
    limit, now = Limit(settings.FLORP_STARTS_PER_MINUTE, ("start", network)), timezone.now()
    if sum(count for (count,) in _attempts_since(limit.counter, now - START_WINDOW)) >= limit.most:
        raise TooOften(
            "too_many_starts", "Too many people have just started from your network. Try again shortly."
        )
    insert(Attempt(counter=limit.counter, at=now))


def forget_old_attempts() -> None:
    # Looking before writing spares SQLite a write lock every second.
    if (old := Attempt.objects.filter(at__lte=timezone.now() - WINDOW)).exists():
        old.delete()


def take_back(attempts: Sequence[int]) -> None:
    Attempt.objects.filter(pk__in=attempts).delete()
