"""The kinds of job. Each is a function of the job and a Context, and is safe to run twice.

It may return a few words on how it ended, raise FlorpError to fail with a reason, or raise TryAgain.
"""

from typing import NamedTuple

VALIDATION, RECRUITERS, QUICK, LONG = QUEUES = ("validation", "recruiters", "quick", "long")


class Kind(NamedTuple):
    function: str  # As `module:name`, so that it is imported only when needed.
    queue: str


KINDS = {
    "validation": Kind("experiments.operations.validation.verdicts:validation_job", VALIDATION),
    "analysis": Kind("experiments.operations.results.analysing:analysis_job", QUICK),
    "slow_analysis": Kind("experiments.operations.results.analysing:analysis_job", LONG),
    "simulation": Kind("experiments.operations.data.simulation_job:simulation_job", QUICK),
    "proposals": Kind("experiments.operations.annotation.proposing:proposals_job", LONG),
    "asking": Kind("experiments.operations.model_respondents.job:asking_job", LONG),
    "distractors": Kind("experiments.operations.studies.draft_distractors:distractors_job", LONG),
    "clear_log": Kind("experiments.operations.jobs.lasting_erasure:clear_log_job", QUICK),
    "prolific_poll": Kind("experiments.operations.recruiting.polling:poll_job", RECRUITERS),
    "sona_credit": Kind("experiments.operations.recruiting.sona:credit_job", RECRUITERS),
}


class TryAgain(Exception):
    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds
