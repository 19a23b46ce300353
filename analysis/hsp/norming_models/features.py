"""Choosing the item columns from which to predict accuracy."""

from collections.abc import Sequence

import pandas as pd

from analysis.columns import as_labels, as_numbers, as_text, is_numeric
from analysis.errors import FlorpError, suggestion
from analysis.hsp.answers import Answers
from analysis.hsp.settings import TRUE_WORDS
from analysis.hsp.shared_columns import NO_LEVEL, shown
from analysis.messages import Message
from analysis.prose import counted

MAX_LEVELS = 30
MAX_FEATURES = 100
SENTENCE = "sentence_id"
# Ids, the text that was shown, and measures that were computed from the answers.
NOT_FEATURES = {
    *("item", "stimulus", SENTENCE, "id", "list", "sentence", "placeholder", "memory_options", *TRUE_WORDS),
    *map(
        shown, ("informativity_score", "accuracy", "nonverb_rate", "similarity", "n", "unrated", "commonest")
    ),
}


def with_item_table(answers: Answers, table: pd.DataFrame, key: str, notes: list[str]) -> pd.DataFrame:
    """Return the items, joined to the other columns of `table`, which has one row per item."""
    items = answers.items
    if key not in table:
        raise FlorpError(
            "The table for 'items' has no column '{key}' to match the answers by.",
            code="no_item_column",
            key=key,
        )
    table = table.loc[:, ~table.columns.duplicated()].apply(as_text)
    keys = pd.DataFrame({"item": as_labels(table[key])})
    table = table.drop(columns=key).rename(columns=lambda name: shown(str(name)))
    # If an item has several versions, the factors identify the version.
    keys = keys.join(table[[name for name in answers.factors if name in table]].apply(as_labels))
    if keys.duplicated().any():
        twice = keys["item"][keys.duplicated()].iloc[0]
        raise FlorpError(
            "The table for 'items' has several rows for the item '{twice}'. Keep one.",
            code="item_twice",
            twice=twice,
        )
    further = table.drop(columns=[*items, shown(answers.settings["verb"] or "")], errors="ignore")
    joined = items.merge(keys.join(further), "left", list(keys), indicator="found ")
    if missing := int((joined.pop("found ") == "left_only").sum()):
        if missing == len(items):
            raise FlorpError(
                "The table for 'items' has none of the answers' items in its column '{key}'.",
                code="no_shared_items",
                key=key,
            )
        notes.append(
            Message(
                "The table for 'items' lacks {items}, whose features count as missing.",
                code="items_missing",
                items=counted(missing, "item"),
            )
        )
    return joined


def choose_features(items: pd.DataFrame, answers: Answers, named: Sequence[str]) -> pd.DataFrame:
    """Return the features that vary, with numbers as floats and categories as text."""
    if named:
        names = ["verb" if name == answers.settings["verb"] else shown(name) for name in dict.fromkeys(named)]
        for name, given in zip(names, dict.fromkeys(named), strict=True):
            if name not in items:
                raise FlorpError(
                    "The feature '{given}' is no column with one value for each item. {hint}",
                    code="no_such_feature",
                    given=given,
                    hint=suggestion(given, items.columns),
                )
    else:
        names = [name for name in items if name not in {*NOT_FEATURES, answers.settings["answer"]}]
    features = {}
    for name in names:
        cells = items[name]
        if name not in answers.keys and is_numeric(cells):
            features[name] = as_numbers(cells)
        elif named or name in answers.keys or cells.nunique() <= min(MAX_LEVELS, len(items) // 4):
            features[name] = as_labels(cells).fillna(NO_LEVEL)
    varying = {name: cells for name, cells in features.items() if cells.nunique() > 1}
    if len(varying) > MAX_FEATURES:
        raise FlorpError(
            "There are over {max_features} features, which is the limit. Name some in {--features}.",
            code="too_many_features",
            max_features=MAX_FEATURES,
        )
    return pd.DataFrame(varying, index=items.index)
