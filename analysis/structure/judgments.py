"""Judgments of similarity: triads with an odd one out, or ratings of pairs."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.columns import as_labels, as_numbers, first_present, fold, need_column, require
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.hsp.shared_columns import words
from analysis.messages import Message
from analysis.prose import counted, listed
from analysis.rows.subsets import Subset, offered_columns
from analysis.structure.from_table import (
    complete_rows,
    distinct_labels,
    main_subset,
    read_raters,
    read_scores,
)
from analysis.structure.settings import PAIR_COLUMNS, ComparisonSettings, Score

NUMBERED = re.compile(r"(.*?)[ _.]?([1-9]|(?<=[ _.])[a-d])")
# For each of a triad's three places, the other two.
OTHER_TWO = np.array([[1, 2], [0, 2], [0, 1]])


@dataclass(frozen=True)
class Judgments:
    labels: list[str]
    """The distinct words that were compared."""
    shown: np.ndarray
    """For each judgment, the indices in `labels` of its two or three words."""
    answer: np.ndarray
    """For a pair, its score. For a triad, the index (0 to 2) of the odd one out."""
    rater: np.ndarray
    """For each judgment, its rater's number, from 0."""
    rows: pd.DataFrame
    settings: dict[str, Any]

    @property
    def are_triads(self) -> bool:
        return self.shown.shape[1] == 3

    @property
    def task(self) -> str:
        return "triads" if self.are_triads else "pair ratings"

    @property
    def raters(self) -> int | None:
        return len(set(self.rater)) if self.settings["rater"] else None

    @property
    def sample(self) -> str:
        """Text such as "120 triads from 4 participants"."""
        judgments = counted(len(self.answer), "triad" if self.are_triads else "pair rating")
        return judgments + (f" from {counted(self.raters, 'participant')}" if self.raters else "")

    def pairs(self) -> np.ndarray:
        """Return each judgment's pair, or the pair left by each answer to a triad. Each pair is sorted."""
        return np.sort(self.shown[:, OTHER_TWO] if self.are_triads else self.shown[:, None], axis=2)

    def keep(self, kept: np.ndarray) -> "Judgments":
        shown, answer, rater = self.shown[kept], self.answer[kept], self.rater[kept]
        return replace(self, shown=shown, answer=answer, rater=rater, rows=self.rows[kept])

    def screen_positions(self) -> np.ndarray:
        """Return each odd one out's screen position, from 0. If that is unrecorded, use column order."""
        if not first_present(self.rows, "response_position"):
            return self.answer
        positions = as_numbers(self.rows["response_position"])
        if len(wrong := positions[positions.notna() & ~positions.isin([1, 2, 3])]):
            raise FlorpError(
                "Column 'response_position' needs 1, 2 or 3, but row {row} holds {wrong:g}. Correct it, or "
                "rename the column.",
                code="bad_position",
                row=wrong.index[0],
                wrong=wrong.iloc[0],
            )
        return np.where(positions.isna(), self.answer, positions - 1).astype(int)


def compared_columns(rows: pd.DataFrame, settings: ComparisonSettings) -> list[str]:
    """Return the columns that were compared, or [] if they cannot be identified."""
    if settings.compared:
        return settings.compared if all(first_present(rows, name) for name in settings.compared) else []
    rows = rows.dropna(axis="columns", how="all")
    families: dict[str, list[str]] = {}
    for name in rows:
        if isinstance(name, str) and (numbered := NUMBERED.fullmatch(fold(name))):
            families.setdefault(numbered[1], []).append(name)
    found = [sorted(names, key=fold) for names in families.values() if len(names) in (2, 3)]
    if all(name in rows for name in PAIR_COLUMNS):
        found.append(list(PAIR_COLUMNS))
    if len(found) != 1 and settings.value in rows:
        offered = offered_columns(
            rows.drop(columns=["option", "response_position"], errors="ignore"), settings.value
        )
        if len(offered) == 3:
            return offered
    return found[0] if len(found) == 1 else []


