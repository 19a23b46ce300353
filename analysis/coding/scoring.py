"""Precision and recall of suggestions against confirmed codings."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from analysis.coding.codes import Code

Compared = tuple[str, Code, Code, int]
"""An answer, its suggestion, its confirmed coding, and its weight."""

# Each function gives a coding's value on one point, or a false value. Only an equal value agrees.
CLAIMS: Mapping[str, Callable[[str, Code], object]] = {
    "correction": lambda answer, code: code.corrected != answer and code.corrected,
    "nonword": lambda answer, code: code.nonword,
    "nonverb": lambda answer, code: code.nonverb,
    "lemma": lambda answer, code: code.lemma,
}


def score(point: str, compared: Iterable[Compared]) -> dict[str, Any]:
    suggested = confirmed = agreed = 0
    for answer, suggestion, coding, weight in compared:
        ours, theirs = CLAIMS[point](answer, suggestion), CLAIMS[point](answer, coding)
        suggested += weight if ours else 0
        confirmed += weight if theirs else 0
        agreed += weight if ours and ours == theirs else 0
    return {
        "suggested": suggested,
        "confirmed": confirmed,
        "agreed": agreed,
        "precision": agreed / suggested if suggested else None,
        "recall": agreed / confirmed if confirmed else None,
    }
