"""The rules that judge a participation by its own answers, or by the order of finishing."""

from collections import Counter

import numpy as np
import pandas as pd

from analysis.columns import require
from analysis.prose import counted, percent
from analysis.rows.rows_to_analyse import is_judgments_table
from analysis.rows.stated_scales import is_typed
from analysis.rows.trials import TIMED_OUT, is_option, recorded_numbers
from analysis.validation.rules import (
    Checks,
    FirstPerList,
    FirstPerParticipant,
    ReadsAccuracy,
    SameAnswer,
    TimeAway,
)
from analysis.validation.sample import NEVER_JUDGED, Failure, RuleOutcome, Sample


def scored_answers(rule: ReadsAccuracy, sample: Sample) -> str:
    """What an accuracy rule reads, in a paper's words."""
    if rule.question:
        return f"'{rule.question}' questions"
    if rule.column:
        return f"answers scored in '{rule.column}'"
    return "attention checks" if "kind" in sample.table.columns and not rule.where else "scored answers"


def checks(rule: Checks, sample: Sample) -> RuleOutcome:
    scores = sample.scores(rule)
    number = sample.number[scores.index]
    asked = np.bincount(number, minlength=len(sample))
    right = np.bincount(number, scores, minlength=len(sample)).astype(int)
    what, least = scored_answers(rule, sample), percent(rule.min_accuracy)
    criterion = f"getting fewer than {least} of the {what} right"
    if rule.min_accuracy == 1:
        criterion = f"getting any of the {what} wrong"
    outcome = RuleOutcome(criterion, asked > 0, what, low=rule.min_accuracy)
    accuracy = right / np.maximum(asked, 1)
    missed = np.bincount(
        number, recorded_numbers(sample.table, TIMED_OUT).iloc[scores.index] == 1, len(sample)
    )
    if missed.any():
        outcome.criterion += ", with a missed deadline counted as wrong"
    for each in np.flatnonzero(outcome.judged & (accuracy < rule.min_accuracy)).tolist():
        reason = f"Got {right[each]} of the {asked[each]} {what} right, which is below {least}."
        reason += f" The deadline passed on {missed[each]:g} of them." if missed[each] else ""
        outcome.failed[each] = Failure(accuracy[each], reason)
    return outcome


def same_answer(rule: SameAnswer, sample: Sample) -> RuleOutcome:
    column = rule.column or sample.settings.value or "response"
    require(sample.table, column)
    extent = "throughout" if rule.share == 1 else f"on at least {percent(rule.share)} of the trials"
    needs = counted(rule.min_trials, "answer")
    outcome = RuleOutcome(
        f"giving the same answer {extent}", np.zeros(len(sample), bool), needs, high=rule.share
    )
    habits = {column: "Gave the answer '{}'"}
    if rule.column is None:
        habits["response_position"] = "Picked the choice in place {} on the screen"
    # Someone who rates everything 7 may still have noticed the checks.
    trials = sample.trials(rule, never=(*NEVER_JUDGED, "check"))
    if (typed := is_typed(sample.table).to_numpy() & trials).any():
        # Varied comments are no sign of care in the other answers.
        trials &= ~typed | ~np.isin(sample.number, sample.number[trials & ~typed])
    for name, habit in habits.items():
        answers = _whole_answers(sample, name, trials, with_options=name == column)
        overall = _commonest(answers, ["number"], rule)
        outcome.judged[overall["number"]] = True
        for each, answer, times, total in overall[overall["times"] / overall["of"] >= rule.share].itertuples(
            index=False
        ):
            reason = f"{habit.format(answer[:60])} on {times} of {total} trials."
            outcome.failed.setdefault(each, Failure(times / total, reason))
        if name == column and is_judgments_table(sample.table) and answers["question"].nunique() > 1:
            outcome.failed = _habit_for_each_question(answers, rule) | outcome.failed
    return outcome


def _whole_answers(sample: Sample, column: str, rows: np.ndarray, with_options: bool) -> pd.DataFrame:
    """A row for each answer. The options that were ticked together are one answer."""
    columns = {"number": sample.number, "trial": sample.trial, "question": sample.questions}
    answers = pd.DataFrame(columns | {"answer": sample.answers(column).array})
    options = is_option(sample.table).to_numpy()
    found = answers[rows & ~options]
    if with_options and (rows & options).any():
        marks = (sample.answers("element") + " ").where(sample.answers("response") == "1", "")
        ticks = answers.assign(answer=marks.array)[rows & options].sort_values("answer")
        sets = ticks.groupby(list(columns))["answer"].sum().str.strip().str.replace(" ", ", ")
        found = pd.concat([found, ("options " + sets).replace("options ", "no option").reset_index()])
    return found.dropna()


