"""Scoring predicted targets and labels against a corpus's own, as Schneider et al. (2018) do."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from analysis.snacs.inventory import Inventory
from analysis.snacs.sentences import Sentence, Target, format_span
from analysis.snacs.tagging.identification import UNCLEAR

COLUMNS = ["sent_id", "token_ids", "words", "role", "function", "gold_role", "gold_function"]
SIDES = {"role": ["role"], "function": ["function"], "full": ["role", "function"]}


def side_by_side(sentences: Sequence[Sentence], predicted: Sequence[Sequence[Target]]) -> pd.DataFrame:
    """Give a row to each gold or predicted target. Two targets match only if all of their words do.

    `gold_role` is empty for a target that the corpus has not labelled, and missing where it has no target.
    """
    rows = []
    for sentence, targets in zip(sentences, predicted, strict=True):
        gold = {target.tokens: (target.role, target.function) for target in sentence.targets}
        ours = {target.tokens: (target.role, target.function) for target in targets}
        for span in sorted({*ours, *(target.tokens for target in sentence.targets if target.has_supersense)}):
            labels = (*ours.get(span, (None, None)), *gold.get(span, (None, None)))
            rows.append((sentence.id, format_span(span), sentence.form(span), *labels))
    return pd.DataFrame(rows, columns=COLUMNS, dtype="str")


def scorable_targets(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop unclear and unlabelled targets. Treat those with another special label as non-targets."""
    rows = rows[~rows["gold_role"].isin([UNCLEAR, ""])].copy()
    for side in ("", "gold_"):
        rows.loc[~rows[f"{side}role"].str.startswith("p."), [f"{side}role", f"{side}function"]] = None
    return rows.dropna(subset=["role", "gold_role"], how="all")


def target_scores(rows: pd.DataFrame) -> dict[str, Any]:
    return _scores(rows, rows["role"].notna() & rows["gold_role"].notna())


def label_scores(rows: pd.DataFrame, inventory: Inventory) -> pd.DataFrame:
    """Score the exact labels, and then the labels coarsened to each depth of the hierarchy."""
    scores = []
    for depth in range(inventory.max_depth, 0, -1):
        coarse = rows[COLUMNS[3:]].map(inventory.at_depth, na_action="ignore", depth=depth)
        for name, sides in SIDES.items():
            same = [coarse[side].notna() & (coarse[side] == coarse[f"gold_{side}"]) for side in sides]
            scores.append({"depth": depth, "label": name, **_scores(rows, same[0] & same[-1])})
    return pd.DataFrame(scores)


def _scores(rows: pd.DataFrame, right: pd.Series) -> dict[str, Any]:
    correct, predicted, gold = int(right.sum()), int(rows["role"].count()), int(rows["gold_role"].count())
    return {
        "precision": correct / predicted if predicted and gold else None,
        "recall": correct / gold if gold else None,
        "f": 2 * correct / (predicted + gold) if gold else None,
        "correct": correct,
        "predicted": predicted,
        "gold": gold,
    }


def confusions(rows: pd.DataFrame) -> pd.DataFrame:
    """Count the wrong labels of the targets that were found, the commonest mistake first."""
    mistakes = [
        (side, gold, predicted)
        for side in ("role", "function")
        for gold, predicted in rows[[f"gold_{side}", side]].dropna().to_numpy()
        if gold != predicted
    ]
    return pd.DataFrame(mistakes, columns=["label", "gold", "predicted"]).value_counts().reset_index()
