"""Reading a norming study's typed answers, with their accuracy and coding."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from analysis.base import PERSON_COLUMNS, Context
from analysis.columns import (
    as_labels,
    as_text,
    find_column,
    is_numeric,
    lookalikes,
    natural_order,
    need_column,
    require,
)
from analysis.errors import FlorpError, suggestion
from analysis.hsp.settings import MARKS, NORMING_FACTORS, PARTICIPATIONS, TRUE_WORDS, NormingSettings
from analysis.hsp.shared_columns import NO, NO_LEVEL, marks, note_missing, read_factors, shown, words
from analysis.hsp.similarity import Similarities, read_similarities
from analysis.messages import Message
from analysis.prose import counted, listed
from analysis.rows.rows_to_analyse import NothingToAnalyse, no_rows
from analysis.rows.subsets import Subset, split_subsets

CODING = {
    "corrected": "response_corrected",
    "lemma": "response_lemma",
    "nonword": "nonword",
    "nonverb": "nonverb",
}
# These columns describe an answer and never an item, even if each item has only one answer.
ANSWER_COLUMNS = {
    *("source", "model", "status", "version", "list", "block", "position", "trial", "kind", "condition"),
    *("question", "option", "response_position", "score", "rt_ms", "away_ms", "answered_at", "excluded"),
    *("exclusion_reason", "memory_correct", "memory_rt_ms"),
    *PERSON_COLUMNS,
    *PARTICIPATIONS,
    *MARKS,
    *CODING.values(),
}


@dataclass(frozen=True)
class Answers:
    frame: pd.DataFrame
    """One row per answer, without nonwords: `participant`, `item`, `verb`, the factors, `unit` (a row of
    `items`), the corrected `word`, its `lemma`, whether it is `coded`, and `accurate` and `nonverb` (1, 0 or
    NaN). For an uncoded answer, `word` is the typed text and `lemma` is missing."""
    factors: list[str]
    has_verbs: bool
    nonwords: int
    """How many answers were left out as nonwords."""
    nonverbs_from: Literal["marks", "ratings", "lemmas"]
    """What identifies a nonverb: a column of marks, a missing similarity rating, or a missing lemma."""
    item_columns: pd.DataFrame
    """The input's other columns, which may describe the items. Indexed like `frame`."""
    similarities: Similarities | None
    settings: dict[str, Any]
    """The settings that were used, with defaults filled in."""

    @property
    def scored(self) -> bool:
        return bool(self.frame["accurate"].notna().any())

    @property
    def keys(self) -> list[str]:
        """The columns that identify a verb in a condition."""
        return ["verb", *self.factors] if self.has_verbs else list(self.factors)

    @cached_property
    def items(self) -> pd.DataFrame:
        """One row per item and condition, with the columns that are constant within that row's answers."""
        unit = self.frame["unit"]
        constant = self.item_columns.loc[:, self.item_columns.groupby(unit).nunique(dropna=False).max() == 1]
        constant = constant.dropna(axis="columns", how="all").rename(columns=shown)
        named = self.frame[["item", *self.keys]]
        constant = constant.drop(columns=named.columns, errors="ignore")
        return named.join(constant).groupby(unit).first().rename_axis(None)


