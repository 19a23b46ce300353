"""How long a job may run, and how much memory it may take."""

import ctypes
import gc
import math
import os
import resource
import sys
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pathlib import Path

import psutil
from django.conf import settings
from django.utils import timezone

from analysis.costs import Cost
from analysis.errors import FlorpError
from analysis.messages import Message
from experiments.models.job import Job

SHARE_OF_MEMORY = 0.75
WORTH_FREEING, PEAK_FOR_RESTART = 250 * 2**20, 350 * 2**20
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
ASK_FOR_LESS = "Ask for less, run it with `florp analyze`, or have the server's {variable} raised."


def most_seconds() -> float:
    return settings.FLORP_JOB_HOURS * 3600


def most_bytes() -> float:
    return settings.FLORP_JOB_MEMORY_MB * 2**20 or SHARE_OF_MEMORY * _memory_of_this_machine()


@cache
def _memory_of_this_machine() -> int:
    sizes = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_text(encoding="ascii")))
    return min(sizes)


def exit_after_large_job() -> None:
    """Exit after a job that used much memory, since only a new process gets rid of it. Call between jobs."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if peak > PEAK_FOR_RESTART:
        os._exit(0)


def give_back_memory() -> None:
    """Return freed memory to the system. Python, Arrow and the C library each keep their own otherwise."""
    if psutil.Process().memory_info().rss < WORTH_FREEING:
        return
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def refuse_if_too_costly(cost: Cost) -> None:
    """Refuse work that would pass a limit even with every core to itself."""
    if cost.memory > most_bytes():
        raise FlorpError(
            "This would take {needed:,} MB of memory or more, and a job may take {limit:,} MB. "
            + ASK_FOR_LESS,
            code="job_too_large",
            needed=math.ceil(cost.memory / 2**20),
            limit=round(most_bytes() / 2**20),
            variable="FLORP_JOB_MEMORY_MB",
        )
    shared = cost.shared_seconds / (os.cpu_count() or 1)
    if shared > most_seconds():
        shared /= _machines()
    if (seconds := max(cost.seconds, shared)) > most_seconds():
        raise FlorpError(
            "This would take {hours:,g} hours or more, and a job may run for {limit:g}. " + ASK_FOR_LESS,
            code="job_too_long",
            hours=float(f"{seconds / 3600:.3g}"),
            limit=settings.FLORP_JOB_HOURS,
            variable="FLORP_JOB_HOURS",
        )


def _machines() -> int:
    """Count the machines that ran a job in the last day. Each is assumed to have this one's cores."""
    if not settings.REDIS_URL:
        return 1
    lately = Job.objects.filter(started_at__gt=timezone.now() - timedelta(days=1)).exclude(worker="")
    return len({name.rpartition(":")[0] for name in lately.values_list("worker", flat=True)}) or 1


def limit_passed(seconds: float, memory: int) -> Message | None:
    """Return why a job with this running time and memory must stop, or None."""
    if memory > most_bytes():
        return Message(
            "It was stopped at {used:,} MB of memory, as a job may take {limit:,} MB. " + ASK_FOR_LESS,
            code="job_out_of_memory",
            severity="fault",
            used=memory // 2**20,
            limit=round(most_bytes() / 2**20),
            variable="FLORP_JOB_MEMORY_MB",
        )
    if seconds > most_seconds():
        return Message(
            "It was stopped after {limit:g} hours, the longest that a job may run. " + ASK_FOR_LESS,
            code="job_out_of_time",
            severity="fault",
            limit=settings.FLORP_JOB_HOURS,
            variable="FLORP_JOB_HOURS",
        )
    return None