def _commonest(answers: pd.DataFrame, by: list[str], rule: SameAnswer) -> pd.DataFrame:
    """For each group with enough answers: its commonest `answer`, and the `times` it came out `of` all."""
    tallies = answers.groupby([*by, "answer"]).size().rename("times").reset_index()
    tallies["of"] = tallies.groupby(by)["times"].transform("sum")
    tallies = tallies[tallies["of"] >= rule.min_trials]
    return tallies.sort_values("times", ascending=False, kind="stable").drop_duplicates(by)


def _habit_for_each_question(answers: pd.DataFrame, rule: SameAnswer) -> dict[int, Failure]:
    """Find whoever kept to one answer for every one of several questions, such as always yes and always 7."""
    habits = _commonest(answers, ["number", "question"], rule)
    shares = (habits["times"] / habits["of"]).groupby(habits["number"]).agg(["min", "size"])
    return {
        each: Failure(
            share, f"Kept to one answer for each of {count} questions, on {percent(share)} of trials or more."
        )
        for each, share, count in shares[(shares["min"] >= rule.share) & (shares["size"] > 1)].itertuples()
    }


def time_away(rule: TimeAway, sample: Sample) -> RuleOutcome:
    away = sample.numbers("away_ms", sample.rows(rule) & ~sample.kinds().isin(NEVER_JUDGED).to_numpy())
    # Each row of a trial repeats its time away.
    away = away[~pd.DataFrame({"trial": sample.trial[away.index], "away": away}).duplicated()]
    number = sample.number[away.index]
    seconds = np.bincount(number, away, minlength=len(sample)) / 1000
    limit = f"{rule.max_seconds:g} s"
    recorded = np.bincount(number, minlength=len(sample)) > 0
    outcome = RuleOutcome(
        f"leaving the page for more than {limit} in all",
        recorded,
        "a record of time away",
        high=rule.max_seconds,
    )
    for each in np.flatnonzero(seconds > rule.max_seconds).tolist():
        reason = f"Had the page hidden for {seconds[each]:,.1f} s in all, which is more than {limit}."
        outcome.failed[each] = Failure(seconds[each], reason)
    return outcome


def first_per_participant(rule: FirstPerParticipant, sample: Sample) -> RuleOutcome:
    outcome = RuleOutcome(
        "taking the same list again" if rule.per_list else "taking part again", sample.members
    )
    if sample.settings.participation == sample.settings.participant:
        outcome.judged = np.zeros(len(sample), bool)
        outcome.needs = "a column `participation` that tells apart the times that a person took part"
    if rule.per_list:
        require(sample.table, sample.settings.list_column)
    participants = sample.attribute(sample.settings.participant)
    lists = sample.text(sample.settings.list_column).groupby(sample.number).first()
    participations: dict[tuple[str, str], list[int]] = {}
    for each in np.flatnonzero(sample.members).tolist():
        if rule.per_list and pd.isna(lists[each]):
            continue
        earlier = participations.setdefault((participants[each], lists[each] if rule.per_list else ""), [])
        if earlier:
            taken = "taken this list" if rule.per_list else "taken part"
            reason = f"This person had already {taken}, as participation {sample.ids[earlier[0]]}."
            outcome.failed[each] = Failure(len(earlier) + 1, reason)
        earlier.append(each)
    return outcome


def first_per_list(
    rule: FirstPerList, sample: Sample, usable: np.ndarray, undecided: np.ndarray
) -> RuleOutcome:
    """Only `usable` participations fill a place. While an `undecided` one holds it, later ones wait."""
    assert rule.n is not None
    decided_at = np.arange(len(sample), dtype=float)
    outcome = RuleOutcome(
        f"coming after the first {rule.n} on their list",
        sample.members,
        decided_at=decided_at,
        awaits="the other rules' verdicts on earlier finishers",
        high=rule.n,
    )
    finished: Counter[str] = Counter()
    filled: Counter[str] = Counter()
    held: Counter[str] = Counter()
    for each, name in enumerate(sample.attribute(sample.settings.list_column)):
        finished[name] += 1
        if filled[name] + held[name] >= rule.n and sample.members[each]:
            if undecided[each] or filled[name] < rule.n:
                decided_at[each] = np.inf
            else:
                reason = (
                    f"Was number {finished[name]} on list {name}, which already had "
                    f"{counted(rule.n, 'participation')}."
                )
                outcome.failed[each] = Failure(finished[name], reason)
        if usable[each]:
            (held if undecided[each] else filled)[name] += 1
    return outcome
