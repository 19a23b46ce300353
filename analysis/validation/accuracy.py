"""The rule on modelled accuracy (White 2015, section 4.3)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc, expit

from analysis.columns import require
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.fit.fitting import fit_model
from analysis.mixed.formula.syntax import names_in
from analysis.mixed.formula.terms import Formula, parse_formula
from analysis.validation.answer_and_order_rules import scored_answers
from analysis.validation.fences import decision_times
from analysis.validation.rules import SMALLEST_SAMPLE, AccuracyModel
from analysis.validation.sample import Failure, RuleOutcome, Sample

DEFAULT_FORMULA = "correct ~ 1 + (1 | participant)"
NOT_CONVERGED = Message(
    "The model of accuracy_model did not converge. Simplify its formula.", code="not_converged"
)
SLIP_RATE = 0.05
"""How often an attentive person may err, however seldom the others do."""
UNLUCKY = 0.02
"""Errors count as slips if an attentive person would make as many with at least this probability."""


@dataclass(frozen=True)
class Answers:
    """The scored answers, with the columns that the formula reads."""

    formula: str
    table: pd.DataFrame
    group: str
    """The name of the formula's participant column. In `table`, that column holds `person`."""
    person: np.ndarray
    """For each answer, who gave it: 0 for the first to finish, and so on."""
    right: np.ndarray
    """For each answer, 1 or 0."""
    cell: np.ndarray
    """For each answer, a code for its combination of the formula's other columns."""


@dataclass(frozen=True)
class Estimates:
    """Each person's standardised accuracy, by a model that was fitted to the first finishers."""

    z: np.ndarray
    could_be_slips: np.ndarray
    covers: int
    """For how many people, in order of finishing, the model is valid."""
    warning: str = ""
    converged: bool = True


def accuracy_model(rule: AccuracyModel, sample: Sample) -> RuleOutcome:
    formula = parse_formula(rule.formula or DEFAULT_FORMULA)
    if rule.column is None and (response := names_in(formula.response)[0]) != "correct":
        rule = rule.model_copy(update={"column": response})
    answers, person = _answers(rule, formula, sample)
    people, what = person.max(initial=-1) + 1, scored_answers(rule, sample)
    criterion = (
        f"a participant intercept more than {-rule.min_z:g} standard deviations below the mean in a logistic "
        f"mixed model of the {what} [{answers.formula}]"
    )
    if sample.settings.sequential:
        criterion += f" that was fitted to the first {rule.wait_for} or more finishers"
    if rule.allow_slips:
        criterion += ", with more errors than slips explain"
    outcome = RuleOutcome(criterion, person >= 0, what, low=rule.min_z)

    if sample.settings.sequential:
        z, could_be_slips = _as_they_finish(rule, answers, outcome)
    elif people >= SMALLEST_SAMPLE:
        estimates = _estimates(answers, people)
        z, could_be_slips = estimates.z, estimates.could_be_slips
        outcome.warnings = [estimates.warning] if estimates.warning else []
    else:
        return RuleOutcome(criterion, np.zeros(len(sample), bool), f"{what} from {SMALLEST_SAMPLE} people")

    asked, right = np.bincount(answers.person), np.bincount(answers.person, answers.right).astype(int)
    for each in np.flatnonzero(outcome.judged).tolist():
        if (score := z[who := person[each]]) < rule.min_z and not (rule.allow_slips and could_be_slips[who]):
            reason = (
                f"Got {right[who]} of the {asked[who]} {what} right, which the model puts {-score:.2f} "
                f"standard deviations below the mean; the limit is {-rule.min_z:g}."
            )
            outcome.failed[each] = Failure(round(score, 6), reason)
    return outcome


def _answers(rule: AccuracyModel, formula: Formula, sample: Sample) -> tuple[Answers, np.ndarray]:
    """The answers, and for each participation its person among them, or -1."""
    settings = sample.settings
    names = ("participant", settings.participant, settings.participation)
    terms = [term for term in formula.random if term.name in names]
    if not terms or any(term.effects.terms for term in terms):
        raise FlorpError(
            "Its formula needs the term (1 | {participant}), with no slopes.",
            code="no_participant_term",
            participant=settings.participant,
        )
    group = min((term.name for term in terms), key=names.index)
    response = names_in(formula.response)[0]
    others = [name for name in formula.columns if name not in (response, group)]
    require(sample.table, *others)

    scores = sample.scores(rule)
    scores = scores[sample.table[others].iloc[scores.index].notna().all(axis=1).to_numpy()]
    table = sample.table[others].iloc[scores.index]
    owners = sample.persons() if group in names[:2] else np.arange(len(sample))
    answering, person = np.unique(owners[sample.number[scores.index]], return_inverse=True)
    cell = table.groupby(others, sort=False).ngroup().to_numpy() if others else np.zeros(len(table), int)
    right = scores.to_numpy()
    table = table.assign(**{response: right, group: person})
    answers = Answers(rule.formula or DEFAULT_FORMULA, table, group, person, right, cell)
    return answers, np.where(sample.members, pd.Index(answering).get_indexer(owners), -1)


