"""The Celery app. A job is a database row, so a message only says which queue to look at."""

import logging
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from celery import Celery
from django.conf import settings

from experiments.operations.jobs.queueing import job_queued

logger = logging.getLogger(__name__)
WAKE_TASK = "florp.work"
WAKE_SECONDS = 30
"""How long a wake-up message stays valid. The sweeper sends another while a job still waits."""


def _broker() -> dict[str, Any]:
    if settings.REDIS_URL:
        timeouts = {"socket_timeout": 5, "socket_connect_timeout": 5}
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": timeouts | {"max_retries": 1}}
    folder = settings.FLORP_HOME / "broker"
    (messages := folder / "messages").mkdir(parents=True, exist_ok=True)
    folders = {"data_folder_in": messages, "data_folder_out": messages, "control_folder": folder / "control"}
    options = {name: str(path) for name, path in folders.items()} | {"polling_interval": 0.2}
    return {"broker_url": "filesystem://localhost", "broker_transport_options": options}


app = Celery("florp")
app.set_default()
app.conf.update(
    **_broker(),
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
