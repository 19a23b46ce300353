"""Asking models from the admin or the API. A grid is one job, which resumes where it stopped."""

from typing import Any

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.language_models.prompting.chat import Overloaded
from analysis.language_models.prompting.endpoints import endpoint_for
from experiments.models.job import Job
from experiments.models.model_run import TrainingText
from experiments.models.study import Study
from experiments.operations.jobs.kinds import TryAgain
from experiments.operations.jobs.queueing import enqueue
from experiments.operations.model_respondents.grid import Estimate, Grid
from experiments.operations.model_respondents.request import RequestedRuns
from experiments.operations.refusals import Forbidden
from experiments.operations.study_lock_and_log import locked, log_change
from experiments.spec.build.fingerprints import digest

KIND = "asking"
MOST_ATTEMPTS = 30


def require_endpoint_permission(user: Any, asked: RequestedRuns) -> None:
    if any(map(endpoint_for, asked.models)) and not user.has_perm("experiments.use_endpoints"):
        raise Forbidden("An endpoint's calls spend this server's credit. Ask a superuser to allow you that.")


def request_answers(
    study: Study, asked: RequestedRuns, *, training: str = "", by: str = ""
) -> tuple[Job, Estimate]:
    estimate, arguments = Grid(study, asked, training=training).estimate(), asked.model_dump(mode="json")
    # Queued jobs with the same subject are merged, so different requests need different subjects.
    subject = f"{', '.join(asked.models):.100} ({digest([arguments, training]):.6})"
    with locked(study) as study:
        job = Job.objects.get(pk=enqueue(study, KIND, subject, arguments))
        if training:
            TrainingText.objects.get_or_create(job=job, defaults={"text": training})
        log_change(study, estimate.for_the_log(), by)
    return job, estimate


def asking_job(job: Job, context: Context) -> str:
    training = TrainingText.objects.filter(job=job).values_list("text", flat=True).first()
    grid = Grid(job.study, RequestedRuns.model_validate(job.arguments), training=training or "")
    try:
        outcomes = list(grid.run(context.progress, context.expect))
    except Overloaded as error:
        if job.attempts >= MOST_ATTEMPTS:
            raise FlorpError(str(error)) from None
        raise TryAgain(f"{error.reason}. The job will go on by itself.", error.seconds) from None
    warnings = dict.fromkeys(warning for each in outcomes for warning in each.warnings)
    return "\n".join([*(f"{each.label}: {each.words}." for each in outcomes), *warnings])
