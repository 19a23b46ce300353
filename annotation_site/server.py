"""Serving Florp with Granian."""

import multiprocessing
import os
import resource
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.db import connections
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from analysis.errors import FlorpError
from annotation_site.home_folder import remember_address
from annotation_site.restore_lock import stay_connected
from annotation_site.workers import Supervisor

BACKLOG = 4096
ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def claim_address(host: str, port: int) -> tuple[str, int]:
    """Check that the address is free, as Granian would share a port in use. Returns its numeric form."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        with socket.create_server(address, family=family) as probe:
            return probe.getsockname()[:2]
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise FlorpError(
            "Cannot listen on {host}:{port}: {reason}. Choose another --port or --host.",
            code="cannot_listen",
            host=host,
            port=port,
            reason=reason,
        ) from None


def _allow_many_connections() -> None:
    """Raise the limit on open files. Each connection is one, and macOS allows 256 by default."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * BACKLOG if hard == resource.RLIM_INFINITY else min(2 * BACKLOG, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def serve(host: str, port: int, *, processes: int, when_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. Without Redis, this also runs the workers."""
    from experiments.operations.jobs.kinds import QUEUES

    host, port = claim_address(host, port)
    reachable = ANY_ADDRESS.get(host, host)
    address = f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
    remember_address(address)
    _allow_many_connections()
    multiprocessing.set_start_method("spawn", force=True)
    server = Granian(
        "annotation_site.asgi:application",
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        workers=processes,
        backlog=BACKLOG,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
        log_dictconfig={
            "handlers": {name: {"class": "logging.StreamHandler"} for name in ("console", "access")}
        },
    )
    supervisor = Supervisor(list(QUEUES))

    def once_listening() -> None:
        while not supervisor.stopping.is_set():
            with suppress(OSError), socket.create_connection((reachable, port), timeout=1):
                when_ready(os.environ.get("FLORP_URL", address).rstrip("/") or address)
                break
            time.sleep(0.05)
        if not settings.REDIS_URL:
            supervisor.run()
        while not supervisor.stopping.wait(1):
            stay_connected()
        # SQLite moves the latest changes from its log into its file only when the last connection closes.
        connections.close_all()

    companion = threading.Thread(target=once_listening)
    companion.start()
    try:
        server.serve()
    finally:
        supervisor.stopping.set()
        companion.join()
