"""Splitting a table into the subsets that must not be pooled, and finding how each was measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from analysis.columns import (
    as_labels,
    as_numbers,
    as_ranks,
    as_text,
    as_values,
    first_present,
    is_numeric,
    numbers_with_a_unit,
    unknown_order,
)
from analysis.design import MAX_POINTS, Scale, StudyDesign
from analysis.errors import FlorpError
from analysis.messages import Message, as_message, setting
from analysis.prose import capitalised
from analysis.rows.large_tables import take_rows
from analysis.rows.missing_values import refuse_stray_codes
from analysis.rows.stated_scales import scale_of
from analysis.rows.trials import has_florp_column

Level = Literal["nominal", "ordinal", "interval"]

KINDS = {
    "target": "targets",
    "filler": "fillers",
    "check": "checks",
    "practice": "practice",
    "questionnaire": "questionnaire",
}
KEYS = ("block", "question", "kind")


@dataclass(frozen=True, eq=False)
class Subset:
    """One kind of row, for one question of one block. A plain table is a single subset without keys."""

    rows: pd.DataFrame
    keys: dict[str, str]
    """The rows' value in each of the KEYS columns that the table has."""
    scale: Scale | None = None
    """The study's scale, where there is a study or its export states it."""
    factors: tuple[str, ...] = ()
    """The columns of the study's factors."""

    @property
    def kind(self) -> str:
        return self.keys.get("kind", "target")

    @property
    def heading(self) -> dict[str, str | None]:
        """The keys as a result shows them."""
        return {key: text or None for key, text in self.keys.items()}

    @property
    def name(self) -> str:
        """A name for messages and captions, such as "main, targets"."""
        return ", ".join(filter(None, (self.keys | {"kind": KINDS[self.kind]}).values())) if self.keys else ""

    @property
    def is_unanswered(self) -> bool:
        """Whether these are trials that ask nothing, such as sentences to read."""
        return bool(self.keys) and "response" in self.rows and not first_present(self.rows, "response")

    @property
    def is_choice(self) -> bool:
        """Whether each response was picked from choices that belong to the item."""
        return self.scale.value == "option" if self.scale else _has_numbers(self.rows, "option")

    @property
    def has_options(self) -> bool:
        """Whether each answer has a row for every option that could be ticked."""
        return bool(self.scale and self.scale.elements == "options")

    @property
    def is_text(self) -> bool:
        """Whether the responses were written in a text box. Imported ones have the column, but no counts."""
        return bool(self.scale and self.scale.is_words and has_florp_column(self.rows, "input_events"))

    @property
    def is_short_text(self) -> bool:
        return bool(self.scale and self.scale.typed and self.is_text)

    @property
    def is_running_text(self) -> bool:
        return self.is_text and not self.is_short_text

    @property
    def is_free_text(self) -> bool:
        """Whether these are long texts, or typed words for a named question. Without a study, a guess."""
        if self.is_running_text:
            return True
        if not self.keys.get("question") or self.is_choice or "response" not in self.rows:
            return False
        if self.scale:
            return self.scale.is_words
        answers = as_text(self.rows["response"]).dropna()
        varied = answers.nunique() > len(answers) / 3 or answers.str.len().max() > 40
        return bool(varied) and not is_numeric(answers)

    def note(self, message: str) -> str:
        return as_message(message).within("[{subset}] {message}", subset=self.name) if self.keys else message

    def sentence(self, clause: str) -> str:
        """Make a sentence for a paper, which names the subset before the clause."""
        if not self.keys:
            return capitalised(clause)
        block, question = self.keys.get("block"), self.keys.get("question")
        rows = "practice trials" if self.kind == "practice" else KINDS[self.kind]
        about = f"the {rows}" + (f" of block “{block}”" if block else "")
        return f"For question “{question}” on {about}, {clause}" if question else f"For {about}, {clause}"


