from collections.abc import Sequence
from itertools import islice

from analysis.base import Progress
from analysis.language_models.requests import Answer, Request, Unscorable
from analysis.language_models.scorers import Scorer
from experiments.operations.asking.questions import Questions
from experiments.operations.asking.runs import Answered, Run
from experiments.task_types.model_answers.columns import OUTCOME
from experiments.task_types.model_answers.prompted import unanswered
from experiments.task_types.model_answers.scored import Scored

STIMULI_AT_ONCE = 128


def score_stimuli(run: Run, scorer: Scorer, numbers: Sequence[int], progress: Progress) -> list[str]:
    """Score and store the stimuli, and return warnings. A crash loses one batch at most."""
    questions, reasons = run.questions, set[str]()
    requests = {each: _task(questions, each).requests(questions.stimuli[each].cells) for each in numbers}
    # Texts of like length are scored together, and so need little padding.
    ordered = sorted(numbers, key=lambda each: len(repr(requests[each])))
    for done in range(0, len(ordered), STIMULI_AT_ONCE):
        batch = ordered[done : done + STIMULI_AT_ONCE]

        def report(fraction: float, message: str, done: int = done, size: int = len(batch)) -> None:
            progress((done + fraction * size) / len(ordered), f"{done:,} of {len(ordered):,} stimuli")

        asked: list[Request] = [request for each in batch for request in requests[each]]
        answers = scorer.score(asked, report)
        reasons |= {each.reason for each in answers if isinstance(each, Unscorable)}
        rest = iter(answers)
        run.keep_answers(
            [_judged(questions, each, list(islice(rest, len(requests[each])))) for each in batch]
        )
    return [f"Some stimuli could not be scored: {reason}" for reason in sorted(reasons)[:3]]


def _task(questions: Questions, number: int) -> Scored:
    task = questions.block_of(number).task_type
    assert isinstance(task, Scored)
    return task


def _judged(questions: Questions, number: int, answers: list[Answer]) -> Answered:
    block, cells = questions.block_of(number), questions.stimuli[number].cells
    if any(isinstance(each, Unscorable) for each in answers):
        row = unanswered(has_key=bool(block.task_type.answer_key(cells)))._replace(
            details={OUTCOME.name: "unscorable"}
        )
    else:
        row = _task(questions, number).judge_scores(cells, answers)
    return Answered(number, *questions.as_stored(number, block, [row]))
