"""Child processes that never outlive the command that started them."""

import multiprocessing
import os
import threading

# A fork would inherit the parent's threads' locks and its database connections.
spawning = multiprocessing.get_context("spawn")


def exit_with_parent() -> None:
    """After `kill -9` of a server, no orphan may keep its port or its jobs."""
    parent = multiprocessing.parent_process()
    if parent is None:
        return

    def wait() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
