"""A `map` whose calls are shared among all the workers on the long queue."""

import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from experiments.models.job import Job, JobCall, JobState
from experiments.operations.jobs.kinds import LONG
from experiments.operations.jobs.queueing import job_queued
from experiments.operations.jobs.sweeping import worker_name

MOST_HELPERS = 64
POLL_SECONDS = 0.1
LEAST_PATIENCE_SECONDS = 5


def shared_map(
    job: Job, check: Callable[[], None], function: Callable[[Any], Any], arguments: Iterable[Any]
) -> Iterator[Any]:
    """Map over the arguments. The job's own worker makes calls too, including any that a helper fails at."""
    arguments = list(arguments)
    calls = (JobCall(job=job, call=pickle.dumps((function, argument))) for argument in arguments)
    ids = [call.pk for call in JobCall.objects.bulk_create(calls, 50)]
    job_queued.send(Job, queue=LONG, workers=min(len(ids) - 1, MOST_HELPERS))
    unclaimed, made, longest = iter(zip(ids, arguments, strict=True)), dict[int, Any](), 0.0
    try:
        for pk, argument in zip(ids, arguments, strict=True):
            waiting_since = time.monotonic()
            while pk not in made:
                check()
                if outcome := JobCall.objects.values_list("outcome", flat=True).get(pk=pk):
                    made[pk] = pickle.loads(outcome)
                elif mine := next((each for each in unclaimed if _claim(each[0])), None):
                    began = time.monotonic()
                    made[mine[0]] = function(mine[1])
                    waiting_since = time.monotonic()
                    longest = max(longest, waiting_since - began)
                elif time.monotonic() - waiting_since > LEAST_PATIENCE_SECONDS + 3 * longest:
                    made[pk] = function(argument)
                else:
                    time.sleep(POLL_SECONDS)
            yield made.pop(pk)
    finally:
        job.calls.filter(pk__range=(min(ids, default=0), max(ids, default=0))).delete()


def _claim(pk: int) -> bool:
    return bool(JobCall.objects.filter(pk=pk, worker="").update(worker=worker_name()))


def help_with_a_call() -> bool:
    """Make one call for another worker's job. False if there is none to make."""
    unclaimed = JobCall.objects.filter(worker="", job__state=JobState.RUNNING).order_by("pk")
    if not (ids := list(unclaimed.values_list("pk", flat=True)[:MOST_HELPERS])):
        return False
    if pk := next(filter(_claim, ids), None):
        # If this fails, the job's own worker makes the call again and reports why.
        with suppress(Exception):
            function, argument = pickle.loads(JobCall.objects.values_list("call", flat=True).get(pk=pk))
            JobCall.objects.filter(pk=pk).update(outcome=pickle.dumps(function(argument)))
    return True
