"""Two batches run at once on the CPU, each in a lane with half of the threads, so that threads wait less."""

import copy
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, TypeVar

import torch

Job = TypeVar("Job")
Result = TypeVar("Result")
# With fewer, a lane would stand idle for too much of the time.
FEWEST_BATCHES = 6


def two_lanes_are_faster(model: Any, batches: int) -> bool:
    return model.device.type == "cpu" and batches >= FEWEST_BATCHES and torch.get_num_threads() % 2 == 0


def copy_sharing_weights(model: Any) -> Any:
    """The copy has its own hooks, and its own copy of anything else that a forward pass changes."""
    return copy.deepcopy(model, {id(weights): weights for weights in model.parameters()})


@contextmanager
def run_in_lanes(lanes: Sequence[Callable[[Job], Result]], jobs: Sequence[Job]) -> Iterator[Iterator[Result]]:
    """Yield the jobs' results in order. Each lane does one job at a time."""
    if len(lanes) == 1:
        yield map(lanes[0], jobs)
        return
    threads = torch.get_num_threads()
    idle: SimpleQueue[Callable[[Job], Result]] = SimpleQueue()
    for lane in lanes:
        idle.put(lane)

    def set_thread_count() -> None:
        torch.get_num_threads()  # A thread's first call resets its number.
        torch.set_num_threads(threads // len(lanes))

    def work(job: Job) -> Result:
        lane = idle.get()
        try:
            return lane(job)
        finally:
            idle.put(lane)

    pool = ThreadPoolExecutor(len(lanes), initializer=set_thread_count)
    try:
        yield pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
