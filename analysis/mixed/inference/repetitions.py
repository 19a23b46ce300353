"""Spreading seeded repetitions over a context's workers."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.costs import Cost, Pace

Work = Callable[[Any, list[np.random.Generator]], list[Any]]


def repeat(
    work: Work, cases: Sequence[Any], count: int, *, seed: int, batch: int, context: Context, message: str
) -> list[list[Any]]:
    """Return `count` results for each case. `work` returns one result per random generator it is given.

    Every repetition has its own seed, so the results do not depend on how the work is divided.
    """
    jobs = [
        (work, case, seed, number, range(start, min(start + batch, count)))
        # Interleave the cases, so that the speed of each is known early.
        for start in range(0, count, batch)
        for number, case in enumerate(cases)
    ]
    results: list[list[Any]] = [[] for _ in cases]
    paces = [Pace() for _ in cases]
    context.progress(0, message)
    for done, (job, (outcomes, seconds)) in enumerate(
        zip(jobs, context.map(_run, jobs), strict=True), start=1
    ):
        results[job[3]] += outcomes
        paces[job[3]].note(seconds, len(job[4]) / count)
        context.expect(Cost(shared_seconds=sum(pace.least_seconds for pace in paces)))
        context.progress(done / len(jobs), message)
    return results


def _run(job: tuple[Work, Any, int, int, range]) -> tuple[list[Any], float]:
    """Return a batch's results and the CPU seconds that it took."""
    work, case, seed, number, repetitions = job
    with threadpool_limits(1):
        began = time.thread_time()
        outcomes = work(case, [np.random.default_rng([seed, number, each]) for each in repetitions])
        return outcomes, time.thread_time() - began
