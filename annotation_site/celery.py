"""Waking workers through Redis. A job is a database row, so a message only says which queue to look at."""

import logging
import os
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from celery import Celery
from celery.exceptions import SecurityWarning
from django.conf import settings

from experiments.operations.jobs.queueing import job_queued

logger = logging.getLogger(__name__)
WAKE_TASK = "florp.work"
WAKE_SECONDS = 30
"""How long a wake-up message stays valid. The sweeper sends another while a job still waits."""

app = Celery("florp")
app.set_default()
app.conf.update(
    broker_url=settings.REDIS_URL,
    broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 5, "max_retries": 1},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)


def broker_queue(queue: str) -> str:
    return f"florp-{queue}"


def wake(queue: str, workers: int = 1) -> None:
    try:
        for _ in range(workers):
            app.send_task(WAKE_TASK, [queue], queue=broker_queue(queue), expires=WAKE_SECONDS)
    except Exception as error:
        logger.warning("Jobs wait, because the broker cannot be reached: %s", error)


def work_when_woken(queue: str, work: Callable[[str], object]) -> None:
    @app.task(name=WAKE_TASK)
    def woken(queue: str) -> None:
        work(queue)

    # Django's checks would import every view, which no worker needs.
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
    logging.getLogger("celery.worker.request").setLevel("ERROR")
    # Celery's warning about root names an option that Florp does not have.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    options = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True, "quiet": True}
    app.Worker(queues=[broker_queue(queue)], pool_cls="solo", loglevel="WARNING", **options).start()


def wake_workers_from_here() -> None:
    """Send this process's messages from a thread, so that no request waits for the broker."""
    wanted: SimpleQueue[tuple[str, int]] = SimpleQueue()

    def note(queue: str, workers: int, **signal: Any) -> None:
        wanted.put((queue, workers))

    def send() -> None:
        while True:
            calls = {wanted.get()}
            with suppress(Empty):
                while True:
                    calls.add(wanted.get_nowait())
            for queue, workers in calls:
                wake(queue, workers)

    job_queued.connect(note, weak=False)
    threading.Thread(target=send, daemon=True).start()
