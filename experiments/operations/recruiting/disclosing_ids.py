"""Handing recruiter ids to a researcher, which the study's log records."""

from datetime import timedelta

from django.utils import timezone

from experiments.models.study import Study
from experiments.operations.recruiting import pay_lists, roster
from experiments.operations.study_lock_and_log import log_change

ONE_VISIT = timedelta(hours=1)


def log_at_most_hourly(study: Study, description: str, by: str) -> None:
    """Log an entry at most once an hour, so that paging and reloading do not flood the log."""
    recent = study.changes.filter(at__gt=timezone.now() - ONE_VISIT)
    if not recent.filter(description=description, by=by).exists():
        log_change(study, description, by)


def roster_csv(study: Study, by: str) -> bytes:
    log_change(study, "Downloaded everyone's recruiter ids.", by)
    return b"".join(roster.ids_csv(roster.RosterRow._fields, roster.roster(study)))


def approvals_csv(study: Study, by: str) -> bytes:
    log_change(study, "Downloaded the list to approve.", by)
    ids = pay_lists.pay_list(study, pay_lists.unapproved(study)).ids
    return "".join(f"{each}\n" for each in ids).encode()


def bonuses_csv(study: Study, text: str, by: str) -> bytes:
    bonuses = pay_lists.read_bonuses(study, text)
    log_change(study, "Downloaded a list of bonuses.", by)
    return pay_lists.bonus_lines((each.listed_id, each.cents) for each in bonuses).encode()