def has_kinds(table: pd.DataFrame) -> bool:
    """Whether a column `kind` sorts the rows as Florp does."""
    return list(table.columns).count("kind") == 1 and bool(table["kind"].isin(list(KINDS)).all())


def split_subsets(table: pd.DataFrame, study: StudyDesign | None) -> list[Subset]:
    """The subsets, with the first block's targets first: a summary's top-level figures are theirs."""
    if not has_kinds(table):
        return [Subset(table, {})]
    keys = pd.DataFrame({key: as_text(table[key]) for key in KEYS if key in table.columns})
    if "question" in keys and "block" not in keys:
        del keys["question"]
    keys = keys.fillna("")
    designs = {(each.block, each.question): each for each in study.questions} if study else {}
    subsets = []
    for places in keys.groupby(list(keys), sort=False).indices.values():
        subset = Subset(take_rows(table, places), keys.iloc[places[0]].to_dict())
        design = designs.get((subset.keys.get("block", ""), subset.keys.get("question", "")))
        scale = scale_of(subset.rows, design.scale if design else None)
        subsets.append(replace(subset, scale=scale, factors=design.factors if design else ()))
    blocks = list(
        dict.fromkeys([*(block for block, _ in designs), *keys.get("block", pd.Series([""])).unique()])
    )
    return sorted(
        subsets,
        key=lambda subset: (
            subset.is_unanswered,
            subset.kind not in ("target", "filler"),
            subset.is_text and subset.is_free_text,
            bool(subset.keys.get("question")),
            list(KINDS).index(subset.kind),
            blocks.index(subset.keys.get("block", "")),
        ),
    )


def stack(tables: list[tuple[Subset, pd.DataFrame]]) -> pd.DataFrame:
    """The subsets' tables as one, each row led by its subset's keys."""
    keys = list(tables[0][0].keys)
    stacked = pd.concat([table.assign(**subset.heading) for subset, table in tables], ignore_index=True)
    return stacked[[*keys, *(name for name in stacked if name not in keys)]]


def measured(
    subset: Subset, value: str, level: Level | None, warnings: list[str], order: Sequence[str] = ()
) -> tuple[pd.Series, Level]:
    """A column's values and their level: as asked, or as the study declares, or as the cells suggest.

    With an `order`, the values are places in it, from 1.
    """
    cells = subset.rows[value]
    if order:
        ranks = as_ranks(cells, order)
        if level == "nominal":
            return as_labels(cells).where(ranks.notna()), level
        return ranks, level or "ordinal"
    scale = subset.scale if value == "response" else None
    if level is None and scale:
        level = scale.level
    elif level is None and (
        value in ("option", "response_position") or (value == "response" and subset.is_choice)
    ):
        level = "nominal"
    if level == "nominal":
        return as_labels(cells) if scale else as_values(cells, warnings), level
    if scale and scale.level != "nominal" and not is_numeric(pd.Series(scale.categories, dtype="str")):
        return as_ranks(cells, scale.categories), level or scale.level
    if not is_numeric(cells):
        _refuse_stray_words(cells)
        if level:
            raise unknown_order(cells)
        warnings += numbers_with_a_unit(cells)
        return as_labels(cells), "nominal"
    numbers = as_numbers(cells, warnings)
    return numbers, level or level_of(numbers)


def level_of(numbers: pd.Series) -> Level:
    """Whole numbers that fit on a short rating scale are ordinal, and any others interval."""
    if numbers.isna().all():
        return "ordinal"
    # A scale starts at 1 or below, so ratings from 40 to 48 come from a long scale.
    reaches_start = max(numbers.max(), -1) - min(numbers.min(), 1) < MAX_POINTS
    return "ordinal" if spans_few_points(numbers) and reaches_start else "interval"


def spans_few_points(numbers: pd.Series) -> bool:
    points = numbers.dropna().unique()
    return bool(len(points) and not (points % 1).any() and np.ptp(points) < MAX_POINTS)


