"""Reading a spatial study's ratings, and joining each to the true similarity of its pair."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.base import PERSON_COLUMNS, Context
from analysis.columns import as_labels, as_numbers, find_column, lookalikes, need_column
from analysis.describe.scores import standardise
from analysis.errors import FlorpError
from analysis.hsp.settings import PARTICIPATIONS, SPATIAL_FACTORS, TRAINING_SETS
from analysis.hsp.shared_columns import NO_LEVEL, note_missing, read_factors, words
from analysis.hsp.similarity import read_similarities
from analysis.hsp.spatial.declaration import SpatialSettings
from analysis.messages import Message
from analysis.prose import counted, listed
from analysis.rows.rows_to_analyse import NothingToAnalyse, no_rows
from analysis.rows.subsets import (
    Subset,
    order_if_needed,
    rating_numbers,
    refuse_shared_reversal,
    split_subsets,
)


@dataclass(frozen=True)
class Ratings:
    novel: pd.DataFrame
    """Ratings of the nonce verb against a known one: `participant`, `participation`, the true `verb`, the
    factors, `training_set`, the `other` verb, `rating`, its `z`, and `true_similarity`, which may be NaN."""
    known: pd.DataFrame
    """Ratings of two known verbs. Like `novel`, but with `first` in place of `verb`, and no factors."""
    factors: list[str]
    known_against: str
    """The source of the known pairs' `true_similarity`, in words."""
    settings: dict[str, Any]


def read_ratings(
    table: pd.DataFrame, settings: SpatialSettings, context: Context, notes: list[str]
) -> Ratings:
    first, other = settings.pair
    need_column(table, settings.value, (), "the ratings", "value")
    need_column(table, other, (), "the verb that the nonce verb was compared with", "pair")
    subsets = [
        subset
        for subset in split_subsets(table, context.study)
        if subset.kind == "target" and not subset.keys.get("question") and subset.rows[other].notna().any()
    ]
    if not subsets:
        raise NothingToAnalyse(
            "No target trial has a verb in '{other}', so there are no ratings to analyse.",
            code="no_ratings",
            other=other,
        )
    rows = pd.concat([subset.rows for subset in subsets]).dropna(subset=other)
    person = need_column(rows, settings.participant, PERSON_COLUMNS, "who rated", "participant")
    participation = find_column(rows, settings.participation, *PARTICIPATIONS) or person
    verb = need_column(rows, settings.verb, ["verb"], "the true verbs", "verb")
    pair_type = find_column(rows, settings.pair_type, "pair_type")
    order = order_if_needed(rows[settings.value], settings.order)
    frame = pd.DataFrame(
        {
            "participant": as_labels(rows[person]),
            "participation": as_labels(rows[participation]),
            "other": words(rows[other]),
            "rating": rating_numbers(Subset(rows, {}, subsets[0].scale), settings.value, order, notes),
        }
    ).dropna()
    note_missing(len(rows) - len(frame), "rating or participant", notes)
    rows = rows.loc[frame.index]
    if frame.groupby("participation")["participant"].nunique().max() > 1:
        # The participation numbers restart for each person, so make them unique.
        frame["participation"] = frame["participant"] + "/" + frame["participation"]
    frame["z"] = standardise(frame["rating"], frame["participant"], "midpoint")["z"]
    if constant := frame["participant"][frame["z"].isna()].nunique():
        notes.append(
            Message(
                "Left out {participants} whose ratings never vary.",
                code="constant_raters_left_out",
                severity="note",
                participants=counted(constant, "participant"),
            )
        )
    frame = frame.dropna(subset="z")
    rows = rows.loc[frame.index]
    is_novel = _is_novel(rows[pair_type]) if pair_type else pd.Series(True, rows.index)
    if not is_novel.any():
        raise no_rows(Message("There are no ratings of the nonce verb to analyse.", code="no_ratings"), notes)

    designed = next(
        (subset for subset in subsets if is_novel.reindex(subset.rows.index).eq(True).any()), subsets[0]
    )
    own = Subset(rows[is_novel], designed.keys, designed.scale, designed.factors)
    groups = [person, participation, verb, first, other, pair_type]
    names, levels = read_factors(own, settings.factors, SPATIAL_FACTORS, groups, notes)
    novel = frame[is_novel].assign(verb=words(own.rows[verb]).fillna(NO_LEVEL)).join(levels)
    # Without a column of training sets, assume one set for each verb and condition.
    training_set = find_column(rows, settings.training_set, *TRAINING_SETS)
    named = as_labels(own.rows[training_set]) if training_set else pd.Series("", novel.index)
    novel["training_set"] = novel.groupby([named.fillna(""), "verb", *levels]).ngroup()
    for labels in (as_labels(rows[person]), words(own.rows[verb]), words(rows[other]), named):
        notes += lookalikes(labels)
    known = frame[~is_novel]
    if len(known):
        need_column(rows, first, (), "the first verb of a known pair", "pair")
    known = known.assign(first=words(rows.loc[known.index, first]) if len(known) else "")
    used = {
        "participant": person,
        "participation": participation,
        "verb": verb,
        "factors": names,
        "pair_type": pair_type,
        "training_set": training_set,
    }

    used |= _add_true_similarity(novel, known, rows, settings, context, notes)
    _note_gaps(novel, notes)
    against = "the earlier ratings"
    if known["true_similarity"].isna().all():
        known["true_similarity"], against = _others_mean(known), "the other participants' ratings"
    return Ratings(novel, known, list(levels), against, used)


