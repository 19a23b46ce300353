"""The subsets of a table in which raters can be compared."""

from dataclasses import replace

import pandas as pd

from analysis.coding.words import with_plain_words
from analysis.design import StudyDesign
from analysis.rows.misses import count_misses, miss_sentences, without_misses
from analysis.rows.rows_to_analyse import NothingToAnalyse
from analysis.rows.subsets import Subset, split_subsets


def comparable_subsets(
    table: pd.DataFrame, study: StudyDesign | None, value: str | None, notes: list[str]
) -> list[Subset]:
    """The first subset, and then the other targets and fillers that hold answers and no running text."""
    subsets = split_subsets(table, study)
    if value is None:
        # A maze's words differ at every step, so agreement on them would only repeat its accuracy.
        answers = [each for each in subsets if not (each.scale and each.scale.elements == "chunks")]
        subsets = [each for each in answers or subsets if not each.is_running_text]
        if not subsets or (subsets[0].kind not in ("target", "filler") and _has_targets(table, subsets)):
            raise NothingToAnalyse(
                "The answers are running text, on which raters cannot be compared. Code them in a column of "
                "your own, and name it with {--value}.",
                code="running_text",
            )
    first, *others = subsets
    others = [each for each in others if each.kind in ("target", "filler") and not each.is_unanswered]
    found = []
    for subset in (first, *(each for each in others if each.is_short_text or not each.is_free_text)):
        own: list[str] = [*miss_sentences(count_misses(subset.rows, []))]
        if own and len(answered := without_misses(subset.rows)):
            subset = replace(subset, rows=answered)
        found.append(with_plain_words(subset, own) if value is None else subset)
        notes += map(subset.note, own)
    return found


def _has_targets(table: pd.DataFrame, subsets: list[Subset]) -> bool:
    return "kind" in subsets[0].keys and bool((table["kind"] == "target").any())
