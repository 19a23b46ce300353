"""Child processes that never outlive the command that started them."""

import multiprocessing
import os
import threading

# A forked child would inherit the parent's thread locks and database connections.
spawning = multiprocessing.get_context("spawn")


def exit_with_parent() -> None:
    """Exit when the parent dies, so that `kill -9` of a server leaves no orphan with its port or jobs."""
    parent = multiprocessing.parent_process()
    if parent is None:
        return

    def wait() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