def rating_numbers(subset: Subset, value: str, order: Sequence[str], warnings: list[str]) -> pd.Series:
    """Ratings to average: numbers as they are, or their places in `order`."""
    ratings = measured(subset, value, "interval", warnings, order)[0]
    if not (order or (subset.scale and value == "response")):
        refuse_stray_codes(ratings, Message("all the scale's points in {--order}", code="setting"))
    return ratings


def order_if_needed(cells: pd.Series, order: Sequence[str]) -> Sequence[str]:
    """Drop an order of words for cells that are numbers. Of two tables, only one may hold words."""
    scale = pd.Series(order, dtype="str")
    is_needless = is_numeric(cells) and not is_numeric(scale) and not as_text(cells).isin(scale).any()
    return () if is_needless else order


def refuse_shared_reversal(order: Sequence[str], key: str) -> None:
    """An order that turns one table's numbers round need not be meant for the other's. `key` says."""
    if not pd.to_numeric(pd.Series(order, dtype="str"), errors="coerce").dropna().is_monotonic_increasing:
        raise FlorpError(
            "{--order} turns the numbers round, and may be meant for one table or for both. List the second "
            "table's ratings from lowest to highest with {setting}.",
            code="which_order",
            setting=setting(key),
        )


def is_scored(rows: pd.DataFrame, is_export: bool) -> bool:
    """Whether to analyse `correct`. Where `response` could be meant as well, only an export says which."""
    if not first_present(rows, "correct"):
        return False
    if is_export or not first_present(rows, "response"):
        return True
    answers = rows[["response", "correct"]].dropna().drop_duplicates()
    count = answers["response"].nunique()
    if not is_numeric(rows["response"]) and count > 2:
        return True
    if len(answers) == count == answers["correct"].nunique() == 2:
        return True
    raise which_response()


def which_response() -> FlorpError:
    return FlorpError(
        "Both 'response' and 'correct' could be what to analyse. Choose with {--value:response} or "
        "{--value:correct}.",
        code="which_response",
    )


def _refuse_stray_words(cells: pd.Series) -> None:
    """Refuse a word among numeric ratings, which would otherwise turn them all into unordered labels."""
    if pd.to_numeric(as_text(cells).dropna().str.replace(",", "."), errors="coerce").notna().mean() >= 0.8:
        try:
            as_numbers(cells)
        except FlorpError as error:
            raise FlorpError(
                error.message.within(
                    "{message} If the values are labels, set the level to nominal. If some rows hold other "
                    "answers, choose the rows with {--where}."
                )
            ) from None


def offered_columns(rows: pd.DataFrame, value: str) -> list[str]:
    """The columns that hold each row's choices, found by the value always being one of their cells."""
    rows = rows[rows[value].notna()]
    sample = rows.iloc[:: max(len(rows) // 2000, 1)]
    chosen = as_text(sample[value])
    hits = pd.DataFrame({name: as_text(cells) == chosen for name, cells in sample.items() if name != value})
    offered = [name for name in hits if hits[name].any()]
    # A copy of the answer key, or a corrected response, is never the only column to hold the response.
    for name in sorted(offered, key=lambda name: (-hits[name].sum(), -offered.index(name))):
        others = [other for other in offered if other != name]
        if hits[others].any(axis="columns")[hits[name]].all():
            offered = others
    if len(offered) < 2 or not hits[offered].any(axis="columns").all():
        return []
    # In a few rows, a column may never have been chosen. It still draws on the same words.
    words = pd.concat([as_text(sample[name]) for name in offered]).dropna()
    unchosen = [name for name in hits if not hits[name].any()]
    return offered + [name for name in unchosen if as_text(sample[name]).isin(words).mean() > 0.5]


def _has_numbers(rows: pd.DataFrame, name: str) -> bool:
    return bool(first_present(rows, name) and is_numeric(rows[name]) and as_numbers(rows[name]).notna().any())
