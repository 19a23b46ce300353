"""Any table of reading times as chunks and trials, with the same columns whatever its origin."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.columns import as_labels, as_numbers, as_text, first_present, lookalikes, require
from analysis.errors import FlorpError, suggestion
from analysis.formats.ibex.answers import is_converted
from analysis.messages import Message
from analysis.mixed.formula.variables import sort_levels
from analysis.reading_times.declaration import TEXT_COLUMNS, ReadingTimesSettings
from analysis.reading_times.table_columns import TableColumns
from analysis.rows.rows_to_analyse import is_judgments_table

ONE_CONDITION = "all"
FLAGS = {"1": 1.0, "1.0": 1.0, "true": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0}
YES_OR_NO = {"yes": 1.0, "y": 1.0, "correct": 1.0, "no": 0.0, "n": 0.0, "incorrect": 0.0, "wrong": 0.0}


@dataclass(frozen=True)
class ChunkTimes:
    chunks: pd.DataFrame
    """A row for each chunk read: `trial`, `element` (from 1), `text`, `region`, `rt_ms`, `choice` (1 or 0 in
    a maze), the flags `excluded`, `repeat`, `timed_out` and `away`, and the trial's columns."""
    trials: pd.DataFrame
    """By trial: `participant`, `item`, `condition`, `is_target`, `order` among the person's trials, and how
    many comprehension questions were `asked` and answered `right`."""
    design: pd.DataFrame
    """By target trial, the level of each factor."""
    rows: pd.DataFrame
    """The table's own row for each of `chunks`."""
    table_columns: TableColumns

    @property
    def is_maze(self) -> bool:
        return bool(self.chunks["choice"].notna().any())

    @property
    def conditions(self) -> list[str]:
        cells = self.design.drop_duplicates().sort_values(list(self.design.columns))
        return list(dict.fromkeys(self.trials["condition"][cells.index]))


def read_chunk_times(
    table_columns: TableColumns, settings: ReadingTimesSettings, notes: list[str]
) -> ChunkTimes:
    every = table_columns.rows[table_columns.rows[table_columns.person].notna()]
    rows = every[table_columns.is_chunk[every.index]]
    trial_of = _number_trials(every, rows, table_columns)
    trial = trial_of[rows.index]
    text = first_present(rows, *TEXT_COLUMNS)
    columns = {
        "trial": trial,
        "element": _elements(rows, trial, table_columns),
        "text": as_labels(rows[text]) if text else pd.Series(None, rows.index, dtype="str"),
        "region": as_labels(rows["region"]).str.strip() if "region" in rows else None,
        "rt_ms": as_numbers(rows[table_columns.time], notes),
        "choice": _choices(rows, trial, settings),
        "excluded": _flags(rows, "excluded") == 1,
        "repeat": _numbers(rows, "times_shown") > 1,
        "timed_out": _flags(rows, "timed_out") == 1,
        "away": _numbers(rows, "away_ms") > 0,
    }
    chunks = pd.DataFrame(columns).reset_index(drop=True)
    firsts = rows[~trial.duplicated()]
    numbers, is_target = trial[firsts.index].to_numpy(), table_columns.is_target[firsts.index]
    design = _design(firsts[is_target], table_columns.factors, settings.order, notes).set_axis(
        numbers[is_target]
    )
    trials = pd.DataFrame(
        {
            "participant": as_labels(firsts[table_columns.person]),
            "item": as_labels(firsts[table_columns.item]).fillna(""),
            "is_target": is_target,
            "order": _trial_order(firsts, table_columns),
        }
    ).set_axis(numbers)
    joined = ["/".join(levels) or ONE_CONDITION for levels in design.to_numpy()]
    trials["condition"] = pd.Series(joined, design.index, dtype="str")
    answers = _comprehension(every, table_columns, trial_of, settings, chunks["choice"].notna().any(), notes)
    trials[["asked", "right"]] = answers.agg(["count", "sum"]).reindex(trials.index, fill_value=0)
    return ChunkTimes(chunks.join(trials, on="trial"), trials, design, rows, table_columns)


