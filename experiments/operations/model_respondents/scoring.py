from collections.abc import Iterator, Sequence
from itertools import islice

from analysis.base import Progress
from analysis.language_models.requests import Answer, Request, Unscorable
from analysis.language_models.scorers import Scorer
from experiments.operations.model_respondents.runs import Answered, Run
from experiments.spec.steps.as_text import TextQuestion
from experiments.task_types.base import Judgment
from experiments.task_types.model_answers.columns import OUTCOME
from experiments.task_types.model_answers.prompted import unanswered
from experiments.task_types.model_answers.scored import Scored

STIMULI_AT_ONCE = 128


def score_stimuli(run: Run, scorer: Scorer, numbers: Sequence[int], progress: Progress) -> list[str]:
    """Score and store the stimuli, and return warnings. A crash loses one batch at most."""
    questions, reasons = run.questions, set[str]()
    taken = {each: questions.of(each, Scored) for each in numbers}
    requests = {each: [request for one in taken[each] for request in _requests(one)] for each in numbers}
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
        run.keep_answers([_judged(each, taken[each], rest) for each in batch])
    return [f"Some stimuli could not be scored: {reason}" for reason in sorted(reasons)[:3]]


def _requests(question: TextQuestion) -> list[Request]:
    assert isinstance(question.task, Scored)
    return question.task.requests(question.cells)


def _judged(number: int, questions: list[TextQuestion], all_answers: Iterator[Answer]) -> Answered:
    responses, judgments = list[object](), list[Judgment]()
    for each in questions:
        assert isinstance(each.task, Scored)
        answers = list(islice(all_answers, len(_requests(each))))
        if any(isinstance(answer, Unscorable) for answer in answers):
            row = unanswered(has_key=bool(each.task.answer_key(each.cells)))
            rows = [row._replace(details={OUTCOME.name: "unscorable"})]
        else:
            scored = each.task.judge_scores(each.cells, answers)
            rows = [scored] if isinstance(scored, Judgment) else scored
        response, rows = each.as_stored(rows)
        responses.append(response)
        judgments += rows
    return Answered(number, next(iter(responses), None), judgments)