def read_judgments(
    table: pd.DataFrame,
    settings: ComparisonSettings,
    score: Score,
    study: StudyDesign | None,
    notes: list[str],
) -> Judgments:
    need_column(table, settings.value, (), "the answers", "value")
    subset, with_fillers = main_subset(
        table, study, lambda subset: compared_columns(subset.rows, settings), notes
    )
    compared = settings.compared or compared_columns(subset.rows, settings)
    if not compared:
        raise FlorpError(
            "Name the two columns of a rated pair, or the three of a triad, with {--compared:A,B} or "
            "{--compared:A,B,C}. The table has: {names}.",
            code="no_compared_columns",
            names=", ".join(map(str, table.columns[:30])),
        )
    require(table, *compared)
    triads = len(compared) == 3
    if triads and score != "raw":
        notes.append(Message("Triads are choices, so {--score} does not apply to them.", code="score_unused"))
    rater, raters = read_raters(with_fillers.rows, settings, notes, needed=score != "raw" and not triads)
    shown = pd.DataFrame({place: as_labels(subset.rows[name]) for place, name in enumerate(compared)})
    if triads:
        answers = _odd_ones(subset, shown.dropna(), settings.value, compared, notes)
    else:
        answers = read_scores(with_fillers, settings, raters, score, notes)
    frame = complete_rows(shown.assign(answer=answers, rater=raters), notes)
    cells = pd.concat([frame[place] for place in shown]).rename(", ".join(compared))
    labels = distinct_labels(cells, notes)
    places = pd.Index(labels).get_indexer(cells).reshape(len(compared), -1).T
    judgments = Judgments(
        labels,
        places,
        frame["answer"].to_numpy(dtype=int if triads else float),
        pd.factorize(frame["rater"], sort=True)[0],
        subset.rows.loc[frame.index],
        {"compared": compared, "rater": rater},
    )
    different = np.diff(np.sort(places)).min(axis=1) > 0
    if not different.any():
        raise FlorpError(
            "Every row has one word twice in {compared}. Name others with {--compared}.",
            code="word_compared_with_itself",
            compared=listed(compared),
        )
    if twice := int((~different).sum()):
        notes.append(
            Message(
                "Left out {judgments} in which a word was compared with itself.",
                code="own_pairs_left_out",
                severity="note",
                judgments=counted(twice, "judgment"),
            )
        )
    return judgments.keep(different)


def _odd_ones(
    subset: Subset, shown: pd.DataFrame, value: str, compared: list[str], notes: list[str]
) -> pd.Series:
    answers = as_labels(subset.rows[value]).loc[shown.index].dropna()
    shown = shown.loc[answers.index]
    hits = shown.eq(answers, axis="index")
    # Ignore case only in rows that have no exact match.
    loosely = pd.DataFrame({place: words(cells) == words(answers) for place, cells in shown.items()})
    hits |= loosely.mul(~hits.any(axis="columns"), axis="index").astype(bool)
    found = hits.any(axis="columns")
    if len(answers) and not found.all() and answers.isin(["1", "2", "3"]).all():
        notes.append(
            Message(
                "The answers 1, 2 and 3 are taken to pick {compared} as the odd one out.",
                code="numbered_answers",
                compared=listed(compared),
            )
        )
        return answers.astype(int) - 1
    if len(wrong := answers[~found]):
        raise FlorpError(
            "Row {row} has '{wrong}' in '{value}', which is none of its {compared}. Correct it, or leave "
            "the cell empty. For ratings, name the two columns of the pair with {--compared}.",
            code="answer_not_offered",
            row=wrong.index[0],
            wrong=wrong.iloc[0],
            value=value,
            compared=listed(compared),
        )
    return pd.Series(hits.to_numpy().argmax(axis=1), hits.index)[found]