def _add_true_similarity(
    novel: pd.DataFrame,
    known: pd.DataFrame,
    rows: pd.DataFrame,
    settings: SpatialSettings,
    context: Context,
    notes: list[str],
) -> dict[str, Any]:
    """Add `true_similarity` to both tables, from the second table or a column. Return the settings used."""
    if "similarity" in context.tables:
        if not settings.similarity_order:
            refuse_shared_reversal(settings.order, "similarity_order")
        similarities = read_similarities(context.tables["similarity"], settings, notes)
        look_up = similarities.in_both_orders if settings.pool_orders else similarities.in_either_order
        novel["true_similarity"] = look_up(novel["verb"], novel["other"])["z"]
        known["true_similarity"] = look_up(known["first"], known["other"])["z"]
        return similarities.settings
    if column := find_column(rows, settings.true_similarity, "true_similarity"):
        values = as_numbers(rows[column], notes)
        novel["true_similarity"], known["true_similarity"] = values[novel.index], values[known.index]
        return {"true_similarity": column}
    raise FlorpError(
        "Nothing says how similar the true verb is to the others. Name a table of similarity ratings with "
        "{--similarity}, or a column with {--true-similarity}.",
        code="no_true_similarity",
    )


def _is_novel(cells: pd.Series) -> pd.Series:
    kinds = words(cells)
    if len(wrong := cells[~kinds.isin(["novel", "nonce", "known", "real"])]):
        raise FlorpError(
            "Column '{name}' needs novel or known, but row {row} holds '{wrong}'. Correct it, or leave such "
            "rows out with {--where}.",
            code="bad_pair_type",
            name=cells.name,
            row=wrong.index[0],
            wrong=wrong.fillna("").iloc[0],
        )
    return kinds.isin(["novel", "nonce"])


def _note_gaps(novel: pd.DataFrame, notes: list[str]) -> None:
    gaps = novel[novel["true_similarity"].isna()]
    if len(gaps) == len(novel):
        raise FlorpError(
            "No pair has a true similarity, not even '{verb}' and '{other}'. Check that the similarity "
            "ratings are of the same verbs.",
            code="no_true_similarity",
            verb=gaps["verb"].iloc[0],
            other=gaps["other"].iloc[0],
        )
    if itself := int((gaps["verb"] == gaps["other"]).sum()):
        notes.append(
            Message(
                "Left out {ratings} of the nonce verb against the true verb itself, from the correlations "
                "and the model: a verb was not rated against itself.",
                code="own_pairs_left_out",
                severity="note",
                ratings=counted(itself, "rating"),
            )
        )
    if len(gaps := gaps[gaps["verb"] != gaps["other"]]):
        pairs = (gaps["verb"] + "/" + gaps["other"]).unique()
        notes.append(
            Message(
                "There is no true similarity for {pairs}, such as {examples}, so the correlations and "
                "the model leave out {ratings}.",
                code="pairs_without_similarity",
                pairs=counted(len(pairs), "pair"),
                examples=listed(list(pairs[:3])),
                ratings=counted(len(gaps), "rating"),
            )
        )


def _others_mean(known: pd.DataFrame) -> pd.Series:
    """For each rating, return the other participants' mean for the same pair."""
    pair, own = known.groupby(["first", "other"])["z"], known.groupby(["first", "other", "participant"])["z"]
    count = pair.transform("count") - own.transform("count")
    return (pair.transform("sum") - own.transform("sum")) / count.replace(0, np.nan)
