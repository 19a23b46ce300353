"""The memory of a running server with all its processes, as PSS, which needs Linux."""

import psutil

from tests.deployment import Deployment


def megabytes(florp: Deployment) -> float:
    server = psutil.Process(florp.processes["server"].pid)
    return sum(each.memory_full_info().pss for each in (server, *server.children(recursive=True))) / 1e6
