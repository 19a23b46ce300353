"""Keeping row numbers stable. A row without an id is known by its number, even after rows move."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from experiments.models.study import Study
from experiments.models.version import Stimulus as StoredStimulus
from experiments.spec.build.design import Design
from experiments.spec.build.stimuli import Stimulus
from experiments.task_types.base import Cells

SENTENCE_ID = re.compile(rb"(?<=^# sent_id = )[^\r\n]+", re.MULTILINE)
Content = tuple[str, ...]
NEIGHBOURHOODS = ((-1, 0, 1), (-1, 0), (0, 1), (0,))
"""Rows are matched with their neighbours first, since a corpus may have the same sentence many times."""


def keep_row_numbers(study: Study | None, design: Design) -> Design:
    """Give each numbered row of an annotation block the number that it already has in the study."""
    if not (study and design.script.annotation_blocks and study.participations.exists()):
        return design
    stimuli = list(design.stimuli)
    for name, block in design.script.annotation_blocks.items():
        offsets = [at for at, each in enumerate(stimuli) if (each.block, each.kind) == (name, "target")]
        if any(stimuli[at].item != str(number) for number, at in enumerate(offsets, 1)):
            continue
        ever = StoredStimulus.objects.filter(version__study=study, block=name, kind="target")
        earlier = list(ever.filter(version=study.version).order_by("number").values_list("item", "cells"))
        if len({item for item, _ in earlier}) < len(earlier):
            continue
        columns = block.task_type.columns()
        matches = match_rows(
            [tuple(cells.get(column, "") for column in columns) for _, cells in earlier],
            [tuple(stimuli[at].cells.get(column, "") for column in columns) for at in offsets],
        )
        used = set(ever.values_list("item", flat=True))
        unused = (str(number) for number in count(1) if str(number) not in used)
        for row, at in enumerate(offsets):
            stimuli[at] = _renumbered(
                stimuli[at], earlier[matches[row]][0] if row in matches else next(unused)
            )
    return replace(design, stimuli=stimuli)


def with_kept_numbers(corpus: bytes, rows: Iterable[Cells]) -> bytes:
    """If the corpus's sentence ids are just 1, 2, 3…, replace them with those of the judgments table."""
    written = SENTENCE_ID.findall(corpus)
    if written != [b"%d" % number for number in range(1, len(written) + 1)]:
        return corpus
    kept = [cells.get("sent_id", "").encode() for cells in rows]
    if len(kept) != len(written) or not all(kept):
        return corpus
    return SENTENCE_ID.sub(lambda found: kept[int(found[0]) - 1], corpus)


def match_rows(old: Sequence[Content], new: Sequence[Content]) -> dict[int, int]:
    """Map each new row's offset to its old one, if any. A row edited in place counts as the same row."""
    matches: dict[int, int] = {}
    for around in NEIGHBOURHOODS:
        waiting, taken = defaultdict[object, deque[int]](deque), set(matches.values())
        for row in (each for each in range(len(old)) if each not in taken):
            waiting[_neighbourhood(old, row, around)].append(row)
        for row in (each for each in range(len(new)) if each not in matches):
            if alike := waiting.get(_neighbourhood(new, row, around)):
                matches[row] = alike.popleft()
    left_over = set(range(len(old))) - set(matches.values())
    for row in range(len(new)):
        if row not in matches and (row == 0 or row - 1 in matches):
            same_place = matches[row - 1] + 1 if row else 0
            if same_place in left_over:
                matches[row] = same_place
    return matches


def _neighbourhood(rows: Sequence[Content], row: int, around: Sequence[int]) -> tuple[Content | None, ...]:
    return tuple(rows[row + by] if 0 <= row + by < len(rows) else None for by in around)


def _renumbered(stimulus: Stimulus, item: str) -> Stimulus:
    ids = {name: item for name in ("item", "sent_id") if stimulus.cells.get(name) == stimulus.item}
    key = ":".join(filter(None, [stimulus.block, item, stimulus.condition]))
    return replace(stimulus, key=key, item=item, cells={**stimulus.cells, **ids})
