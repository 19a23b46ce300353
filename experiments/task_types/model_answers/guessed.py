"""How a masked or causal model answers a task in which people type a word: with its likeliest words."""

from collections.abc import Callable, Sequence
from typing import Any

from analysis.formats.writers import Column
from analysis.language_models.requests import Answer, Guesses
from experiments.task_types.base import Judgment
from experiments.task_types.model_answers.columns import OUTCOME
from experiments.task_types.model_answers.prompted import unanswered
from experiments.task_types.model_answers.scored import CUT

GUESS_COLUMNS = (
    Column("likeliest_words", "text", typed=True, meaning="A model's likeliest words, separated by |."),
    Column("likeliest_scores", "text", meaning="The log-probabilities of the likeliest words."),
    Column("true_word_rank", "integer", meaning="The true word's rank among a model's words, from 1."),
    Column("true_word_score", "number", meaning="A model's log-probability for the true word."),
    CUT,
)


def judge_guesses(answers: Sequence[Answer], judge: Callable[[str], Judgment], *, has_key: bool) -> Judgment:
    (guesses,) = answers
    assert isinstance(guesses, Guesses)
    words, scores = zip(*guesses.words, strict=True)
    values = (
        "|".join(words),
        "|".join(f"{score:.4f}" for score in scores),
        guesses.true_rank,
        guesses.true_score and guesses.true_score.log_probability,
        int(guesses.cut),
    )
    details: dict[str, Any] = {
        column.name: value for column, value in zip(GUESS_COLUMNS, values, strict=True)
    }
    row = judge(words[0])
    if guesses.tie:
        row, details[OUTCOME.name] = unanswered(has_key=has_key), "tie"
    return row._replace(score=scores[0], details=details)