def _number_trials(every: pd.DataFrame, chunks: pd.DataFrame, table_columns: TableColumns) -> pd.Series:
    """Each row's trial. In a plain table, take as few columns as tell the trials apart, since the rows of
    questions may lack the others."""
    element = table_columns.element or "region"
    if is_judgments_table(every) and {"participation", "position"} <= set(every):
        tried = [["participation", "position"]]
    elif is_converted(every) and "trial" in every:
        tried = [["participation", "trial"]]
    else:
        usual = [
            table_columns.person,
            *(name for name in ("participation", "trial") if name in every),
            table_columns.item,
        ]
        further = [
            *table_columns.factors,
            *(name for name in ("condition", "kind", "type", "block") if name in every),
        ]
        tried = [list(dict.fromkeys([*usual, *further[:count]])) for count in range(len(further) + 1)]
    for keys in tried:
        trials = every.groupby(keys, sort=False, dropna=False, observed=True).ngroup()
        again = pd.DataFrame({"trial": trials[chunks.index], "element": chunks[element]}).duplicated()
        is_mixed = (
            table_columns.factors
            and chunks.groupby(trials)[table_columns.factors].nunique().max(axis=None) > 1
        )
        if not (again.any() or is_mixed):
            return trials
    raise FlorpError(
        "Row {row} repeats {element} {number} of a trial. If a person read an item twice, number the trials "
        "in a column 'trial'. If a trial has several sentences, choose one with {--where}.",
        code="repeated_chunk",
        row=again.idxmax(),
        element=element,
        number=chunks[element][again.idxmax()],
    )


def _elements(rows: pd.DataFrame, trial: pd.Series, table_columns: TableColumns) -> pd.Series:
    if table_columns.element is None:
        return trial.groupby(trial).cumcount() + 1
    numbers = as_numbers(rows[table_columns.element])
    if (wrong := (numbers % 1 != 0) | (numbers.abs() > 1e6)).any():
        raise FlorpError(
            "Row {row} of '{column}' holds '{cell}', which is no chunk's number. Correct it, or name another "
            "column with {--element}.",
            code="not_a_chunk_number",
            row=wrong.idxmax(),
            column=table_columns.element,
            cell=rows[table_columns.element][wrong.idxmax()],
        )
    # Ibex's maze counts from 0.
    return numbers.astype(int) + int(numbers.min() == 0)


def _trial_order(firsts: pd.DataFrame, table_columns: TableColumns) -> pd.Series:
    name = first_present(firsts, "position" if is_judgments_table(firsts) else "trial")
    numbers = pd.to_numeric(firsts[name], errors="coerce") if name else pd.Series(np.nan, firsts.index)
    return numbers.groupby(firsts[table_columns.person]).rank()


def _design(targets: pd.DataFrame, factors: list[str], order: list[str], notes: list[str]) -> pd.DataFrame:
    design = pd.DataFrame({name: as_labels(targets[name]) for name in factors}, targets.index)
    levels = {name: sort_levels(cells.unique()) for name, cells in design.items()}
    known = [level for each in levels.values() for level in each]
    if unknown := [level for level in order if level not in known]:
        raise FlorpError(
            "{--order} names '{level}', which is no level of a factor. {hint}",
            code="no_such_level",
            level=unknown[0],
            hint=suggestion(unknown[0], known),
        )
    for name, own in levels.items():
        notes += lookalikes(design[name])
        design[name] = pd.Categorical(design[name], sorted(own, key=[*order, *own].index))
    return design


def _numbers(rows: pd.DataFrame, name: str) -> pd.Series:
    return as_numbers(rows[name]) if name in rows else pd.Series(np.nan, rows.index)


