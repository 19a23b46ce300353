"""What a rule is handed, and what it hands back."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from analysis.columns import as_numbers, as_text, first_present, require
from analysis.errors import FlorpError, suggestion
from analysis.messages import Message
from analysis.ranges import filter_of, parse_range
from analysis.rows.rows_to_analyse import is_judgments_table
from analysis.rows.trials import PLAYBACK_FAILED, is_chunk, is_element, recorded_numbers
from analysis.validation.rules import ReadsAccuracy, ReadsAnswers
from analysis.validation.settings import ValidationSettings

NEVER_JUDGED = ("practice", "questionnaire")
TRUTH = {"1": 1, "1.0": 1, "true": 1, "0": 0, "0.0": 0, "false": 0}


@dataclass(frozen=True)
class Sample:
    """A table, and the participations that earlier rules have left in it.

    Participations are numbered from 0 in the table's order, which in a study is the order of finishing.
    """

    table: pd.DataFrame
    settings: ValidationSettings
    ids: np.ndarray
    """Each participation's id."""
    number: np.ndarray
    """For each row, the number of its participation."""
    trial: np.ndarray
    """For each row, a code that it shares with the other questions of its trial."""
    members: np.ndarray
    """For each participation, whether no earlier rule has excluded it."""
    undropped: np.ndarray
    """For each row, whether no rule has dropped it."""
    is_chunk: np.ndarray
    """For each row, whether it holds the time of one word or phrase."""

    @classmethod
    def of(cls, table: pd.DataFrame, settings: ValidationSettings) -> Self:
        require(table, *filter(None, [settings.position]))
        number, ids = pd.factorize(_identifiers(table, settings.participation or settings.participant))
        everyone, every_row = np.ones(len(ids), bool), np.ones(len(table), bool)
        trial = np.arange(len(table))
        has_several_rows = first_present(table, "question") or is_element(table).any()
        if settings.position == "position" and has_several_rows and not table["position"].hasnans:
            trial = pd.factorize(table["position"])[0] * len(ids) + number
        return cls(
            table, settings, np.asarray(ids), number, trial, everyone, every_row, is_chunk(table).to_numpy()
        )

    @cached_property
    def part(self) -> np.ndarray:
        """For each row, a code for what is dropped with it: its trial, or a chunk by itself."""
        return np.where(self.is_chunk, -1 - np.arange(len(self.trial)), self.trial)

    @cached_property
    def questions(self) -> np.ndarray:
        return pd.factorize(self.text("question"), use_na_sentinel=False)[0]

    @cached_property
    def block_participations(self) -> np.ndarray:
        """For each row, a code for its participation and, in a study, its block."""
        if not is_judgments_table(self.table):
            return self.number
        return pd.factorize(self.text("block"), use_na_sentinel=False)[0] * len(self) + self.number

    def without(self, rows: Collection[int]) -> np.ndarray:
        """`undropped` once these rows have been dropped, each with its trial unless it is a chunk."""
        parts = self.part[list(rows)]
        return self.undropped & ~np.isin(self.part, parts) & ~np.isin(self.trial, parts)

    def __len__(self) -> int:
        return len(self.ids)

    def attribute(self, column: str) -> np.ndarray:
        """Each participation's one value of a column, such as its list."""
        cells = _identifiers(self.table, column)
        codes, values = pd.factorize(cells)
        firsts = codes[np.unique(self.number, return_index=True)[1]]
        if len(odd := np.flatnonzero(firsts[self.number] != codes)):
            raise FlorpError(
                "Row {row} gives the participation '{ids}' a second value of '{column}'. Set "
                "`participation` to the column that identifies a participation.",
                code="conflicting_values",
                row=cells.index[odd[0]],
                ids=self.ids[self.number[odd[0]]],
                column=column,
            )
        return np.asarray(values)[firsts]

    def participants(self) -> np.ndarray:
        """Each participation's person. In a table that names none, each counts as a person."""
        column = self.settings.participant
        return self.attribute(column) if column in self.table.columns or column != "participant" else self.ids

    def noun(self) -> str:
        """What a report counts: people, unless someone took part twice."""
        return "participation" if len(set(self.participants())) < len(self) else "participant"

    def persons(self) -> np.ndarray:
        """For each participation, a code that is shared by those whose answers are pooled.

        A person's participations are pooled, except in a running study, where verdicts must not change later.
        """
        if self.settings.sequential:
            return np.arange(len(self))
        return pd.factorize(self.participants())[0]

    def text(self, column: str) -> pd.Series:
        """A column as text, or all missing if the table lacks it."""
        if column in self.table.columns:
            return as_text(self.table[column])
        return pd.Series(index=self.table.index, dtype="str")

    def answers(self, column: str) -> pd.Series:
        """A column as text, in which 4, 4.0 and a 4 with a stray space are one answer."""
        return _respelt(
            self.text(column), lambda cells: cells.str.strip().str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
        )

    def kinds(self) -> pd.Series:
        return _respelt(self.text("kind"), lambda kinds: kinds.str.strip().str.lower())

    def rows(self, rule: ReadsAnswers) -> np.ndarray:
        """The members' rows that pass the rule's own `question` and `where`."""
        rows = self.members[self.number]
        for column, values in _filters(rule).items():
            require(self.table, column)
            cells = self.text(column).fillna("")
            if any(map(parse_range, values)):
                values = list(filter(filter_of(values), cells.unique()))
            rows = rows & cells.isin(values).to_numpy()
        return rows

    def trials(self, rule: ReadsAnswers, *, never: Collection[str] = NEVER_JUDGED) -> np.ndarray:
        """The rule's rows of the main task or, if it names one, of a follow-up question."""
        rows = self.rows(rule) & ~self.kinds().isin(never).to_numpy()
        if rule.question is None and "question" not in rule.where:
            main = self.text("question").isna().to_numpy()
            # Where a task names all of its questions, none of them is a follow-up.
            rows &= main | ~np.isin(
                self.block_participations, self.block_participations[rows & main & ~self.is_chunk]
            )
        return rows & self.undropped

    def numbers(self, column: str, rows: np.ndarray) -> pd.Series:
        """The numbers that these rows hold in a column, indexed by the rows' places in the table."""
        require(self.table, column)
        return as_numbers(self.table[column][rows]).set_axis(np.flatnonzero(rows)).dropna()

    def scores(self, rule: ReadsAccuracy) -> pd.Series:
        """1 for each right answer and 0 for each wrong one, indexed like `numbers`."""
        column = rule.column or "correct"
        if column == "correct" and not first_present(self.table, column) and "accept" in self.table.columns:
            cells = self._accepted()
        else:
            require(self.table, column)
            cells = self.text(column)
        rows, kinds = self.rows(rule), self.kinds()
        if not (rule.column or rule.question or rule.where) and "kind" in self.table.columns:
            rows &= (kinds == "check").to_numpy()
        elif "kind" not in rule.where:
            rows &= (kinds != "practice").to_numpy()
        rows &= cells.notna().to_numpy()
        scores = cells[rows].str.strip().str.lower().map(TRUTH).astype(float)
        if len(wrong := cells[rows][scores.isna()]):
            raise FlorpError(
                "Column '{column}' needs 1 or 0, but row {row} holds '{wrong}'. Correct it, or leave the "
                "cell empty.",
                code="not_one_or_zero",
                column=column,
                row=wrong.index[0],
                wrong=wrong.iloc[0],
            )
        scores = scores.set_axis(np.flatnonzero(rows))
        if (options := (is_element(self.table).to_numpy() & ~self.is_chunk)[rows]).any():
            # An answer with a row for each option counts once, and is right only if all of them are.
            answers = scores.groupby([self.trial[rows], self.questions[rows]])
            scores = scores.mask(options, answers.transform("min"))[~options | (answers.cumcount() == 0)]
        return scores

    def _accepted(self) -> pd.Series:
        """Score a table that has no `correct` by its column `accept`, which lists the passing answers."""
        column = self.settings.value or "response"
        require(self.table, column)
        keys = self.answers("accept").mask(recorded_numbers(self.table, PLAYBACK_FAILED) == 1)
        pairs = zip(self.table.index, self.answers(column).fillna(""), keys.fillna(""), strict=True)
        scores = [str(int(_passes(answer, accept, row))) if accept else None for row, answer, accept in pairs]
        return pd.Series(scores, index=self.table.index, dtype="str")

    def misspelt(self, rule: ReadsAnswers) -> str:
        """A sentence on a value that the rule asks for and no row has, if there is one."""
        for column, values in _filters(rule).items():
            known = self.text(column).dropna().unique()
            if not any(map(filter_of(values), ["", *known])):
                hint = suggestion(values[0], known) if len(known) else ""
                return Message(
                    "No row has {column}={values}. {hint}",
                    code="no_such_rows",
                    column=column,
                    values=" or ".join(values),
                    hint=hint,
                ).strip()
        return ""