def read_answers(
    table: pd.DataFrame, settings: NormingSettings, context: Context, notes: list[str]
) -> Answers:
    need_column(table, settings.value, (), "the typed answers", "value")
    subset = _choose_subset(table, settings, context, notes)
    rows = subset.rows
    person = need_column(rows, settings.participant, PERSON_COLUMNS, "who answered", "participant")
    item = need_column(rows, settings.item, (), "the items", "item")
    verb = find_column(rows, settings.verb, "verb")
    names, levels = read_factors(subset, settings.factors, NORMING_FACTORS, [person, item, verb], notes)
    coding = {key: find_column(rows, getattr(settings, key), usual) for key, usual in CODING.items()}
    typed = words(rows[settings.value])
    accurate, scoring = _accuracy(rows, typed, settings)
    frame = pd.DataFrame(
        {
            "participant": as_labels(rows[person]),
            "item": as_labels(rows[item]),
            "verb": words(rows[verb]).fillna(NO_LEVEL) if verb else NO_LEVEL,
            "word": typed,
            "accurate": accurate,
        }
    ).join(levels)
    frame = frame.dropna(subset=["participant", "item", "word"])
    note_missing(len(rows) - len(frame), "answer, participant or item", notes)
    for own, column in (("participant", person), ("item", item), ("verb", verb)):
        notes += lookalikes(frame[own].rename(column))
    frame, is_nonword = _with_coding(frame, rows.loc[frame.index], coding)
    if nonwords := int(is_nonword.sum()):
        notes.append(
            Message(
                "Left out {answers} marked as a nonword.",
                code="nonwords_left_out",
                severity="note",
                answers=counted(nonwords, "answer"),
            )
        )
    frame = frame[~is_nonword]
    if frame.empty:
        raise no_rows(Message("There are no typed words to analyse.", code="no_typed_answers"), notes)

    similarities = None
    source: Literal["marks", "ratings", "lemmas"] = (
        "marks" if "nonverb" in rows or settings.nonverb else "lemmas"
    )
    if "similarity" in context.tables:
        if not verb:
            raise FlorpError(
                "The similarity ratings need each item's true verb. Name its column with {--verb}.",
                code="no_verb_column",
            )
        similarities = read_similarities(context.tables["similarity"], settings, notes)
        if source == "lemmas":
            source = "ratings"
            rated = similarities.in_either_order(frame["verb"], frame["lemma"])["ridit"].notna()
            frame["nonverb"] = frame["nonverb"].mask(frame["coded"] & ~rated, 1.0)
    # The true word is a verb, whether or not anyone has coded it.
    is_true = (frame["accurate"] == 1) | (frame["lemma"] == frame["verb"])
    frame["nonverb"] = frame["nonverb"].mask(is_true & (frame["coded"] | (frame["verb"] != NO_LEVEL)), 0.0)
    frame["lemma"] = frame["lemma"].mask(is_true & (frame["verb"] != NO_LEVEL), frame["verb"])
    frame["unit"] = _number_distinct(frame[["item", "verb", *levels]])

    used = {"participant": person, "verb": verb, "factors": names, **scoring, **coding}
    read = {*ANSWER_COLUMNS, settings.value, person, item, verb, *names, scoring["correct"], *coding.values()}
    own = rows.loc[frame.index, [name for name in rows if name not in read]]
    own = own.loc[:, ~own.columns.duplicated()].rename(columns=str).apply(as_text)
    used |= {"block": subset.keys.get("block") or None} | (similarities.settings if similarities else {})
    return Answers(frame, list(levels), bool(verb), nonwords, source, own, similarities, used)


def _choose_subset(
    table: pd.DataFrame, settings: NormingSettings, context: Context, notes: list[str]
) -> Subset:
    """Return one block's targets. In an export, a block of typed words is recognised by its answers."""
    subsets = split_subsets(table, context.study)
    if not subsets[0].keys:
        if settings.block:
            raise FlorpError(
                "{--block} is for a study or its export. Here, use {--where}.", code="block_without_study"
            )
        return subsets[0]
    typed: dict[str, Subset] = {}
    for subset in (each for each in subsets if each.kind == "target"):
        if subset.scale:
            is_typed = subset.scale.typed
        else:
            is_typed = not (subset.is_choice or is_numeric(subset.rows[settings.value]))
        # In a trial of screens the question has a name. Unnamed ones come first.
        is_guess = not subset.keys.get("question") or (subset.scale and not subset.is_unanswered)
        if is_typed and is_guess:
            typed.setdefault(subset.keys.get("block", ""), subset)
    if not typed:
        raise NothingToAnalyse(
            "No target trial has a typed answer, so there is nothing to analyse.", code="no_typed_answers"
        )
    block = settings.block or next(iter(typed))
    if block not in typed:
        raise NothingToAnalyse(
            "The block '{block}' has no typed answers. {hint}",
            code="no_typed_answers",
            block=block,
            hint=suggestion(block, typed),
        )
    if not settings.block and (others := list(typed)[1:]):
        notes.append(
            Message(
                "This is for the block '{block}'. For {others}, give {--block}.",
                code="other_blocks",
                block=block,
                others=listed(others),
            )
        )
    return typed[block]


