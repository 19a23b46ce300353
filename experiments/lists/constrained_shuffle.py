"""Shuffling with a limit on runs, close to uniformly however tight the limit."""

import random
from collections import Counter, deque

FILLER = -1
_EDGE = -2
_REVERSALS_PER_TRIAL = 4
_MOST_TRIALS_MOVED = 20_000_000


def shuffle_with_short_runs(codes: list[int], max_run: int | None, rng: random.Random) -> list[int]:
    """The codes in random order, with only FILLER ever more than `max_run` times in a row."""
    codes = list(codes)
    rng.shuffle(codes)
    if max_run is None:
        return codes
    surplus: list[int] = []
    row, run = [_EDGE], 0
    for code in codes:
        run = run + 1 if code == row[-1] and code != FILLER else 1
        (row if run <= max_run else surplus).append(code)
    row.append(_EDGE)
    if surplus:
        _put_back(row, deque(surplus), max_run, rng)
        _mix(row, max_run, rng)
    return row[1:-1]


def _put_back(row: list[int], surplus: deque[int], max_run: int, rng: random.Random) -> None:
    """Insert each code where it fits. At most one lacks room at a time, and the others then make room."""
    placed = Counter(row)
    while surplus:
        code = surplus.popleft()
        gaps = len(row) - 1
        if placed[code] == max_run * (gaps - placed[code]):
            if all(other == code for other in surplus):
                raise ValueError("No order keeps the runs that short.")
            surplus.append(code)
            continue
        while True:
            place = 1 + int(rng.random() * gaps)
            if _run(row, place - 1, -1, code) + _run(row, place, 1, code) < max_run:
                break
        row.insert(place, code)
        placed[code] += 1


def _mix(row: list[int], max_run: int, rng: random.Random) -> None:
    """Reverse random stretches where allowed. Each move is reversible, so orders become equally likely."""
    size, draw = len(row) - 2, rng.random
    for _ in range(min(_REVERSALS_PER_TRIAL * size + 100, _MOST_TRIALS_MOVED // size)):
        start, end = 1 + int(draw() * size), 1 + int(draw() * size)
        if start > end:
            start, end = end, start
        head, tail = row[start], row[end]
        if tail == row[start - 1] != FILLER and (
            max_run == 1 or _run(row, start - 1, -1, tail) + _run(row, end, -1, tail) > max_run
        ):
            continue
        if head == row[end + 1] != FILLER and (
            max_run == 1 or _run(row, end + 1, 1, head) + _run(row, start, 1, head) > max_run
        ):
            continue
        row[start : end + 1] = row[end : start - 1 : -1]


def _run(row: list[int], start: int, step: int, code: int) -> int:
    place = start
    while row[place] == code:
        place += step
    return (place - start) * step
