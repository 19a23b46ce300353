"""The cloze probabilities of one subset's typed words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.cloze.declaration import ClozeSettings
from analysis.coding.words import typed_words
from analysis.columns import as_labels, as_text, first_present, natural_order
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.misses import count_misses, miss_sentences, without_misses
from analysis.rows.subsets import Subset
from analysis.rows.trials import recorded_numbers

MEASURES = ("modal_probability", "true_probability", "entropy")


@dataclass(frozen=True)
class Norms:
    subset: Subset
    stimuli: pd.DataFrame
    """A row for each context."""
    words: pd.DataFrame
    """A row for each word that was typed in each context, the commonest first."""
    coded: int
    """How many answers a confirmed coding spelled."""
    misses: list[Message]

    @property
    def measures(self) -> list[str]:
        return [name for name in MEASURES if name in self.stimuli]

    @property
    def by_condition(self) -> pd.DataFrame:
        """The means over each condition's contexts."""
        groups = self.stimuli.groupby("condition")
        return groups[self.measures].mean().assign(stimuli=groups.size())[["stimuli", *self.measures]]


def count_words(subset: Subset, unit: str, settings: ClozeSettings, warnings: list[str]) -> Norms:
    has_conditions = bool(first_present(subset.rows, "condition"))
    misses = miss_sentences(count_misses(subset.rows, ["condition"] if has_conditions else []))
    rows = without_misses(subset.rows)
    words, is_coded = typed_words(rows.assign(response=as_text(rows[settings.value])), warnings)
    answers = pd.DataFrame({"stimulus": as_labels(rows[unit]), "word": words}).dropna()
    if empty := len(rows) - len(answers):
        template = "Left out {rows} with no answer or no context."
        warnings.append(Message(template, code="incomplete_rows", rows=counted(empty, "row")))
    rows = rows.loc[answers.index]
    if has_conditions and unit != "condition":
        answers["condition"] = as_labels(rows["condition"]).fillna("(none)")
        # The versions of an item are different contexts.
        if answers.groupby("stimulus")["condition"].nunique().max() > 1:
            answers["stimulus"] += ":" + answers["condition"]
    elif unit == "item" and not settings.unit and first_present(rows, "sentence"):
        _refuse_versions(answers["stimulus"], rows["sentence"])
    answers["is_true"] = recorded_numbers(rows, "correct")

    contexts = answers.groupby("stimulus")
    order = pd.Index(natural_order(answers["stimulus"].unique()), dtype="str", name="stimulus")
    table = answers.groupby(["stimulus", "word"]).agg(n=("word", "size"), is_true=("is_true", "max"))
    table = table.reset_index().sort_values(["n", "word"], ascending=[False, True])
    table = table.iloc[order.get_indexer(pd.Index(table["stimulus"])).argsort(kind="stable")]
    table.insert(3, "probability", table["n"] / table["stimulus"].map(contexts.size()))

    def summed(values: pd.Series) -> pd.Series:
        return values.groupby(table["stimulus"]).sum(min_count=1)

    share, groups = table["probability"], table.groupby("stimulus")
    modal = table[table["n"] == groups["n"].transform("max")].groupby("stimulus")
    stimuli = pd.DataFrame(
        {
            **({"condition": contexts["condition"].first()} if "condition" in answers else {}),
            "n": contexts.size(),
            "distinct": groups.size(),
            "modal_word": modal["word"].agg(" | ".join),
            "modal_probability": groups["probability"].max(),
            "true_probability": summed(share * table["is_true"]),
            "entropy": summed(share * np.log2(1 / share)),
        }
    )
    if table["is_true"].isna().all():
        stimuli, table = stimuli.drop(columns="true_probability"), table.drop(columns="is_true")
    else:
        table["is_true"] = table["is_true"].astype("Int64")
    coded = int(is_coded[answers.index].sum())
    return Norms(subset, stimuli.reindex(order).reset_index(), table.reset_index(drop=True), coded, misses)


def _refuse_versions(items: pd.Series, sentences: pd.Series) -> None:
    counts = sentences.groupby(items).nunique()
    if len(several := counts.index[counts > 1]):
        raise FlorpError(
            "Item '{item}' has several sentences. To count each by itself, give {--unit:sentence}. To pool "
            "them, give {--unit:item}.",
            code="which_unit",
            item=several[0],
        )