def _accuracy(
    rows: pd.DataFrame, typed: pd.Series, settings: NormingSettings
) -> tuple[pd.Series, dict[str, str | None]]:
    if settings.correct and settings.answer:
        raise FlorpError(
            "Give either {--correct} or {--answer}, since each decides which answers are accurate.",
            code="correct_and_answer",
        )
    if not settings.answer and (correct := find_column(rows, settings.correct, *MARKS)):
        return marks(rows[correct]), {"correct": correct, "answer": None}
    if answer := find_column(rows, settings.answer, *TRUE_WORDS):
        true = words(rows[answer])
        return (typed == true).astype(float).where(true.notna()), {"correct": None, "answer": answer}
    return pd.Series(np.nan, rows.index), {"correct": None, "answer": None}


def _with_coding(
    frame: pd.DataFrame, rows: pd.DataFrame, columns: dict[str, str | None]
) -> tuple[pd.DataFrame, pd.Series]:
    """Return the frame with each answer's coding added, and a mask of the nonwords."""
    require(rows, *filter(None, columns.values()))
    empty = pd.Series(np.nan, rows.index, dtype="str")
    # R writes an empty cell as NA.
    cells = {key: as_text(rows[name]) if name else empty for key, name in columns.items()}
    corrected, lemma, nonword = (words(cells[key]) for key in ("corrected", "lemma", "nonword"))
    if columns["nonverb"]:
        nonverb = marks(cells["nonverb"])
        coded = nonverb.notna() | lemma.notna()
        # In some sheets only the nonverbs are ticked.
        nonverb = nonverb.fillna(0).where(coded)
    else:
        coded = lemma.notna() | (corrected.notna() | (not columns["corrected"])) & bool(columns["lemma"])
        nonverb = lemma.isna().astype(float).where(coded)
    frame = frame.assign(word=corrected.fillna(frame["word"]), lemma=lemma, nonverb=nonverb, coded=coded)
    return frame, nonword.notna() & ~nonword.isin(NO)


def _number_distinct(keys: pd.DataFrame) -> pd.Series:
    """Number the distinct rows in natural order, so that item 10 follows item 9."""
    ranks = keys.apply(lambda cells: pd.Categorical(cells, natural_order(cells.unique())).codes)
    return ranks.groupby(list(ranks)).ngroup()


def scoring_caveats(answers: Answers) -> Iterator[str]:
    """Yield warnings if accuracy is undefined, or if the share of nonverbs is undefined or doubtful."""
    frame = answers.frame
    if not answers.scored:
        yield Message(
            "No column says which answers are right, so accuracy is undefined. Give the task an `answer` "
            "option, or name a column of true words with {--answer}.",
            code="unscored",
        )
    if not frame["coded"].any():
        yield Message(
            "No answer is coded yet, so there are no lemmas and the share of nonverbs is undefined.",
            code="nothing_coded",
        )
        return
    if uncoded := int(frame["nonverb"].isna().sum()):
        yield Message(
            "The share of nonverbs leaves out {answers} not yet coded. Rare answers are more often "
            "nonverbs, so it may rise once they are.",
            code="uncoded_answers",
            answers=counted(uncoded, "answer"),
        )
    if answers.nonverbs_from == "lemmas":
        yield Message(
            "No column marks nonverbs, so only a word with no lemma counts as one. If nonverbs have "
            "lemmas too, their share is too low: name a column with {--nonverb}, or give {--similarity}.",
            code="no_nonverb_column",
        )
    if answers.nonverbs_from == "ratings":
        yield Message(
            "No column marks nonverbs, so a wrong answer that is not in the similarity ratings counts "
            "as one.",
            code="nonverbs_from_ratings",
        )
