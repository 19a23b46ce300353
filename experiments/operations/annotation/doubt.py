"""How doubtful each case is, by what the whole study shows of each annotator's competence."""

from collections.abc import Sequence

import numpy as np

from analysis.aggregate.models import Votes, mace
from experiments.spec.build.fingerprints import digest
from experiments.task_types.parts import Parts


def doubts(cases: Sequence[dict[str, Parts]]) -> list[float]:
    """For each case's answers by annotator: the probability, by MACE, that the likeliest answer is wrong."""
    answered = [place for place, said in enumerate(cases) if said]
    found = np.zeros(len(cases))
    rows = [
        (annotator, unit, _label(parts, cases[place]))
        for unit, place in enumerate(answered)
        for annotator, parts in cases[place].items()
    ]
    if rows:
        votes = Votes(*(np.unique(column, return_inverse=True)[1] for column in zip(*rows, strict=True)))
        found[answered] = 1 - mace(votes).best(seed=0)[1]
    return found.clip(0, 1).round(6).tolist()


def _label(parts: Parts, said: dict[str, Parts]) -> str:
    """A digest of one answer, for MACE. It omits the parts' names, unless annotators differ only in those."""
    values = list(parts.values())
    is_enough = all(other == parts for other in said.values() if list(other.values()) == values)
    return digest(values if is_enough else dict(parts))