class Failure(NamedTuple):
    """The measured value that broke a rule, and a sentence that explains it."""

    value: float
    reason: str


@dataclass
class RuleOutcome:
    """The outcome of one rule on a sample."""

    criterion: str
    """What the rule excludes for, as a paper would say it after "for"."""
    judged: np.ndarray
    """For each participation, whether it had anything to be judged on."""
    needs: str = ""
    """What a participation needs in order to be judged, in words."""
    failed: dict[int, Failure] = field(default_factory=dict)
    """The participations to exclude, by number."""
    dropped: dict[int, Failure] = field(default_factory=dict)
    """The trials to drop, by their rows' places in the table."""
    trial_criterion: str = ""
    """Like `criterion`, for dropped trials."""
    decided_at: np.ndarray | None = None
    """For each participation, the number of the finisher at which its verdict became final, or infinity
    while the rule waits. None for a rule that decides at once."""
    rests_on: np.ndarray | None = None
    """For a rule that needs a sample: whose answers the verdicts on later finishers will depend on.
    None means everyone's."""
    awaits: str = ""
    """What the rule is waiting for, in words."""
    low: float | None = None
    high: float | None = None
    """The lower and upper cut-offs, where the rule has them."""
    warnings: list[str] = field(default_factory=list)
    pairs: pd.DataFrame | None = None
    """The pairings behind a verdict on agreement."""


