"""A `map` over this machine's cores, for callers to hand to an analysis."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import Any

from joblib import Parallel, delayed, parallel_config


def process_map(function: Callable[[Any], Any], arguments: Iterable[Any]) -> Iterator[Any]:
    # Importing florp first keeps a user's own analysis.py from standing in for this package.
    start = {"initializer": import_module, "initargs": ("florp",)}
    with parallel_config("loky", inner_max_num_threads=1, **start):
        pool = Parallel(n_jobs=-1, return_as="generator", batch_size=1, max_nbytes=None)
        return pool(delayed(function)(argument) for argument in arguments)