def _as_they_finish(
    rule: AccuracyModel, answers: Answers, outcome: RuleOutcome
) -> tuple[np.ndarray, np.ndarray]:
    """Each person's estimates by the last model that was fitted when they finished.

    The model is fitted again when the sample has doubled, or when it is not valid for a new finisher.
    """
    assert rule.wait_for
    finished = np.flatnonzero(outcome.judged)
    z, fitted_at = np.full(len(finished), np.nan), np.full(len(outcome.judged), np.inf)
    outcome.awaits = f"{rule.wait_for} finishers with {outcome.needs}, and has {len(finished)}"
    could_be_slips = np.ones(len(finished), bool)
    done, size = 0, rule.wait_for
    while size <= len(finished):
        try:
            estimates = _estimates(answers, size)
            fault = "" if estimates.converged else estimates.warning
        except FlorpError as error:
            fault = str(error)
        if fault:
            outcome.awaits = f"answers that its model can be fitted to. {fault.removesuffix('.')}"
            # Every run repeats the failed fits, so wait for a quarter more people before the next.
            size += max(size // 4, 1)
            continue
        stop = min(max(estimates.covers, size), 2 * size - 1)
        z[done:stop], fitted_at[finished[done:stop]] = estimates.z[done:stop], finished[size - 1]
        could_be_slips[done:stop] = estimates.could_be_slips[done:stop]
        outcome.warnings = [estimates.warning] if estimates.warning else []
        done, size = stop, stop + 1
    outcome.decided_at = decision_times(outcome.judged, fitted_at)
    return z, could_be_slips


def _estimates(answers: Answers, size: int) -> Estimates:
    """Fit the model to the first `size` people, and standardise everyone's mode by theirs."""
    people, rows = answers.person.max() + 1, np.flatnonzero(answers.person < size)
    accuracy = np.bincount(answers.person, answers.right) / np.bincount(answers.person)
    # A model that found everyone alike would pass anyone, so it holds only until someone does worse.
    alike = Estimates(
        np.zeros(people),
        np.ones(people, bool),
        np.flatnonzero(accuracy < accuracy[:size].min()).min(initial=people),
        Message(
            "accuracy_model found no differences in accuracy among {size:,} people, so nobody stood out. "
            "With few scored answers each, the rule checks is the better test.",
            code="same_accuracy",
            size=size,
        ),
    )
    if len(set(answers.right[rows])) == 1:
        return alike
    fit = fit_model(answers.table.iloc[rows], answers.formula, "binomial")
    fitted = fit.modes.query("group == @answers.group")
    modes = np.full(people, np.nan)
    modes[fitted["level"].to_numpy().astype(int)] = fitted["mode"]
    if not (spread := fitted["mode"].std()) > 1e-6:
        return alike

    rows = rows[fit.model.variables.complete]
    expected = np.full(answers.cell.max() + 1, np.nan)
    expected[answers.cell[rows]] = fit.predictor - modes[answers.person[rows]]
    offsets = expected[answers.cell]
    if size < people:
        term = next(index for index, each in enumerate(fit.model.effects) if each.group == answers.group)
        modes[size:] = _modes(answers, offsets, fit.random_covariance(term)[0, 0])[size:]
    unseen = answers.person[np.isnan(offsets) & (answers.person >= size)]
    warning = "" if fit.converged else NOT_CONVERGED
    z = (modes - fitted["mode"].mean()) / spread
    return Estimates(z, _could_be_slips(answers, offsets), unseen.min(initial=people), warning, fit.converged)


def _could_be_slips(answers: Answers, offsets: np.ndarray) -> np.ndarray:
    """For each person, whether someone typical might err as often on their questions. One error is a slip."""
    asked = np.bincount(answers.person)
    wrong = asked - np.bincount(answers.person, answers.right).astype(int)
    rate = np.bincount(answers.person, np.fmax(expit(-offsets), SLIP_RATE)) / asked
    return (wrong <= 1) | (bdtrc(wrong - 1, asked, rate) >= UNLUCKY)


def _modes(answers: Answers, offsets: np.ndarray, variance: float) -> np.ndarray:
    """Each person's conditional mode, with the rest of the model held fixed, by bisection."""
    reach = variance * np.bincount(answers.person)
    modes = np.zeros(len(reach))
    for _ in range(50):
        surplus = np.bincount(answers.person, answers.right - expit(offsets + modes[answers.person]))
        reach = reach / 2
        modes += reach * np.sign(surplus - modes / variance)
    return modes
