"""What the editor is told beforehand: how often a lemma has had each label, and what a tagger would say."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from analysis.base import Progress
from analysis.snacs.inventory import Inventory
from analysis.snacs.sentences import Sentence, Target
from experiments.task_types.base import Judgment
from experiments.task_types.supersenses.responses import FUNCTION, ROLE

Use = tuple[str, str, str]
"""A lemma, with a role and a function."""
LABELS_PROPOSED = 3


def uses_in(sentences: Iterable[Sentence]) -> Iterator[Use]:
    for sentence in sentences:
        yield from ((sentence.lemma(each.tokens), each.role, each.function) for each in sentence.targets)


def uses_by(judgments: Sequence[Judgment]) -> Iterator[Use]:
    for row, following in zip(judgments, [*judgments[1:], Judgment()], strict=False):
        if row.question == ROLE and row.details:
            function = following.response if following.question == FUNCTION else ""
            yield row.details["span_lemma"], row.response, function


def is_allowed(role: str, function: str, inventory: Inventory) -> bool:
    if role in inventory.specials:
        return not function
    return role in inventory and function in inventory and inventory[function].can_be_function


def tally(uses: Iterable[Use], inventory: Inventory) -> list[list[Any]]:
    """Rows of a lemma in lower case, a role, a function and a count."""
    counts = Counter((lemma.lower(), role, function) for lemma, role, function in uses)
    return [[*use, count] for use, count in counts.items() if is_allowed(*use[1:], inventory)]


def as_proposal(
    targets: Sequence[Target], rankings: Sequence[Sequence[Sequence[str]]], inventory: Inventory
) -> list[dict[str, Any]]:
    return [
        {
            "tokens": list(target.tokens),
            "labels": [list(p) for p in pairs if is_allowed(p[0], p[1], inventory)],
        }
        for target, pairs in zip(targets, rankings, strict=True)
    ]


def tagged(
    tagger: Any, sentences: Mapping[int, Sentence], inventory: Inventory, *, finds: bool, progress: Progress
) -> dict[int, Any]:
    """Return the tagger's proposal for each sentence. With `finds`, the tagger also finds the targets."""
    asked = list(sentences.values())
    if finds:
        found = tagger.find_targets(asked)
        asked = [replace(sentence, targets=targets) for sentence, targets in zip(asked, found, strict=True)]
    rankings = tagger.rank(asked, LABELS_PROPOSED, progress=progress)
    return {
        row: {"finds": finds, "targets": as_proposal(sentence.targets, ranking, inventory)}
        for row, sentence, ranking in zip(sentences, asked, rankings, strict=True)
    }
