import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from experiments.lists.constrained_shuffle import FILLER, shuffle_with_short_runs
from experiments.lists.settings import Order


class Trial(NamedTuple):
    """`kind` is target, filler or check. Only a target's condition matters."""

    kind: str
    condition: str


def check_order(trials: Sequence[Trial], order: Order) -> None:
    """Raise unless some order of the trials keeps every constraint."""
    conditions = [trial.condition for trial in trials if trial.kind == "target"]
    if not conditions:
        return
    fillers, gaps = len(trials) - len(conditions), len(conditions) - 1
    spare = fillers - order.fillers_first
    has = f"the list has {counted(fillers, 'filler')}"
    if spare < 0:
        raise FlorpError(
            "{key fillers_first:{fillers_first}} cannot hold: {has}. Add {more}, or lower it to {fillers}.",
            code="too_few_fillers",
            fillers_first=order.fillers_first,
            has=has,
            more=counted(-spare, "filler"),
            fillers=fillers,
        )
    if order.fillers_first:
        has = Message(
            "{has}, of which {key fillers_first} takes {first}",
            code="fillers",
            has=has,
            first=order.fillers_first,
        )
    if (needed := order.fillers_between * gaps) > spare:
        raise FlorpError(
            "{key fillers_between:{fillers_between}} cannot hold: {targets:,} targets need "
            "{needed} between them, and {has}. Add {more}, or lower it to {most}.",
            code="too_few_fillers",
            fillers_between=order.fillers_between,
            targets=len(conditions),
            needed=counted(needed, "filler"),
            has=has,
            more=counted(needed - spare, "filler"),
            most=spare // gaps,
        )
    if order.max_run is None or order.fillers_between:
        return
    if (needed := _breaks_needed(conditions, order.max_run, order.fixed)) > spare:
        longer = range(order.max_run, len(conditions) + 1)
        enough = longer[
            bisect_left(longer, True, key=lambda n: _breaks_needed(conditions, n, order.fixed) <= spare)
        ]
        condition, most = Counter(conditions).most_common(1)[0]
        if order.fixed:
            cause = "in the table's fixed order"
        elif condition:
            cause = f"{most:,} of the {len(conditions):,} targets are in the condition '{condition}', so"
        else:
            cause = Message(
                "without {key factors} all targets are in one condition, so", code="one_condition"
            )
        raise FlorpError(
            "{key max_run:{max_run}} cannot hold: {cause} it takes {needed} to break the runs, and "
            "{has}. Add {more}, or raise it to {enough}.",
            code="run_too_long",
            max_run=order.max_run,
            cause=cause,
            needed=counted(needed, "filler"),
            has=has,
            more=counted(needed - spare, "filler"),
            enough=enough,
        )


def order_trials(trials: Sequence[Trial], order: Order, rng: random.Random) -> list[int]:
    """The trials' offsets in the order to show them."""
    check_order(trials, order)
    offsets = _fixed(trials, order) if order.fixed else _shuffled(trials, order, rng)
    if sorted(offsets) != list(range(len(trials))) or not _obeys([trials[i] for i in offsets], order):
        raise RuntimeError(f"An order of {len(trials)} trials failed its check against {order!r}.")
    return offsets


def _breaks_needed(conditions: Sequence[str], max_run: int, fixed: bool) -> int:
    if fixed:
        return sum((len(list(run)) - 1) // max_run for _, run in groupby(conditions))
    most = max(Counter(conditions).values())
    return (most - 1) // max_run - (len(conditions) - most)


def _shuffled(trials: Sequence[Trial], order: Order, rng: random.Random) -> list[int]:
    """Draw a pattern of conditions and fillers, then fill it from a shuffled pile of each."""
    limit_runs = order.max_run is not None and not order.fillers_between
    codes: dict[str, int] = {}
    piles: dict[int, list[int]] = {FILLER: []}
    for offset, (kind, condition) in enumerate(trials):
        code = codes.setdefault(condition if limit_runs else "", len(codes)) if kind == "target" else FILLER
        piles.setdefault(code, []).append(offset)
    for pile in piles.values():
        rng.shuffle(pile)
    if not codes:
        return piles[FILLER]
    targets = [code for code in codes.values() for _ in piles[code]]
    spare = len(piles[FILLER]) - order.fillers_first - order.fillers_between * (len(targets) - 1)
    free = shuffle_with_short_runs(targets + [FILLER] * spare, order.max_run if limit_runs else None, rng)
    offsets = [piles[FILLER].pop() for _ in range(order.fillers_first)]
    for code in free:
        offsets.append(piles[code].pop())
        if code != FILLER and piles[code]:
            offsets.extend(piles[FILLER].pop() for _ in range(order.fillers_between))
    return offsets


def _fixed(trials: Sequence[Trial], order: Order) -> list[int]:
    """Give each gap its even share of fillers, as far as the constraints here and further on allow."""
    targets = [offset for offset, trial in enumerate(trials) if trial.kind == "target"]
    conditions = [trials[offset].condition for offset in targets]
    fillers = _interleaved_fillers(trials)
    first, max_run = order.fillers_first, order.max_run or len(targets)
    needed_after = _fillers_needed_after(conditions, max_run, order.fillers_between)
    offsets: list[int] = []
    used = run = 0
    for place, target in enumerate(targets):
        run = run if place and conditions[place] == conditions[place - 1] else 0
        least = max(order.fillers_between, int(run == max_run)) if place else first
        even = first + (place + 1) * (len(fillers) - first + 1) // (len(targets) + 1)
        gap = max(least, min(even, len(fillers) - needed_after[place]) - used)
        offsets += [*fillers[used : used + gap], target]
        used += gap
        run = 1 if gap else run + 1
    return offsets + fillers[used:]


def _fillers_needed_after(conditions: Sequence[str], max_run: int, between: int) -> list[int]:
    """For each target, count the fewest fillers that must follow it if it starts a run."""
    if between:
        return [between * later for later in reversed(range(len(conditions)))]
    needed: list[int] = []
    for _, run in groupby(reversed(conditions)):
        after_run = needed[-1] if needed else 0
        needed += [after_run + later // max_run for later, _ in enumerate(run)]
    return needed[::-1]


def _interleaved_fillers(trials: Sequence[Trial]) -> list[int]:
    """Spread the checks among the fillers. They have their own table, and would otherwise come last."""
    shares = {}
    for kind in {trial.kind for trial in trials} - {"target"}:
        offsets = [offset for offset, trial in enumerate(trials) if trial.kind == kind]
        shares.update({offset: (rank + 0.5) / len(offsets) for rank, offset in enumerate(offsets)})
    return sorted(shares, key=lambda offset: (shares[offset], offset))


def _obeys(shown: Sequence[Trial], order: Order) -> bool:
    last, run = None, 0
    for place, trial in enumerate(shown):
        if trial.kind != "target":
            continue
        if place < (order.fillers_first if last is None else last + 1 + order.fillers_between):
            return False
        run = run + 1 if last == place - 1 and shown[place - 1].condition == trial.condition else 1
        if order.max_run is not None and run > order.max_run:
            return False
        last = place
    return True
