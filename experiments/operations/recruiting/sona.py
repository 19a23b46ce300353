"""Granting credit on Sona from the server, so that no participant sees the credit token."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring
from django.db.models import Max, Min, Q
from django.utils import timezone

from analysis.base import Context
from analysis.errors import FlorpError
from experiments.models.job import Job, JobState
from experiments.models.study import Study
from experiments.operations.jobs.kinds import TryAgain
from experiments.operations.jobs.queueing import enqueue
from experiments.operations.recruiting import http_calls
from experiments.operations.recruiting.pay_lists import WITHDRAWN
from experiments.operations.recruiting.people import recruits_on
from experiments.operations.recruiting.withdrawn import erase_withdrawn_ids
from experiments.operations.study_lock_and_log import log_change
from experiments.spec.schema.recruitment import Sona

FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 15, 3600
MOST_ATTEMPTS = 80
# Sona's reply if credit was already granted, by hand or by a call whose reply was lost.
GRANTED_BEFORE = re.compile(r"already\W+(\w+\W+){0,2}(credit|granted|participated)", re.IGNORECASE)


def queue_credit(study: Study, survey_code: str | None = None) -> None:
    """Queue what is owed to one survey code, or to all."""
    if not isinstance(sona := study.spec.recruitment, Sona) or not sona.credit_url:
        return
    recruits = recruits_on(study, "sona")
    recruits = recruits.filter(person_id=survey_code) if survey_code else recruits
    earned = recruits.filter(Q(participation__status__in=sona.credit_for) | WITHDRAWN).values("person_id")
    granted = recruits.filter(credited_at__isnull=False).values("person_id")
    owed = recruits.filter(person_id__in=earned).exclude(person_id__in=granted)
    # Jobs with one subject never run at once, so name each code's job after its first participation.
    for _, number in list(owed.values_list("person_id").annotate(Min("participation__number"))):
        enqueue(study, "sona_credit", f"for participation {number}", {"participation": number})


def ask_again(study: Study, by: str) -> None:
    queue_credit(study)
    log_change(study, "Asked again for the Sona credit that is owed.", by)


def credit_failures(study: Study) -> list[str]:
    """Return the reasons why credit was not granted, where the latest job failed."""
    latest = study.jobs.filter(kind="sona_credit").values("subject").annotate(last=Max("pk")).values("last")
    failed = study.jobs.filter(pk__in=latest, state=JobState.FAILED)
    return sorted(set(failed.values_list("message", flat=True)))


def credit_job(job: Job, context: Context) -> str:
    try:
        return _credit(job)
    except FlorpError as error:
        advice = "{message} Choose Ask Sona again under Payment, or grant the credit on Sona by hand."
        raise FlorpError(error.message.within(advice)) from None


def _credit(job: Job) -> str:
    recruits, sona = recruits_on(job.study, "sona"), job.study.spec.recruitment
    if (first := recruits.filter(participation__number=job.arguments["participation"]).first()) is None:
        return "The survey code has been erased."
    recruits = recruits.filter(person_id=first.person_id)
    if recruits.filter(credited_at__isnull=False).exists():
        return "The credit was granted earlier."
    if not isinstance(sona, Sona) or not sona.credit_url:
        raise FlorpError("The study no longer has a `credit_url`.", code="no_credit_url")
    try:
        words = _grant(sona.credit_url, first.person_id)
    except http_calls.Unavailable as error:
        if job.attempts >= MOST_ATTEMPTS:
            raise FlorpError(
                error.message.within(
                    "{message} That was the last of {attempts} tries.", attempts=job.attempts
                )
            ) from None
        wait = min(FIRST_WAIT_SECONDS * 2 ** (job.attempts - 1), LONGEST_WAIT_SECONDS)
        raise TryAgain(str(error), wait) from None
    recruits.update(credited_at=timezone.now())
    erase_withdrawn_ids(job.study, person_id=first.person_id)
    return words


def _grant(credit_url: str, survey_code: str) -> str:
    url = f"{credit_url}&{urlencode({'survey_code': survey_code})}"
    status, body = http_calls.get("Sona", url, seconds=http_calls.SECONDS)
    credit_status, errors = _read(body)
    if credit_status == "G":
        return "Sona granted the credit."
    if GRANTED_BEFORE.search(errors):
        return "Sona had granted the credit already."
    if errors or credit_status:
        (token,) = parse_qs(urlsplit(credit_url).query)["credit_token"]
        secrets = rf"{re.escape(token)}|(?<=credit_token=)[^\s&]+|\b{re.escape(survey_code)}\b"
        reason = re.sub(
            secrets, "…", errors or f"the credit's status is {credit_status}", flags=re.IGNORECASE
        )
        raise FlorpError('Sona granted no credit: "{reason:.300}".', code="credit_refused", reason=reason)
    if status >= 400:
        raise FlorpError(
            "Sona replied with the status {status}. Check `credit_url`.",
            code="recruiter_error",
            status=status,
        )
    raise http_calls.Unavailable(f"Sona's reply (status {status}) says nothing of credit.")


def _read(body: bytes) -> tuple[str, str]:
    """Parse the credit's status and the errors, in any XML namespace. A maintenance page has neither."""
    try:
        root = fromstring(body)
    except (ParseError, ValueError, LookupError):
        return "", ""
    errors = " ".join(text for each in root.iterfind(".//{*}Errors") for text in each.itertext())
    return root.findtext(".//{*}Result/{*}credit_status", "").strip(), " ".join(errors.split())
