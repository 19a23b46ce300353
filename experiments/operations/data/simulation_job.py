"""The job that adds simulated participants for the admin and the API."""

from analysis.base import Context
from analysis.costs import steady
from analysis.prose import counted
from experiments.models.job import Job, JobState
from experiments.models.study import Study
from experiments.operations.data.simulating import simulate
from experiments.operations.jobs.queueing import enqueue
from experiments.operations.refusals import Invalid, Refusal
from experiments.operations.study_lock_and_log import locked, log_change

MOST_AT_ONCE, MOST_IN_ALL = 200, 1000


def _simulated(study: Study) -> int:
    return study.participations.filter(source="simulated").count()


def request_simulation(study: Study, participants: int, by: str = "") -> int:
    """Queue the job and return its id. The job has a total, so a rerun after a crash adds nobody twice."""
    if not 1 <= participants <= MOST_AT_ONCE:
        raise Invalid("invalid", f"Ask for 1 to {MOST_AT_ONCE} simulated participants at a time.")
    with locked(study) as study:
        if study.jobs.filter(kind="simulation", state__in=[JobState.QUEUED, JobState.RUNNING]).exists():
            raise Refusal("busy", "Simulated participants are on their way already.")
        if (total := _simulated(study) + participants) > MOST_IN_ALL:
            raise Refusal(
                "too_many",
                f"That would make more than {MOST_IN_ALL:,} simulated participants. "
                "Whoever runs this server can add more.",
            )
        log_change(study, f"Asked for {counted(participants, 'simulated participant')}.", by)
        return enqueue(study, "simulation", arguments={"total": total})


def simulation_job(job: Job, context: Context) -> None:
    progress = steady(context.progress, context.expect)
    simulate(job.study, job.arguments["total"] - _simulated(job.study), progress=progress)