def _flags(rows: pd.DataFrame, name: str) -> pd.Series:
    cells = as_text(rows[name]) if name in rows else pd.Series(None, rows.index, dtype="str")
    return cells.str.strip().str.lower().map(FLAGS).astype(float)


def _right_or_wrong(rows: pd.DataFrame, name: str) -> pd.Series:
    require(rows, name)
    values = as_text(rows[name]).str.strip().str.lower().map(FLAGS | YES_OR_NO).astype(float)
    if (wrong := values.isna() & rows[name].notna()).any():
        raise FlorpError(
            "Row {row} of '{column}' holds '{cell}', where 1 or 0 should say whether the answer was right. "
            "Name such a column with {--correct}, or rename this one.",
            code="not_right_or_wrong",
            row=wrong.idxmax(),
            column=name,
            cell=rows[name][wrong.idxmax()],
        )
    return values


def _choices(rows: pd.DataFrame, trial: pd.Series, settings: ReadingTimesSettings) -> pd.Series | float:
    """In a maze, `correct` belongs to each word. Elsewhere it repeats the answer to the trial's question."""
    if not first_present(rows, "correct") or settings.correct == "correct":
        return np.nan
    is_named = is_converted(rows) and as_text(rows["controller"]).str.contains("maze", case=False).any()
    is_maze = is_named or first_present(rows, "rt_correct_ms") or is_judgments_table(rows)
    if is_maze or rows["correct"].groupby(trial).nunique().max() > 1:
        return _right_or_wrong(rows, "correct")
    return np.nan


def _comprehension(
    every: pd.DataFrame,
    table_columns: TableColumns,
    trial: pd.Series,
    settings: ReadingTimesSettings,
    is_maze: bool,
    notes: list[str],
) -> "pd.api.typing.SeriesGroupBy":
    """Whether each question was answered rightly, grouped by trial."""
    is_chunk = table_columns.is_chunk[every.index]
    questions, chunks = every[~is_chunk], every[is_chunk]
    # In an export, a column `question_correct` is the items' own, and may well hold the right answer.
    usual = ["correct"] if is_judgments_table(every) else ["question_correct", "correct"]
    name = settings.correct or first_present(every, *usual)
    right = pd.Series(dtype=float)
    if name:
        require(every, name)
        is_on_chunks = bool(first_present(chunks, name)) and not (is_maze and name == "correct")
        if is_on_chunks and is_converted(every) and not settings.correct:
            right = _against_the_key(questions, name, notes)
        elif is_on_chunks:
            right = _right_or_wrong(chunks, name).groupby(trial).min()
            return right.groupby(level=0)
        else:
            right = _right_or_wrong(questions, name)
            if "question" in questions:
                # A question that ran out of time was not answered rightly.
                is_scored = right.notna().groupby(questions["question"].fillna("")).transform("any")
                right = right.mask(is_scored & (_flags(questions, "timed_out") == 1), 0)
    return right.groupby(trial[right.index])


def _against_the_key(questions: pd.DataFrame, name: str, notes: list[str]) -> pd.Series:
    """A column that PCIbex logs on every row of a trial holds the right answer, not whether it was given."""
    given, key = (as_text(questions[each]).str.strip().str.casefold() for each in ("response", name))
    # A trial may log other answers too, such as a rating.
    elements = [questions[each].fillna("") for each in ("controller", "field") if each in questions]
    answers = given.isin(key.dropna()).groupby(elements).transform("any") & key.notna()
    template = (
        "Took '{column}' for the right answer, and compared `response` with it."
        if answers.any()
        else "No `response` is among the values of '{column}', so the questions were not scored. If that "
        "column says whether an answer was right, give {--correct:{column}}."
    )
    code = "answer_key_used" if answers.any() else "questions_not_scored"
    notes.append(Message(template, code=code, severity="note" if answers.any() else "warning", column=name))
    return (given == key)[answers].astype(float)