def _passes(answer: str, accept: str, row: object) -> bool:
    """Whether the answer is one that `accept` lists, or a number in one of its ranges."""
    listed = [each.strip() for each in accept.split("|")]
    ranges = [ends for ends in map(parse_range, listed) if ends]
    if any(low > high for low, high in ranges):
        raise FlorpError(
            "In row {row}, 'accept' holds '{accept}', which runs backwards. Put the lower number first.",
            code="bad_accept",
            row=row,
            accept=accept,
        )
    if answer in listed or not ranges:
        return answer in listed
    number = pd.to_numeric(answer.replace(",", ".").replace("−", "-"), errors="coerce")
    return any(low <= number <= high for low, high in ranges)


def _filters(rule: ReadsAnswers) -> dict[str, list[str]]:
    return rule.where | {"question": [rule.question]} if rule.question else rule.where


def _respelt(cells: pd.Series, respell: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Each distinct cell is respelt once, as a study has millions of rows and a handful of answers."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return respell(pd.Series(distinct, dtype="str")).iloc[codes].set_axis(cells.index)


def _identifiers(table: pd.DataFrame, column: str) -> pd.Series:
    require(table, column)
    cells = as_text(table[column])
    if cells.hasnans:
        raise FlorpError(
            "Row {row} has no '{column}'. Fill it in, or delete the row.",
            code="empty_cell",
            row=cells.index[cells.isna()][0],
            column=column,
        )
    return cells
